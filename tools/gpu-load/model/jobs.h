/* SPDX-License-Identifier: GPL-2.0 */
/* The jobs that the trace has shown: those that have not ended, and the latest that have. */

#ifndef JOBS_H
#define JOBS_H

#include "devices.h"
#include "process.h"
#include "util/ring.h"

struct client;

/* The last two are for a job that has not ended. */
enum job_status { FINISHED, HUNG, FAULTED, CANCELLED, RUNNING, WAITING, NR_STATUSES };

extern const char *const job_statuses[NR_STATUSES];

/* No job has it, or the one after it. */
#define UNKNOWN_CONTEXT	(UINT64_MAX - 1)

struct fence {
	uint64_t context, seqno;
};

struct job {
	struct engine *engine;
	uint64_t client_id, cycles;
	struct process user;
	/* Its own, and the last that kept it or an earlier job of its queue from the engine. */
	struct fence fence, awaited;
	/* The first is 0 if it was before the trace, and the second until the driver gets it. */
	int64_t submitted, handed_over, began, ended, charged;
	uint8_t status;
	/* The scheduler's events have shown it from its submit on. */
	bool is_watched;
	bool is_judged, is_written;
};

/* How the scheduler's events name a job. */
struct job_name {
	uint64_t handle, queue;
	/* Only in Linux 6.12, whose event for a dependency has nothing else. */
	uint64_t number;
};

struct queued_job {
	struct job job;
	struct job_name name;
	/* The submitting thread, as the trace has it, until somebody has looked it up. */
	pid_t thread;
};

/* In the order of their submits. */
struct queue {
	struct queued_job *list;
	size_t count;
	/* Up to then, their times and statuses have been filled in from a poll. */
	int64_t estimated_at;
	/* When it was last emptied, because events were lost. */
	int64_t emptied_at;
};

struct history {
	/* In the order of their ends. */
	struct ring jobs;
	/* Set by the command: at most so many, and none that ended longer ago, unless that is 0. */
	size_t most_jobs;
	int64_t kept_ns;
	/* The end of the latest job that has been dropped, and since when all are kept. */
	int64_t forgotten_until, kept_from;
	/* No job has taken longer from its beginning to its end. */
	int64_t longest_ns;
	/* At least so many of the oldest have been judged, and written. */
	size_t nr_judged, nr_written;
};

struct mark {
	int64_t time;
	/* The engine whose clock changed, and its rate. Or NULL, and the CRTC of a vblank. */
	const struct engine *engine;
	int64_t value;
};

bool job_failed(const struct job *job);
void job_queued(struct model *model, const struct queued_job *queued);
void job_awaits(struct model *model, const struct engine *engine, struct job_name name,
		struct fence fence);
void job_handed_over(struct model *model, uint64_t handle, int64_t time);
void job_signalled(struct model *model, uint64_t handle);
void job_ended(struct model *model, struct job *job, uint64_t handle);
struct job *queue_earlier_job(struct model *model, const struct client *client,
			      struct engine *engine);
struct job *oldest_handed_over(const struct model *model, const struct engine *engine,
			       uint64_t client_id);
struct job *next_to_judge(struct model *model);
void add_mark(struct model *model, struct mark mark);
void forget_old_jobs(struct model *model, int64_t now);

#endif
