// SPDX-License-Identifier: GPL-2.0
/* Writes Prometheus' metrics, once or at each interval. */

#include <errno.h>

#include "commands.h"
#include "outputs/prometheus.h"
#include "util/replacement.h"
#include "util/text.h"

/* Enough to find the jobs that ran beside each. */
#define REMEMBERED_JOBS	8192

struct exporter {
	struct model *model;
	struct services services;
};

static void take_jobs(void *context)
{
	struct exporter *exporter = context;

	count_delays(&exporter->services, exporter->model);
}

/* One that has never had work does not count. */
static bool has_shared_file(const struct model *model)
{
	const struct client *client;

	for_each_in(client, &model->clients)
		for (unsigned int i = 0; client->holders.count > 1 && i < MAX_DEVICE_ENGINES; i++)
			if (client->on[i] && (client->on[i]->last.ns || client->on[i]->last.cycles))
				return true;

	return false;
}

static bool write_metrics(struct replacement *file, const struct monitor *monitor,
			  const struct services *services)
{
	FILE *out = file ? fdopen(replacement_open(file), "w") : stdout;
	bool is_whole;

	if (!out)
		return false;

	print_prometheus(out, &monitor->model, services, monitor->trace.lost_events);
	is_whole = !fflush(out) && !ferror(out);
	if (!file)
		return is_whole;

	if (!fclose(out) && is_whole)
		return replacement_commit(file);

	replacement_abandon(file);
	return false;
}

/* A disk that is full for a while must not end it. The old file stays meanwhile. */
static void keep_writing(struct monitor *monitor, const struct options *options,
			 struct replacement *file, struct services *services)
{
	bool was_written = true;
	int64_t due = 0;

	for (int64_t done = 1; !options->count || done < options->count; done++) {
		bool is_written;

		monitor_wait(monitor, options->interval_ns, &due);
		monitor_update(monitor);
		if (services)
			count_usage(services, &monitor->model);

		is_written = write_metrics(file, monitor, services);
		if (was_written && !is_written)
			warn_about("cannot write", options->output, errno);
		was_written = is_written;
		start_interval(&monitor->model);
	}
}

int export_metrics(struct monitor *monitor, const struct options *options)
{
	struct exporter exporter = { .model = &monitor->model };
	struct services *services = options->by_cgroup ? &exporter.services : NULL;
	struct replacement output, *file = options->output ? &output : NULL;
	int64_t due = 0;

	if (file && !replacement_claim(file, options->output)) {
		warn_about("cannot write", options->output, errno);
		return failure_status;
	}

	if (services) {
		monitor->model.history.most_jobs = REMEMBERED_JOBS;
		monitor->take_jobs = take_jobs;
		monitor->context = &exporter;
		monitor_start_by_cgroup(monitor);
	} else {
		monitor_start(monitor);
	}

	/* Only an interval can show which of a file's processes uses it. */
	if (!services && has_shared_file(&monitor->model)) {
		monitor_wait(monitor, SECOND, &due);
		monitor_update(monitor);
		start_interval(&monitor->model);
	}

	if (!write_metrics(file, monitor, services)) {
		warn_about("cannot write", options->output ?: "standard output", errno);
		return failure_status;
	}
	if (options->interval_ns)
		keep_writing(monitor, options, file, services);
	return 0;
}
