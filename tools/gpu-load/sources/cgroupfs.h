/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the paths of living cgroups. @root is the folder that open_cgroups() gives. */

#ifndef CGROUPFS_H
#define CGROUPFS_H

#include "model/model.h"

int open_cgroups(void);
uint64_t cgroup_of_process(struct model *model, int root, pid_t pid);
void name_cgroups(struct model *model, int root);

#endif
