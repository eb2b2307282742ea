// SPDX-License-Identifier: GPL-2.0
/* The Mali model keeps the rules that docs/simulators.md gives, on real instructions. */

#include <drm/panthor_drm.h>

#define DRIVER PANTHOR
#include "mali-streams.h"

/* With two queues, and at 1 GHz so that a cycle is a nanosecond. */
static void set_up(struct client *client)
{
	client->queues = 2;
	change_board(client, "default");
	write_number(DEVFREQ "/min_freq", 1000000000);
	sleep_ns(100 * MS);
}

static struct gpusim_device_record finish(struct client *client)
{
	must(client_wait(client));
	return model_device(GPUSIM_MALI);
}

/* Two draws are tiled, and then their fragments run. */
BOARD_TEST(frame_costs_its_vertices_and_then_its_pixels)
{
	struct gpusim_device_record used;

	set_up(&self->client);
	self->client.streams[FRAMEBUFFER + 7] = ADDRESS(TILER);
	SUBMIT(0, USE_SLOT(2), MOV48(40, ADDRESS(TILER)), MOV32(33, 30000), MOV32(34, 2),
	       MOV32(42, 0), MOV32(43, 399 << 16 | 999), RUN_IDVS, RUN_IDVS, WAIT(2),
	       MOV48(40, ADDRESS(FRAMEBUFFER)), MOV32(43, 799 << 16 | 999), RUN_FRAGMENT);

	used = finish(&self->client);
	EXPECT_NEAR(used.unit_ns[GPUSIM_TILER], 2 * (1000 + 60000 * 4), 2 * US);
	EXPECT_NEAR(used.unit_ns[GPUSIM_FRAGMENT], 1000 + (800000 + 2 * 400000) / 4, 2 * US);
	EXPECT_EQ(used.busy_ns, used.unit_ns[GPUSIM_TILER] + used.unit_ns[GPUSIM_FRAGMENT]);
}

/* A compute run and a fragment run start without a wait between them. */
BOARD_TEST(units_overlap_unless_the_stream_waits)
{
	struct gpusim_device_record used;

	set_up(&self->client);
	SUBMIT(0, USE_SLOT(3), COMPUTE, USE_SLOT(4), MOV48(40, ADDRESS(FRAMEBUFFER)),
	       MOV32(43, 399 << 16 | 999), RUN_FRAGMENT);

	used = finish(&self->client);
	EXPECT_NEAR(used.unit_ns[GPUSIM_FRAGMENT], 101 * US, 2 * US);
	EXPECT_NEAR(used.busy_ns, COMPUTE_NS, 2 * US);
}

/* A loop loads its count, calls a stream that jumps, and stores a result. */
BOARD_TEST(loop_runs_as_often_as_memory_says)
{
	__u32 called, jumped;

	set_up(&self->client);
	self->client.streams[DATA] = 7;
	jumped = PUT(JUMPED, COMPUTE, ADD32(1, 1, 3));
	called = PUT(CALLED, MOV48(10, ADDRESS(JUMPED)), MOV32(12, jumped), JUMP(10, 12), COMPUTE);
	SUBMIT(0, MOV48(2, ADDRESS(DATA)), LOAD(0, 2), MOV48(4, ADDRESS(CALLED)), MOV32(6, called),
	       CALL(4, 6), ADD32(0, 0, -1), BRANCH_IF_POSITIVE(0, -3), STORE(1, 2));

	EXPECT_NEAR(finish(&self->client).busy_ns, 7 * COMPUTE_NS, 2 * US);
	EXPECT_EQ(self->client.streams[DATA], 21);
}

/*
 * Each of a frame's 8 passes works for 11 us, and raises an interrupt. On Arm, the
 * model takes far longer than that for the 2,000 instructions that follow.
 */
BOARD_TEST(frame_has_the_same_time_at_every_interrupt_delay)
{
	static const int delays_us[] = { 0, 10, 100, 300, 700 };

	for (unsigned int i = 0; i < 2 * ARRAY_SIZE(delays_us); i++) {
		set_up(&self->client);
		write_number(IRQ_DELAY, delays_us[i / 2] * US);
		write_number(GPUSIM_DIR "/irq_holds_timers", i % 2);
		SUBMIT(0, MOV32(33, 999), MOV32(37, 40), MOV32(38, 1), MOV32(39, 1),
		       MOV48(2, ADDRESS(DATA)), MOV32(0, 8),
		       RUN_COMPUTE, SYNC_ADD32(2, 0),
		       MOV32(1, 1000), ADD32(1, 1, -1), BRANCH_IF_POSITIVE(1, -2),
		       WAIT(0), ADD32(0, 0, -1), BRANCH_IF_POSITIVE(0, -8));
		EXPECT_EQ(finish(&self->client).busy_ns, 8 * 11 * US);
	}
}

/* A stream polls a word, with no work in between, until the CPU sets it. */
BOARD_TEST(polling_stream_is_work_and_leaves_the_cpu_time)
{
	long long start;

	set_up(&self->client);
	self->client.streams[DATA] = 1;
	start = now_ns();
	SUBMIT(0, MOV48(2, ADDRESS(DATA)), LOAD(0, 2), BRANCH_IF_POSITIVE(0, -2));
	sleep_ns(MS);
	self->client.streams[DATA] = 0;

	EXPECT_GT(finish(&self->client).busy_ns, MS / 2);
	EXPECT_LT(now_ns() - start, 10 * MS);
}

/* A stream starts compute runs for ever. */
BOARD_TEST(endless_loop_is_work_until_the_driver_kills_it)
{
	set_up(&self->client);
	SUBMIT(0, MOV32(0, 1), COMPUTE, WAIT(0), BRANCH_IF_POSITIVE(0, -3));
	EXPECT_NEAR(finish(&self->client).busy_ns, 5 * SECOND, 400 * MS);
}

/* Two queues signal and wait for each other in a loop. */
BOARD_TEST(queues_that_wake_each_other_let_time_pass)
{
	set_up(&self->client);
	for (int queue = 0; queue < 2; queue++)
		SUBMIT(queue, MOV48(0, ADDRESS(DATA + queue)), MOV48(4, ADDRESS(DATA + !queue)),
		       MOV32(2, 0), MOV32(3, 1), SYNC_ADD32(4, 3), SYNC_WAIT32_ABOVE(0, 2),
		       ADD32(2, 2, 1), BRANCH_IF_POSITIVE(3, -4));

	/* Time has to go on, although neither queue ever starts any work. */
	sleep_ns(2 * MS);
	EXPECT_GT(self->client.streams[DATA], 100);
}

/* One queue waits for 20 ms, until another signals it. */
BOARD_TEST(waiting_for_a_sync_object_is_not_work)
{
	set_up(&self->client);
	SUBMIT(0, MOV48(0, ADDRESS(DATA)), MOV32(2, 0), SYNC_WAIT32_ABOVE(0, 2), COMPUTE);
	sleep_ns(20 * MS);
	EXPECT_EQ(model_device(GPUSIM_MALI).busy_ns, 0);

	SUBMIT(1, COMPUTE, WAIT(0), MOV48(0, ADDRESS(DATA)), MOV32(2, 1), SYNC_ADD32(0, 2));
	EXPECT_NEAR(finish(&self->client).busy_ns, 2 * COMPUTE_NS, 2 * US);
	EXPECT_EQ(self->client.streams[DATA], 1);
}

/*
 * A queue waits for a whole second. The driver suspends the GPU only if it
 * finds the queue in its blocked_queues.
 */
BOARD_TEST(driver_sees_a_waiting_queue_as_blocked)
{
	struct gpusim_device_record asleep;

	set_up(&self->client);
	self->client.streams[DATA] = 1ULL << 32;
	SUBMIT(0, MOV48(0, ADDRESS(DATA)), MOV48(2, 5), SYNC_WAIT64_AT_MOST(0, 2), COMPUTE);
	sleep_ns(SECOND);
	asleep = model_device(GPUSIM_MALI);
	EXPECT_EQ(asleep.power_ups, asleep.power_downs);
	EXPECT_EQ(asleep.busy_ns, 0);

	SUBMIT(1, MOV48(0, ADDRESS(DATA)), MOV48(2, 5), SYNC_SET64(0, 2));
	EXPECT_NEAR(finish(&self->client).busy_ns, COMPUTE_NS, 2 * US);
}

/* Short jobs for two units run in the middle of another client's long compute job. */
BOARD_TEST(groups_overlap_only_on_different_units)
{
	struct client other = { PANTHOR };

	set_up(&self->client);
	must(client_open(&other));
	must(client_submit(&other, (struct job){ .us = 300000 }));
	sleep_ns(100 * MS);
	SUBMIT(0, MOV48(40, ADDRESS(FRAMEBUFFER)), MOV32(43, 399 << 16 | 999), RUN_FRAGMENT);
	must(client_wait(&self->client));
	client_run(&self->client, (struct job){ .us = 50000 });

	EXPECT_NEAR(finish(&other).overlap_ns, 101 * US, 2 * US);
	EXPECT_NEAR(model_device(GPUSIM_MALI).busy_ns, 350 * MS, 5 * US);
	client_close(&other);
}

/* A job finds its group evicted by a suspend, which the next job does not. */
BOARD_TEST(resuming_a_group_takes_time)
{
	long long took[2];

	client_run(&self->client, (struct job){ .us = 100 });
	sleep_ns(SECOND);
	for (int i = 0; i < 2; i++) {
		took[i] = -now_ns();
		client_run(&self->client, (struct job){ .us = 100 });
		took[i] += now_ns();
	}

	/* The least that a job with a switch can take, on a CPU that needs no time. */
	EXPECT_LT(took[1],
		  GPUSIM_DOORBELL_NS + GPUSIM_SWITCH_NS + 100 * US + GPUSIM_IRQ_DELAY_NS);
	EXPECT_GT(took[0], took[1] + GPUSIM_SWITCH_NS);
}

/* A stream has an opcode that no GPU knows. */
BOARD_TEST(unknown_opcode_is_reported_and_kills_the_group)
{
	struct drm_panthor_group_get_state state = { .group_handle = self->client.group };

	SUBMIT(0, OP(238, 0, 0, 0, 0));
	finish(&self->client);
	EXPECT_TRUE(kernel_logged("gpusim: unknown Mali opcode 238 "));
	must(drm_ioctl(self->client.fd, DRM_IOCTL_PANTHOR_GROUP_GET_STATE, &state));
	EXPECT_TRUE(state.state & DRM_PANTHOR_GROUP_STATE_FATAL_FAULT);
}
