/* SPDX-License-Identifier: GPL-2.0 */
/* What each process or cgroup has used of each engine in this interval. */

#ifndef USAGE_H
#define USAGE_H

#include "clients.h"
#include "jobs.h"

struct usage {
	/* By cgroup, only the cgroup is filled in. */
	struct process user;
	const struct engine *engine;
	struct counters counters;
	/* Only from trace events. */
	uint64_t jobs, failed_jobs;
};

void replace_stand_in(struct model *model, const struct job *job, uint64_t id);
void charge_job(struct model *model, struct job *job);
void assign_polled_usage(struct model *model, struct client *client);
void match_submitters(struct model *model, struct client *client);
const struct process *user_of(const struct client *client, const struct engine *engine);
void complete_usage(struct model *model);
void start_interval(struct model *model);

#endif
