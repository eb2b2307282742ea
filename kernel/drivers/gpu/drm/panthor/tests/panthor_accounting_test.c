// SPDX-License-Identifier: GPL-2.0 or MIT

#include <kunit/test.h>
#include <linux/math64.h>
#include <linux/prandom.h>

#include "../panthor_accounting.h"
#include "../panthor_profiling.h"

#define MS(n)		((s64)(n) * NSEC_PER_MSEC)
#define US(n)		((s64)(n) * NSEC_PER_USEC)
#define TIMER_RATE	24000000

/* Two clients with two queues each. A's have the higher priority. */
enum { A, A2, B, B2, NR_QUEUES };

struct mock_queue {
	struct panthor_ledger_queue base;
	struct panthor_ledger_job jobs[32];
	struct panthor_job_profiling_data slots[32];
	/* How many jobs the CPU has begun, the GPU has finished, and the CPU has ended. */
	u64 begun, finished, ended;
};

struct mock_gpu {
	struct panthor_ledger ledger;
	struct mock_queue queues[NR_QUEUES];
	u32 timer_rate, profile_mask;
	/* The counters began to run at this time, and a cycle takes 2 ns. */
	ktime_t epoch;
};

KUNIT_DEFINE_ACTION_WRAPPER(put_account, panthor_account_put, struct panthor_account *);

static void set_resident(struct mock_gpu *gpu, int q, bool resident, ktime_t now)
{
	panthor_ledger_update_queue(&gpu->ledger, &gpu->queues[q].base, resident, q < B, now);
}

static struct panthor_clocks clocks(struct mock_gpu *gpu, ktime_t now)
{
	return (struct panthor_clocks){
		.time = now,
		.timestamp = mul_u64_u32_div(now - gpu->epoch, gpu->timer_rate, NSEC_PER_SEC),
		.cycles = (now - gpu->epoch) >> 1,
	};
}

static int mock_gpu_init(struct kunit *test)
{
	struct mock_gpu *gpu = kunit_kzalloc(test, sizeof(*gpu), GFP_KERNEL);
	struct panthor_account *account = NULL;

	KUNIT_ASSERT_NOT_NULL(test, gpu);
	gpu->timer_rate = TIMER_RATE;
	gpu->profile_mask = PANTHOR_DEVICE_PROFILING_ALL;
	gpu->epoch = -MS(1000);
	panthor_ledger_init(&gpu->ledger, TIMER_RATE);
	panthor_ledger_check_timer(&gpu->ledger, clocks(gpu, -MS(2)), clocks(gpu, 0));

	for (int q = 0; q < NR_QUEUES; q++) {
		if (q == A || q == B) {
			account = panthor_account_create();
			KUNIT_ASSERT_NOT_NULL(test, account);
			KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, put_account, account),
					0);
		}
		panthor_ledger_queue_init(&gpu->queues[q].base, account, &gpu->queues[q].finished);
		set_resident(gpu, q, true, 0);
	}
	test->priv = gpu;

	return 0;
}

static void begin(struct mock_gpu *gpu, int q, ktime_t now)
{
	struct mock_queue *queue = &gpu->queues[q];
	u32 i = (u32)queue->begun % ARRAY_SIZE(queue->jobs);

	queue->jobs[i] = (struct panthor_ledger_job){ .slot = &queue->slots[i] };
	queue->jobs[i].seqno = ++queue->begun;
	queue->jobs[i].profile_mask = gpu->profile_mask;
	panthor_ledger_set_clocks(&gpu->ledger, clocks(gpu, now));
	panthor_ledger_job_begin(&gpu->ledger, &queue->base, &queue->jobs[i], now);
}

static struct panthor_job_profiling_data *running_slot(struct mock_gpu *gpu, int q)
{
	return &gpu->queues[q].slots[(u32)gpu->queues[q].finished % ARRAY_SIZE(gpu->queues->slots)];
}

/* start() and finish() play the GPU. */
static void start(struct mock_gpu *gpu, int q, ktime_t now)
{
	running_slot(gpu, q)->time.before = clocks(gpu, now).timestamp;
	running_slot(gpu, q)->cycles.before = clocks(gpu, now).cycles;
}

static void finish(struct mock_gpu *gpu, int q, ktime_t now)
{
	running_slot(gpu, q)->time.after = clocks(gpu, now).timestamp;
	running_slot(gpu, q)->cycles.after = clocks(gpu, now).cycles;
	gpu->queues[q].finished++;
}

static void end(struct mock_gpu *gpu, int q, ktime_t now)
{
	struct mock_queue *queue = &gpu->queues[q];

	panthor_ledger_job_end(&gpu->ledger, &queue->base,
			       &queue->jobs[(u32)queue->ended++ % ARRAY_SIZE(queue->jobs)], now);
}

/* A job of A's that starts 20 us after @now, and is seen 700 us after its end. */
static void run_lone_job(struct mock_gpu *gpu, ktime_t now, s64 length)
{
	begin(gpu, A, now);
	start(gpu, A, now + US(20));
	finish(gpu, A, now + US(20) + length);
	end(gpu, A, now + US(720) + length);
}

static s64 ns(struct mock_gpu *gpu, int q, ktime_t now)
{
	return panthor_ledger_account_totals(&gpu->ledger, gpu->queues[q].base.account, now).ns;
}

static s64 cycles(struct mock_gpu *gpu, int q)
{
	return panthor_ledger_account_totals(&gpu->ledger, gpu->queues[q].base.account, 0).cycles;
}

/* A job is read before it starts, while it runs, and before its interrupt. */
static void timestamps_take_out_the_delays(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	begin(gpu, A, 0);
	KUNIT_EXPECT_EQ(test, ns(gpu, A, US(10)), 0);
	start(gpu, A, US(20));
	KUNIT_EXPECT_EQ(test, ns(gpu, A, US(50)), US(30));
	finish(gpu, A, US(120));
	KUNIT_EXPECT_EQ(test, ns(gpu, A, US(500)), US(100));
	end(gpu, A, US(820));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(1)), US(100));
	KUNIT_EXPECT_EQ(test, cycles(gpu, A), US(50));
}

/* One job runs for 769 s on a slow timer, and one on a fast timer. */
static void long_times_do_not_overflow(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	run_lone_job(gpu, 0, MS(769000));
	gpu->timer_rate = 1000000000;
	gpu->ledger.timer_rate = gpu->timer_rate;
	run_lone_job(gpu, MS(800000), MS(769000));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(1600000)), 2 * 769000000000);
	KUNIT_EXPECT_EQ(test, cycles(gpu, A), 769000000000);
}

static const struct timer_case {
	const char *desc;
	u32 claimed, real;
	bool trusted;
} timers[] = {
	{ "as claimed", TIMER_RATE, TIMER_RATE, true },
	{ "rate unknown", 0, TIMER_RATE },
	{ "slower", 1000000000, TIMER_RATE },
	{ "2% faster", TIMER_RATE, TIMER_RATE / 100 * 102 },
	{ "stopped", TIMER_RATE, 0 },
};

KUNIT_ARRAY_PARAM_DESC(timer, timers, desc);

/* The timer is checked, and then a job runs. */
static void timer_must_fit_the_cpus_clock(struct kunit *test)
{
	const struct timer_case *timer = test->param_value;
	struct mock_gpu *gpu = test->priv;
	bool trusted;

	gpu->timer_rate = timer->real;
	gpu->ledger.claimed_rate = timer->claimed;
	trusted = panthor_ledger_check_timer(&gpu->ledger, clocks(gpu, 0), clocks(gpu, MS(2)));
	KUNIT_EXPECT_EQ(test, trusted, timer->trusted);
	run_lone_job(gpu, MS(2), MS(4));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(10)), MS(4) + (timer->trusted ? 0 : US(720)));
	KUNIT_EXPECT_EQ(test, cycles(gpu, A), MS(2));
}

/* A job without samples runs, and then one with both kinds. */
static void unprofiled_job_gets_the_cpus_time_and_no_cycles(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	gpu->profile_mask = 0;
	run_lone_job(gpu, 0, MS(4));
	gpu->profile_mask = PANTHOR_DEVICE_PROFILING_ALL;
	run_lone_job(gpu, MS(10), MS(4));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(20)), MS(8) + US(720));
	KUNIT_EXPECT_EQ(test, cycles(gpu, A), MS(2));
}

/* The file is closed while its group still has a job. */
static void group_keeps_the_account_after_close(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;
	struct panthor_account *account = panthor_account_get(gpu->queues[A].base.account);

	kunit_release_action(test, put_account, account);
	run_lone_job(gpu, 0, MS(4));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(10)), MS(4));
	panthor_account_put(account);
}

/* A job hangs, and its group loses its slot some time before the job is ended. */
static void killed_job_is_charged_until_it_left_the_gpu(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	begin(gpu, A, 0);
	start(gpu, A, 0);
	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(1000)), MS(1000));
	set_resident(gpu, A, false, MS(5000));
	end(gpu, A, MS(5100));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(6000)), MS(5000));
}

/* Two queues each run a full 4 KiB ring side by side, and the worker comes much later. */
static void queues_may_run_in_another_order(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	begin(gpu, A, 0);
	begin(gpu, A2, 0);
	start(gpu, A2, US(100));
	finish(gpu, A2, US(600));
	start(gpu, A, US(700));
	finish(gpu, A, US(800));
	end(gpu, A, US(900));
	end(gpu, A2, US(900));
	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(1)), US(600));
}

static void overlapping_queues_count_once(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	for (int i = 0; i < 64; i++)
		begin(gpu, i % 2, 0);
	for (int i = 0; i < 64; i++) {
		start(gpu, i % 2, MS(i / 2 * 4));
		finish(gpu, i % 2, MS(i / 2 * 4 + 4));
	}
	for (int i = 0; i < 64; i++)
		end(gpu, i / 32, MS(1000));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(1000)), MS(128));
	KUNIT_EXPECT_EQ(test, cycles(gpu, A), MS(64));
}

/* A group is off the GPU for 10 ms in the middle of a job. */
static void eviction_is_free(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	begin(gpu, A, 0);
	start(gpu, A, 0);
	set_resident(gpu, A, false, MS(2));
	set_resident(gpu, A, true, MS(12));
	finish(gpu, A, MS(14));
	end(gpu, A, MS(15));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(20)), MS(4));
	KUNIT_EXPECT_EQ(test, cycles(gpu, A), MS(2));
}

/* A job's wait interrupts at 50 us, and ends with another queue's job. It then works for 2 ms. */
static void wait_ends_when_the_next_job_starts(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	begin(gpu, A, 0);
	start(gpu, A, US(20));
	panthor_ledger_settle(&gpu->ledger, US(50));
	panthor_ledger_queue_waits(&gpu->ledger, &gpu->queues[A].base);
	set_resident(gpu, A, false, US(90));

	begin(gpu, A2, US(100));
	panthor_ledger_queue_wakes_with(&gpu->ledger, &gpu->queues[A].base,
					&gpu->queues[A2].jobs[0]);
	set_resident(gpu, A, true, US(100));
	start(gpu, A2, US(120));
	finish(gpu, A2, US(121));
	finish(gpu, A, US(2120));
	end(gpu, A2, MS(3));
	end(gpu, A, MS(3));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(3)), US(30) + MS(2));
}

/* With no event since the job started, the time may have been work, and there is a limit. */
static void wait_hides_at_most_a_millisecond(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	begin(gpu, A, 0);
	start(gpu, A, US(20));
	for (int i = 1; i <= 2; i++) {
		panthor_ledger_queue_waits(&gpu->ledger, &gpu->queues[A].base);
		set_resident(gpu, A, false, i * US(600));
		set_resident(gpu, A, true, i * US(600));
	}

	KUNIT_EXPECT_EQ(test, ns(gpu, A, US(1200)), US(600));
}

/* The GPU is powered down in the middle of a job, and its counters start again from 0. */
static void counters_may_restart_during_a_job(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	begin(gpu, A, 0);
	start(gpu, A, 0);
	set_resident(gpu, A, false, MS(2));
	gpu->epoch = MS(499);
	panthor_ledger_power_up(&gpu->ledger, clocks(gpu, MS(500)));
	panthor_ledger_set_clocks(&gpu->ledger, clocks(gpu, MS(500)));
	set_resident(gpu, A, true, MS(500));
	finish(gpu, A, MS(502));
	end(gpu, A, MS(503));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(600)), MS(4));
	KUNIT_EXPECT_EQ(test, cycles(gpu, A), MS(2));
}

/* A reader takes its time after a completion does, but gets the lock first. */
static void read_that_overtakes_a_completion_stands(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	gpu->profile_mask = 0;
	begin(gpu, A, 0);
	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(6)), MS(6));
	end(gpu, A, MS(5));
	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(20)), MS(6));
}

/* The GPU stores nothing in a slot that holds an older job's samples. */
static void stale_samples_are_ignored(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	start(gpu, A, US(100));
	running_slot(gpu, A)->time.after = clocks(gpu, US(200)).timestamp;
	begin(gpu, A, 0);
	gpu->queues[A].finished++;
	end(gpu, A, US(500));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(1)), US(500));
	KUNIT_EXPECT_EQ(test, cycles(gpu, A), 0);
}

static const struct bad_span {
	const char *desc;
	struct panthor_profiling_span span;
} bad_spans[] = {
	{ "older than the job", { 1000, 2000 } },
	{ "in the future", { U64_MAX - 1000, U64_MAX } },
	{ "backwards", { U64_MAX, 1000 } },
	{ "endless", { 1, U64_MAX } },
};

KUNIT_ARRAY_PARAM_DESC(bad_span, bad_spans, desc);

/* A job ends with samples that no counter can have made. */
static void impossible_samples_leave_the_cpus_time(struct kunit *test)
{
	const struct bad_span *bad = test->param_value;
	struct mock_gpu *gpu = test->priv;

	begin(gpu, A, 0);
	running_slot(gpu, A)->time = bad->span;
	running_slot(gpu, A)->cycles = bad->span;
	gpu->queues[A].finished++;
	end(gpu, A, MS(10));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(10)), MS(10));
	KUNIT_EXPECT_LE(test, cycles(gpu, A), 4 * MS(10));
}

/* Two jobs without timestamps each claim 2^63 cycles. */
static void forged_cycles_do_not_wrap_the_total(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	gpu->profile_mask = PANTHOR_DEVICE_PROFILING_CYCLES;
	for (int i = 1; i <= 2; i++) {
		begin(gpu, A, MS(10 * i));
		running_slot(gpu, A)->cycles.before = 1;
		running_slot(gpu, A)->cycles.after = BIT_ULL(63) + 1;
		gpu->queues[A].finished++;
		end(gpu, A, MS(10 * i + 1));
		KUNIT_EXPECT_EQ(test, cycles(gpu, A), 4 * MS(i));
	}
}

/* B submits between the end of A's job and its interrupt. */
static void late_interrupt_is_no_overlap(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	begin(gpu, A, 0);
	start(gpu, A, US(20));
	finish(gpu, A, US(120));
	begin(gpu, B, US(300));
	start(gpu, B, US(320));
	finish(gpu, B, US(520));
	end(gpu, A, US(820));
	end(gpu, B, US(820));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(1)), US(100));
	KUNIT_EXPECT_EQ(test, ns(gpu, B, MS(1)), US(200));
}

static int percent(struct mock_gpu *gpu, ktime_t now)
{
	return panthor_ledger_busy_percent(&gpu->ledger, now);
}

/* Two clients work side by side for a day, and are read as they start and after they end. */
static void busy_percent_covers_one_second(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;
	const ktime_t day = MS(86400000);

	KUNIT_EXPECT_EQ(test, percent(gpu, 0), 0);
	begin(gpu, A, 0);
	begin(gpu, B, 0);
	KUNIT_EXPECT_EQ(test, percent(gpu, MS(250)), 25);
	KUNIT_EXPECT_EQ(test, percent(gpu, day), 100);
	end(gpu, A, day);
	end(gpu, B, day);
	KUNIT_EXPECT_EQ(test, percent(gpu, day + MS(300)), 70);
	KUNIT_EXPECT_EQ(test, percent(gpu, day + MS(1000)), 0);
	KUNIT_EXPECT_EQ(test, percent(gpu, 2 * day), 0);
}

/* Frames come at each rate from 20 to 240 Hz, and the CPU hears of each late. */
static void busy_percent_is_right_at_any_frame_rate(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;
	ktime_t now = 0;

	for (u32 hz = 20; hz <= 240; hz++) {
		u32 period = (u32)NSEC_PER_SEC / hz;
		int duty = hz * 7 % 80 + 1;

		for (u32 frame = 0; frame < 2 * hz; frame++, now += period) {
			if (frame >= hz)
				KUNIT_ASSERT_LE_MSG(test, abs(percent(gpu, now) - duty), 1,
						    "at %u Hz", hz);
			run_lone_job(gpu, now, period / 100 * duty);
		}
	}
}

/* A job of a second says that it has not started, and then that it took no time. */
static void forger_hides_at_most_the_delays_from_the_device(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	begin(gpu, A, 0);
	for (ktime_t now = 0; now < MS(500); now += US(500))
		panthor_ledger_settle(&gpu->ledger, now);
	start(gpu, A, MS(1));
	finish(gpu, A, MS(1));
	end(gpu, A, MS(1000));

	KUNIT_EXPECT_EQ(test, panthor_ledger_busy_ns(&gpu->ledger, MS(1000)), MS(1000 - 2));
}

/* B's long job is overtaken by one of A's, and then by another with forged samples. */
static void shared_time_goes_to_the_highest_priority(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	begin(gpu, B, 0);
	start(gpu, B, 0);
	for (int forged = 0; forged < 2; forged++) {
		ktime_t now = MS(10 + 10 * forged);

		begin(gpu, A, now);
		start(gpu, A, now);
		finish(gpu, A, forged ? now : now + MS(4));
		end(gpu, A, now + MS(4));
	}
	finish(gpu, B, MS(30));
	end(gpu, B, MS(31));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(40)), MS(7));
	KUNIT_EXPECT_EQ(test, ns(gpu, B, MS(40)), MS(23));
	KUNIT_EXPECT_EQ(test, cycles(gpu, B), US(11500));
	KUNIT_EXPECT_EQ(test, panthor_ledger_busy_ns(&gpu->ledger, MS(40)), MS(30));
}

/* B's 50 us of work wait for A's job, and one interrupt reports both 700 us late. */
static void next_client_pays_from_the_closing_timestamp(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	for (int q = A; q <= B; q += B) {
		begin(gpu, q, 0);
		start(gpu, q, 0);
	}
	finish(gpu, A, MS(4));
	finish(gpu, B, US(4050));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, US(4700)), MS(4));
	KUNIT_EXPECT_EQ(test, ns(gpu, B, US(4700)), US(50));
}

/* Beside B's work, A's job says that it started 600 us late and took no time. */
static void forger_moves_a_millisecond_of_a_job_in_all(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;

	begin(gpu, B, 0);
	start(gpu, B, 0);
	begin(gpu, A, 0);
	start(gpu, A, US(600));
	panthor_ledger_settle(&gpu->ledger, MS(1));
	finish(gpu, A, US(600));
	end(gpu, A, MS(10));

	KUNIT_EXPECT_EQ(test, ns(gpu, A, MS(10)), MS(9));
	KUNIT_EXPECT_EQ(test, ns(gpu, B, MS(10)), MS(1));
}

/*
 * Random jobs of one client run on a GPU that steps through time, and the CPU
 * hears of completions late. Queues are evicted, and the client may write to its slots.
 */
static void run_stepped_gpu(struct kunit *test, bool scribble)
{
	struct mock_gpu *gpu = test->priv;
	bool evicted[B] = {}, running[B] = {};
	s64 truth = 0, last = 0, last_read = 0;
	struct rnd_state rnd;

	prandom_seed_state(&rnd, 4);

	for (ktime_t now = 0; now < MS(500); now += US(25)) {
		u32 event = prandom_u32_state(&rnd) % 32, q = prandom_u32_state(&rnd) % B;
		struct mock_queue *queue = &gpu->queues[q];

		if (event < 2 && queue->begun - queue->ended < 4) {
			begin(gpu, q, now);
		} else if (event < 8 && running[q] && !evicted[q]) {
			finish(gpu, q, now);
			running[q] = false;
		} else if (event < 12 && queue->ended < queue->finished) {
			end(gpu, q, now);
		} else if (event == 12) {
			set_resident(gpu, q, evicted[q], now);
			evicted[q] = !evicted[q];
		} else if (event == 13) {
			s64 total = ns(gpu, A, now);

			KUNIT_ASSERT_GE(test, total, last);
			KUNIT_ASSERT_LE(test, total - last, now - last_read);
			if (!scribble)
				KUNIT_ASSERT_EQ(test, total, truth);
			last = total;
			last_read = now;
		} else if (event > 24 && scribble) {
			((u64 *)running_slot(gpu, q))[event % 4] +=
				(s32)prandom_u32_state(&rnd) >> prandom_u32_state(&rnd) % 32;
		}

		for (q = 0; q < B; q++) {
			if (!running[q] && !evicted[q] &&
			    gpu->queues[q].finished < gpu->queues[q].begun) {
				start(gpu, q, now);
				running[q] = true;
			}
		}
		if ((running[A] && !evicted[A]) || (running[A2] && !evicted[A2]))
			truth += US(25);
	}
}

static void matches_a_stepped_gpu(struct kunit *test)
{
	run_stepped_gpu(test, false);
}

static void stays_within_wall_time_under_scribbling(struct kunit *test)
{
	run_stepped_gpu(test, true);
}

/* A group is terminated with one job finished, one running and one waiting. */
static void only_the_running_job_fails(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;
	struct mock_queue *queue = &gpu->queues[A];
	static const struct {
		int error;
		enum panthor_job_status statuses[3];
	} kills[] = {
		{ -ETIMEDOUT, { PANTHOR_JOB_FINISHED, PANTHOR_JOB_HUNG, PANTHOR_JOB_CANCELLED } },
		{ -EINVAL, { PANTHOR_JOB_FINISHED, PANTHOR_JOB_FAULTED, PANTHOR_JOB_CANCELLED } },
		{ -ECANCELED,
		  { PANTHOR_JOB_FINISHED, PANTHOR_JOB_CANCELLED, PANTHOR_JOB_CANCELLED } },
	};

	for (int i = 0; i < 3; i++)
		begin(gpu, A, 0);
	finish(gpu, A, MS(1));

	for (int k = 0; k < ARRAY_SIZE(kills); k++) {
		for (int i = 0; i < 3; i++) {
			enum panthor_job_status status =
				panthor_job_status(&queue->jobs[i], &queue->base, kills[k].error);

			KUNIT_EXPECT_EQ(test, status, kills[k].statuses[i]);
			panthor_ledger_count_job(&gpu->ledger, status);
		}
	}

	KUNIT_EXPECT_EQ(test, atomic64_read(&gpu->ledger.jobs), 9);
	KUNIT_EXPECT_EQ(test, atomic64_read(&gpu->ledger.failed_jobs), 2);
}

/* One late interrupt reports two jobs, while a third runs until it is killed. */
static void each_job_gets_its_own_time(struct kunit *test)
{
	static const ktime_t edges[] = { US(25), MS(1), MS(4), MS(9) };
	struct mock_gpu *gpu = test->priv;
	const struct panthor_ledger_job *jobs = gpu->queues[A].jobs;
	u64 sum = 0;

	for (int i = 0; i < 3; i++)
		begin(gpu, A, 0);
	for (int i = 0; i < 2; i++) {
		start(gpu, A, edges[i]);
		finish(gpu, A, edges[i + 1]);
	}
	start(gpu, A, edges[2]);
	end(gpu, A, MS(5));
	end(gpu, A, MS(6));
	end(gpu, A, edges[3]);

	for (int i = 0; i < 3; i++) {
		KUNIT_EXPECT_EQ(test, jobs[i].began, edges[i]);
		KUNIT_EXPECT_EQ(test, jobs[i].ended, edges[i + 1]);
		KUNIT_EXPECT_EQ(test, jobs[i].used.ns, edges[i + 1] - edges[i]);
		sum += jobs[i].used.cycles;
	}
	KUNIT_EXPECT_GT(test, sum, 0);
	KUNIT_EXPECT_EQ(test, sum, cycles(gpu, A));
}

/* A job runs within another of the same client, and one without timestamps is killed unseen. */
static void uncharged_job_begins_only_if_it_ran(struct kunit *test)
{
	struct mock_gpu *gpu = test->priv;
	const struct panthor_ledger_job *inner = gpu->queues[A2].jobs, *lost = gpu->queues[B].jobs;

	begin(gpu, A, 0);
	start(gpu, A, 0);
	begin(gpu, A2, MS(1));
	start(gpu, A2, MS(1));
	finish(gpu, A2, MS(3));
	end(gpu, A2, MS(4));

	gpu->profile_mask = 0;
	set_resident(gpu, B, false, MS(4));
	begin(gpu, B, MS(5));
	end(gpu, B, MS(6));

	KUNIT_EXPECT_EQ(test, inner->used.ns, 0);
	KUNIT_EXPECT_EQ(test, inner->began, MS(1));
	KUNIT_EXPECT_EQ(test, inner->ended, MS(3));
	KUNIT_EXPECT_EQ(test, lost->used.ns, 0);
	KUNIT_EXPECT_EQ(test, lost->began, MS(6));
	KUNIT_EXPECT_EQ(test, lost->ended, MS(6));
}

static struct kunit_case panthor_accounting_cases[] = {
	KUNIT_CASE(timestamps_take_out_the_delays),
	KUNIT_CASE(long_times_do_not_overflow),
	KUNIT_CASE_PARAM(timer_must_fit_the_cpus_clock, timer_gen_params),
	KUNIT_CASE(unprofiled_job_gets_the_cpus_time_and_no_cycles),
	KUNIT_CASE(group_keeps_the_account_after_close),
	KUNIT_CASE(killed_job_is_charged_until_it_left_the_gpu),
	KUNIT_CASE(overlapping_queues_count_once),
	KUNIT_CASE(queues_may_run_in_another_order),
	KUNIT_CASE(eviction_is_free),
	KUNIT_CASE(wait_ends_when_the_next_job_starts),
	KUNIT_CASE(wait_hides_at_most_a_millisecond),
	KUNIT_CASE(counters_may_restart_during_a_job),
	KUNIT_CASE(read_that_overtakes_a_completion_stands),
	KUNIT_CASE(stale_samples_are_ignored),
	KUNIT_CASE_PARAM(impossible_samples_leave_the_cpus_time, bad_span_gen_params),
	KUNIT_CASE(forged_cycles_do_not_wrap_the_total),
	KUNIT_CASE(late_interrupt_is_no_overlap),
	KUNIT_CASE(busy_percent_covers_one_second),
	KUNIT_CASE(busy_percent_is_right_at_any_frame_rate),
	KUNIT_CASE(forger_hides_at_most_the_delays_from_the_device),
	KUNIT_CASE(shared_time_goes_to_the_highest_priority),
	KUNIT_CASE(next_client_pays_from_the_closing_timestamp),
	KUNIT_CASE(forger_moves_a_millisecond_of_a_job_in_all),
	KUNIT_CASE(matches_a_stepped_gpu),
	KUNIT_CASE(stays_within_wall_time_under_scribbling),
	KUNIT_CASE(only_the_running_job_fails),
	KUNIT_CASE(each_job_gets_its_own_time),
	KUNIT_CASE(uncharged_job_begins_only_if_it_ran),
	{}
};

static struct kunit_suite panthor_accounting_suite = {
	.name = "drm_panthor_accounting",
	.init = mock_gpu_init,
	.test_cases = panthor_accounting_cases,
};

kunit_test_suite(panthor_accounting_suite);
