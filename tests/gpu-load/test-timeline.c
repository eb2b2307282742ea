// SPDX-License-Identifier: GPL-2.0
/* The timeline's file, as jq reads it. */

#include <signal.h>
#include <sys/resource.h>

#include "board.h"
#include "outputs/timeline.h"

FIXTURE(file) {
	char path[64];
	struct model *model;
	struct timeline timeline;
};

FIXTURE_SETUP(file)
{
	stpcpy(self->path, "/tmp/gpu-load Zoë.XXXXXX");
	close(mkstemp(self->path));
	setenv("FILE", self->path, 1);
	self->model = new_model(64);
	ASSERT_TRUE(replacement_claim(&self->timeline.file.place, self->path));
	timeline_open(&self->timeline, self->model);
}

FIXTURE_TEARDOWN(file)
{
	unlink(self->path);
}

/* jq also takes several values in a row, and none. */
static bool holds(const char *condition)
{
	setenv("CONDITION", condition, 1);
	return !system("jq -es \"length == 1 and (.[0] | $CONDITION)\" \"$FILE\" >/dev/null");
}

#define JOBS	"[.traceEvents[] | select(.ph == \"X\")]"

static void add_jobs(FIXTURE_DATA(file) * self, int count)
{
	for (long long now = MS; count--; now += MS) {
		tell_job(self->model,
			 (struct told_job){ CORE_3D, 1, .submitted = now, now + US, now + 9 * US });
		timeline_add_new(&self->timeline, self->model, 0);
	}
}

/* The writer does nothing but write, so most kills come during a system call. */
TEST_F(file, is_valid_after_any_kill)
{
	srandom(atoi(getenv("SEED") ?: "1"));
	for (int round = 0; round < 200; round++) {
		int ready[2];
		pid_t pid;

		ASSERT_EQ(pipe(ready), 0);
		pid = fork();
		if (!pid) {
			self->timeline =
				(struct timeline){ .file.place = self->timeline.file.place };
			timeline_open(&self->timeline, self->model);
			close(ready[1]);
			for (;;)
				json_file_add(&self->timeline.file, ",{\"ph\":\"X\"}", 11);
		}

		close(ready[1]);
		ASSERT_EQ(read(ready[0], &round, 1), 0);
		close(ready[0]);
		usleep(random() % 1000);
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
		ASSERT_TRUE(holds(".traceEvents | length > 0"));
	}
}

/* The limit lets a write go half way through a block. */
TEST_F(file, is_valid_when_it_cannot_grow)
{
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 10000, RLIM_INFINITY });
	add_jobs(self, 100);
	timeline_close(&self->timeline);

	EXPECT_EQ(self->timeline.file.error, EFBIG);
	EXPECT_TRUE(holds(JOBS " | length > 10"));
}

TEST_F(file, has_every_job_before_it_is_closed)
{
	add_jobs(self, 1000);
	EXPECT_TRUE(holds(JOBS " | length == 1000"));
	timeline_close(&self->timeline);
	EXPECT_TRUE(holds(JOBS " | length == 1000"));
}

/* Three jobs overlap, as on a Mali, and a fourth comes after them. A fifth never began. */
TEST_F(file, has_tracks_for_jobs_that_overlap)
{
	static const long long times[][2] = {
		{ 10, 30 }, { 20, 40 }, { 5, 50 }, { 55, 55 }, { 45, 60 }
	};

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		struct told_job job = { MALI, 1, .began = times[i][0] * MS, times[i][1] * MS };

		tell_job(self->model, job);
	}
	timeline_add_new(&self->timeline, self->model, 0);

	EXPECT_TRUE(holds(JOBS " | .[0].tid as $first | map(.tid - $first) == [0, 1, 2, 0, 0]"));
}

TEST_F(file, has_clocks_and_vblanks)
{
	add_mark(self->model, (struct mark){ MS, &self->model->engines[MALI], 600000000 });
	add_mark(self->model, (struct mark){ 2 * MS, NULL, 1 });
	timeline_add_new(&self->timeline, self->model, 0);

	EXPECT_TRUE(holds(".traceEvents | any([.ph, .ts, .args] == [\"C\", 1000, {MHz: 600}])"));
	EXPECT_TRUE(holds(".traceEvents | any([.ph, .ts, .args] == [\"i\", 2000, {crtc: 1}])"));
}

/* Each of its bytes takes six in JSON. */
TEST_F(file, has_room_for_the_longest_name)
{
	struct told_job job = { MALI, 1, .submitted = MS, 2 * MS, INT64_MAX / 2 };

	job.name = "\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1";
	tell_job(self->model, job);
	timeline_add_new(&self->timeline, self->model, 0);
	EXPECT_TRUE(holds(JOBS " | .[0].name == \"\\u0001\" * 15"));
}
