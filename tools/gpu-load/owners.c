// SPDX-License-Identifier: GPL-2.0
/*
 * Decides whose time a file's time is, when several processes have it open. fdinfo does not
 * say. But a process that submits jobs has to run, and of those that ran, the oldest is the
 * one from which the others would have inherited the file.
 */

#include <unistd.h>

#include "counters.h"

void add_holder(struct client *client, const struct holder *holder)
{
	for (size_t i = 0; i < client->nr_holders; i++)
		if (client->holders[i].pid == holder->pid)
			return;

	client->holders = grow(client->holders, client->nr_holders, sizeof(*holder));
	client->holders[client->nr_holders++] = *holder;
}

/* Of all threads. Unlike CPU time, this shows even the shortest run on any clock. */
static uint64_t context_switches(pid_t pid)
{
	return sum_values(find_paths("/proc/%d/task/*/status", pid), "voluntary_ctxt_switches");
}

void start_watching_holders(struct client *client)
{
	for (size_t i = 0; client->nr_holders > 1 && i < client->nr_holders; i++) {
		struct holder *holder = &client->holders[i];

		holder->ran = false;
		holder->is_bystander |= holder->pid == getpid();
		holder->started = process_stat(holder->pid, STAT_START_TIME);
		holder->parent = process_stat(holder->pid, STAT_PARENT);
		holder->switches = context_switches(holder->pid);
	}
}

void note_who_ran(struct client *client)
{
	for (size_t i = 0; client->nr_holders > 1 && i < client->nr_holders; i++) {
		struct holder *holder = &client->holders[i];
		uint64_t switches;

		if (holder->ran || holder->pid == getpid())
			continue;

		switches = context_switches(holder->pid);
		holder->ran = switches && switches != holder->switches;
	}
}

/* Process ids wrap. Start times do not, but they count in steps of 10 ms. */
static bool is_older(const struct holder *a, const struct holder *b)
{
	if (a->started != b->started)
		return a->started < b->started;
	if (a->parent == b->pid || b->parent == a->pid)
		return b->parent == a->pid;
	return a->pid < b->pid;
}

static bool is_likelier(const struct holder *a, const struct holder *b, pid_t last_owner)
{
	if (a->ran != b->ran)
		return a->ran;
	/* Nobody runs during a long job. */
	if (!a->ran && (a->pid == last_owner || b->pid == last_owner))
		return a->pid == last_owner;
	if (!a->ran && a->is_bystander != b->is_bystander)
		return b->is_bystander;
	return is_older(a, b);
}

struct holder likeliest_user(const struct client *client, pid_t last_owner)
{
	const struct holder *best = client->holders;

	for (size_t i = 1; i < client->nr_holders; i++)
		if (is_likelier(&client->holders[i], best, last_owner))
			best = &client->holders[i];

	return *best;
}
