/* SPDX-License-Identifier: GPL-2.0 */
/* Writes jobs in the Trace Event format. */

#ifndef TIMELINE_H
#define TIMELINE_H

#include "json-file.h"
#include "model/model.h"

/* A Mali runs several jobs at once, and gets as many tracks as that takes. */
struct track {
	unsigned int id;
	int64_t free_from;
};

struct timeline {
	struct json_file file;
	struct tracks {
		struct track *list;
		size_t count;
	} of[MAX_ENGINES];
	unsigned int nr_tracks;
	uint64_t nr_waits, lost_events;
	bool has_display;
	/* By both clocks. */
	int64_t started_at, wall_clock_start;
};

void timeline_open(struct timeline *timeline, const struct model *model);
void timeline_add(struct timeline *timeline, const struct job *job);
void timeline_add_new(struct timeline *timeline, struct model *model, uint64_t lost_events);
void timeline_close(struct timeline *timeline);

#endif
