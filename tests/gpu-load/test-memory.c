// SPDX-License-Identifier: GPL-2.0
/* What runs for months stays within its memory, and loses nothing that it has promised. */

#include "board.h"
#include "outputs/prometheus.h"
#include "outputs/summary.h"

#define JOB_NS	(100 * US)

static size_t allocated_kib(void)
{
	return __sanitizer_get_current_allocated_bytes() / 1024;
}

static double sum_of(const char *text, const char *metric)
{
	double sum = 0;

	for (const char *at = text; (at = strstr(at, metric)); at++)
		sum += atof(strchr(at, '}') + 1);
	return sum;
}

/* As the exporter ends an interval. */
static void end_interval(struct model *model, struct services *services, long long now)
{
	model->polled_at = now;
	complete_usage(model);
	count_delays(services, model);
	count_usage(services, model);
	start_interval(model);
}

/* Each service has one process with 100 jobs, and is then removed. Ten come in an interval. */
static void run_services(struct model *model, struct services *services, int first, int last,
			 long long service_ns)
{
	for (int pid = first; pid <= last; pid++) {
		long long now = pid * service_ns;

		for (int job = 0; job < 100; job++, now += JOB_NS) {
			struct told_job told = { CORE_3D, pid, .began = now, now + JOB_NS };

			told.submitted = now - 2 * MS;
			tell_job(model, told);
			count_delays(services, model);
		}
		trace(model, now, 1, "cgroup_rmdir: root=0 id=%d level=1 path=/job-%d.service", pid,
		      pid);
		if (pid % 10 == 0)
			end_interval(model, services, now);
	}
}

TEST(exporter_stays_flat_over_a_million_jobs_of_10000_services)
{
	struct model *model = new_model(8192);
	struct services services = {};
	size_t early;
	char *text;

	model->by_cgroup = true;
	run_services(model, &services, 1, 2000, SECOND);
	early = allocated_kib();
	run_services(model, &services, 2001, 10000, SECOND);

	TH_LOG("%zu KiB after 2,000 services, and %zu after 10,000", early, allocated_kib());
	EXPECT_LE(allocated_kib(), early + 16);
	EXPECT_LT(early, 2048);

	text = PRINTED(print_prometheus(out, model, &services, 0));
	EXPECT_TRUE(strstr(text, "cgroup=\"/job-10000.service\"} 0.010000000\n"));
	EXPECT_FALSE(strstr(text, "(other)") || strstr(text, "(id "));
}

/* They come so fast that none has been idle for long when there is no more room. */
TEST(services_beyond_the_limit_are_summed_up)
{
	struct model *model = new_model(8192);
	struct services services = {};
	char *text;

	model->by_cgroup = true;
	run_services(model, &services, 1, 1500, 100 * MS);
	text = PRINTED(print_prometheus(out, model, &services, 0));

	EXPECT_EQ(services.totals.count, MAX_SERVICES + 1);
	EXPECT_TRUE(sum_of(text, "\ngpu_cgroup_jobs_total") == 150000);
	EXPECT_TRUE(sum_of(text, "\ngpu_cgroup_job_delay_seconds_count") == 150000);
	EXPECT_TRUE(strstr(text, "cgroup=\"(other)\",le=\"0.001\"} 0\n"));
	EXPECT_TRUE(strstr(text, "cgroup=\"(other)\",le=\"0.004\"} 47600\n"));
}

/* More jobs end than are remembered, while one on the NPU does not. */
TEST(exporter_counts_every_delay_beside_a_long_job)
{
	struct told_job infer = { NPU, 2, "infer", NULL, { 20, 1 }, MS, MS };
	struct model *model = new_model(1000);
	struct services services = {};

	model->by_cgroup = true;
	tell_scheduler(model, MS, "queue", &infer);
	tell_scheduler(model, MS, "run", &infer);
	run_services(model, &services, 1, 9, SECOND);
	run_services(model, &services, 11, 19, SECOND);
	end_interval(model, &services, 20 * SECOND);

	EXPECT_TRUE(sum_of(PRINTED(print_prometheus(out, model, &services, 0)),
			   "\ngpu_cgroup_job_delay_seconds_count") == 1800);
}

/* An hour of 60 frames a second, with a vblank for each. */
TEST(flight_recorder_keeps_only_its_seconds)
{
	struct model *model = new_model(262144);

	model->history.kept_ns = 5 * SECOND;
	for (long long now = SECOND; now < 3600 * SECOND; now += SECOND / 60) {
		tell_job(model,
			 (struct told_job){ CORE_3D, 1, .submitted = now, now, now + JOB_NS });
		add_mark(model, (struct mark){ now, NULL, 0 });
		while (next_to_judge(model))
			;
		forget_old_jobs(model, now + MS);
	}

	EXPECT_EQ(model->history.jobs.count, 300);
	EXPECT_EQ(model->marks.count, 300);
	EXPECT_LT(allocated_kib(), 256);
}

/*
 * A frame waits for a job that ends after it. Then come more jobs and processes than are
 * remembered, and last a job that has waited for all of them.
 */
TEST(summary_is_bounded_and_keeps_old_explanations)
{
	struct told_job batch = { MALI, 2, "batch", NULL, { 20, 1 }, MS, MS, 41 * MS, 39 * MS };
	const int jobs = 70000, processes = 10000, remembered = 16384;
	const long long start = 100 * MS, end = start + jobs * JOB_NS;
	struct model *model = new_model(remembered);
	struct summary summary = {};
	const struct job *job;
	char *text;

	tell_scheduler(model, MS, "queue", &batch);
	tell_scheduler(model, MS, "run", &batch);
	tell_job(model, (struct told_job){ MALI, 1, "ui", .submitted = 2 * MS, 32 * MS, 33 * MS });
	EXPECT_EQ(next_to_judge(model), NULL);
	tell_end(model, &batch);

	for (int i = 0; i <= jobs; i++) {
		long long now = start + i * JOB_NS;
		struct told_job crowd = { MALI, 10 + i * processes / jobs, "crowd",
					  .submitted = now, now, now + JOB_NS };
		struct told_job last = { MALI, 2, "batch", .submitted = start, end, end };

		tell_job(model, i < jobs ? crowd : last);
		while ((job = next_to_judge(model)))
			summary_add(&summary, model, job);
		if (i % 1000 == 0) {
			model->polled_at = now;
			start_interval(model);
		}
	}

	EXPECT_LT(allocated_kib(), 4096);
	EXPECT_EQ(summary.lines.count, 4096 + 1);
	text = PRINTED(print_summary(out, &summary, model));
	EXPECT_TEXT(text, "Recorded 70003 jobs");
	EXPECT_TEXT(text, " (other)\n");
	EXPECT_TEXT(text, "      30.000 ms  batch (2)\n");
	EXPECT_TEXT(text, "    5361.700 ms  unknown: too many jobs ago\n");
}
