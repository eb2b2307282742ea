/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a tracefs instance of our own, so that nobody else's tracing changes. */

#ifndef TRACEFS_H
#define TRACEFS_H

#include "model/model.h"

#define TRACEFS		"/sys/kernel/tracing"

/* How long events lie unread. At 20,000 jobs a second they fill a fifth of the buffer. */
#define TRACE_PERIOD_NS	(50 * MS)

/* The events that are wanted beside those of the jobs. */
enum { TRACE_FORKS = 1, TRACE_CGROUPS = 2, TRACE_TIMELINE = 4 };

struct trace {
	char instance[sizeof(TRACEFS "/instances/gpu-load.XXXXXX")];
	int folder, pipe, free_buffer;
	unsigned int wanted;
	bool is_on;
	/* Why it is not on. */
	char lack[160];
	/* Those that found the buffer full: in all, and by the kernel's count since a reset. */
	uint64_t lost_events, kernels_count;
	bool has_just_lost;
	/* A driver's module has been removed, which empties the buffer. */
	bool was_broken;
};

bool trace_start(struct trace *trace, struct model *model, unsigned int wanted);
bool trace_read(struct trace *trace, struct model *model);
void trace_check(struct trace *trace, struct model *model);
void trace_stop(struct trace *trace);
void trace_remove(struct trace *trace);

#endif
