// SPDX-License-Identifier: GPL-2.0
/* Follows each job from its submit to its end, and keeps the latest that have ended. */

#include "model.h"

/* Further jobs are known only once they have ended. */
#define MAX_QUEUED	4096

const char *const job_statuses[] = {
	"finished", "hung", "faulted", "cancelled", "running", "waiting",
};

/* As sysfs counts them: a job that was cancelled is not the GPU's failure. */
bool job_failed(const struct job *job)
{
	return job->status == HUNG || job->status == FAULTED;
}

static struct queued_job *find_queued(const struct queue *queue, uint64_t handle)
{
	for (size_t i = 0; handle && i < queue->count; i++)
		if (queue->list[i].name.handle == handle)
			return &queue->list[i];

	return NULL;
}

static struct job *add_queued(struct queue *queue, const struct queued_job *queued)
{
	if (queue->count == MAX_QUEUED)
		return NULL;

	queue->list = grow(queue->list, queue->count, sizeof(*queued));
	queue->list[queue->count] = *queued;
	return &queue->list[queue->count++].job;
}

static void remove_queued(struct queue *queue, struct queued_job *queued)
{
	if (queued)
		memmove(queued, queued + 1,
			(queue->list + --queue->count - queued) * sizeof(*queued));
}

void job_queued(struct model *model, const struct queued_job *queued)
{
	struct queue *queue = &model->queue;
	struct job *job = add_queued(queue, queued);

	if (!job)
		return;

	job->is_watched = true;
	job->status = WAITING;
	job->user.is_unrelated = !is_related(model->family, queued->thread, job->submitted);

	/* What holds up the job ahead of it in its queue holds it up too. */
	for (size_t i = queue->count - 1; i--;) {
		if (queue->list[i].name.queue == queued->name.queue) {
			if (!queue->list[i].job.handed_over)
				job->awaited = queue->list[i].job.awaited;
			break;
		}
	}
}

static bool is_named(const struct queued_job *queued, const struct engine *engine,
		     struct job_name name)
{
	if (queued->job.handed_over)
		return false;
	return name.handle ? queued->name.handle == name.handle :
			     queued->name.number == name.number && queued->job.engine == engine;
}

/* The scheduler has found that a job's fence has not signalled. @engine is for Linux 6.12. */
void job_awaits(struct model *model, const struct engine *engine, struct job_name name,
		struct fence fence)
{
	struct queued_job *list = model->queue.list, *end = list + model->queue.count;
	unsigned int matches = 0;

	/* That kernel numbers the jobs of each Mali queue from 1. It is not known which waits. */
	for (const struct queued_job *queued = list; queued < end; queued++)
		matches += is_named(queued, engine, name);
	if (matches > 1)
		fence.context = UNKNOWN_CONTEXT;

	for (struct queued_job *queued = list; queued < end; queued++) {
		if (!is_named(queued, engine, name))
			continue;

		for (struct queued_job *behind = queued; behind < end; behind++)
			if (behind->name.queue == queued->name.queue)
				behind->job.awaited = fence;
	}
}

void job_handed_over(struct model *model, uint64_t handle, int64_t time)
{
	struct queued_job *queued = find_queued(&model->queue, handle);

	if (queued)
		queued->job.handed_over = time;
}

/* This is the only end of a job without commands. */
void job_signalled(struct model *model, uint64_t handle)
{
	remove_queued(&model->queue, find_queued(&model->queue, handle));
}

/* For a job that was running when the trace started, or lost events. Can return NULL. */
struct job *queue_earlier_job(struct model *model, const struct client *client,
			      struct engine *engine)
{
	struct queued_job queued = {
		.job = { .engine = engine, .client_id = client->id, .user = client->owner,
			 .handed_over = MAX(model->started_at, model->queue.emptied_at) },
	};

	queued.job.user.is_unrelated = model->family;
	return add_queued(&model->queue, &queued);
}

struct job *oldest_handed_over(const struct model *model, const struct engine *engine,
			       uint64_t client_id)
{
	struct job *oldest = NULL;

	for (size_t i = 0; i < model->queue.count; i++) {
		struct job *job = &model->queue.list[i].job;

		if (job->engine == engine && job->client_id == client_id && job->handed_over &&
		    (!oldest || job->handed_over < oldest->handed_over))
			oldest = job;
	}
	return oldest;
}

static void drop_oldest(struct history *history)
{
	history->forgotten_until = ((struct job *)ring_item(&history->jobs, 0))->ended;
	history->kept_from = MAX(history->kept_from, history->forgotten_until);
	ring_drop_oldest(&history->jobs);
	history->nr_judged -= !!history->nr_judged;
	history->nr_written -= !!history->nr_written;
}

/* The events of different queues can overtake each other. */
static void remember(struct history *history, const struct job *job)
{
	size_t place;

	if (history->jobs.count == history->most_jobs)
		drop_oldest(history);

	history->longest_ns = MAX(history->longest_ns, job->ended - job->began);
	ring_add(&history->jobs, sizeof(*job));
	for (place = history->jobs.count - 1; place; place--) {
		const struct job *before = ring_item(&history->jobs, place - 1);

		if (before->ended <= job->ended)
			break;
		memcpy(ring_item(&history->jobs, place), before, sizeof(*job));
	}

	memcpy(ring_item(&history->jobs, place), job, sizeof(*job));
	history->nr_judged = MIN(history->nr_judged, place);
	history->nr_written = MIN(history->nr_written, place);
}

void job_ended(struct model *model, struct job *job, uint64_t handle)
{
	struct queued_job *queued = find_queued(&model->queue, handle);

	if (queued) {
		job->is_watched = true;
		job->awaited = queued->job.awaited;
		job->handed_over = queued->job.handed_over;
		replace_stand_in(model, job, queued->job.client_id);
	}
	for (size_t i = 0; !queued && i < model->queue.count; i++) {
		const struct job *earlier = &model->queue.list[i].job;

		if (!earlier->submitted && earlier->engine == job->engine &&
		    earlier->client_id == job->client_id)
			queued = &model->queue.list[i];
	}
	remove_queued(&model->queue, queued);

	find_local_id(model, &job->user);
	job->user.is_unrelated = !is_related(model->family, job->user.traced_pid, job->submitted);
	charge_job(model, job);
	if (model->history.most_jobs)
		remember(&model->history, job);
}

/*
 * Hands out each job of the history once, as soon as its delay can be explained. That is when
 * the jobs that may have run beside it have ended, or a poll has shown how far they are. A job
 * that is about to be dropped cannot wait for that.
 */
struct job *next_to_judge(struct model *model)
{
	struct history *history = &model->history;
	bool can_wait = history->jobs.count - history->nr_judged < history->most_jobs / 4 * 3;
	struct job *job;

	for (;; history->nr_judged++) {
		if (history->nr_judged == history->jobs.count ||
		    (can_wait && !model->queue.estimated_at))
			return NULL;

		job = ring_item(&history->jobs, history->nr_judged);
		if (!job->is_judged)
			break;
	}

	for (size_t i = 0; job->ended > model->queue.estimated_at && i < model->queue.count; i++) {
		int64_t handed_over = model->queue.list[i].job.handed_over;

		if (can_wait && handed_over && handed_over < job->ended)
			return NULL;
	}

	job->is_judged = true;
	find_local_id(model, &job->user);
	return job;
}

void add_mark(struct model *model, struct mark mark)
{
	if (!model->history.most_jobs)
		return;

	if (model->marks.count == model->history.most_jobs)
		ring_drop_oldest(&model->marks);
	*(struct mark *)ring_add(&model->marks, sizeof(mark)) = mark;
}

/* The time is counted back from the oldest job that has yet to be judged. */
void forget_old_jobs(struct model *model, int64_t now)
{
	struct history *history = &model->history;
	int64_t from;

	if (!history->kept_ns)
		return;

	if (history->nr_judged < history->jobs.count)
		now = ((struct job *)ring_item(&history->jobs, history->nr_judged))->ended;
	from = now - history->kept_ns;
	history->kept_from = MAX(history->kept_from, from);

	while (history->jobs.count && ((struct job *)ring_item(&history->jobs, 0))->ended < from)
		drop_oldest(history);
	while (model->marks.count && ((struct mark *)ring_item(&model->marks, 0))->time < from)
		ring_drop_oldest(&model->marks);
}
