// SPDX-License-Identifier: GPL-2.0
/* Prints a report at each interval. */

#include <err.h>

#include "commands.h"
#include "outputs/json.h"
#include "outputs/table.h"

int watch(struct monitor *monitor, const struct options *options)
{
	struct model *model = &monitor->model;
	uint64_t lost_before = 0;
	int64_t due = 0;

	(options->by_cgroup ? monitor_start_by_cgroup : monitor_start)(monitor);
	for (int64_t done = 0; !options->count || done < options->count; done++) {
		struct report report = { .model = model };

		monitor_wait(monitor, options->interval_ns ?: SECOND, &due);
		monitor_update(monitor);
		if (!monitor->has_gpu)
			errx(failure_status, "the GPU has gone");

		report.elapsed_ns = model->polled_at - model->interval_from;
		report.trace_lacks = monitor->trace.is_on ? NULL : monitor->trace.lack;
		report.lost_events = monitor->trace.lost_events - lost_before;
		lost_before = monitor->trace.lost_events;
		note_memory(&report);
		complete_report(&report);

		(options->json ? print_json : print_table)(stdout, &report);
		if (fflush(stdout) || ferror(stdout))
			err(failure_status, "cannot write the output");

		free_report(&report);
		start_interval(model);
	}
	return 0;
}
