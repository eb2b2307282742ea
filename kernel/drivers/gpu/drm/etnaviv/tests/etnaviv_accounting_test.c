// SPDX-License-Identifier: GPL-2.0

#include <kunit/test.h>
#include <linux/math64.h>
#include <linux/prandom.h>
#include <linux/sizes.h>

#include "../etnaviv_accounting.h"
#include "../etnaviv_sampler.h"

#define MS(n)	((s64)(n) * NSEC_PER_MSEC)
#define US(n)	((s64)(n) * NSEC_PER_USEC)
#define STREAM(seqno)	((u32)(seqno) * SZ_4K)

enum { A, B, NR_CLIENTS };

struct mock_core {
	struct etnaviv_ledger ledger;
	struct etnaviv_account accounts[NR_CLIENTS];
	struct etnaviv_ledger_job jobs[8];
};

static int mock_core_init(struct kunit *test)
{
	struct mock_core *core = kunit_kzalloc(test, sizeof(*core), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, core);
	etnaviv_ledger_init(&core->ledger, 0);
	test->priv = core;

	return 0;
}

static void queue(struct mock_core *core, int client, u32 seqno, ktime_t now)
{
	struct etnaviv_ledger_job *job = &core->jobs[seqno % ARRAY_SIZE(core->jobs)];

	job->ns = 0;
	job->account = &core->accounts[client];
	job->stream = STREAM(seqno);
	job->stream_size = SZ_1K;
	scoped_guard(spinlock_irqsave, &core->ledger.lock)
		etnaviv_ledger_job_queued(&core->ledger, job, seqno, now);
}

static void done(struct mock_core *core, u32 seqno, ktime_t now)
{
	guard(spinlock_irqsave)(&core->ledger.lock);
	etnaviv_ledger_job_done(&core->ledger, seqno, now);
}

static void stall(struct mock_core *core, bool stalled, ktime_t now)
{
	guard(spinlock_irqsave)(&core->ledger.lock);
	etnaviv_ledger_set_stalled(&core->ledger, stalled, now);
}

static void drop(struct mock_core *core, ktime_t now)
{
	guard(spinlock_irqsave)(&core->ledger.lock);
	etnaviv_ledger_drop_jobs(&core->ledger, now);
}

static s64 total(struct mock_core *core, int client, ktime_t now)
{
	return etnaviv_ledger_account_ns(&core->ledger, &core->accounts[client], now);
}

static int percent(struct mock_core *core, ktime_t now)
{
	return DIV_ROUND_CLOSEST(etnaviv_ledger_busy_share(&core->ledger, now), 100);
}

/* Four 10 ms jobs enter the ring at once, and cost 40 ms together. */
static void waiting_in_the_ring_is_free(struct kunit *test)
{
	struct mock_core *core = test->priv;

	for (u32 seqno = 1; seqno <= 4; seqno++)
		queue(core, A, seqno, MS(5));
	for (u32 seqno = 1; seqno <= 4; seqno++)
		done(core, seqno, MS(5 + 10 * seqno));

	KUNIT_EXPECT_EQ(test, total(core, A, MS(100)), MS(40));
	KUNIT_EXPECT_EQ(test, total(core, B, MS(100)), 0);
}

/* One interrupt reports two jobs, across a wrap of the seqno, and another none. */
static void interrupt_ends_all_jobs_up_to_its_last(struct kunit *test)
{
	struct mock_core *core = test->priv;

	queue(core, A, U32_MAX, 0);
	queue(core, A, 0, 0);
	queue(core, B, 1, 0);
	done(core, 0, MS(10));
	done(core, 0, MS(11));
	done(core, 1, MS(13));

	KUNIT_EXPECT_EQ(test, total(core, A, MS(20)), MS(10));
	KUNIT_EXPECT_EQ(test, total(core, B, MS(20)), MS(3));
}

/* The core stops for the CPU before and after a job, while another client's is queued. */
static void sync_points_are_charged_to_nobody(struct kunit *test)
{
	struct mock_core *core = test->priv;

	queue(core, A, 1, 0);
	queue(core, B, 2, 0);
	stall(core, true, 0);
	KUNIT_EXPECT_FALSE(test, etnaviv_ledger_is_busy(&core->ledger));
	stall(core, false, MS(5));

	stall(core, true, MS(15));
	done(core, 1, MS(15));
	stall(core, false, MS(20));
	done(core, 2, MS(23));

	KUNIT_EXPECT_EQ(test, total(core, A, MS(30)), MS(10));
	KUNIT_EXPECT_EQ(test, total(core, B, MS(30)), MS(3));
}

/* A job is read once a second while it runs. */
static void running_job_is_included(struct kunit *test)
{
	struct mock_core *core = test->priv;

	queue(core, A, 1, 0);
	queue(core, B, 2, 0);
	for (int ms = 1000; ms <= 3000; ms += 1000) {
		KUNIT_EXPECT_EQ(test, total(core, A, MS(ms)), MS(ms));
		KUNIT_EXPECT_EQ(test, total(core, B, MS(ms)), 0);
	}
}

/* A reader takes its time after a completion does, but gets the lock first. */
static void read_that_overtakes_a_completion_stands(struct kunit *test)
{
	struct mock_core *core = test->priv;

	queue(core, A, 1, 0);
	queue(core, B, 2, 0);
	KUNIT_EXPECT_EQ(test, total(core, A, MS(11)), MS(11));
	done(core, 1, MS(10));

	KUNIT_EXPECT_EQ(test, total(core, A, MS(20)), MS(11));
	KUNIT_EXPECT_EQ(test, total(core, B, MS(20)), MS(9));
}

/* A job hangs with another behind it, which is then resubmitted. */
static void recovery_charges_only_the_guilty_job(struct kunit *test)
{
	struct mock_core *core = test->priv;

	queue(core, A, 1, 0);
	queue(core, B, 2, 0);
	drop(core, MS(1000));

	/* The same job comes back with a new fence. */
	scoped_guard(spinlock_irqsave, &core->ledger.lock)
		etnaviv_ledger_job_queued(&core->ledger, &core->jobs[2], 3, MS(1002));
	done(core, 3, MS(1012));

	KUNIT_EXPECT_EQ(test, total(core, A, MS(2000)), MS(1000));
	KUNIT_EXPECT_EQ(test, total(core, B, MS(2000)), MS(10));
}

/* A job runs for a day, and the figure is read as it starts and after it ends. */
static void busy_percent_covers_one_second(struct kunit *test)
{
	struct mock_core *core = test->priv;
	const ktime_t day = MS(86400000);

	KUNIT_EXPECT_EQ(test, percent(core, 0), 0);
	queue(core, A, 1, 0);
	KUNIT_EXPECT_EQ(test, percent(core, MS(250) - 1), 25);
	KUNIT_EXPECT_EQ(test, percent(core, MS(1500)), 100);
	KUNIT_EXPECT_EQ(test, percent(core, day), 100);
	done(core, 1, day);
	KUNIT_EXPECT_EQ(test, percent(core, day + MS(300) - 1), 70);
	KUNIT_EXPECT_EQ(test, percent(core, day + MS(1000)), 0);
	KUNIT_EXPECT_EQ(test, percent(core, 2 * day), 0);
}

/* Frames come at each rate from 20 to 240 Hz, with a different duty for each. */
static void busy_percent_is_right_at_any_frame_rate(struct kunit *test)
{
	struct mock_core *core = test->priv;
	ktime_t now = 0;
	u32 seqno = 0;

	for (u32 hz = 20; hz <= 240; hz++) {
		u32 period = (u32)NSEC_PER_SEC / hz;
		int duty = hz * 7 % 99 + 1;

		for (u32 frame = 0; frame < 2 * hz; frame++, now += period) {
			queue(core, A, ++seqno, now);
			if (frame >= hz)
				KUNIT_ASSERT_LE_MSG(test, abs(percent(core, now) - duty), 1,
						    "at %u Hz", hz);
			done(core, seqno, now + period / 100 * duty);
		}
	}
}

/* Reads counters that run at 1 GHz, and have seen @busy_ns of work in all. */
static s64 correct(struct mock_core *core, u32 busy_ns, ktime_t now)
{
	const struct etnaviv_reading reading = { .total = now, .idle = now - busy_ns };

	guard(spinlock_irqsave)(&core->ledger.lock);
	return etnaviv_ledger_correct(&core->ledger, &reading, now);
}

/* A 4 ms job is read just before its late interrupt, and another job follows. */
static void time_taken_back_lowers_no_total(struct kunit *test)
{
	struct mock_core *core = test->priv;

	queue(core, A, 1, 0);
	KUNIT_EXPECT_EQ(test, total(core, A, MS(5)), MS(5));
	KUNIT_EXPECT_EQ(test, correct(core, MS(4), MS(5)), MS(1));
	done(core, 1, MS(5));
	KUNIT_EXPECT_EQ(test, total(core, A, MS(6)), MS(5));

	queue(core, A, 2, MS(10));
	KUNIT_EXPECT_EQ(test, total(core, A, MS(14)), MS(8));
}

/* A mark falls between the end of a job and its interrupt, and is read a second later. */
static void busy_percent_survives_time_taken_back(struct kunit *test)
{
	struct mock_core *core = test->priv;

	queue(core, A, 1, 0);
	correct(core, MS(9) + MS(1) / 4, MS(10));
	done(core, 1, MS(10));

	for (int ms = 1000; ms < 1020; ms++)
		KUNIT_EXPECT_LE(test, percent(core, MS(ms)), 1);
}

/*
 * In the @n-th 10 ms, A's job takes 4 ms and B's 1 ms. The first interrupt is 300 us
 * late, and the second @late_us.
 */
static void run_frame(struct mock_core *core, u32 n, int late_us)
{
	ktime_t start = MS(10 * n);

	correct(core, MS(5 * n), start);
	queue(core, A, 2 * n + 1, start);
	queue(core, B, 2 * n + 2, start);
	correct(core, MS(5 * n) + US(4300), start + US(4300));
	done(core, 2 * n + 1, start + US(4300));
	correct(core, MS(5 * n + 5), start + US(5000 + late_us));
	done(core, 2 * n + 2, start + US(5000 + late_us));
}

/* The first frame measures the delay. */
static void next_job_gets_the_interrupts_delay(struct kunit *test)
{
	struct mock_core *core = test->priv;

	for (u32 n = 0; n < 3; n++)
		run_frame(core, n, 300);

	KUNIT_EXPECT_EQ(test, total(core, A, MS(30)), MS(12) + US(300));
	KUNIT_EXPECT_EQ(test, total(core, B, MS(30)), MS(3) - US(300));
}

/* B submits 200 us after A's job has ended, and 100 us before its interrupt. */
static void job_gets_no_time_from_before_it_was_queued(struct kunit *test)
{
	struct mock_core *core = test->priv;

	run_frame(core, 0, 300);
	correct(core, MS(5), MS(10));
	queue(core, A, 3, MS(10));
	correct(core, MS(6), US(11200));
	queue(core, B, 4, US(11200));
	correct(core, US(6100), US(11300));
	done(core, 3, US(11300));

	KUNIT_EXPECT_EQ(test, core->jobs[3].ns, MS(1));
	KUNIT_EXPECT_EQ(test, core->jobs[4].ns, US(100));
}

/* One client is read 200 us after A's job has ended, and 100 us before its interrupt. */
static void time_that_was_read_is_not_moved(struct kunit *test)
{
	struct mock_core *core = test->priv;

	run_frame(core, 0, 300);
	for (int client = A; client <= B; client++) {
		ktime_t start = MS(10 + 10 * client);
		u32 seqno = 3 + 2 * client;

		queue(core, A, seqno, start);
		queue(core, B, seqno + 1, start);
		total(core, client, start + US(1200));
		done(core, seqno, start + US(1300));

		KUNIT_EXPECT_EQ(test, core->jobs[seqno + 1].ns, US(100));
		drop(core, start + MS(2));
	}
}

static void one_late_interrupt_is_not_the_usual_delay(struct kunit *test)
{
	struct mock_core *core = test->priv;

	for (u32 n = 0; n < 5; n++) {
		run_frame(core, n, n == 2 ? 900 : 300);
		if (n)
			KUNIT_EXPECT_EQ(test, core->jobs[(2 * n + 2) % 8].ns, MS(1));
	}
}

/* B's job takes 100 us, and ends before the interrupt for A's has arrived. */
static void jobs_that_share_an_interrupt_share_the_time(struct kunit *test)
{
	struct mock_core *core = test->priv;

	run_frame(core, 0, 300);
	correct(core, MS(5), MS(10));
	queue(core, A, 3, MS(10));
	queue(core, B, 4, MS(10));
	correct(core, US(6100), US(11300));
	done(core, 4, US(11300));

	KUNIT_EXPECT_EQ(test, core->jobs[3].ns, MS(1));
	KUNIT_EXPECT_EQ(test, core->jobs[4].ns, US(100));
}

static void job_behind_a_sync_point_has_not_started(struct kunit *test)
{
	struct mock_core *core = test->priv;

	run_frame(core, 0, 300);
	correct(core, MS(5), MS(10));
	queue(core, A, 3, MS(10));
	queue(core, B, 4, MS(10));
	correct(core, MS(6), US(11300));
	stall(core, true, US(11300));
	done(core, 3, US(11300));

	KUNIT_EXPECT_EQ(test, core->jobs[3].ns, MS(1));
	KUNIT_EXPECT_EQ(test, core->jobs[4].ns, 0);
}

/* One client's job hangs and is dropped, and another's is running. */
static void core_total_covers_every_job(struct kunit *test)
{
	struct mock_core *core = test->priv;

	queue(core, A, 1, 0);
	drop(core, MS(500));
	queue(core, B, 2, MS(600));

	KUNIT_EXPECT_EQ(test, etnaviv_ledger_busy_ns(&core->ledger, MS(610)), MS(510));
	/* The interrupt took its time before that read, but gets the lock after it. */
	done(core, 2, MS(609));
	KUNIT_EXPECT_EQ(test, etnaviv_ledger_busy_ns(&core->ledger, MS(700)), MS(510));
}

static void sample(struct mock_core *core, u32 fe_address, unsigned long units)
{
	guard(spinlock_irqsave)(&core->ledger.lock);
	etnaviv_ledger_sample(&core->ledger, fe_address, units);
}

/* Samples find the front end in each of two jobs, in the ring, and after the last. */
static void sample_counts_for_the_job_that_it_finds(struct kunit *test)
{
	const struct etnaviv_sample_counts expected[NR_CLIENTS] = {
		[A] = { .samples = 2, .busy = { [2] = 2, [3] = 1 } },
		[B] = { .samples = 1, .busy = { [18] = 1 } },
	};
	struct mock_core *core = test->priv;
	struct etnaviv_sample_counts counts;

	queue(core, A, 1, 0);
	queue(core, B, 2, 0);
	sample(core, STREAM(1), BIT(2) | BIT(3));
	sample(core, 0, BIT(2));
	sample(core, STREAM(2), BIT(18) | BIT(31));
	done(core, 2, MS(4));
	sample(core, STREAM(2), BIT(18));

	for (int i = 0; i < NR_CLIENTS; i++) {
		etnaviv_ledger_account_counts(&core->ledger, &core->accounts[i], &counts);
		KUNIT_EXPECT_MEMEQ(test, &counts, &expected[i], sizeof(counts));
	}
}

/* Two jobs enter the ring at once, and the core pauses for 2 ms during the second. */
static void job_knows_when_it_had_the_core(struct kunit *test)
{
	struct mock_core *core = test->priv;
	const struct etnaviv_ledger_job *first = &core->jobs[1], *second = &core->jobs[2];

	queue(core, A, 1, MS(1));
	queue(core, B, 2, MS(1));
	done(core, 1, MS(41));
	stall(core, true, MS(42));
	stall(core, false, MS(44));
	done(core, 2, MS(47));

	KUNIT_EXPECT_EQ(test, first->began, MS(1));
	KUNIT_EXPECT_EQ(test, first->ended, MS(41));
	KUNIT_EXPECT_EQ(test, first->ns, MS(40));
	KUNIT_EXPECT_EQ(test, second->began, MS(41));
	KUNIT_EXPECT_EQ(test, second->ended, MS(47));
	KUNIT_EXPECT_EQ(test, second->ns, MS(4));
}

/* Against a core that steps through time a microsecond at a time. */
static void matches_a_stepped_core(struct kunit *test)
{
	struct mock_core *core = test->priv;
	s64 expected[NR_CLIENTS] = {};
	u32 queued = 0, completed = 0;
	struct rnd_state rnd;
	int owner[4];

	prandom_seed_state(&rnd, 3);

	for (ktime_t now = 0; now < MS(200); now += NSEC_PER_USEC) {
		u32 event = prandom_u32_state(&rnd) % 50;
		int client = prandom_u32_state(&rnd) % NR_CLIENTS;

		if (event == 0 && queued - completed < ARRAY_SIZE(owner)) {
			owner[queued % ARRAY_SIZE(owner)] = client;
			queue(core, client, ++queued, now);
		} else if (event == 1 && queued != completed) {
			done(core, ++completed, now);
		} else if (event == 2) {
			KUNIT_ASSERT_EQ(test, total(core, client, now), expected[client]);
		}

		if (queued != completed)
			expected[owner[completed % ARRAY_SIZE(owner)]] += NSEC_PER_USEC;
	}
}

/* A core's ledger and sampler together stay within the size that is documented. */
static void all_state_fits_in_a_kibibyte(struct kunit *test)
{
	if (IS_ENABLED(CONFIG_DEBUG_LOCK_ALLOC))
		kunit_skip(test, "lockdep inflates the locks");

	KUNIT_EXPECT_LE(test, sizeof(struct etnaviv_sampler) + sizeof(struct etnaviv_ledger),
			SZ_1K);
}

static struct kunit_case etnaviv_accounting_cases[] = {
	KUNIT_CASE(waiting_in_the_ring_is_free),
	KUNIT_CASE(interrupt_ends_all_jobs_up_to_its_last),
	KUNIT_CASE(sync_points_are_charged_to_nobody),
	KUNIT_CASE(running_job_is_included),
	KUNIT_CASE(read_that_overtakes_a_completion_stands),
	KUNIT_CASE(recovery_charges_only_the_guilty_job),
	KUNIT_CASE(busy_percent_covers_one_second),
	KUNIT_CASE(busy_percent_is_right_at_any_frame_rate),
	KUNIT_CASE(time_taken_back_lowers_no_total),
	KUNIT_CASE(busy_percent_survives_time_taken_back),
	KUNIT_CASE(next_job_gets_the_interrupts_delay),
	KUNIT_CASE(job_gets_no_time_from_before_it_was_queued),
	KUNIT_CASE(time_that_was_read_is_not_moved),
	KUNIT_CASE(one_late_interrupt_is_not_the_usual_delay),
	KUNIT_CASE(jobs_that_share_an_interrupt_share_the_time),
	KUNIT_CASE(job_behind_a_sync_point_has_not_started),
	KUNIT_CASE(core_total_covers_every_job),
	KUNIT_CASE(sample_counts_for_the_job_that_it_finds),
	KUNIT_CASE(job_knows_when_it_had_the_core),
	KUNIT_CASE(matches_a_stepped_core),
	KUNIT_CASE(all_state_fits_in_a_kibibyte),
	{}
};

static struct kunit_suite etnaviv_accounting_suite = {
	.name = "drm_etnaviv_accounting",
	.init = mock_core_init,
	.test_cases = etnaviv_accounting_cases,
};

kunit_test_suite(etnaviv_accounting_suite);
