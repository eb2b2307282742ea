/* SPDX-License-Identifier: GPL-2.0 */
/* What happened in an interval, or during a command, as the table and the JSON show it. */

#ifndef REPORT_H
#define REPORT_H

#include "model/model.h"

/* What one process or cgroup did on one engine. Without an engine: its memory on one device. */
struct row {
	struct process user;
	/* By cgroup: its path. */
	char *cgroup;
	const struct device *device;
	const struct engine *engine;

	struct counters counters;
	/* These can be UNKNOWN. */
	double percent;
	int64_t jobs, failed_jobs, resident_bytes;
	/* This memory is also in a row of an engine. */
	bool is_listed;
};

struct engine_line {
	bool is_shown;
	/* Without a total from the kernel, the time is the sum of the rows. */
	bool has_total;
	int64_t other_ns, unseen_ns;
	double other_percent;
	/* These can be UNKNOWN. */
	int64_t busy_ns, powered, jobs, failed_jobs;
	double percent;
};

struct report {
	/* The command fills in these. For "run", the engines' times are its command's own. */
	const struct model *model;
	int64_t elapsed_ns;
	/* Of a report that would rather trace than poll: what that lacks, or else what it lost. */
	const char *trace_lacks;
	uint64_t lost_events;
	bool may_have_missed;
	int exit_status;

	struct engine_line of[MAX_ENGINES];
	struct set rows, memory;
};

void note_memory(struct report *report);
void complete_report(struct report *report);
void free_report(struct report *report);
double unit_percent(const struct row *row, unsigned int unit);
const char *why_no_figures(const struct report *report, const struct device *device);

#endif
