/* SPDX-License-Identifier: GPL-2.0 */
/* The paths of cgroups. Trace events give only a cgroup's id. */

#ifndef CGROUPS_H
#define CGROUPS_H

#include "util/set.h"

struct model;

struct cgroup {
	uint64_t id;
	/* NULL until it is known. */
	char *path;
	int64_t used_at;
};

struct cgroup *find_cgroup(const struct model *model, uint64_t id);
struct cgroup *use_cgroup(struct model *model, uint64_t id, int64_t now);
void name_cgroup(struct cgroup *cgroup, const char *path);
char *cgroup_path(const struct model *model, uint64_t id);
void forget_cgroups(struct model *model);

#endif
