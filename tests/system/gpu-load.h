/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of gpu-load share. */

#ifndef GPU_LOAD_H
#define GPU_LOAD_H

#include <math.h>
#include <stdarg.h>
#include <sys/mount.h>
#include <sys/prctl.h>

#define DRIVER ETNAVIV
#include "system.h"

#define PRINTF(text, first)	__attribute__((__format__(printf, text, first)))

#define NOBODY	65534
#define TRACEFS	"/sys/kernel/tracing"

static char output[2 << 20];

/* Runs a shell command, keeps all that it prints in @output, and returns its status. */
static inline PRINTF(1, 2) int shell(const char *format, ...)
{
	char command[1024] = "exec 2>&1; ";
	va_list args;
	FILE *pipe;

	va_start(args, format);
	vsprintf(command + strlen(command), format, args);
	va_end(args);

	pipe = popen(command, "r");
	output[fread(output, 1, sizeof(output) - 1, pipe)] = '\0';
	return WEXITSTATUS(pclose(pipe));
}

/*
 * The number after the first @key that follows the formatted text in the output.
 * A missing one is NAN, which fails every comparison.
 */
static inline PRINTF(2, 3) double figure(const char *key, const char *format, ...)
{
	const char *found;
	char start[128];
	va_list args;

	va_start(args, format);
	vsprintf(start, format, args);
	va_end(args);

	found = strstr(output, start);
	found = found ? strstr(found + strlen(start), key) : NULL;
	return found ? atof(found + strlen(key)) : NAN;
}

static inline int count(const char *text)
{
	int times = 0;

	for (const char *at = output; (at = strstr(at, text)); at++)
		times++;
	return times;
}

#define EXPECT_OUTPUT(text)	EXPECT_NE(count(text), 0) TH_LOG("%s", output)
#define EXPECT_NO_OUTPUT(text)	EXPECT_EQ(count(text), 0) TH_LOG("%s", output)

/* Starts a process that has a client of its own, and a job in every 10 ms. */
static inline pid_t start_client(struct client client, struct job job, long long duration)
{
	pid_t pid = fork();

	if (pid)
		return pid;

	must(client_open(&client));
	client_work(&client, (struct workload){ job, 10000, 1, duration });
	_exit(0);
}

/* Until the test ends. */
static inline void cover_folder(const char *path)
{
	must(unshare(CLONE_NEWNS));
	must(mount("tmpfs", path, "tmpfs", 0, NULL));
}

static inline void forbid_tracing(void)
{
	cover_folder(TRACEFS);
}

/* Two tests with one body: NAME_traced and NAME_polled. */
#define BOTH_WAYS(name)									\
	static void name##_body(struct __test_metadata *, FIXTURE_DATA(board) *);	\
	BOARD_TEST(name##_traced)							\
	{										\
		name##_body(_metadata, self);						\
	}										\
	BOARD_TEST(name##_polled)							\
	{										\
		forbid_tracing();							\
		name##_body(_metadata, self);						\
	}										\
	static void name##_body(struct __test_metadata *_metadata, FIXTURE_DATA(board) * self)

/* The model's time for the first gpu-work that printed after @text. */
static inline double truth_of(const char *text)
{
	return figure("truth-ns:", "%s", text);
}

#endif
