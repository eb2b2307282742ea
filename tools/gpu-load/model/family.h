/* SPDX-License-Identifier: GPL-2.0 */
/* The threads of the command that "run" has started, by the ids that trace events give. */

#ifndef FAMILY_H
#define FAMILY_H

#include "process.h"

/* The kernel's PID_MAX_LIMIT. */
#define MAX_PIDS	(4 * 1024 * 1024)

struct family {
	/* In a container we do not know our own id in the trace, so we fork under this name. */
	const char *parent_name;
	/* The command's own id, as ps shows it. */
	pid_t pid;
	bool has_started;
	/* When the command ended, or 0. */
	int64_t ended_at;
	uint8_t members[MAX_PIDS / NBBY];
};

void thread_forked(struct model *model, const char *parent_name, pid_t parent, pid_t child);
bool is_related(const struct family *family, pid_t thread, int64_t submitted);

#endif
