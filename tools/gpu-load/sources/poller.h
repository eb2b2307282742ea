/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the engines' totals and the clients, as nearly at one time as it can. */

#ifndef POLLER_H
#define POLLER_H

#include "model/model.h"

struct poller {
	/* The root of the cgroups, if the model is by cgroup. */
	int cgroups;
	/* For "run": the processes that the last poll found not to be the command's, in order. */
	pid_t *unrelated;
	size_t nr_unrelated;
	/* A file of the command's has gone without a last reading. */
	bool has_lost_a_file;
};

void poll_everything(struct model *model, struct poller *poller);
void poll_descendants(struct model *model, struct poller *poller);
void look_up_submitters(struct model *model, struct poller *poller, int64_t submitted_by);

#endif
