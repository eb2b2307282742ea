// SPDX-License-Identifier: GPL-2.0
/* Records every job on the system: all of them as they come, or the last seconds at the end. */

#include <err.h>
#include <errno.h>
#include <signal.h>

#include "commands.h"
#include "model/delays.h"
#include "outputs/summary.h"
#include "outputs/timeline.h"
#include "sources/command.h"
#include "util/text.h"

/* To explain delays, and with --last to write them. */
#define REMEMBERED_JOBS	16384
#define MOST_KEPT_JOBS	262144
/* Twice as long as the drivers let a job hang, if they notice. */
#define HANG_NS		(10 * SECOND)

struct recording {
	struct monitor *monitor;
	struct model *model;
	const struct options *options;
	struct timeline timeline;
	struct summary summary;
	/* Without a command: the signals that end the recording. */
	sigset_t stops;
	int64_t checked_at, ended_at;
	/* With --last: nothing is written yet. */
	bool is_waiting;
};

static void check_trigger(struct recording *recording, const struct job *job)
{
	int64_t limit = recording->options->until_wait_ns;
	struct summary *summary = &recording->summary;

	if (summary->trigger)
		return;

	if (job_failed(job))
		summary->trigger = job->status == HUNG ? "hung" : "faulted";
	else if (limit && job->ended - job->submitted - job->charged > limit &&
		 delay_of(recording->model, job) > limit)
		summary->trigger = "was delayed";
	else if (job->status >= RUNNING &&
		 job->ended - (job->submitted ?: job->handed_over) > MAX(HANG_NS, limit))
		summary->trigger = "does not end";
	summary->trigger_job = *job;
}

static void take_jobs(void *context)
{
	struct recording *recording = context;
	struct model *model = recording->model;
	const struct job *job;

	if (model->lacks_local_id)
		poll_everything(model, &recording->monitor->poller);
	if (!recording->is_waiting)
		timeline_add_new(&recording->timeline, model,
				 recording->monitor->trace.lost_events);

	while ((job = next_to_judge(model))) {
		if (recording->is_waiting)
			check_trigger(recording, job);
		else
			summary_add(&recording->summary, model, job);
	}
}

/* Once a second, or before the history would lose a job that has not been judged. */
static void check_unfinished_jobs(struct recording *recording)
{
	struct model *model = recording->model;
	const struct history *history = &model->history;
	bool is_crowded = history->jobs.count - history->nr_judged > history->most_jobs / 2;

	if (!is_crowded && now_ns() < recording->checked_at + SECOND)
		return;

	recording->checked_at = now_ns();
	monitor_update(recording->monitor);
	for (size_t i = 0; recording->is_waiting && i < model->queue.count; i++)
		check_trigger(recording, &model->queue.list[i].job);
	start_interval(model);
}

/* Sleeps for at most @ns. Returns true once the command has ended, or a signal has come. */
static bool is_over(struct recording *recording, int64_t ns)
{
	struct timespec pause = timespec_of(ns);

	if (*recording->options->command)
		return command_wait(ns);
	return recording->timeline.file.error || sigtimedwait(&recording->stops, NULL, &pause) >= 0;
}

static void follow_jobs(struct recording *recording)
{
	bool is_behind = false;

	recording->checked_at = now_ns();
	while (!recording->summary.trigger &&
	       !is_over(recording, is_behind ? 0 : TRACE_PERIOD_NS)) {
		forget_old_jobs(recording->model, now_ns());
		is_behind = monitor_read(recording->monitor);
		check_unfinished_jobs(recording);
	}

	recording->ended_at = command_outcome().ended_at ?: now_ns();
	/* The first update finds any job from before the start, and the second how far each is. */
	monitor_update(recording->monitor);
	monitor_await_jobs(recording->monitor, recording->ended_at);
	trace_stop(&recording->monitor->trace);
	monitor_update(recording->monitor);
}

/* They end the recording and not the program, which has a file to finish. */
static void hold_stop_signals(sigset_t *stops)
{
	struct sigaction on_hangup;

	sigemptyset(stops);
	sigaddset(stops, SIGINT);
	sigaddset(stops, SIGTERM);
	sigaddset(stops, SIGUSR1);
	sigaction(SIGHUP, NULL, &on_hangup);
	if (on_hangup.sa_handler != SIG_IGN)
		sigaddset(stops, SIGHUP);
	sigprocmask(SIG_BLOCK, stops, NULL);
}

static void write_kept_jobs(struct recording *recording)
{
	struct history *history = &recording->model->history;

	for (size_t i = 0; i < history->jobs.count; i++)
		((struct job *)ring_item(&history->jobs, i))->is_judged = false;
	history->nr_judged = 0;

	recording->is_waiting = false;
	timeline_open(&recording->timeline, recording->model);
	take_jobs(recording);
}

static void finish(struct recording *recording)
{
	const struct trace *trace = &recording->monitor->trace;
	struct summary *summary = &recording->summary;
	struct model *model = recording->model;

	summary->from = model->started_at;
	if (recording->is_waiting) {
		summary->from = MAX(summary->from, model->history.kept_from);
		summary->was_cut_short = model->history.jobs.count == MOST_KEPT_JOBS;
		write_kept_jobs(recording);
	}

	for (size_t i = 0; i < model->queue.count; i++) {
		struct job *job = &model->queue.list[i].job;

		if (job->submitted <= recording->ended_at) {
			timeline_add(&recording->timeline, job);
			summary_add(summary, model, job);
		}
	}
	timeline_close(&recording->timeline);

	summary->to = recording->ended_at;
	summary->lost_events = trace->lost_events;
	summary->was_broken = trace->was_broken;
	print_summary(stderr, summary, model);
}

static void make_recording(struct recording *recording)
{
	struct monitor *monitor = recording->monitor;
	char **command = recording->options->command;

	monitor_start(monitor);
	/* A command that cannot be run leaves an earlier recording as it is. */
	if (*command && !command_start(command))
		return;

	if (!*command) {
		hold_stop_signals(&recording->stops);
		fputs("Recording; Ctrl-C ends it.\n", stderr);
		fflush(stderr);
	}

	monitor->take_jobs = take_jobs;
	monitor->context = recording;
	if (!recording->is_waiting)
		timeline_open(&recording->timeline, recording->model);
	follow_jobs(recording);
	finish(recording);
}

int record_jobs(struct monitor *monitor, const struct options *options)
{
	struct recording recording = { monitor, &monitor->model, options,
				       .is_waiting = options->last_ns };
	struct json_file *file = &recording.timeline.file;

	monitor->model.history.most_jobs = options->last_ns ? MOST_KEPT_JOBS : REMEMBERED_JOBS;
	monitor->model.history.kept_ns = options->last_ns;
	if (!trace_start(&monitor->trace, &monitor->model, TRACE_TIMELINE))
		errx(failure_status, "cannot record: %s", monitor->trace.lack);

	if (replacement_claim(&file->place, options->output))
		make_recording(&recording);
	else
		file->error = errno;

	trace_remove(&monitor->trace);
	if (!file->error)
		return *options->command ? command_status() : 0;

	warn_about("cannot write", options->output, file->error);
	return failure_status;
}
