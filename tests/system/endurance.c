// SPDX-License-Identifier: GPL-2.0
/* Runs that are too long for every test run: a million jobs, and wrapping counters. */

#define DRIVER ETNAVIV
#include "system.h"

static long long kernel_memory_kib(void)
{
	const char *meminfo;

	/* Lets deferred frees happen. */
	sleep_ns(5 * SECOND);
	write_number("/proc/sys/vm/drop_caches", 3);
	meminfo = read_text("/proc/meminfo");
	return text_value(meminfo, "Slab") + text_value(meminfo, "VmallocUsed");
}

static void run_jobs(struct client *client, int count)
{
	for (int job = 1; job <= count; job++) {
		must(client_submit(client, (struct job){ .us = 500 }));
		if (job % 8 == 0)
			must(client_wait(client));
	}
}

static void million_jobs(struct __test_metadata *_metadata, struct client *client)
{
	long long before, after;

	run_jobs(client, 50000);
	before = kernel_memory_kib();
	run_jobs(client, 1000000);
	after = kernel_memory_kib();

	TH_LOG("%lld KiB before, %lld KiB after", before, after);
	/* A leak of the smallest object with every job would be 8,000 KiB. */
	EXPECT_LE(after, before + 256);
	EXPECT_TRUE_TIME(client, 1);
}

/* One client runs a million jobs on etnaviv. */
BOARD_TEST(million_etnaviv_jobs)
{
	million_jobs(_metadata, &self->client);
}

/* One client runs a million profiled jobs on panthor. */
BOARD_TEST(million_panthor_jobs)
{
	struct client client = { PANTHOR };

	write_number(PROFILING, 3);
	must(client_open(&client));
	million_jobs(_metadata, &client);
	EXPECT_NEAR(fdinfo_value(client.fd, "drm-cycles-panthor"), model_client(&client).cycles,
		    model_client(&client).cycles / 100);
	client_close(&client);
}

/*
 * A core works without a pause for 80 minutes. Long enough to take microseconds
 * past 32 bits. KUnit wraps the sample counters.
 */
BOARD_TEST(job_of_80_minutes)
{
	for (int i = 0; i < 4; i++)
		must(client_submit(&self->client, (struct job){ .us = 1200000000 }));
	for (int minute = 0; minute < 80; minute++) {
		sleep_ns(59 * SECOND);
		EXPECT_EQ(reported_load(debugfs_text(ETNAVIV, "load"), 0, "PE"), 100);
		EXPECT_EQ(reported_load(debugfs_text(ETNAVIV, "load"), 0, "busy"), 100);
	}
	must(client_wait(&self->client));
	EXPECT_TRUE_TIME(&self->client, 0.001);
}
