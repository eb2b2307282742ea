/* SPDX-License-Identifier: GPL-2.0 */

#ifndef __ETNAVIV_ACCOUNTING_H__
#define __ETNAVIV_ACCOUNTING_H__

#include <linux/ktime.h>
#include <linux/list.h>
#include <linux/seqlock.h>
#include <linux/spinlock.h>

#include "etnaviv_cycles.h"
#include "etnaviv_load.h"

#define ETNAVIV_BUSY_MARKS	100

/**
 * struct etnaviv_sample_counts - the samples that fell into a client's jobs
 */
struct etnaviv_sample_counts {
	/** @samples: wrapping count of them all */
	u32 samples;
	/** @busy: wrapping count of those in which each unit was busy */
	u32 busy[ETNAVIV_NR_UNITS];
};

/**
 * struct etnaviv_account - one client's time on one core
 *
 * It starts as all zeros, and has to outlive the client's jobs.
 */
struct etnaviv_account {
	/** @ns: time so far; protected by the core's &etnaviv_ledger.lock */
	u64 ns;
	/** @reported_ns: the highest @ns that has been read */
	u64 reported_ns;
	/** @read_at: when it was last read */
	ktime_t read_at;
	/** @counts: samples so far; protected like @ns */
	struct etnaviv_sample_counts counts;
};

/**
 * struct etnaviv_ledger_job - a job, as the ledger sees it
 */
struct etnaviv_ledger_job {
	/** @node: in &etnaviv_ledger.jobs while the job is in the ring */
	struct list_head node;
	/** @account: who pays; set by the owner */
	struct etnaviv_account *account;
	/** @stream: GPU address of the job's commands; set by the owner */
	u32 stream;
	/** @stream_size: their size in bytes; set by the owner */
	u32 stream_size;
	/** @seqno: sequence number of the job's hardware fence */
	u32 seqno;
	/** @ns: the time charged for it; starts at 0 */
	u64 ns;
	/** @began: when the first of that time began */
	ktime_t began;
	/** @ended: @began plus @ns, and any pause at a sync point */
	ktime_t ended;
	/** @busy_ns_when_queued: &etnaviv_ledger.busy_ns as it entered the ring */
	u64 busy_ns_when_queued;
};

/**
 * struct etnaviv_ledger - who is using one core
 */
struct etnaviv_ledger {
	/** @lock: protects the other members, and the core's sampler */
	spinlock_t lock;
	/** @stalled: the core waits at a sync point for the CPU */
	bool stalled;
	/** @jobs: the jobs in the ring; the first one is running */
	struct list_head jobs;
	/** @settled: everything up to this time has been charged */
	ktime_t settled;
	/** @busy_ns: the sum of all charges */
	u64 busy_ns;
	/** @seq: lets @settled, @busy_ns and the marks be read without @lock */
	seqcount_spinlock_t seq;
	/** @next_mark: when the next entry of @marks is due */
	ktime_t next_mark;
	/** @marks: ring of @busy_ns at even steps over a second, scaled down */
	u16 marks[ETNAVIV_BUSY_MARKS];
	/** @oldest_mark: index of the entry that the next one replaces */
	unsigned int oldest_mark;
	/** @cycles: the core's cycle counters */
	struct etnaviv_cycles cycles;
	/** @unchecked_ns: charged to the first job since they were last read */
	u64 unchecked_ns;
	/** @idle_ns: taken back from the first job so far */
	u64 idle_ns;
	/** @back_to_back: the first job was running by the interrupt of the one before it */
	bool back_to_back;
	/** @irq_delay: the median of the last three delays that were measured, in ns */
	u32 irq_delay;
	/** @irq_delays: the last two of them */
	u32 irq_delays[2];
	/** @reported_ns: the highest @busy_ns that has been read */
	u64 reported_ns;
};

/**
 * etnaviv_ledger_is_busy() - tell, without the lock, if time is being charged
 * @ledger: the core's ledger
 *
 * Return: true if the core has a job, and is free to run it.
 */
static inline bool etnaviv_ledger_is_busy(const struct etnaviv_ledger *ledger)
{
	return !list_empty(&ledger->jobs) && !READ_ONCE(ledger->stalled);
}

void etnaviv_ledger_init(struct etnaviv_ledger *ledger, ktime_t now);

/* The caller of these holds the lock, so that a submit or an interrupt takes it only once. */
void etnaviv_ledger_job_queued(struct etnaviv_ledger *ledger, struct etnaviv_ledger_job *job,
			       u32 seqno, ktime_t now);
void etnaviv_ledger_job_done(struct etnaviv_ledger *ledger, u32 seqno, ktime_t now);
void etnaviv_ledger_drop_jobs(struct etnaviv_ledger *ledger, ktime_t now);
void etnaviv_ledger_set_stalled(struct etnaviv_ledger *ledger, bool stalled, ktime_t now);
u64 etnaviv_ledger_correct(struct etnaviv_ledger *ledger, const struct etnaviv_reading *reading,
			   ktime_t now);
void etnaviv_ledger_sample(struct etnaviv_ledger *ledger, u32 fe_address, unsigned long units);

u64 etnaviv_ledger_account_ns(struct etnaviv_ledger *ledger,
			      struct etnaviv_account *account, ktime_t now);
void etnaviv_ledger_account_counts(struct etnaviv_ledger *ledger,
				   const struct etnaviv_account *account,
				   struct etnaviv_sample_counts *counts);
u64 etnaviv_ledger_busy_ns(struct etnaviv_ledger *ledger, ktime_t now);
unsigned int etnaviv_ledger_busy_share(struct etnaviv_ledger *ledger, ktime_t now);

#endif /* __ETNAVIV_ACCOUNTING_H__ */
