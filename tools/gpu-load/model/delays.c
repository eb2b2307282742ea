// SPDX-License-Identifier: GPL-2.0
/*
 * Explains a job's delay. Until the last fence that it needed has signalled, the job could not
 * have run on an idle engine either. So that time is explained like the fence's own job, and only
 * the rest by what ran on the job's engine.
 *
 * An event says how long a job ran between its beginning and its end, but on a Mali not when.
 * So a job that reaches beyond the stretch in question has a least and a most time within it.
 */

#include "delays.h"
#include "model.h"

/* Of jobs that each wait for the next one's fence. */
#define MAX_CHAIN	8

struct share {
	struct culprit culprit;
	int64_t least, most;
};

struct stretch {
	const struct engine *engine;
	int64_t from, to;
};

/* How many jobs of the history may have begun by then. */
static size_t count_until(const struct history *history, int64_t time)
{
	size_t low = 0, high = history->jobs.count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct job *job = ring_item(&history->jobs, middle);

		if (job->ended - history->longest_ns <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * Goes through the jobs that have not ended, and then back through those that may have run in
 * the stretch, on any engine. *@number starts at 0.
 */
static const struct job *next_job(const struct model *model, struct stretch stretch, size_t *number)
{
	const struct ring *ended = &model->history.jobs;
	size_t all = model->queue.count + ended->count;
	const struct job *job;

	if (*number < model->queue.count)
		return &model->queue.list[(*number)++].job;
	if (*number == model->queue.count)
		*number = all - count_until(&model->history, stretch.to);

	job = *number < all ? ring_item(ended, all - ++*number) : NULL;
	return job && job->ended > stretch.from ? job : NULL;
}

static int64_t overlap(const struct job *job, struct stretch stretch)
{
	return MAX(MIN(job->ended, stretch.to) - MAX(job->began, stretch.from), 0);
}

static const struct job *next_in(const struct model *model, struct stretch stretch, size_t *number)
{
	const struct job *job;

	while ((job = next_job(model, stretch, number)))
		if (job->engine == stretch.engine && job->charged && overlap(job, stretch))
			break;

	return job;
}

/* The part of a stretch that the jobs which lie wholly in it have left over. */
static int64_t room_in(const struct model *model, struct stretch stretch)
{
	int64_t room = stretch.to - stretch.from;
	const struct job *job;

	for (size_t number = 0; room > 0 && (job = next_in(model, stretch, &number));)
		if (job->began >= stretch.from && job->ended <= stretch.to)
			room -= job->charged;

	return MAX(room, 0);
}

static int64_t most_in(const struct job *job, struct stretch stretch)
{
	return MIN(job->charged, overlap(job, stretch));
}

/* What does not fit before or after the stretch. */
static int64_t least_in(const struct model *model, const struct job *job, struct stretch stretch)
{
	int64_t ns = job->charged -
		     room_in(model, (struct stretch){ job->engine, job->began, stretch.from }) -
		     room_in(model, (struct stretch){ job->engine, stretch.to, job->ended });

	return MIN(MAX(ns, 0), most_in(job, stretch));
}

/* Of a client's jobs that run at once, the Mali's driver charges one. The others do run. */
static int64_t time_interrupted(const struct model *model, const struct job *job)
{
	struct stretch life = { job->engine, job->began, job->ended };
	int64_t uncharged = job->ended - job->began - job->charged, own = 0, others = 0;
	const struct job *other;

	if (uncharged <= 0)
		return 0;

	for (size_t number = 0; (other = next_in(model, life, &number));)
		if (other != job && other->client_id == job->client_id)
			own += most_in(other, life);

	for (size_t number = 0; own && (other = next_in(model, life, &number));)
		if (other->client_id != job->client_id)
			others += least_in(model, other, life);

	return MIN(MAX(uncharged - own, others), uncharged);
}

/* It is 0 for a job that was submitted before the trace started. */
int64_t delay_of(const struct model *model, const struct job *job)
{
	return job->submitted ? job->began - job->submitted + time_interrupted(model, job) : 0;
}

static int by_culprit(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return compare_processes(&a->user, &b->user) ?:
	       compare_numbers(a->engine->index, b->engine->index);
}

struct inquiry {
	const struct model *model;
	const struct job *delayed;
	struct set culprits;
	struct explanation result;
};

static struct culprit culprit_of(const struct model *model, const struct job *job)
{
	struct culprit culprit = { .user = job->user, .engine = job->engine };

	find_local_id(model, &culprit.user);
	return culprit;
}

static void suspect(struct explanation *result, const struct process *user)
{
	for (unsigned int i = 0; i < MIN(result->nr_suspects, MAX_CULPRITS); i++)
		if (!compare_processes(&result->suspects[i], user))
			return;

	if (result->nr_suspects < MAX_CULPRITS)
		result->suspects[result->nr_suspects] = *user;
	result->nr_suspects++;
}

/* The others have had @total of the stretch. Each process is given what it must have had. */
static void share_out(struct inquiry *inquiry, const struct set *shares, int64_t total)
{
	int64_t all_most = 0, rest = total;
	struct share *share;

	for_each_in(share, shares)
		all_most += share->most;

	for_each_in(share, shares) {
		struct culprit *culprit = set_add(&inquiry->culprits, &share->culprit,
						  sizeof(*culprit), by_culprit);

		share->least = MIN(MAX(share->least, total - (all_most - share->most)), rest);
		culprit->ns += share->least;
		rest -= share->least;
	}

	inquiry->result.unknown_ns[ONE_OF_SEVERAL] += rest;
	for_each_in(share, shares)
		if (rest && share->most > share->least)
			suspect(&inquiry->result, &share->culprit.user);
}

/* An engine is busy whenever a job has begun and not ended, as far as the jobs' times allow. */
static void explain_by_engine(struct inquiry *inquiry, struct stretch stretch, int64_t own_ns)
{
	const struct model *model = inquiry->model;
	int64_t forgotten = MIN(model->history.forgotten_until, stretch.to - own_ns) - stretch.from;
	int64_t covered = 0, covered_from = stretch.to, least = 0, most = 0, room, total;
	struct set shares = {};
	const struct job *job;

	if (forgotten > 0) {
		inquiry->result.unknown_ns[FORGOTTEN] += forgotten;
		stretch.from += forgotten;
	}

	for (size_t number = 0; (job = next_in(model, stretch, &number));) {
		struct share key = { .culprit = culprit_of(model, job) }, *share;
		int64_t ns;

		covered += overlap(job, (struct stretch){ NULL, stretch.from, covered_from });
		covered_from = MIN(covered_from, job->began);
		if (job == inquiry->delayed)
			continue;

		share = set_add(&shares, &key, sizeof(key), by_culprit);
		ns = least_in(model, job, stretch);
		share->least += ns;
		share->most += most_in(job, stretch);
		least += ns;
		most += most_in(job, stretch);
	}

	room = MAX(stretch.to - stretch.from - own_ns, 0);
	total = MIN(MIN(MAX(covered - own_ns, least), most), room);
	share_out(inquiry, &shares, total);
	inquiry->result.unknown_ns[NO_JOB_RAN] += room - total;
	set_clear(&shares);
}

/*
 * The job of the fence, or of the latest before it in its context: a job without commands has
 * no event. The scheduler may wait for a job's start instead, whose context is one lower.
 */
static const struct job *job_awaited_by(const struct model *model, const struct job *waiter)
{
	/* A fence signals a little after its job has ended. */
	struct stretch wait = { NULL, waiter->submitted - 100 * MS, waiter->began };
	struct fence fence = waiter->awaited;
	const struct job *job, *latest = NULL;

	for (size_t number = 0; (job = next_job(model, wait, &number));) {
		if (job->fence.context - fence.context > 1 || job->fence.seqno > fence.seqno)
			continue;
		if (!latest || job->fence.seqno > latest->fence.seqno)
			latest = job;
		if (job->fence.seqno == fence.seqno)
			break;
	}
	return latest;
}

/* Explains the time in which the job could not have run, and returns where that ends. */
static int64_t explain_by_fence(struct inquiry *inquiry, const struct job *job, int64_t from,
				int64_t to, unsigned int chain)
{
	int64_t latest = MAX(from, MIN(MIN(job->handed_over ?: job->began, job->began), to)), ended;
	const struct job *awaited;

	if (!job->is_watched)
		inquiry->result.unknown_ns[EVENTS_MISSING] += latest - from;
	if (!job->awaited.context)
		return job->is_watched ? from : latest;

	awaited = chain < MAX_CHAIN ? job_awaited_by(inquiry->model, job) : NULL;
	ended = awaited ? MAX(from, MIN(awaited->ended, MIN(job->began, to))) : from;
	if (ended > from) {
		from = explain_by_fence(inquiry, awaited, from, ended, chain + 1);
		explain_by_engine(inquiry, (struct stretch){ awaited->engine, from, ended }, 0);
	}
	if (awaited && awaited->fence.seqno == job->awaited.seqno)
		return ended;

	inquiry->result.unknown_ns[FOREIGN_FENCE] += MAX(latest - ended, 0);
	return MAX(latest, ended);
}

static int largest_first(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return compare_numbers(b->ns, a->ns) ?: by_culprit(a, b);
}

/* Takes off what its client's other jobs were charged while the job ran beside them. */
static void excuse_own_jobs(struct inquiry *inquiry, int64_t ns)
{
	struct culprit key = culprit_of(inquiry->model, inquiry->delayed);
	struct culprit *own = set_find(&inquiry->culprits, &key, by_culprit);
	int64_t *unknown = inquiry->result.unknown_ns;
	int64_t *parts[] = { own ? &own->ns : &key.ns, &unknown[ONE_OF_SEVERAL],
			     &unknown[NO_JOB_RAN] };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		int64_t part = MIN(*parts[i], ns);

		*parts[i] -= part;
		ns -= part;
	}
}

struct explanation explain_delay(const struct model *model, const struct job *job)
{
	struct inquiry inquiry = { .model = model, .delayed = job };
	int64_t life = job->ended - job->began, own = MIN(job->charged, life);
	int64_t ready = explain_by_fence(&inquiry, job, job->submitted, job->began, 0);

	explain_by_engine(&inquiry, (struct stretch){ job->engine, ready, job->ended }, own);
	excuse_own_jobs(&inquiry, life - own - time_interrupted(model, job));

	set_sort(&inquiry.culprits, largest_first);
	for (size_t i = 0; i < inquiry.culprits.count; i++) {
		const struct culprit *culprit = inquiry.culprits.items[i];

		if (i < MAX_CULPRITS)
			inquiry.result.culprits[i] = *culprit;
		else
			inquiry.result.further_culprits_ns += culprit->ns;
	}
	set_clear(&inquiry.culprits);
	return inquiry.result;
}
