// SPDX-License-Identifier: GPL-2.0
/*
 * Random timelines, played in steps, so that it is known who kept each job from running in
 * each step. The analysis gets only the trace events. SEED picks the timelines.
 */

#include "board.h"

#define STEP_NS		(100 * US)
#define STEPS		3000
#define ROTATION_STEPS	100
#define MAX_CLIENTS	6
#define MAX_JOBS	1024

struct played_job {
	struct told_job told;
	/* The job whose fence it needs, or NULL. */
	struct played_job *awaited;
	int steps_left, handed_over;
	bool is_blocked;
	/* For how long each client kept it from running. */
	long long delay_by[MAX_CLIENTS + 1];
};

struct play {
	struct model *model;
	struct played_job jobs[MAX_JOBS];
	int nr_jobs, nr_clients, engine_of[MAX_CLIENTS + 1], priority[MAX_CLIENTS + 1];
	struct played_job *running[NR_ENGINES];
};

/* Declares "job", for each of "play". */
#define for_each_job() \
	for (struct played_job *job = play->jobs; job < play->jobs + play->nr_jobs; job++)

static int jobs_left(struct play *play, int pid, bool only_with_a_fence)
{
	int count = 0;

	for_each_job()
		count += job->told.pid == pid && job->steps_left &&
			 (!only_with_a_fence || job->awaited);
	return count;
}

/* A client has up to three jobs, but one that needs a fence is its only one. */
static void submit(struct play *play, int pid, int step)
{
	struct played_job *job = &play->jobs[play->nr_jobs];
	struct played_job *other = play->nr_jobs ? job - 1 - random() % MIN(play->nr_jobs, 4) :
						   NULL;

	if (jobs_left(play, pid, false) == 3 || jobs_left(play, pid, true))
		return;

	*job = (struct played_job){ .steps_left = 1 + random() % (random() % 5 ? 30 : 250) };
	job->told = (struct told_job){ play->engine_of[pid], pid,
				       .fence = { 2 * pid, play->nr_jobs + 1 },
				       .submitted = step * STEP_NS };
	if (other && other->told.pid != pid && !jobs_left(play, pid, false) && random() % 2)
		job->awaited = other;
	play->nr_jobs++;
	tell_scheduler(play->model, step * STEP_NS, "queue", &job->told);
}

static void hand_over(struct play *play, int step)
{
	for_each_job() {
		if (job->handed_over)
			continue;

		if (!job->awaited || !job->awaited->steps_left) {
			job->handed_over = step;
			tell_scheduler(play->model, step * STEP_NS, "run", &job->told);
		} else if (!job->is_blocked) {
			job->is_blocked = true;
			tell_dependency(play->model, step * STEP_NS, &job->told,
					job->awaited->told.fence);
		}
	}
}

/* A Vivante core takes jobs in the order in which it got them, and the Mali by priority. */
static void choose_jobs(struct play *play)
{
	memset(play->running, 0, sizeof(play->running));
	for_each_job() {
		struct played_job **best = &play->running[job->told.engine];

		if (!job->handed_over || !job->steps_left)
			continue;
		if (!*best || (job->told.engine == MALI ?
			       play->priority[job->told.pid] > play->priority[(*best)->told.pid] :
			       job->handed_over < (*best)->handed_over))
			*best = job;
	}
}

static void run_jobs(struct play *play, int step)
{
	for_each_job() {
		const struct played_job *needed = job;

		while (!needed->handed_over)
			needed = needed->awaited;
		if (job->steps_left && play->running[job->told.engine] != job)
			job->delay_by[play->running[needed->told.engine]->told.pid] += STEP_NS;
	}

	for (int engine = 0; engine < NR_ENGINES; engine++) {
		struct played_job *job = play->running[engine];

		if (!job)
			continue;

		job->told.began = job->told.began ?: step * STEP_NS;
		job->told.charged += STEP_NS;
		job->told.ended = (step + 1) * STEP_NS;
		if (!--job->steps_left)
			tell_end(play->model, &job->told);
	}
}

struct score {
	long long delay_ns, named_ns;
};

static void check_job(struct __test_metadata *_metadata, const struct play *play,
		      const struct job *job, struct score *score)
{
	const long long *truth = play->jobs[job->fence.seqno - 1].delay_by;
	struct explanation why = explain_delay(play->model, job);
	long long delay = 0, named = why.further_culprits_ns;

	for (int pid = 1; pid <= play->nr_clients; pid++)
		delay += truth[pid];
	ASSERT_EQ(delay_of(play->model, job), delay);

	/* Nobody is blamed for more than is true, and nothing but the culprit's name is unknown. */
	for (int i = 0; i < MAX_CULPRITS; i++) {
		ASSERT_LE(why.culprits[i].ns, truth[why.culprits[i].user.pid]);
		named += why.culprits[i].ns;
	}
	ASSERT_EQ(named + why.unknown_ns[ONE_OF_SEVERAL], delay);

	score->delay_ns += delay;
	score->named_ns += named;
}

/* Returns the percentage of all delays for which a culprit is named. */
static double play_timelines(struct __test_metadata *_metadata, const int *engine_of,
			     int nr_clients)
{
	struct score score = {};

	srandom(atoi(getenv("SEED") ?: "1"));
	for (int round = 0; round < 30; round++) {
		struct play *play = calloc(1, sizeof(*play));
		int judged = 0, rarity = 30 + random() % 200;
		const struct job *job;

		play->model = new_model(MAX_JOBS);
		play->nr_clients = nr_clients;
		memcpy(play->engine_of + 1, engine_of, nr_clients * sizeof(*engine_of));

		for (int step = 1; step < STEPS || judged < play->nr_jobs; step++) {
			ASSERT_LT(step, 3 * STEPS);
			for (int pid = 1; pid <= nr_clients; pid++) {
				if (step < STEPS && random() % rarity == 0)
					submit(play, pid, step);
				if (step % ROTATION_STEPS == 1)
					play->priority[pid] = random();
			}
			hand_over(play, step);
			choose_jobs(play);
			run_jobs(play, step);
			for (; (job = next_to_judge(play->model)); judged++)
				check_job(_metadata, play, job, &score);
		}
	}

	ASSERT_GT(score.delay_ns, SECOND);
	TH_LOG("a culprit is named for %.1f%% of the delays",
	       100.0 * score.named_ns / score.delay_ns);
	return 100.0 * score.named_ns / score.delay_ns;
}

#define PLAY(...) \
	play_timelines(_metadata, (int[]){ __VA_ARGS__ }, ARRAY_SIZE(((int[]){ __VA_ARGS__ })))

TEST(vivante_cores_are_explained_exactly)
{
	double percent = PLAY(CORE_3D, CORE_3D, CORE_3D, NPU, NPU);

	EXPECT_TRUE(percent == 100);
}

TEST(two_clients_of_a_mali_blame_no_bystander)
{
	double percent = PLAY(MALI, MALI);

	EXPECT_TRUE(percent >= 90);
}

TEST(many_clients_of_both_gpus_blame_no_bystander)
{
	double percent = PLAY(MALI, MALI, MALI, MALI, CORE_3D, NPU);

	EXPECT_TRUE(percent >= 75);
}
