/* SPDX-License-Identifier: GPL-2.0 */
/* Sums up each process's jobs in a recording, and explains its longest delay. */

#ifndef SUMMARY_H
#define SUMMARY_H

#include "model/model.h"

struct summary {
	struct set lines;
	uint64_t nr_jobs;

	/* The command fills in the rest. */
	int64_t from, to;
	uint64_t lost_events;
	bool was_broken, was_cut_short;
	/* What happened to the job that ended the recording, or NULL. */
	const char *trigger;
	struct job trigger_job;
};

void summary_add(struct summary *summary, const struct model *model, const struct job *job);
void print_summary(FILE *out, struct summary *summary, const struct model *model);

#endif
