/* SPDX-License-Identifier: GPL-2.0 or MIT */

#ifndef __PANTHOR_ACCOUNTING_H__
#define __PANTHOR_ACCOUNTING_H__

#include <linux/atomic.h>
#include <linux/kref.h>
#include <linux/ktime.h>
#include <linux/list.h>
#include <linux/spinlock.h>

#include "panthor_window.h"

struct panthor_job_profiling_data;

enum panthor_job_status {
	PANTHOR_JOB_CANCELLED,
	PANTHOR_JOB_FINISHED,
	PANTHOR_JOB_HUNG,
	PANTHOR_JOB_FAULTED,
};

/**
 * struct panthor_account_totals - What a client has used.
 */
struct panthor_account_totals {
	/** @ns: Time on the GPU, in nanoseconds. */
	u64 ns;

	/** @cycles: GPU cycles, counted while the client's jobs sampled them. */
	u64 cycles;
};

/**
 * struct panthor_account - One client. Groups outlive their file, so each holds a reference.
 */
struct panthor_account {
	/** @refcount: Reference count. */
	struct kref refcount;

	/** @totals: Protected by &panthor_ledger.lock, like the rest. */
	struct panthor_account_totals totals;

	/** @converted_ns: The part of the time that has been turned into cycles. */
	u64 converted_ns;
};

/**
 * struct panthor_ledger_job - A job, as the ledger sees it.
 *
 * Its owner zeroes it, and sets @slot, @seqno and @profile_mask.
 */
struct panthor_ledger_job {
	/** @node: Entry in one of its queue's two lists. */
	struct list_head node;

	/** @slot: Where the GPU stores the job's samples. */
	struct panthor_job_profiling_data *slot;

	/** @seqno: What the queue's sync object reaches when the job is done. */
	u64 seqno;

	/** @profile_mask: The counters that the job samples. */
	u32 profile_mask;

	/** @slack: How much of its time its samples may still give to another client. */
	u32 slack;

	/** @used: What has been charged for it. */
	struct panthor_account_totals used;

	/** @began: When it first ran while its client was charged, or else @ended. */
	ktime_t began;

	/** @ended: When it finished or was killed, or was last charged if that is later. */
	ktime_t ended;
};

/**
 * struct panthor_ledger_queue - A queue, as the ledger sees it.
 */
struct panthor_ledger_queue {
	/** @node: Entry in &panthor_ledger.queues while the queue can run and has jobs. */
	struct list_head node;

	/** @jobs: The jobs that have not been seen to finish, oldest first. */
	struct list_head jobs;

	/** @finished: The jobs that have, until panthor_ledger_job_end(). */
	struct list_head finished;

	/** @account: Who pays. The queue's owner holds the reference. */
	struct panthor_account *account;

	/** @seqno: The value of the queue's sync object. */
	const u64 *seqno;

	/** @can_run: Its group has a slot, and does more than wait. */
	bool can_run;

	/** @waits: It has done no work since the last event. */
	bool waits;

	/** @wake_sample: The opening timestamp of the job that may end the wait, or NULL. */
	const u64 *wake_sample;

	/** @ready: Since when the queue has had jobs and been able to run. */
	ktime_t ready;

	/** @start: When its work began, within the time that is being charged. */
	ktime_t start;

	/** @end: When that work ended. */
	ktime_t end;

	/** @release: Until when it pays even so, if another queue has work. */
	ktime_t release;

	/** @priority: Firmware priority of its group. */
	int priority;
};

/**
 * struct panthor_clocks - The CPU's clock and the GPU's counters at one moment.
 */
struct panthor_clocks {
	/** @time: From panthor_ledger_now(). */
	ktime_t time;

	/** @timestamp: The timestamp counter. */
	u64 timestamp;

	/** @cycles: The cycle counter. Only panthor_ledger_power_up() needs it. */
	u64 cycles;
};

/**
 * struct panthor_ledger - Who is using the GPU.
 */
struct panthor_ledger {
	/** @lock: Protects the ledger, and all its accounts, queues and jobs. */
	spinlock_t lock;

	/** @queues: The queues that can run and have jobs. */
	struct list_head queues;

	/** @settled: Everything up to this time has been charged. */
	ktime_t settled;

	/** @claimed_rate: What the timestamp counter's frequency is said to be, or 0. */
	u32 claimed_rate;

	/** @timer_rate: The same once it has passed a check, and otherwise 0. */
	u32 timer_rate;

	/** @latest: The latest reading. It turns timestamps into the CPU's time. */
	struct panthor_clocks latest;

	/** @power_up: The reading after the last resume or reset. */
	struct panthor_clocks power_up;

	/** @busy_ns: The time in which the GPU has worked for any client. */
	u64 busy_ns;

	/** @window: The last second of @busy_ns. */
	struct panthor_window window;

	/** @jobs: How many jobs have ended. */
	atomic64_t jobs;

	/** @failed_jobs: How many of them hung or faulted. */
	atomic64_t failed_jobs;
};

/**
 * panthor_ledger_now() - Read the clock that the ledger runs on.
 *
 * Like the GPU's timestamps, and unlike ktime_get(), it is not steered by NTP.
 * nvtop measures with it too, and drops a step that is larger than its own.
 *
 * Return: The current time.
 */
static inline ktime_t panthor_ledger_now(void)
{
	return ktime_get_raw();
}

/* What to add to a recent time of the ledger's to get CLOCK_MONOTONIC. */
static inline s64 panthor_ledger_to_monotonic(void)
{
	guard(irqsave)();

	return ktime_get() - panthor_ledger_now();
}

static inline void panthor_ledger_count_job(struct panthor_ledger *ledger,
					    enum panthor_job_status status)
{
	atomic64_inc(&ledger->jobs);
	if (status == PANTHOR_JOB_HUNG || status == PANTHOR_JOB_FAULTED)
		atomic64_inc(&ledger->failed_jobs);
}

/**
 * panthor_job_status() - Tell what became of a job.
 * @job: The job.
 * @queue: Its queue.
 * @error: 0 if it was seen to finish, -ETIMEDOUT if the queue hung, -EINVAL if
 *	   it faulted, or -ECANCELED.
 *
 * Return: The status. Only the job that the queue was running is to blame.
 */
static inline enum panthor_job_status
panthor_job_status(const struct panthor_ledger_job *job, const struct panthor_ledger_queue *queue,
		   int error)
{
	u64 done = READ_ONCE(*queue->seqno);

	if (!error || job->seqno <= done)
		return PANTHOR_JOB_FINISHED;
	if (job->seqno > done + 1 || error == -ECANCELED)
		return PANTHOR_JOB_CANCELLED;

	return error == -ETIMEDOUT ? PANTHOR_JOB_HUNG : PANTHOR_JOB_FAULTED;
}

struct panthor_account *panthor_account_create(void);
struct panthor_account *panthor_account_get(struct panthor_account *account);
void panthor_account_put(struct panthor_account *account);

void panthor_ledger_init(struct panthor_ledger *ledger, u32 timer_rate);
bool panthor_ledger_check_timer(struct panthor_ledger *ledger, struct panthor_clocks first,
				struct panthor_clocks second);
void panthor_ledger_set_clocks(struct panthor_ledger *ledger, struct panthor_clocks clocks);
void panthor_ledger_power_up(struct panthor_ledger *ledger, struct panthor_clocks clocks);

void panthor_ledger_settle(struct panthor_ledger *ledger, ktime_t now);
void panthor_ledger_queue_init(struct panthor_ledger_queue *queue, struct panthor_account *account,
			       const u64 *seqno);
void panthor_ledger_update_queue(struct panthor_ledger *ledger, struct panthor_ledger_queue *queue,
				 bool can_run, int priority, ktime_t now);
void panthor_ledger_queue_waits(struct panthor_ledger *ledger, struct panthor_ledger_queue *queue);
void panthor_ledger_queue_wakes_with(struct panthor_ledger *ledger,
				     struct panthor_ledger_queue *queue,
				     const struct panthor_ledger_job *job);
void panthor_ledger_job_begin(struct panthor_ledger *ledger, struct panthor_ledger_queue *queue,
			      struct panthor_ledger_job *job, ktime_t now);
void panthor_ledger_job_end(struct panthor_ledger *ledger, struct panthor_ledger_queue *queue,
			    struct panthor_ledger_job *job, ktime_t now);

struct panthor_account_totals panthor_ledger_account_totals(struct panthor_ledger *ledger,
							    const struct panthor_account *account,
							    ktime_t now);
u64 panthor_ledger_busy_ns(struct panthor_ledger *ledger, ktime_t now);
unsigned int panthor_ledger_busy_percent(struct panthor_ledger *ledger, ktime_t now);

#endif
