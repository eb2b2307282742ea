/* SPDX-License-Identifier: GPL-2.0 */
/* Whose work something is. */

#ifndef PROCESS_H
#define PROCESS_H

#include "util/base.h"

/* The kernel cuts a process's name at 15 bytes. */
#define COMMAND_SIZE	16

struct model;

/* Any of these is 0 if it is not known. */
struct process {
	uint64_t cgroup_id;
	/* As ps shows it here, and as trace events do. In a container the two differ. */
	pid_t pid, traced_pid;
	char command[COMMAND_SIZE];
	/* With "run": it is no descendant of the command. */
	bool is_unrelated;
};

bool is_known(const struct process *process);
const char *name_of(const struct process *process);
int compare_processes(const struct process *a, const struct process *b);
void learn_local_id(struct model *model, pid_t traced_pid, pid_t pid);
void find_local_id(const struct model *model, struct process *process);

#endif
