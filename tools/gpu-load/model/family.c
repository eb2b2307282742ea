// SPDX-License-Identifier: GPL-2.0
/* The threads of the command that "run" has started, by the ids that trace events give. */

#include "model.h"

static bool is_member(const struct family *family, pid_t thread)
{
	return thread > 0 && thread < MAX_PIDS && isset(family->members, thread);
}

void thread_forked(struct model *model, const char *parent_name, pid_t parent, pid_t child)
{
	struct family *family = model->family;
	bool is_the_command;

	if (!family || child <= 0 || child >= MAX_PIDS)
		return;

	is_the_command = !family->has_started && !strcmp(parent_name, family->parent_name);
	if (is_the_command) {
		family->has_started = true;
		learn_local_id(model, child, family->pid);
	}

	if (is_the_command || is_member(family, parent))
		setbit(family->members, child);
	else
		clrbit(family->members, child);
}

/* Whether a job is one that the report is about. Without a command, all are. */
bool is_related(const struct family *family, pid_t thread, int64_t submitted)
{
	return !family ||
	       (is_member(family, thread) && (!family->ended_at || submitted <= family->ended_at));
}
