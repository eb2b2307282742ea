/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of "gpu-load record" share. */

#ifndef GPU_LOAD_RECORD_H
#define GPU_LOAD_RECORD_H

#include "gpu-load.h"

/* The number in a column of the summary's line for the process, where the jobs are column 0. */
static inline double column(const char *command, int number)
{
	char end[32], *at;

	sprintf(end, " %s\n", command);
	at = strstr(output, end);
	if (!at)
		return NAN;

	at = (char *)memrchr(output, '\n', at - output) + strlen("\n     PID ENGINE ");
	while (number--)
		strtod(at, &at);
	return strtod(at, NULL);
}

enum { JOBS, FAILED, LONGEST_JOB, LONGEST_DELAY };

/* The milliseconds that the summary gives to @culprit in the longest delay of @delayed. */
static inline double part_of_delay(const char *delayed, const char *culprit)
{
	char text[64], *at, *end;

	sprintf(text, "longest delay of %s ", delayed);
	at = strstr(output, text);
	sprintf(text, " ms  %s", culprit);
	end = at ? strstr(at, "\n\n") ?: strchr(at, '\0') : NULL;
	at = at ? memmem(at, end - at, text, strlen(text)) : NULL;
	return at ? atof(memrchr(output, '\n', at - output)) : NAN;
}

/* Starts a process of that name, which submits one job at that time. */
static inline void submit_at(const char *name, enum driver driver, long long at, struct job job)
{
	struct client client = { driver };

	if (fork())
		return;

	must(prctl(PR_SET_NAME, name));
	must(client_open(&client));
	sleep_until(at);
	client_run(&client, job);
	_exit(0);
}

#endif
