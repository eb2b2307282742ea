/* SPDX-License-Identifier: GPL-2.0 */

#ifndef __ETNAVIV_ACCOUNTING_H__
#define __ETNAVIV_ACCOUNTING_H__

#include <linux/kref.h>
#include <linux/ktime.h>
#include <linux/list.h>
#include <linux/spinlock.h>

#define ETNAVIV_BUSY_MARKS	100

/**
 * struct etnaviv_account - one client's time on one core
 *
 * Jobs outlive the file that submitted them, so each holds a reference.
 */
struct etnaviv_account {
	/** @refcount: held by the file and by its jobs */
	struct kref refcount;
	/** @ns: time so far; protected by the core's &etnaviv_ledger.lock */
	u64 ns;
};

/**
 * struct etnaviv_ledger_job - a job, as the ledger sees it
 */
struct etnaviv_ledger_job {
	/** @node: in &etnaviv_ledger.jobs while the job is in the ring */
	struct list_head node;
	/** @account: who pays; set by the owner, who holds the reference */
	struct etnaviv_account *account;
	/** @seqno: sequence number of the job's hardware fence */
	u32 seqno;
};

/**
 * struct etnaviv_ledger - who is using one core
 */
struct etnaviv_ledger {
	/** @lock: protects the other members */
	spinlock_t lock;
	/** @jobs: the jobs in the ring; the first one is running */
	struct list_head jobs;
	/** @settled: everything up to this time has been charged */
	ktime_t settled;
	/** @busy_ns: the sum of all charges */
	u64 busy_ns;
	/** @next_mark: when the next entry of @marks is due */
	ktime_t next_mark;
	/** @marks: ring of @busy_ns at even steps over a second, scaled down */
	u16 marks[ETNAVIV_BUSY_MARKS];
	/** @oldest_mark: index of the entry that the next one replaces */
	unsigned int oldest_mark;
};

struct etnaviv_account *etnaviv_account_create(void);
struct etnaviv_account *etnaviv_account_get(struct etnaviv_account *account);
void etnaviv_account_put(struct etnaviv_account *account);

void etnaviv_ledger_init(struct etnaviv_ledger *ledger, ktime_t now);
void etnaviv_ledger_job_queued(struct etnaviv_ledger *ledger, struct etnaviv_ledger_job *job,
			       u32 seqno, ktime_t now);
void etnaviv_ledger_job_done(struct etnaviv_ledger *ledger, u32 seqno, ktime_t now);
void etnaviv_ledger_drop_jobs(struct etnaviv_ledger *ledger, ktime_t now);
u64 etnaviv_ledger_account_ns(struct etnaviv_ledger *ledger,
			      const struct etnaviv_account *account, ktime_t now);
unsigned int etnaviv_ledger_busy_percent(struct etnaviv_ledger *ledger, ktime_t now);

#endif /* __ETNAVIV_ACCOUNTING_H__ */
