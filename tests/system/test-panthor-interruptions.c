// SPDX-License-Identifier: GPL-2.0
/* panthor's figures when clocks drift, groups lose their slots, or the CPU is busy. */

#define DRIVER PANTHOR
#include "mali-streams.h"

#define EXPECT_TRUE_TOTAL(slack_ns) \
	EXPECT_NEAR(reported_total_ns(&self->client), model_device(GPUSIM_MALI).busy_ns, slack_ns)

/* The GPU's timer is 0.2% slower than CNTFRQ says, and the interrupts are late. */
static void run_with_drift(struct client *client, long long pause_ns)
{
	write_number(CNTFRQ, 24048000);
	write_number(IRQ_DELAY, 300 * US);
	change_board(client, "default");
	for (int job = 0; job < 20; job++) {
		client_run(client, (struct job){ .us = 1000 });
		sleep_ns(pause_ns);
	}
}

/* The pauses are so short that the group keeps its slot. */
BOARD_TEST(drift_does_not_build_up_in_a_slot)
{
	run_with_drift(&self->client, 30 * MS);
	EXPECT_TRUE_TIME(&self->client, 2);
}

/* The GPU sleeps in each pause, so each job has to wait for a slot. */
BOARD_TEST(drift_does_not_build_up_without_a_slot)
{
	run_with_drift(&self->client, 500 * MS);
	EXPECT_GE(model_device(GPUSIM_MALI).power_downs, 20);
	EXPECT_TRUE_TIME(&self->client, 2);
}

/* A real-time process keeps the completion worker from the CPU for 8 ms after a job. */
BOARD_TEST(late_worker_adds_nothing_to_the_total)
{
	must(client_submit(&self->client, (struct job){ .us = 3000 }));
	sleep_ns(2 * MS);
	hog_cpu_until(now_ns() + 9 * MS);
	must(client_wait(&self->client));

	EXPECT_TRUE_TOTAL(100 * US);
}

/* A system suspend takes the slot from a group in the middle of a job. */
BOARD_TEST(total_leaves_out_an_evicted_group)
{
	long long start = now_ns();

	must(write_text("/sys/power/pm_test", "devices"));
	must(client_submit(&self->client, (struct job){ .us = 300000 }));
	sleep_ns(100 * MS);
	must(write_text("/sys/power/state", "freeze"));
	must(client_wait(&self->client));

	EXPECT_GT(now_ns() - start, SECOND);
	EXPECT_GT(model_device(GPUSIM_MALI).evictions, 0);
	EXPECT_TRUE_TOTAL(3 * MS);
}

/* A new group gets a slot and the top priority, and ends its job before the next tick. */
BOARD_TEST(group_that_takes_over_pays_from_the_start)
{
	struct client newcomer = { PANTHOR };

	must(client_submit(&self->client, (struct job){ .us = 100000 }));
	sleep_ns(30 * MS);
	must(client_open(&newcomer));
	client_run(&newcomer, (struct job){ .us = 5000 });
	must(client_wait(&self->client));

	EXPECT_TRUE_TIME(&newcomer, 2);
	EXPECT_TRUE_TIME(&self->client, 1);
	client_close(&newcomer);
}

/* A group is at work, so no tick follows when its second queue gets its first job. */
BOARD_TEST(queue_that_was_idle_is_charged_from_its_first_job)
{
	self->client.queues = 2;
	change_board(&self->client, "default");
	must(client_submit(&self->client, (struct job){ .us = 50000 }));
	sleep_ns(40 * MS);
	client_run(&self->client, (struct job){ .us = 50000, .queue = 1 });

	EXPECT_TRUE_TIME(&self->client, 1);
	EXPECT_TRUE_TOTAL(100 * US);
}
