/* SPDX-License-Identifier: GPL-2.0 */
/* The open DRM files, and what polls and trace events have shown of each. */

#ifndef CLIENTS_H
#define CLIENTS_H

#include "devices.h"
#include "process.h"

/* A client's counters on one engine. The samples wrap at 32 bits, as the kernel's do. */
struct counters {
	uint64_t ns, cycles, total_cycles;
	uint32_t samples, unit_samples[MAX_UNITS];
};

/* What one fdinfo file says. */
struct reading {
	struct device *device;
	uint64_t id;
	int64_t time, resident_bytes;
	/* A bit for each engine that it has figures for. */
	unsigned int slots;
	struct counters on[MAX_DEVICE_ENGINES];
};

/* A process that has a client's file open, and where. */
struct holder {
	struct process process;
	pid_t thread;
	int fd;
	/* The rest matters only if the file is shared; see owners.c. */
	pid_t parent;
	uint64_t started, switches, activity;
};

struct holders {
	struct holder *list;
	size_t count;
};

/* One client on one engine. usage.c says how its times fit together. */
struct account {
	/* The last reading, and the growth that has not gone into the usage yet. */
	struct counters last, unassigned;
	/* Since gpu-load started. */
	int64_t polled_ns, traced_ns, charged_ns;
	/* By so much traced_ns can be too low. */
	int64_t doubt_ns;
	/* What the polls were ahead by when it last had no job: the time in lost events. */
	int64_t lost_ns;
	/* Of the latest job that was submitted since the trace started. */
	struct process submitter;
};

/* In the id of a client that is made up for a job, until its real one is known. */
#define STAND_IN	(UINT64_C(1) << 63)

/* All descriptors of one file give the same id. */
struct client {
	struct device *device;
	uint64_t id;
	/* Each is NULL until it is needed. */
	struct account *on[MAX_DEVICE_ENGINES];
	int64_t read_at, used_at, resident_bytes;
	/* The last poll found it. */
	bool is_open;
	bool has_figures, has_been_read;

	/* Those of the last poll, and the one that most likely submits the jobs. */
	struct holders holders;
	struct process owner;

	/* What the poll that is under way has found. */
	struct reading *reading;
	struct holders found;
	/* gpu-load has the file too: from its parent, or as this copy, unless that is -1. */
	bool is_inherited;
	int kept_fd;
};

struct client *find_client(const struct model *model, struct device *device, uint64_t id);
struct client *add_client(struct model *model, struct device *device, uint64_t id);
struct account *account_of(struct client *client, const struct engine *engine);
void add_counters(struct counters *sum, const struct counters *step);
struct client *take_reading(struct model *model, const struct reading *reading,
			    const struct holder *holder);
void end_poll(struct model *model, bool was_complete);
void forget_clients(struct model *model, int64_t unused_since);

#endif
