// SPDX-License-Identifier: GPL-2.0
/*
 * From trace events to the summary. The files in recorded/ are from test-gpu-load-culprits on
 * the models: "ui" waits for the fence of "infer" beside "bystander", and then shares the Mali.
 */

#include <fcntl.h>

#include "board.h"
#include "outputs/summary.h"

static char *summary_of(struct model *model)
{
	struct summary summary = {};
	const struct job *job;

	while ((job = next_to_judge(model)))
		summary_add(&summary, model, job);
	return PRINTED(print_summary(out, &summary, model));
}

static char *summary_of_file(const char *path)
{
	struct model *model = new_model(64);
	char text[16384];

	if (read_file(AT_FDCWD, path, text, sizeof(text) - 1) < 0)
		err(1, "%s", path);
	parse_events(model, strcat(text, "\n"));
	if (model->queue.count)
		errx(1, "a job of %s has not ended", path);
	return summary_of(model);
}

TEST(recording_of_linux_7_3)
{
	char *text = summary_of_file("recorded/linux-7.3.txt");

	EXPECT_TEXT(text, "Recorded 5 jobs");
	EXPECT_TEXT(text, "      30.000 ms  infer (");
	EXPECT_TEXT(text, ") on npu2\n");
	EXPECT_TEXT(text, "      15.000 ms  intruder (");
	EXPECT_FALSE(strstr(text, "ms  bystander") || strstr(text, "its own"));
}

TEST(recording_of_linux_6_12)
{
	char *text = summary_of_file("recorded/linux-6.12.txt");

	EXPECT_TEXT(text, "Recorded 5 jobs");
	EXPECT_TEXT(text, "      30.000 ms  infer (");
	EXPECT_FALSE(strstr(text, "ms  bystander"));
}

/* A name tries to end its event, to add a field, or to start another event. */
TEST(name_stays_a_name)
{
	static const char *const names[] = {
		"a\nb",		 "\n",
		" tgid=1",	 "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n",
		"-1 [0] 1.0: x", "\n-1 [0] 1.0: a:",
	};
	struct model *model = new_model(64);

	for (size_t i = 0; i < ARRAY_SIZE(names) * ARRAY_SIZE(names); i++) {
		const char *name = names[i % ARRAY_SIZE(names)];
		const char *task = names[i / ARRAY_SIZE(names)];
		char text[512] = "";

		for (int pid = 7; pid <= 8; pid++)
			sprintf(strchr(text, '\0'),
				"%16s-%-7d [001]     1.%06zu: %s tgid=%d process=%s\n", task, pid,
				i,
				"etnaviv_job_end: dev=etnaviv engine=3d0 submitted=1 began=1 ended=1",
				pid, name);
		parse_events(model, text);

		ASSERT_EQ(model->history.jobs.count, MIN(2 * i + 2, 64));
		EXPECT_EQ(job_named(model, name)->user.pid, 8);
	}
}

/* "ui" waits 20 ms for a fence, with @seqno jobs in its queue, while "bystander" has the core. */
static void wait_beside_a_bystander(struct model *model, struct fence fence, unsigned int jobs)
{
	struct told_job ui = { CORE_3D, 1, "ui", .fence = { 10, 1 }, .submitted = 10 * MS };

	tell_scheduler(model, ui.submitted, "queue", &ui);
	tell_dependency(model, ui.submitted, &ui, fence);
	while (ui.fence.seqno++ < jobs)
		tell_scheduler(model, ui.submitted, "queue", &ui);
	tell_job(model,
		 (struct told_job){ CORE_3D, 2, "bystander", NULL, {}, 11 * MS, 11 * MS, 29 * MS });

	for (ui.fence.seqno = 1; ui.fence.seqno <= jobs; ui.fence.seqno++) {
		ui.began = (29 + ui.fence.seqno) * MS;
		ui.ended = ui.began + MS;
		tell_scheduler(model, 30 * MS, "run", &ui);
		tell_end(model, &ui);
	}
}

/* As a display's. The last of three jobs has had no event of its own for it. */
TEST(foreign_fence_is_unknown_for_the_whole_queue)
{
	struct model *model = new_model(64);
	struct explanation why;

	wait_beside_a_bystander(model, (struct fence){ 77, 1 }, 3);
	why = explain_delay(model, job_named(model, "ui"));
	EXPECT_EQ(why.unknown_ns[FOREIGN_FENCE], 20 * MS);
	EXPECT_STREQ(why.culprits[0].user.command, "ui");
	EXPECT_EQ(why.culprits[0].ns, 2 * MS);
	EXPECT_EQ(why.culprits[1].ns, 0);
}

/* As with panvk, the fence is that of an empty job behind the real one. */
TEST(fence_of_an_empty_job_leads_to_the_job_before)
{
	struct told_job work = { MALI, 3, "vulkan", NULL, { 20, 5 }, MS, MS, 29 * MS };
	struct told_job empty = work;
	struct model *model = new_model(64);
	struct explanation why;

	empty.fence.seqno++;
	tell_scheduler(model, MS, "queue", &work);
	tell_scheduler(model, MS, "run", &work);
	tell_scheduler(model, MS, "queue", &empty);
	tell_end(model, &work);
	trace(model, 29 * MS, 0, "drm_sched_job_done: fence=20:6 signaled");
	wait_beside_a_bystander(model, empty.fence, 1);

	why = explain_delay(model, job_named(model, "ui"));
	EXPECT_STREQ(why.culprits[0].user.command, "vulkan");
	EXPECT_EQ(why.culprits[0].ns, 19 * MS);
	EXPECT_EQ(why.unknown_ns[FOREIGN_FENCE], MS);
	EXPECT_EQ(model->queue.count, 0);
}

/* A fence might have held it up. */
TEST(job_without_the_schedulers_events_blames_nobody)
{
	struct model *model = new_model(64);

	tell_job(model, (struct told_job){ CORE_3D, 2, "bystander", .submitted = MS, MS, 9 * MS });
	tell_end(model,
		 &(struct told_job){ CORE_3D, 1, "ui", NULL, { 10, 1 }, 2 * MS, 9 * MS, 10 * MS });
	EXPECT_TEXT(summary_of(model),
		    "recording:\n       7.000 ms  unknown: the scheduler's events");
}

/* Two Mali queues each have a first job, and the event of Linux 6.12 fits both. */
TEST(dependency_that_fits_two_jobs_is_unknown)
{
	struct model *model = new_model(64);

	for (int i = 1; i <= 2; i++)
		trace(model, MS, i,
		      "drm_sched_job: entity=000000000000000%d, id=1, %s%d, ring=panthor-queue,", i,
		      "fence=00000000000000f", i);
	trace(model, MS, 9, "drm_sched_job_wait_dep: job ring=panthor-queue, id=1, %s",
	      "depends fence=00000000000000aa, context=20, seq=1");

	ASSERT_EQ(model->queue.count, 2);
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(model->queue.list[i].job.awaited.context, UNKNOWN_CONTEXT);
}

/* Both have begun before "ui" comes, and end after it. */
TEST(two_that_may_have_run_are_both_only_suspects)
{
	struct model *model = new_model(64);

	tell_job(model, (struct told_job){ MALI, 1, "ui", .submitted = 20 * MS, 25 * MS, 26 * MS });
	tell_job(model, (struct told_job){ MALI, 2, "one", .submitted = MS, MS, 40 * MS, 20 * MS });
	tell_job(model,
		 (struct told_job){ MALI, 3, "two", .submitted = MS, 9 * MS, 50 * MS, 28 * MS });
	EXPECT_TEXT(summary_of(model),
		    "recording:\n       5.000 ms  unknown: one of one (2), two (3)\n");
}

TEST(clocks_and_vblanks_become_marks)
{
	struct model *model = new_model(64);
	const struct mark *marks;

	model->engines[CORE_3D].max_hz = 800000000;
	trace(model, MS, 9, "cdev_update: type=cpufreq-cpu0 target=1");
	trace(model, MS, 9, "cdev_update: type=vivante.0 target=2");
	trace(model, 2 * MS, 9, "devfreq_frequency: dev_name=%-30s freq=%-12d prev_freq=1",
	      "mali.3", 600000000);
	trace(model, 3 * MS, 0, "drm_vblank_event: crtc=1, seq=9, time=3000000, high-prec=true");

	ASSERT_EQ(model->marks.count, 3);
	marks = ring_item(&model->marks, 0);
	EXPECT_TRUE(marks[0].engine == &model->engines[CORE_3D] && marks[0].value == 200000000);
	EXPECT_TRUE(marks[1].engine == &model->engines[MALI] && marks[1].value == 600000000);
	EXPECT_TRUE(!marks[2].engine && marks[2].value == 1 && marks[2].time == 3 * MS);
}
