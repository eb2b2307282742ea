/* SPDX-License-Identifier: GPL-2.0 */
/* A job's delay is the time from its submit to its end in which it did not run. */

#ifndef DELAYS_H
#define DELAYS_H

#include "jobs.h"

#define MAX_CULPRITS	3

enum unknown_cause {
	/* The engine ran one of the suspects. */
	ONE_OF_SEVERAL,
	FOREIGN_FENCE,
	EVENTS_MISSING,
	FORGOTTEN,
	NO_JOB_RAN,
	NR_UNKNOWN_CAUSES
};

/* A process whose jobs ran on an engine. */
struct culprit {
	struct process user;
	const struct engine *engine;
	int64_t ns;
};

/* The times add up to the delay. */
struct explanation {
	/* The largest first. */
	struct culprit culprits[MAX_CULPRITS];
	int64_t further_culprits_ns, unknown_ns[NR_UNKNOWN_CAUSES];
	struct process suspects[MAX_CULPRITS];
	unsigned int nr_suspects;
};

int64_t delay_of(const struct model *model, const struct job *job);
struct explanation explain_delay(const struct model *model, const struct job *job);

#endif
