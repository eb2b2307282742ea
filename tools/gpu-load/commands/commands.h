/* SPDX-License-Identifier: GPL-2.0 */
/* The program's modes. Each returns the exit status. */

#ifndef COMMANDS_H
#define COMMANDS_H

#include "monitor.h"

/* A number is 0 if it was not given. */
struct options {
	int64_t interval_ns, count, last_ns, until_wait_ns;
	const char *output;
	bool json, prometheus, by_cgroup;
	/* For "run" and "record". It can be empty. */
	char **command;
};

int watch(struct monitor *monitor, const struct options *options);
int export_metrics(struct monitor *monitor, const struct options *options);
int run(struct monitor *monitor, const struct options *options);
int record_jobs(struct monitor *monitor, const struct options *options);

#endif
