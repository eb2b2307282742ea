// SPDX-License-Identifier: GPL-2.0
/* panthor's event for each job, and its job counts and frequency in sysfs. */

#define DRIVER PANTHOR
#define DEVICE GPUSIM_MALI
#define DEVICE_NAME "mali.3"
#include <sys/timex.h>

#include "job-events.h"

/* A submit without commands, as Mesa makes to wait for a queue, comes between two jobs. */
BOARD_TEST(empty_stream_is_no_job)
{
	start_tracing();
	client_run(&self->client, (struct job){ .us = 1000 });
	must(panthor_submit_stream(&self->client, 0, 0, 0));
	client_run(&self->client, (struct job){ .us = 1000 });
	sleep_ns(SECOND);

	EXPECT_EQ(read_events(), 2);
	EXPECT_EQ(engine_value("jobs"), 2);
}

/* Three queues of one client work at once. */
BOARD_TEST(jobs_that_run_at_once_do_not_wait)
{
	struct client client = { PANTHOR, .queues = 3 };

	must(client_open(&client));
	client_run(&client, (struct job){});
	start_tracing();
	for (unsigned int queue = 0; queue < 3; queue++)
		must(client_submit(&client, (struct job){ .us = 5000, .queue = queue }));
	must(client_wait(&client));

	ASSERT_EQ(read_events(), 3);
	for (unsigned int job = 0; job < 3; job++)
		EXPECT_NEAR(events[job].ended - events[job].began, 5 * MS, 300 * US);
	client_close(&client);
}

/* The firmware reports a fault in a job, and the queue goes on to the next. */
BOARD_TEST(fault_that_the_queue_survives_is_counted)
{
	start_tracing();
	must(client_submit(&self->client, (struct job){ GPUSIM_RECOVERABLE_FAULT, 1000 }));
	client_run(&self->client, (struct job){ .us = 1000 });

	ASSERT_EQ(read_events(), 2);
	EXPECT_STREQ("faulted", events[0].status);
	EXPECT_STREQ("finished", events[1].status);
	EXPECT_EQ(engine_value("failed_jobs"), 1);
}

/* One queue of a group hangs, while two others have jobs that outlast the timeout. */
BOARD_TEST(hang_of_a_group_is_one_failure)
{
	struct client guilty = { PANTHOR, .queues = 3 };

	must(client_open(&guilty));
	must(client_submit(&guilty, (struct job){ GPUSIM_HANG }));
	for (unsigned int queue = 1; queue < 3; queue++)
		must(client_submit(&guilty, (struct job){ .us = 60000000, .queue = queue }));
	must(client_wait(&guilty));

	EXPECT_EQ(engine_value("jobs"), 3);
	EXPECT_EQ(engine_value("failed_jobs"), 1);
	client_close(&guilty);
}

/* The second queue of a group hangs, and the first gets a job a little later. */
BOARD_TEST(hang_is_blamed_on_the_job_that_timed_out)
{
	struct client guilty = { PANTHOR, .queues = 2 };
	const struct event *first;

	must(client_open(&guilty));
	start_tracing();
	must(client_submit(&guilty, (struct job){ GPUSIM_HANG, .queue = 1 }));
	/* The kernel rounds long timeouts to steps of 80 ms. */
	sleep_ns(200 * MS);
	must(client_submit(&guilty, (struct job){ .us = 60000000 }));
	must(client_wait(&guilty));

	ASSERT_EQ(read_events(), 2);
	first = &events[events[1].submitted < events[0].submitted];
	EXPECT_STREQ("hung", first->status);
	EXPECT_EQ(engine_value("failed_jobs"), 1);
	client_close(&guilty);
}

/* NTP has sped the monotonic clock up by 5% for a second. The driver's own clock is the raw one. */
BOARD_TEST(times_are_on_the_monotonic_clock)
{
	struct timex tick = { .modes = ADJ_TICK, .tick = 10500 };
	long long start;

	ASSERT_GE(adjtimex(&tick), 0);
	sleep_ns(SECOND);
	tick.modes = ADJ_TICK;
	tick.tick = 10000;
	ASSERT_GE(adjtimex(&tick), 0);
	sleep_ns(SECOND);

	start_tracing();
	start = now_ns();
	client_run(&self->client, (struct job){ .us = 1000 });

	ASSERT_EQ(read_events(), 1);
	EXPECT_GE(events->submitted, start);
	EXPECT_GE(events->began, events->submitted);
	EXPECT_LE(events->ended, now_ns());
}
