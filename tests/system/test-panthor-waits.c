// SPDX-License-Identifier: GPL-2.0
/* A panthor group that only waits for sync objects is not busy. */

#define DRIVER PANTHOR
#include "mali-streams.h"

#define OWN_WORK(ms)	WORK(&self->client, ms)
#define WAIT_FOR_DATA	MOV48(0, ADDRESS(DATA)), MOV32(2, 0), SYNC_WAIT32_ABOVE(0, 2)
#define SIGNAL_DATA	MOV48(0, ADDRESS(DATA)), MOV32(2, 1), SYNC_ADD32(0, 2)

static void set_up(struct client *client, int mask)
{
	client->queues = 2;
	change_board(client, "default");
	write_number(PROFILING, mask);
}

static void expect_time(struct __test_metadata *_metadata, const struct client *client, int ms)
{
	EXPECT_NEAR(true_ns(client), ms * MS, 100 * US);
	EXPECT_NEAR(reported_ns(client), ms * MS, MS);
	EXPECT_NEAR(reported_total_ns(client), model_device(GPUSIM_MALI).busy_ns, MS);
}

/* A job works, waits for a second beside a busy client, and is signalled by another queue. */
BOARD_TEST(wait_in_a_slot_is_not_charged)
{
	for (int mask = 0; mask <= 3; mask += 3) {
		struct client other = { PANTHOR };

		set_up(&self->client, mask);
		/* This keeps the GPU awake, and so the waiting group in its slot. */
		must(client_open(&other));
		start_work(&other, (struct workload){ { .us = 4000 }, 40000, 1, 1200 * MS });

		SUBMIT(0, OWN_WORK(50), WAIT_FOR_DATA, OWN_WORK(100));
		sleep_ns(1100 * MS);
		EXPECT_NEAR(reported_ns(&self->client), 50 * MS, MS);
		EXPECT_NEAR(device_value(PANTHOR, "gpu_busy_percent"), 10, 1);

		SUBMIT(1, SIGNAL_DATA);
		must(client_wait(&self->client));
		EXPECT_NEAR(reported_ns(&self->client), 150 * MS, MS);
		finish_work(_metadata);
		client_close(&other);
	}
}

/* One queue waits while the other works. */
BOARD_TEST(group_with_a_working_queue_is_busy)
{
	set_up(&self->client, 0);
	SUBMIT(0, WAIT_FOR_DATA, OWN_WORK(100));
	sleep_ns(20 * MS);
	SUBMIT(1, OWN_WORK(200), SIGNAL_DATA);
	must(client_wait(&self->client));

	expect_time(_metadata, &self->client, 300);
}

/* As with panvk, a frame's first job waits for the second, which comes 150 us later. */
BOARD_TEST(short_wait_for_the_next_job_is_not_charged)
{
	for (int i = 0; i < 4; i++) {
		set_up(&self->client, 3);
		write_number(IRQ_DELAY, i % 2 ? 300 * US : 10 * US);
		write_number(GPUSIM_DIR "/answer_delay_ns", i / 2 * 100 * US);
		for (int frame = 0; frame < 100; frame++) {
			self->client.streams[DATA] = 0;
			SUBMIT(0, WAIT_FOR_DATA, OWN_WORK(1));
			sleep_ns(150 * US);
			SUBMIT(1, SIGNAL_DATA | GROUP_SCOPE);
			must(client_wait(&self->client));
		}

		EXPECT_NEAR(reported_ns(&self->client), 100 * MS, 2 * MS);
	}
	write_number(GPUSIM_DIR "/answer_delay_ns", 0);
}

/* The tick asks for every group's status at once, and reads the other client's first. */
BOARD_TEST(wait_beside_a_waiting_group_is_not_charged)
{
	struct client other = { PANTHOR, .queues = 2 };

	set_up(&self->client, 3);
	write_number(GPUSIM_DIR "/answer_delay_ns", 100 * US);
	must(client_open(&other));
	submit(&other, 0, WORDS(WAIT_FOR_DATA));
	sleep_ns(10 * MS);
	for (int frame = 0; frame < 100; frame++) {
		self->client.streams[DATA] = 0;
		SUBMIT(0, WAIT_FOR_DATA);
		sleep_ns(MS);
		SUBMIT(1, SIGNAL_DATA | GROUP_SCOPE);
		must(client_wait(&self->client));
	}
	write_number(GPUSIM_DIR "/answer_delay_ns", 0);

	EXPECT_NEAR(reported_ns(&self->client), true_ns(&self->client), 3 * MS);
	submit(&other, 1, WORDS(SIGNAL_DATA));
	must(client_wait(&other));
	client_close(&other);
}

/* The CPU ends a wait, and the next job's doorbell makes the firmware notice. */
BOARD_TEST(work_after_a_write_by_the_cpu_is_charged)
{
	set_up(&self->client, 0);
	SUBMIT(0, WAIT_FOR_DATA, OWN_WORK(30));
	sleep_ns(10 * MS);
	self->client.streams[DATA] = 1;
	must(panthor_submit_stream(&self->client, 0, ADDRESS(CALLED), PUT(CALLED, OWN_WORK(5))));
	must(client_wait(&self->client));

	expect_time(_metadata, &self->client, 35);
}

/* The CPU ends a wait while the GPU sleeps, and another client's long job wakes it. */
BOARD_TEST(work_after_a_resume_is_charged)
{
	struct client other = { PANTHOR };

	set_up(&self->client, 0);
	must(client_open(&other));
	SUBMIT(0, WAIT_FOR_DATA, OWN_WORK(100));
	sleep_ns(500 * MS);
	self->client.streams[DATA] = 1;
	client_run(&other, (struct job){ .us = 300000 });
	must(client_wait(&self->client));

	expect_time(_metadata, &self->client, 100);
	client_close(&other);
}

/* The CPU ends a wait while the group has its slot, and another client submits a long job. */
BOARD_TEST(work_after_another_clients_doorbell_is_charged)
{
	struct client other = { PANTHOR };

	set_up(&self->client, 0);
	must(client_open(&other));
	client_run(&other, (struct job){ .us = 100 });
	SUBMIT(0, WAIT_FOR_DATA, OWN_WORK(100));
	sleep_ns(10 * MS);
	self->client.streams[DATA] = 1;
	client_run(&other, (struct job){ .us = 300000 });
	must(client_wait(&self->client));

	expect_time(_metadata, &self->client, 100);
	client_close(&other);
}

/* The CPU ends a wait while the GPU sleeps, and the GPU is woken without a job. */
BOARD_TEST(work_after_a_resume_without_a_job_is_charged)
{
	set_up(&self->client, 0);
	SUBMIT(0, WAIT_FOR_DATA, OWN_WORK(100));
	sleep_ns(500 * MS);
	self->client.streams[DATA] = 1;
	must(write_text(PANTHOR_SYSFS "/power/control", "on"));
	must(client_wait(&self->client));

	expect_time(_metadata, &self->client, 100);
}
