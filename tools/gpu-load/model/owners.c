// SPDX-License-Identifier: GPL-2.0
/*
 * Decides whose time a file's time is, when several processes have it open. fdinfo does not
 * say. But a process that submits jobs has to wake for them, so the one that has switched
 * contexts most while the client worked is taken. Unlike CPU time, that shows the shortest run.
 */

#include "owners.h"

struct holder *find_holder(const struct holders *holders, pid_t pid)
{
	for (size_t i = 0; i < holders->count; i++)
		if (holders->list[i].process.pid == pid)
			return &holders->list[i];

	return NULL;
}

/* The first that belongs to the command of "run", if there is a command. */
const struct holder *related_holder(const struct holders *holders)
{
	for (size_t i = 0; i < holders->count; i++)
		if (!holders->list[i].process.is_unrelated)
			return &holders->list[i];

	return NULL;
}

/* From what the poll has found. */
void note_activity(struct client *client, bool has_worked)
{
	for (size_t i = 0; i < client->holders.count; i++) {
		struct holder *holder = &client->holders.list[i];
		const struct holder *now = find_holder(&client->found, holder->process.pid);

		if (now && now->switches > holder->switches && has_worked)
			holder->activity += now->switches - holder->switches;
		if (now)
			holder->switches = now->switches;
		/* The owner's last switches cannot be seen, but its parent's, which woke, can. */
		else if (holder->process.pid == client->owner.pid)
			holder->activity = UINT64_MAX;
	}
}

bool has_same_holders(const struct client *client)
{
	if (client->holders.count != client->found.count)
		return false;

	for (size_t i = 0; i < client->found.count; i++) {
		const struct process *a = &client->holders.list[i].process;
		const struct process *b = &client->found.list[i].process;

		if (compare_processes(a, b) || a->cgroup_id != b->cgroup_id)
			return false;
	}
	return true;
}

/* Process ids wrap. Start times do not, but they count in steps of 10 ms. */
static bool is_older(const struct holder *a, const struct holder *b)
{
	if (a->started != b->started)
		return a->started < b->started;
	if (a->parent == b->process.pid || b->parent == a->process.pid)
		return b->parent == a->process.pid;
	return a->process.pid < b->process.pid;
}

static bool is_likelier(const struct holder *a, const struct holder *b, pid_t last_owner)
{
	if (a->activity != b->activity)
		return a->activity > b->activity;
	/* Nobody runs during a long job. */
	if (a->process.pid == last_owner || b->process.pid == last_owner)
		return a->process.pid == last_owner;
	/* init only keeps files for others. */
	if (a->process.pid == 1 || b->process.pid == 1)
		return b->process.pid == 1;
	/* The others would have inherited the file from the oldest. */
	return is_older(a, b);
}

void choose_owner(struct client *client)
{
	const struct holder *best = NULL;

	for (size_t i = 0; i < client->holders.count; i++)
		if (!best || is_likelier(&client->holders.list[i], best, client->owner.pid))
			best = &client->holders.list[i];

	if (best)
		client->owner = best->process;
}
