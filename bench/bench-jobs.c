// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: bench-jobs etnaviv|panthor CLIENTS WORKLOAD...
 * Prints how many instructions the kernel runs for each workload, without the
 * models' own, while so many clients are open. It needs the arm64 guest on virtual time.
 */

#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "client.h"

#define MAX_PID		32768
#define JOBS		3000
#define SECONDS		30
/* Long enough for the kernel's rare timers to weigh the same each time. */
#define IDLE_SECONDS	6000

static __u32 read_counter(void)
{
	return atoll(read_text(GPUSIM_DIR "/instructions"));
}

static void empty_jobs(struct client *client)
{
	for (int job = 0; job < JOBS; job++)
		client_run(client, (struct job){});
}

/* Like a compositor, it waits for each frame's 4 ms job. */
static void frames(struct client *client)
{
	long long start = now_ns();

	for (int frame = 1; frame <= 60 * SECONDS; frame++) {
		client_run(client, (struct job){ .us = 4000 });
		sleep_until(start + frame * SECOND / 60);
	}
}

/* Each is shorter than panthor's timeout. */
static void long_jobs(struct client *client)
{
	for (int job = 0; job < SECONDS / 3; job++)
		client_run(client, (struct job){ .us = 3000000 });
}

static void no_job(struct client *client)
{
	sleep_ns(IDLE_SECONDS * SECOND);
}

static const struct measure {
	const char *name;
	void (*run)(struct client *client);
	/* The count is for each job, frame or second. */
	int divisor;
} measures[] = {
	{ "job", empty_jobs, JOBS },
	{ "frame", frames, 60 * SECONDS },
	{ "busy", long_jobs, SECONDS },
	{ "idle", no_job, IDLE_SECONDS },
};

/*
 * Tasks then run in the order in which they wake. With the fair scheduler, the order
 * depends on all that has gone before, and a count varies by 2%.
 */
static void run_all_tasks_in_turn(void)
{
	for (pid_t pid = 1; pid < MAX_PID; pid++)
		if (sched_getscheduler(pid) == SCHED_OTHER)
			must(sched_setscheduler(pid, SCHED_FIFO, &(struct sched_param){ 1 }));
}

static void print_count(struct client *client, const struct measure *measure)
{
	__u32 before;

	/* These make the kernel start the workers that it needs. */
	for (int job = 0; job < 100; job++)
		client_run(client, (struct job){});
	run_all_tasks_in_turn();

	/* The count depends on how the jobs fall between the ticks, so always start alike. */
	sleep_until((now_ns() / SECOND + 2) * SECOND);
	/* Wakes the GPU. Before an idle spell, it suspends and the kernel finishes tidying up. */
	client_run(client, (struct job){});
	sleep_until(now_ns() / SECOND * SECOND + (measure->run == no_job ? 100 * SECOND : 25 * MS));

	before = read_counter();
	measure->run(client);
	printf("%s %.1f\n", measure->name, (double)(read_counter() - before) / measure->divisor);
}

int main(int argc, char **argv)
{
	struct client client = { .ring_size = 4096 };

	if (argc < 4)
		errx(2, "usage: bench-jobs etnaviv|panthor CLIENTS job|frame|busy|idle...");
	client.driver = strcmp(argv[1], "panthor") ? ETNAVIV : PANTHOR;

	/* The other clients have each run a job, and stay open. */
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 4096, 4096 });
	for (int i = atoi(argv[2]); i > 0; i--) {
		must(client_open(&client));
		client_run(&client, (struct job){});
	}

	for (int arg = 3; arg < argc; arg++)
		for (unsigned int i = 0; i < ARRAY_SIZE(measures); i++)
			if (!strcmp(argv[arg], measures[i].name))
				print_count(&client, &measures[i]);
	return 0;
}
