// SPDX-License-Identifier: GPL-2.0
/*
 * Adds up the usage. This is the one place where polls and trace events meet.
 *
 * Trace events have every job and its submitter, but only once it has ended. fdinfo has the job
 * that is running, but only while its file is open. So on a traced device, a client is charged
 * up to whichever of the two is ahead. What the polls are ahead by is its running job's time.
 */

#include "model.h"
#include "owners.h"

static int by_user(const void *left, const void *right)
{
	const struct usage *a = left, *b = right;

	return compare_numbers(a->user.cgroup_id, b->user.cgroup_id) ?:
	       compare_processes(&a->user, &b->user) ?:
	       compare_numbers(a->engine->index, b->engine->index);
}

/* Returns NULL if no row is to have it. */
static struct usage *usage_of(struct model *model, const struct process *user,
			      const struct engine *engine)
{
	struct usage key = { .engine = engine };

	if (user->is_unrelated || !(model->by_cgroup ? user->cgroup_id : is_known(user)))
		return NULL;

	if (model->by_cgroup) {
		key.user.cgroup_id = use_cgroup(model, user->cgroup_id, model->polled_at)->id;
	} else {
		key.user = *user;
		key.user.cgroup_id = 0;
	}
	return set_add(&model->usage, &key, sizeof(key), by_user);
}

static void charge_up_to(struct usage *usage, struct engine *engine, struct account *account,
			 int64_t ns)
{
	int64_t more = MAX(ns - account->charged_ns, 0);

	account->charged_ns += more;
	engine->charged_ns += more;
	if (usage)
		usage->counters.ns += more;
}

/* The process that last submitted, or else the file's owner. @engine can be NULL, for any. */
const struct process *user_of(const struct client *client, const struct engine *engine)
{
	for (unsigned int i = 0; i < client->device->nr_engines; i++)
		if ((!engine || i == engine->slot) && client->on[i] &&
		    is_known(&client->on[i]->submitter))
			return &client->on[i]->submitter;

	return &client->owner;
}

/* A container cannot look up the trace's ids. But a submitter has the file, under its name. */
void match_submitters(struct model *model, struct client *client)
{
	for (unsigned int i = 0; model->in_container && i < client->device->nr_engines; i++) {
		struct process *submitter = client->on[i] ? &client->on[i]->submitter : NULL;
		pid_t pid = 0;

		if (!submitter || !submitter->traced_pid || submitter->pid)
			continue;

		for (size_t j = 0; j < client->holders.count; j++) {
			const struct process *holder = &client->holders.list[j].process;

			if (!strcmp(holder->command, submitter->command) &&
			    (!pid || holder->pid == client->owner.pid))
				pid = holder->pid;
		}
		if (pid)
			learn_local_id(model, submitter->traced_pid, pid);
		submitter->pid = pid;
	}
}

/* Of a job that began before gpu-load did, only the rest counts. It is taken to run evenly. */
static int64_t time_since_start(const struct model *model, const struct job *job,
				struct account *account)
{
	int64_t rest = MAX(job->ended - model->started_at, 0), ns;

	if (job->began >= model->started_at)
		return job->charged;

	ns = rest ? (double)job->charged * rest / (job->ended - job->began) : 0;
	account->doubt_ns += MIN(job->charged, rest) - ns;
	return ns;
}

/* For a job that has ended. Names it after its client if the event has no submitter. */
void charge_job(struct model *model, struct job *job)
{
	struct client *client = add_client(model, job->engine->device, job->client_id);
	struct account *account = account_of(client, job->engine);
	struct usage *usage;

	if (job->submitted) {
		model->lacks_local_id |= !job->user.pid &&
					 job->user.traced_pid != account->submitter.traced_pid;
		account->submitter = job->user;
		match_submitters(model, client);
	} else {
		job->user = *user_of(client, job->engine);
		job->user.is_unrelated = model->family;
	}

	client->used_at = MAX(client->used_at, job->ended);
	account->traced_ns += time_since_start(model, job, account);
	usage = usage_of(model, &job->user, job->engine);
	charge_up_to(usage, job->engine, account, account->traced_ns);
	if (usage) {
		usage->counters.cycles += job->cycles;
		usage->jobs++;
		usage->failed_jobs += job_failed(job);
	}
}

/* Gives what the polls have shown so far to one of the processes that had the file meanwhile. */
void assign_polled_usage(struct model *model, struct client *client)
{
	choose_owner(client);
	for (size_t i = 0; i < client->holders.count; i++)
		client->holders.list[i].activity = 0;

	for (unsigned int i = 0; i < client->device->nr_engines; i++) {
		struct engine *engine = client->device->engines[i];
		struct account *account = client->on[i];
		struct usage *usage;

		if (!account || !account->unassigned.ns)
			continue;

		usage = usage_of(model, user_of(client, engine), engine);
		if (client->device->is_traced)
			account->unassigned.cycles = 0;
		else
			charge_up_to(usage, engine, account, account->polled_ns);

		account->unassigned.ns = 0;
		if (usage)
			add_counters(&usage->counters, &account->unassigned);
		account->unassigned = (struct counters){};
	}
}

/* Linux 6.12's scheduler does not name a job's client, and /proc may not name its process. */
static void complete_queued_job(struct model *model, struct queued_job *queued)
{
	struct job *job = &queued->job;
	bool is_unrelated = job->user.is_unrelated;
	struct client *client;

	for_each_in(client, &model->clients)
		if (!job->client_id && job->user.pid && client->device == job->engine->device &&
		    user_of(client, job->engine)->pid == job->user.pid)
			job->client_id = client->id;
	job->client_id = job->client_id ?: STAND_IN | queued->name.queue;

	client = find_client(model, job->engine->device, job->client_id);
	if (client && !is_known(&job->user)) {
		job->user = *user_of(client, job->engine);
		job->user.is_unrelated = is_unrelated;
	}
}

/* The job's end has named its client, which takes over what has been charged so far. */
void replace_stand_in(struct model *model, const struct job *job, uint64_t id)
{
	struct client *stand_in = find_client(model, job->engine->device, id);
	struct account *from, *to;

	if (!stand_in || !(id & STAND_IN))
		return;

	from = account_of(stand_in, job->engine);
	to = account_of(add_client(model, job->engine->device, job->client_id), job->engine);
	to->charged_ns += from->charged_ns;
	from->charged_ns = 0;
}

static void charge_running_job(struct model *model, struct client *client, struct engine *engine)
{
	struct account *account = client->on[engine->slot];
	struct job *job = oldest_handed_over(model, engine, client->id);
	const struct process *user;

	if (!account || !engine->device->is_traced)
		return;

	/* Only the polls can show a job that was submitted before the trace started. */
	if (!job && !is_known(&account->submitter) && client->is_open &&
	    account->polled_ns - account->traced_ns > account->doubt_ns + MS)
		job = queue_earlier_job(model, client, engine);

	user = job ? &job->user : user_of(client, engine);
	if (account->polled_ns > account->charged_ns)
		charge_up_to(usage_of(model, user, engine), engine, account, account->polled_ns);
	if (!job && is_known(&account->submitter))
		account->lost_ns = account->charged_ns - account->traced_ns;
}

/*
 * A job can outlive its file, or be in a file that we may not read. The engine's total has its
 * time even so. On a Mali that tells nothing if several clients have such jobs.
 */
static void charge_job_without_file(struct model *model, struct engine *engine)
{
	int64_t rest = growth(engine->before.busy_ns, engine->totals.busy_ns) - engine->charged_ns;
	const struct job *only = NULL;
	struct account *account;

	for (size_t i = 0; i < model->queue.count; i++) {
		const struct job *job = &model->queue.list[i].job;
		const struct client *client = find_client(model, engine->device, job->client_id);

		if (job->engine != engine || !job->handed_over || (client && client->is_open))
			continue;
		if (only && only->client_id != job->client_id && !runs_in_order(engine))
			return;
		if (!only || job->handed_over < only->handed_over)
			only = job;
	}
	if (rest <= 0 || !only || (model->by_cgroup && !only->user.cgroup_id))
		return;

	account = account_of(add_client(model, engine->device, only->client_id), engine);
	charge_up_to(usage_of(model, &only->user, engine), engine, account,
		     MIN(account->charged_ns + rest,
			 account->traced_ns + model->polled_at - only->handed_over));
}

static bool is_first_of_its_queue(const struct queue *queue, const struct queued_job *queued)
{
	for (const struct queued_job *ahead = queue->list; ahead < queued; ahead++)
		if (ahead->name.queue == queued->name.queue)
			return false;

	return true;
}

/* Makes it look as if it had ended at the poll. A client's oldest job gets all of its time. */
static void estimate_queued_job(struct model *model, struct queued_job *queued)
{
	struct job *job = &queued->job;
	struct client *client = find_client(model, job->engine->device, job->client_id);
	const struct account *account = client ? client->on[job->engine->slot] : NULL;
	int64_t ran = account ? account->charged_ns - account->traced_ns - account->lost_ns : 0;

	job->ended = MAX(model->polled_at, MAX(job->submitted, job->handed_over));
	job->charged = 0;
	if (ran > 0 && job == oldest_handed_over(model, job->engine, job->client_id))
		job->charged = MIN(ran, job->ended - job->handed_over);

	job->began = job->ended - job->charged;
	if (ran > 0 && job->handed_over && !runs_in_order(job->engine) &&
	    is_first_of_its_queue(&model->queue, queued))
		job->began = job->handed_over;
	job->status = job->began < job->ended ? RUNNING : WAITING;
}

/* Adds what has not ended yet. Call after a poll of all clients, and the events up to it. */
void complete_usage(struct model *model)
{
	struct client *client;

	for (size_t i = 0; i < model->queue.count; i++)
		complete_queued_job(model, &model->queue.list[i]);

	for_each_in(client, &model->clients) {
		assign_polled_usage(model, client);
		for (unsigned int i = 0; i < client->device->nr_engines; i++)
			charge_running_job(model, client, client->device->engines[i]);
	}

	for_each_engine(model)
		charge_job_without_file(model, engine);

	for (size_t i = 0; i < model->queue.count; i++)
		estimate_queued_job(model, &model->queue.list[i]);
	model->queue.estimated_at = model->polled_at;
}

/* From the last poll on. */
void start_interval(struct model *model)
{
	struct device *device;

	/* One that was opened just after the last poll is still new to the next. */
	forget_clients(model, model->interval_from);
	forget_cgroups(model);
	set_clear(&model->usage);

	for_each_engine(model) {
		engine->before = engine->totals;
		engine->polled_ns = 0;
		engine->charged_ns = 0;
		engine->had_figures = false;
	}
	for_each_in(device, &model->devices) {
		device->was_open = false;
		device->was_used = false;
	}

	model->interval_from = model->polled_at;
	model->started_at = model->started_at ?: model->polled_at;
}
