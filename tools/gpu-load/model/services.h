/* SPDX-License-Identifier: GPL-2.0 */
/* Each cgroup's totals since gpu-load started, in bounded memory. */

#ifndef SERVICES_H
#define SERVICES_H

#include "model.h"

#define MAX_SERVICES	1024
#define NR_DELAY_BOUNDS	6

extern const int64_t delay_bounds[NR_DELAY_BOUNDS];

struct delays {
	/* How many were at most each bound long, and last how many there were. */
	uint64_t counts[NR_DELAY_BOUNDS + 1];
	int64_t ns;
};

/* One cgroup on one engine. */
struct service {
	char *path;
	const struct engine *engine;
	int64_t busy_ns, used_at;
	uint64_t jobs, failed_jobs;
	struct delays delays;
};

struct services {
	struct set totals;
	/* This interval's delays, by cgroup id, since a path may not be known yet. */
	struct set new_delays;
};

void count_delays(struct services *services, struct model *model);
void count_usage(struct services *services, const struct model *model);

#endif
