/* SPDX-License-Identifier: GPL-2.0 */
/* The model and its sources, and the steps that all commands take with them. */

#ifndef MONITOR_H
#define MONITOR_H

#include "sources/poller.h"
#include "sources/tracefs.h"

struct monitor {
	struct model model;
	struct poller poller;
	struct trace trace;
	/* The last look at sysfs found a GPU. */
	bool has_gpu;
	/* Called whenever the model may have new jobs, if it is set. */
	void (*take_jobs)(void *context);
	void *context;
};

void monitor_start(struct monitor *monitor);
void monitor_start_by_cgroup(struct monitor *monitor);
bool monitor_read(struct monitor *monitor);
void monitor_update(struct monitor *monitor);
void monitor_wait(struct monitor *monitor, int64_t interval_ns, int64_t *due);
bool monitor_await_jobs(struct monitor *monitor, int64_t submitted_by);

#endif
