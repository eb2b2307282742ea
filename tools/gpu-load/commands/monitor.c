// SPDX-License-Identifier: GPL-2.0
/* The model and its sources, and the steps that all commands take with them. */

#include <err.h>

#include "monitor.h"
#include "sources/cgroupfs.h"
#include "sources/sysfs.h"

/* Starts the first interval. Any trace has to be on by now. */
void monitor_start(struct monitor *monitor)
{
	poll_everything(&monitor->model, &monitor->poller);
	start_interval(&monitor->model);
}

void monitor_start_by_cgroup(struct monitor *monitor)
{
	monitor->model.by_cgroup = true;
	monitor->poller.cgroups = open_cgroups();
	if (!trace_start(&monitor->trace, &monitor->model, TRACE_CGROUPS))
		warnx("polling, so the time of processes that exit goes to (other): %s",
		      monitor->trace.lack);
	monitor_start(monitor);
}

/* Reads trace events. Returns true if it has left some for the next call. */
bool monitor_read(struct monitor *monitor)
{
	bool is_behind = trace_read(&monitor->trace, &monitor->model);

	/* Most jobs end sooner, and their events then say whose they were. */
	if (!is_behind)
		look_up_submitters(&monitor->model, &monitor->poller, now_ns() - TRACE_PERIOD_NS);
	if (monitor->take_jobs)
		monitor->take_jobs(monitor->context);
	return is_behind;
}

/* Brings all of the model to the present. */
void monitor_update(struct monitor *monitor)
{
	struct model *model = &monitor->model;

	monitor->has_gpu = find_devices(model);
	poll_everything(model, &monitor->poller);
	/* Events may come faster than they can be read. */
	while (monitor_read(monitor) && now_ns() < model->polled_at + SECOND)
		;

	trace_check(&monitor->trace, model);
	look_up_submitters(model, &monitor->poller, INT64_MAX);
	complete_usage(model);
	if (model->by_cgroup)
		name_cgroups(model, monitor->poller.cgroups);
	if (monitor->take_jobs)
		monitor->take_jobs(monitor->context);
}

/* Until the interval is over. *@due is when the last one was to end, or 0. */
void monitor_wait(struct monitor *monitor, int64_t interval_ns, int64_t *due)
{
	int64_t from = monitor->model.interval_from;

	/* After a stop or a slow reader, do not catch up in a burst of tiny intervals. */
	*due = (!*due || from - *due > interval_ns / 2 ? from : *due) + interval_ns;
	while (monitor->trace.is_on && now_ns() < *due)
		if (!monitor_read(monitor))
			sleep_until(MIN(*due, now_ns() + TRACE_PERIOD_NS));
	sleep_until(*due);
}

static bool has_job_from(const struct model *model, int64_t submitted_by)
{
	for (size_t i = 0; i < model->queue.count; i++) {
		const struct job *job = &model->queue.list[i].job;

		if (job->submitted <= submitted_by && !job->user.is_unrelated)
			return true;
	}
	return false;
}

/* A job can outlive its process. Returns false if one has not ended after a second. */
bool monitor_await_jobs(struct monitor *monitor, int64_t submitted_by)
{
	int64_t end = now_ns() + SECOND;

	while (has_job_from(&monitor->model, submitted_by) && now_ns() < end)
		if (!monitor_read(monitor))
			sleep_until(now_ns() + 5 * MS);

	return !has_job_from(&monitor->model, submitted_by);
}
