// SPDX-License-Identifier: GPL-2.0 or MIT

#include <kunit/visibility.h>
#include <linux/cleanup.h>
#include <linux/export.h>
#include <linux/math64.h>
#include <linux/slab.h>

#include "panthor_accounting.h"
#include "panthor_profiling.h"

/**
 * DOC: Accounting
 *
 * Every submit, interrupt, scheduling decision and read first charges the time
 * since the previous one. A total therefore includes running and killed jobs,
 * never falls, and never grows faster than the wall clock.
 *
 * A queue is at work while it has a job and its group has a firmware slot, unless
 * the whole group only waits for sync objects. One queue can end another's wait
 * without an interrupt, so the waits within a group that works are not followed.
 * If a group's wait ends, and its object is set back before the scheduler has read
 * it, the group goes uncharged until the next tick.
 *
 * No timestamp says when a wait began. It is taken to begin at the last event before
 * it is found, if that fits into a millisecond for each job, and else when it is found.
 * That event is normally its own interrupt. If a status request overtakes that, any work
 * since the last event is lost. If a new job ends the wait, its timestamp says when.
 *
 * The jobs' timestamps take out the time before a queue started, and the time after
 * it finished. So neither the doorbell's delay nor the interrupt's is charged. Without
 * timestamps, or if their rate does not fit the CPU's clock, both delays are.
 *
 * Groups compete for the GPU's units. The firmware serves them by priority, and
 * the scheduler rotates the priorities. Each moment goes to the client whose group
 * has the highest priority among those at work. So the clients add up to the device,
 * which alone is charged if an interrupt is more than a millisecond late.
 *
 * The samples lie in the client's VM, so it can forge them and lower its figures.
 * Of each job it can hide at most two milliseconds from the device's total, and move
 * at most one to another client that has work. Like the rest of the driver, the ledger
 * also believes a client that writes to its queue's sync object to say that a job is done.
 *
 * When a job ends, the client's new time is turned into cycles, at the clock
 * rate that the job's samples show. A job without trusted timestamps adds the
 * difference of its cycle samples instead, which includes evictions and waits.
 */

/* The longest delay of a doorbell or an interrupt. Leaving deep idle can take 700 us. */
#define MAX_DELAY_NS		NSEC_PER_MSEC
/* No GPU's clock is this fast. */
#define MAX_CYCLES_PER_NS	4

struct panthor_account *panthor_account_create(void)
{
	struct panthor_account *account = kzalloc(sizeof(*account), GFP_KERNEL);

	if (account)
		kref_init(&account->refcount);

	return account;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_account_create);

struct panthor_account *panthor_account_get(struct panthor_account *account)
{
	kref_get(&account->refcount);
	return account;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_account_get);

static void account_release(struct kref *kref)
{
	kfree(container_of(kref, struct panthor_account, refcount));
}

void panthor_account_put(struct panthor_account *account)
{
	kref_put(&account->refcount, account_release);
}
EXPORT_SYMBOL_IF_KUNIT(panthor_account_put);

void panthor_ledger_init(struct panthor_ledger *ledger, u32 timer_rate)
{
	memset(ledger, 0, sizeof(*ledger));
	spin_lock_init(&ledger->lock);
	INIT_LIST_HEAD(&ledger->queues);
	ledger->claimed_rate = timer_rate;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_init);

static u64 ticks_to_ns(const struct panthor_ledger *ledger, u64 ticks)
{
	/* A forged count must not overflow the division. This one lasts for days. */
	return mul_u64_u32_div(min(ticks, (u64)ledger->timer_rate << 20), NSEC_PER_SEC,
			       ledger->timer_rate);
}

/**
 * panthor_ledger_check_timer() - Use timestamps if their rate fits the CPU's clock.
 * @ledger: The ledger, before its first job.
 * @first: A reading.
 * @second: Another, at least a millisecond later.
 *
 * Return: True if timestamps are used.
 */
bool panthor_ledger_check_timer(struct panthor_ledger *ledger, struct panthor_clocks first,
				struct panthor_clocks second)
{
	u64 ns = second.time - first.time;

	ledger->timer_rate = ledger->claimed_rate;
	if (ledger->timer_rate &&
	    abs_diff(ticks_to_ns(ledger, second.timestamp - first.timestamp), ns) > ns / 128)
		ledger->timer_rate = 0;

	return ledger->timer_rate;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_check_timer);

/* Call after a resume or a reset, through which the counters may not have run. */
void panthor_ledger_power_up(struct panthor_ledger *ledger, struct panthor_clocks clocks)
{
	guard(spinlock_irqsave)(&ledger->lock);

	ledger->power_up = clocks;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_power_up);

/* Call before a job can start or resume, so that the two clocks cannot drift apart. */
void panthor_ledger_set_clocks(struct panthor_ledger *ledger, struct panthor_clocks clocks)
{
	guard(spinlock_irqsave)(&ledger->lock);

	ledger->latest = clocks;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_set_clocks);

static bool is_timed(const struct panthor_ledger *ledger, const struct panthor_ledger_job *job)
{
	return ledger->timer_rate && (job->profile_mask & PANTHOR_DEVICE_PROFILING_TIMESTAMP);
}

/* When the GPU stored @sample, by the CPU's clock. KTIME_MAX if it has not. */
static ktime_t time_of(const struct panthor_ledger *ledger, const u64 *sample)
{
	u64 timestamp = READ_ONCE(*sample);

	if (!timestamp)
		return KTIME_MAX;
	if (timestamp < ledger->latest.timestamp)
		return ledger->latest.time -
		       ticks_to_ns(ledger, ledger->latest.timestamp - timestamp);

	return ledger->latest.time + ticks_to_ns(ledger, timestamp - ledger->latest.timestamp);
}

/* Note when the queue's oldest job started, or @now if it has yet to. */
static void find_start(const struct panthor_ledger *ledger, struct panthor_ledger_queue *queue,
		       u64 done, ktime_t now)
{
	struct panthor_ledger_job *job = list_first_entry(&queue->jobs, typeof(*job), node);
	ktime_t start;

	queue->start = ledger->settled;
	if (!is_timed(ledger, job))
		return;

	start = time_of(ledger, queue->wake_sample ?: &job->slot->time.before);
	if (start == KTIME_MAX && job->seqno > done)
		start = now;
	else
		queue->wake_sample = NULL;

	if (start > queue->start && start <= now) {
		queue->start = min(start, ledger->settled + job->slack);
		job->slack -= queue->start - ledger->settled;
	}
}

/* Set the finished jobs aside. Note when the last one ended, or @now if any is left. */
static void find_end(const struct panthor_ledger *ledger, struct panthor_ledger_queue *queue,
		     u64 done, ktime_t now)
{
	struct panthor_ledger_job *job, *next;

	queue->end = queue->start;
	list_for_each_entry_safe(job, next, &queue->jobs, node) {
		ktime_t end;

		if (job->seqno > done) {
			if (queue->waits && now - queue->end <= job->slack)
				job->slack -= now - queue->end;
			else
				queue->end = now;
			queue->release = queue->end;
			return;
		}

		end = is_timed(ledger, job) ? time_of(ledger, &job->slot->time.after) : now;
		queue->end = end >= queue->ready ? min(end, now) : now;
		queue->release = max(queue->end, now - job->slack);
		job->ended = max(queue->end, ledger->settled);
		list_move_tail(&job->node, &queue->finished);
	}
}

static void charge_job(struct panthor_ledger_job *job, ktime_t from, ktime_t to, bool pays)
{
	if (to == from)
		return;

	job->began = min(job->began, from);
	job->ended = max(job->ended, to);
	if (pays)
		job->used.ns += to - from;
}

/*
 * Each job that has finished gets its part of the time, and the newest one the
 * rest. If another queue of the client pays, the jobs only note that they ran.
 */
static void charge(struct panthor_ledger_queue *queue, ktime_t from, ktime_t to, bool pays)
{
	struct panthor_ledger_job *job;

	if (pays)
		queue->account->totals.ns += to - from;

	list_for_each_entry(job, &queue->finished, node) {
		ktime_t until = clamp(job->ended, from, to);

		charge_job(job, from, until, pays);
		from = until;
	}

	if (!list_empty(&queue->jobs))
		charge_job(list_first_entry(&queue->jobs, typeof(*job), node), from, to, pays);
	else if (pays)
		charge_job(list_last_entry(&queue->finished, typeof(*job), node), from, to, pays);
}

/* Return who pays at @from, if any queue is at work. Lower @to to when that may change. */
static struct panthor_ledger_queue *find_payer(struct panthor_ledger *ledger, ktime_t from,
					       ktime_t *to)
{
	struct panthor_ledger_queue *queue, *payer = NULL;
	bool at_work = false;

	list_for_each_entry(queue, &ledger->queues, node) {
		if (from < queue->start) {
			*to = min(*to, queue->start);
		} else if (from < queue->release) {
			at_work |= from < queue->end;
			*to = min(*to, from < queue->end ? queue->end : queue->release);
			if (!payer || queue->priority > payer->priority)
				payer = queue;
		}
	}

	return at_work ? payer : NULL;
}

/* Charge each stretch from @from to @end to one client, and return their sum. */
static u64 share_out(struct panthor_ledger *ledger, ktime_t from, ktime_t end)
{
	struct panthor_ledger_queue *queue, *payer;
	u64 ns = 0;

	for (ktime_t to; from < end; from = to) {
		to = end;
		payer = find_payer(ledger, from, &to);
		if (!payer)
			continue;

		ns += to - from;
		list_for_each_entry(queue, &ledger->queues, node)
			if (queue->account == payer->account && queue->start <= from)
				charge(queue, from, to, queue == payer);
	}

	return ns;
}

/* Idle groups keep their slots, and settle() should not have to visit them. */
static void list_queue(struct panthor_ledger *ledger, struct panthor_ledger_queue *queue)
{
	if (!queue->can_run || list_empty(&queue->jobs)) {
		list_del_init(&queue->node);
	} else if (list_empty(&queue->node)) {
		list_add_tail(&queue->node, &ledger->queues);
		queue->ready = ledger->settled;
	}
}

static void settle(struct panthor_ledger *ledger, ktime_t now)
{
	struct panthor_ledger_queue *queue, *next;
	ktime_t from, to = ledger->settled, end;
	u64 ns;

	lockdep_assert_held(&ledger->lock);

	/* Another CPU may have read the time later, but got the lock first. */
	if (now <= ledger->settled)
		return;

	from = now;
	list_for_each_entry(queue, &ledger->queues, node) {
		u64 done = READ_ONCE(*queue->seqno);

		/* Read the samples only after the seqno that says they are there. */
		dma_rmb();
		find_start(ledger, queue, done, now);
		find_end(ledger, queue, done, now);
		from = min(from, queue->start);
		to = max(to, queue->end);
	}

	to = max(from, to);
	end = max(to, now - MAX_DELAY_NS);
	ns = share_out(ledger, from, to) + end - to;
	list_for_each_entry_safe(queue, next, &ledger->queues, node)
		list_queue(ledger, queue);

	panthor_window_advance(&ledger->window, ledger->busy_ns, ledger->settled, now,
			       end - ns, end);
	ledger->busy_ns += ns;
	ledger->settled = now;
}

/*
 * Call for each interrupt, since a busy system may run the completion worker much
 * later. During a status request, call once at its end instead.
 */
void panthor_ledger_settle(struct panthor_ledger *ledger, ktime_t now)
{
	guard(spinlock_irqsave)(&ledger->lock);

	settle(ledger, now);
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_settle);

void panthor_ledger_queue_init(struct panthor_ledger_queue *queue, struct panthor_account *account,
			       const u64 *seqno)
{
	INIT_LIST_HEAD(&queue->node);
	INIT_LIST_HEAD(&queue->jobs);
	INIT_LIST_HEAD(&queue->finished);
	queue->account = account;
	queue->seqno = seqno;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_queue_init);

/**
 * panthor_ledger_update_queue() - Note whether a queue can run.
 * @ledger: The ledger.
 * @queue: The queue.
 * @can_run: True if it can. A queue starts out unable to, and has to end so.
 * @priority: The firmware priority of its group.
 * @now: Current time.
 */
void panthor_ledger_update_queue(struct panthor_ledger *ledger, struct panthor_ledger_queue *queue,
				 bool can_run, int priority, ktime_t now)
{
	guard(spinlock_irqsave)(&ledger->lock);

	if (!list_empty(&queue->jobs))
		settle(ledger, now);
	queue->can_run = can_run;
	queue->priority = priority;
	queue->waits = false;
	if (!can_run)
		queue->wake_sample = NULL;
	list_queue(ledger, queue);
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_update_queue);

/* @queue has waited since the last event. Call before saying that it cannot run. */
void panthor_ledger_queue_waits(struct panthor_ledger *ledger, struct panthor_ledger_queue *queue)
{
	guard(spinlock_irqsave)(&ledger->lock);

	queue->waits = !list_empty(&queue->jobs);
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_queue_waits);

/* A waiting @queue goes on no sooner than @job starts. Call before saying that it can run. */
void panthor_ledger_queue_wakes_with(struct panthor_ledger *ledger,
				     struct panthor_ledger_queue *queue,
				     const struct panthor_ledger_job *job)
{
	guard(spinlock_irqsave)(&ledger->lock);

	if (!list_empty(&queue->jobs))
		queue->wake_sample = &job->slot->time.before;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_queue_wakes_with);

/* Call before the GPU can see the job. */
void panthor_ledger_job_begin(struct panthor_ledger *ledger, struct panthor_ledger_queue *queue,
			      struct panthor_ledger_job *job, ktime_t now)
{
	/* A sample that the GPU has not stored then reads 0, not an older job's value. */
	memset(job->slot, 0, sizeof(*job->slot));

	guard(spinlock_irqsave)(&ledger->lock);

	settle(ledger, now);
	job->slack = MAX_DELAY_NS;
	job->began = KTIME_MAX;
	job->ended = KTIME_MAX;
	list_add_tail(&job->node, &queue->jobs);
	list_queue(ledger, queue);
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_job_begin);

/* Return the cycles of the account's time that has not been converted yet. */
static u64 take_cycles(const struct panthor_ledger *ledger, struct panthor_account *account,
		       const struct panthor_ledger_job *job)
{
	u64 first = READ_ONCE(job->slot->cycles.before), last = READ_ONCE(job->slot->cycles.after);
	u64 start = READ_ONCE(job->slot->time.before), end = READ_ONCE(job->slot->time.after), ns;
	u64 new_ns = account->totals.ns - account->converted_ns;

	if (!is_timed(ledger, job)) {
		u64 room = MAX_CYCLES_PER_NS * account->totals.ns - account->totals.cycles;

		account->converted_ns = account->totals.ns;
		return first && first < last ? min(last - first, room) : 0;
	}

	/* The GPU was powered down during the job, so take the rate from what came after. */
	if (start < ledger->power_up.timestamp || start > end) {
		start = ledger->power_up.timestamp;
		first = ledger->power_up.cycles;
	}

	/* If the samples give no rate, the time waits for the next job's. */
	ns = end > start ? ticks_to_ns(ledger, end - start) : 0;
	if (!ns || last - first > MAX_CYCLES_PER_NS * ns)
		return 0;

	account->converted_ns = account->totals.ns;
	return mul_u64_u64_div_u64(new_ns, last - first, ns);
}

/* Call for a finished or killed job before its fence signals, which frees its slot. */
void panthor_ledger_job_end(struct panthor_ledger *ledger, struct panthor_ledger_queue *queue,
			    struct panthor_ledger_job *job, ktime_t now)
{
	guard(spinlock_irqsave)(&ledger->lock);

	/* An earlier event may have seen it finish. */
	if (job->ended == KTIME_MAX)
		settle(ledger, now);
	list_del(&job->node);
	list_queue(ledger, queue);

	job->ended = min(job->ended, ledger->settled);
	job->began = min(job->began, job->ended);

	if (job->profile_mask & PANTHOR_DEVICE_PROFILING_CYCLES)
		job->used.cycles = take_cycles(ledger, queue->account, job);
	else
		queue->account->converted_ns = queue->account->totals.ns;
	queue->account->totals.cycles += job->used.cycles;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_job_end);

struct panthor_account_totals panthor_ledger_account_totals(struct panthor_ledger *ledger,
							    const struct panthor_account *account,
							    ktime_t now)
{
	guard(spinlock_irqsave)(&ledger->lock);

	settle(ledger, now);
	return account->totals;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_account_totals);

u64 panthor_ledger_busy_ns(struct panthor_ledger *ledger, ktime_t now)
{
	guard(spinlock_irqsave)(&ledger->lock);

	settle(ledger, now);
	return ledger->busy_ns;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_busy_ns);

/* The share of the last second in which the GPU worked for any client. */
unsigned int panthor_ledger_busy_percent(struct panthor_ledger *ledger, ktime_t now)
{
	guard(spinlock_irqsave)(&ledger->lock);

	settle(ledger, now);
	return panthor_window_percent(&ledger->window, ledger->busy_ns, ledger->settled);
}
EXPORT_SYMBOL_IF_KUNIT(panthor_ledger_busy_percent);
