/* SPDX-License-Identifier: GPL-2.0 */
/* Finds processes, and the GPUs' open files, in /proc. */

#ifndef PROCFS_H
#define PROCFS_H

#include "model/model.h"

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum { STAT_PARENT = 4, STAT_START_TIME = 22 };

struct open_file {
	struct device *device;
	struct holder holder;
};

struct open_files {
	struct open_file *list;
	size_t count;
};

bool is_in_container(void);
size_t list_processes(pid_t **pids);
int64_t process_stat(pid_t pid, unsigned int field);
uint64_t context_switches(pid_t pid);
bool find_process_of(pid_t thread, struct process *process);
void find_open_files(const struct model *model, pid_t pid, struct open_files *files);

#endif
