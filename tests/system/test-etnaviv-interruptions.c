// SPDX-License-Identifier: GPL-2.0
/* etnaviv's figures when a reset or a busy CPU comes at an awkward moment. */

#define DRIVER ETNAVIV
#include "perfmon.h"
#include "provoke.h"

/* The scheduler's timeout. A core is reset at the second one that finds it in the same place. */
#define HANG_CHECK_NS	(500 * MS)

/* Like hog_cpu_until(), but with few system calls, and interrupts get in once a millisecond. */
static void stall_workers_until(long long end)
{
	overtake_workers();
	while (now_ns() < end)
		write_number(GPUSIM_DIR "/stall_ms", 1);
}

static bool counters_are_distrusted(void)
{
	return strstr(debugfs_text(ETNAVIV, "load"), "distrusted");
}

/* A sync point's interrupt is so late that the core is reset before its worker has run. */
static void reset_at_a_sync_point(struct client *client)
{
	struct drm_etnaviv_gem_submit_pmr request = { PRE, .read_offset = 1 };
	struct results results = new_results(client);
	long long hang = now_ns() + 2 * HANG_CHECK_NS;

	write_number(IRQ_DELAY, 2 * HANG_CHECK_NS + 100 * MS);
	must(submit_requests(client, &results, ETNA_PIPE_3D, (struct job){}, &request, 1));

	/* Real-time workers run in the order in which they were woken. */
	sleep_until(hang - 30 * MS);
	write_number(IRQ_DELAY, GPUSIM_IRQ_DELAY_NS);
	schedule_idle_workers(SCHED_FIFO, 1);
	stall_workers_until(hang + 105 * MS);
	sleep_ns(10 * MS);
	schedule_idle_workers(SCHED_OTHER, 0);
	munmap(results.words, WORDS * 4);
}

/* Twice, because the first recovery may have to wait for a new worker, and then comes second. */
BOARD_TEST(time_is_charged_after_a_reset_at_a_sync_point)
{
	struct client next = { ETNAVIV };

	must(client_open(&next));
	client_run(&self->client, (struct job){ .us = 100 });
	for (int round = 0; round < 2; round++) {
		long long resets = model_device(0).resets;

		reset_at_a_sync_point(&self->client);
		ASSERT_GT(model_device(0).resets, resets);
		client_run(&next, (struct job){ .us = 100000 });
		EXPECT_TRUE_TIME(&next, 1);
	}
	client_close(&next);
}

/* The next job enters the ring while the core has long been waiting at a closing sync point. */
BOARD_TEST(submit_adds_no_pause_to_the_samples_of_the_job_before)
{
	struct client *client = &self->client;
	struct results results = new_results(client);
	struct drm_etnaviv_gem_submit_pmr requests[] = {
		load_request(client, "SAMPLES", PRE, 1),
		load_request(client, "SAMPLES", POST, 2),
	};

	must(submit_requests(client, &results, ETNA_PIPE_3D, (struct job){ .us = 20000 }, requests,
			     ARRAY_SIZE(requests)));
	sleep_ns(15 * MS);
	overtake_workers();
	must(client_submit(client, (struct job){ .us = 100 }));
	stall_workers_until(now_ns() + 60 * MS);
	must(client_wait(client));

	EXPECT_NEAR(results.words[2] - results.words[1], 2, 1);
	munmap(results.words, WORDS * 4);
}

/* Hang recovery clears the counters, and short jobs with late interrupts follow. */
BOARD_TEST(counters_stay_trusted_through_a_reset)
{
	struct client next = { ETNAVIV };

	must(client_open(&next));
	write_number(IRQ_DELAY, 300 * US);
	client_run(&self->client, (struct job){ GPUSIM_HANG });
	for (int job = 0; job < 5; job++)
		client_run(&next, (struct job){ .us = 1000 });

	EXPECT_FALSE(counters_are_distrusted());
	EXPECT_TRUE_TIME(&next, 2);
	client_close(&next);
}
