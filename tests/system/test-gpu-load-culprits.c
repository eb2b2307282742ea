// SPDX-License-Identifier: GPL-2.0
/* The summary of "gpu-load record" names whoever delayed a job, and nobody else. */

#include <drm/etnaviv_drm.h>

#include "gpu-load-record.h"

/* A frame comes 5 ms after a job of 40 ms has begun, and 2 ms after a job of 10 ms joined it. */
BOARD_TEST(jobs_ahead_are_named)
{
	long long start = now_ns() + SECOND;

	submit_at("warm-up", ETNAVIV, start - 20 * MS, (struct job){ .us = 1000 });
	submit_at("batch", ETNAVIV, start, (struct job){ .us = 40000 });
	submit_at("upload", ETNAVIV, start + 3 * MS, (struct job){ .us = 10000 });
	submit_at("ui", ETNAVIV, start + 5 * MS, (struct job){ .us = 4000 });
	ASSERT_EQ(shell("gpu-load record -o /tmp/trace -- sh -c 'sleep 1.5; exit 7'"), 7);
	finish_work(_metadata);

	EXPECT_OUTPUT("Recorded 4 jobs");
	EXPECT_OUTPUT("lost 0 events");
	EXPECT_NEAR(column("ui", JOBS), 1, 0);
	EXPECT_NEAR(column("batch", LONGEST_JOB), 40, 0.1);
	EXPECT_NEAR(column("ui", LONGEST_DELAY), 45, 0.5);
	EXPECT_NEAR(part_of_delay("ui", "batch"), 35, 0.5);
	EXPECT_NEAR(part_of_delay("ui", "upload"), 10, 0.1);
}

/* A job hangs on each GPU. */
BOARD_TEST(failed_jobs_are_counted)
{
	submit_at("stuck", ETNAVIV, now_ns() + SECOND, (struct job){ .action = GPUSIM_HANG });
	submit_at("stray", PANTHOR, now_ns() + SECOND, (struct job){ GPUSIM_FAULT, 1000 });
	ASSERT_EQ(shell("gpu-load record -o /tmp/trace sleep 4 && cat /tmp/trace"), 0);
	finish_work(_metadata);

	EXPECT_NEAR(column("stuck", FAILED), 1, 0);
	EXPECT_NEAR(column("stray", FAILED), 1, 0);
	EXPECT_OUTPUT("\"status\":\"hung\"");
	EXPECT_OUTPUT("\"status\":\"faulted\"");
}

/* The event of such a job has no process. */
BOARD_TEST(job_from_before_the_start_gets_its_clients_name)
{
	submit_at("early", PANTHOR, now_ns(), (struct job){ .us = 1000000 });
	sleep_ns(100 * MS);
	ASSERT_EQ(shell("gpu-load record -o /tmp/trace sleep 1"), 0);
	finish_work(_metadata);

	EXPECT_NEAR(column("early", LONGEST_JOB), 1000, 1);
	EXPECT_NEAR(column("early", LONGEST_DELAY), 0, 0);
}

/* A job of 15 ms comes during a frame of 22 ms, and gets the Mali at the scheduler's next tick. */
BOARD_TEST(job_that_interrupts_is_named)
{
	long long start = now_ns() + SECOND;

	submit_at("ui", PANTHOR, start, (struct job){ .us = 22000 });
	submit_at("intruder", PANTHOR, start + 2 * MS, (struct job){ .us = 15000 });
	ASSERT_EQ(shell("gpu-load record -o /dev/null sleep 1.5"), 0);
	finish_work(_metadata);

	EXPECT_NEAR(column("ui", LONGEST_JOB), 22, 0.1);
	/* Linux 6.12 has no tick that soon, and lets the frame finish. */
	if (column("intruder", LONGEST_DELAY) > 19)
		EXPECT_NEAR(part_of_delay("intruder", "ui"), 20, 0.1);
	else
		EXPECT_NEAR(part_of_delay("ui", "intruder"), 15, 0.1);
	EXPECT_NO_OUTPUT("its own jobs");
}

/* "infer" runs 30 ms on the NPU, and "ui" draws the result behind its fence. */
static void start_camera(long long at)
{
	struct drm_etnaviv_gem_submit infer = { .flags = ETNA_SUBMIT_FENCE_FD_OUT };
	struct drm_etnaviv_gem_submit draw = { .flags = ETNA_SUBMIT_FENCE_FD_IN };
	struct client npu = { .core = 2 }, ui = {};

	if (fork())
		return;

	must(prctl(PR_SET_NAME, "infer") ?: client_open(&npu));
	sleep_until(at);
	must(etnaviv_submit(&npu, (struct job){ .us = 30000 }, &infer));
	if (fork())
		_exit(wait(NULL) < 0);

	draw.fence_fd = infer.fence_fd;
	must(prctl(PR_SET_NAME, "ui") ?: client_open(&ui));
	must(etnaviv_submit(&ui, (struct job){ .us = 2000 }, &draw));
	_exit(client_wait(&ui));
}

/* A harmless client has the 3D core meanwhile, but for the moment at which the fence signals. */
BOARD_TEST(job_behind_the_fence_is_named)
{
	long long start = now_ns() + SECOND;

	start_camera(start);
	submit_at("bystander", ETNAVIV, start + 5 * MS, (struct job){ .us = 18000 });
	ASSERT_EQ(shell("gpu-load record -o /dev/null sleep 1.5"), 0);
	finish_work(_metadata);

	EXPECT_NEAR(part_of_delay("ui", "infer"), 29.5, 0.6);
	EXPECT_OUTPUT(") on npu2\n");
	EXPECT_NO_OUTPUT("ms  bystander");
}

/* Two clients keep the Mali busy for 98% of the time, and interrupt each other. */
BOARD_TEST(saturated_mali_leaves_nothing_unknown)
{
	/* No job runs while the GPU wakes up, so that time is rightly unknown. */
	must(write_text(PANTHOR_SYSFS "/power/control", "on"));
	ASSERT_EQ(shell("cd /tmp; ln -s /opt/bin/gpu-work one; ln -s one two; %s %s",
			"gpu-load record -o /dev/null sh -c './one panthor --job-us 26000 $0 &",
			"./two panthor --job-us 33000 $0; wait' '--period-us 60000' >out"), 0);
	must(write_text(PANTHOR_SYSFS "/power/control", "auto"));

	EXPECT_GT(column("one", LONGEST_DELAY), 5);
	EXPECT_NEAR(part_of_delay("one", "two"), column("one", LONGEST_DELAY), 0.3);
	EXPECT_NEAR(part_of_delay("two", "one"), column("two", LONGEST_DELAY), 0.3);
}

/* Its three queues work at once, and the driver charges one. */
BOARD_TEST(clients_other_queues_are_no_delay)
{
	ASSERT_EQ(shell("gpu-load record -o /dev/null gpu-work panthor --queues 3 --seconds 0.2"),
		  0);
	EXPECT_NEAR(column("gpu-work", JOBS), 60, 0);
	EXPECT_LT(column("gpu-work", LONGEST_DELAY), 1);
}

/* A job of 4 s begins during the recording, or before it. The end and its grace come at 2 s. */
BOARD_TEST(job_that_still_runs_is_named)
{
	for (int is_early = 0; is_early <= 1; is_early++) {
		long long start = now_ns() + 300 * MS;

		submit_at("batch", ETNAVIV, start + (is_early ? -100 : 200) * MS,
			  (struct job){ .us = 4000000 });
		submit_at("ui", ETNAVIV, start + 500 * MS, (struct job){ .us = 1000 });
		sleep_until(start);
		ASSERT_EQ(shell("gpu-load record -o /dev/null sleep 1"), 0);
		finish_work(_metadata);

		EXPECT_NEAR(figure("still running, for", "\nbatch ("), is_early ? 2000 : 1800, 100);
		EXPECT_NEAR(part_of_delay("ui", "batch"), 1550, 100);
		EXPECT_OUTPUT(" and not over:");
	}
}

/* The Mali's driver lets a job hang for 5 s, and the model's hang has the only compute unit. */
BOARD_TEST(job_that_hangs_is_named_before_the_driver_ends_it)
{
	long long start = now_ns() + 300 * MS;

	submit_at("stuck", PANTHOR, start - 100 * MS, (struct job){ .action = GPUSIM_HANG });
	submit_at("ui", PANTHOR, start + 500 * MS, (struct job){ .us = 50000 });
	sleep_until(start);
	ASSERT_EQ(shell("gpu-load record -o /dev/null sleep 1"), 0);
	finish_work(_metadata);

	EXPECT_NEAR(figure("still running, for", "\nstuck ("), 2000, 100);
	EXPECT_NEAR(part_of_delay("ui", "stuck"), column("ui", LONGEST_DELAY), 1);
	EXPECT_GT(column("ui", LONGEST_DELAY), 30);
}
