// SPDX-License-Identifier: GPL-2.0
/* Tells processes apart, and finds the ids that those in the trace have in a container. */

#include "model.h"

#define MAX_LOCAL_IDS	65536

struct local_id {
	pid_t traced_pid, pid;
};

bool is_known(const struct process *process)
{
	return process->pid || process->traced_pid;
}

const char *name_of(const struct process *process)
{
	return is_known(process) || *process->command ? process->command : "(unknown)";
}

/* The name tells apart the processes that have had one id, and a process before and after exec. */
int compare_processes(const struct process *a, const struct process *b)
{
	return compare_numbers(a->pid, b->pid) ?:
	       (a->pid ? 0 : compare_numbers(a->traced_pid, b->traced_pid)) ?:
	       strcmp(a->command, b->command);
}

static int by_traced_pid(const void *left, const void *right)
{
	const struct local_id *a = left, *b = right;

	return compare_numbers(a->traced_pid, b->traced_pid);
}

void learn_local_id(struct model *model, pid_t traced_pid, pid_t pid)
{
	struct local_id key = { traced_pid, pid }, *id;

	/* The next poll finds those again that still have a client. */
	if (model->local_ids.count == MAX_LOCAL_IDS)
		set_clear(&model->local_ids);

	id = set_add(&model->local_ids, &key, sizeof(key), by_traced_pid);
	id->pid = pid;
}

void find_local_id(const struct model *model, struct process *process)
{
	struct local_id key = { process->traced_pid, process->traced_pid };
	const struct local_id *id = &key;

	if (model->in_container)
		id = set_find(&model->local_ids, &key, by_traced_pid);
	if (id && !process->pid)
		process->pid = id->pid;
}
