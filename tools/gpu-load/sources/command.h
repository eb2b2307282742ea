/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the user's command, and stands in for it. */

#ifndef COMMAND_H
#define COMMAND_H

#include "util/base.h"

struct outcome {
	int64_t started_at, ended_at;
	/* As a shell gives it. */
	int status;
	bool interrupted;
};

pid_t command_start(char **argv);
bool command_wait(int64_t ns);
struct outcome command_outcome(void);
int command_status(void);

#endif
