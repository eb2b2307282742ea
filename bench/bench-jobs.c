// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: bench-jobs etnaviv|panthor CLIENTS
 *        bench-jobs wakeups
 * Prints the picoseconds that an empty job takes from submit to fence while so
 * many clients are open, or the sampler's wake-ups in an idle and a busy second.
 */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "client.h"

#define JOBS	3000

static double wakeups_per_second(struct client *client, bool busy)
{
	const int seconds = 100;
	long long reads;

	must(client_submit(client, (struct job){ .us = busy ? (seconds + 2) * 1000000 : 0 }));
	sleep_ns(SECOND);
	reads = model_device(0).idle_register_reads;
	sleep_ns(seconds * SECOND);
	reads = model_device(0).idle_register_reads - reads;
	must(client_wait(client));
	return (double)reads / seconds;
}

int main(int argc, char **argv)
{
	struct client client = { argc > 1 && !strcmp(argv[1], "panthor") ? PANTHOR : ETNAVIV };
	long long start;

	if (argc == 2 && !strcmp(argv[1], "wakeups")) {
		must(client_open(&client));
		printf("%.1f idle, ", wakeups_per_second(&client, false));
		printf("%.1f busy\n", wakeups_per_second(&client, true));
		return 0;
	}
	if (argc != 3)
		errx(2, "usage: bench-jobs etnaviv|panthor CLIENTS, or bench-jobs wakeups");

	/* The other clients have each run a job, and stay open. */
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 4096, 4096 });
	for (int i = atoi(argv[2]); i > 0; i--) {
		client.ring_size = 4096;
		must(client_open(&client));
		client_run(&client, (struct job){});
	}

	for (int i = 0; i < JOBS / 10; i++)
		client_run(&client, (struct job){});

	start = now_ns();
	for (int i = 0; i < JOBS; i++)
		client_run(&client, (struct job){});
	printf("%lld\n", (now_ns() - start) * 1000 / JOBS);
	return 0;
}
