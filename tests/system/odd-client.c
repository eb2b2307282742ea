// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: odd-client HABIT [FILE]
 * A client of etnaviv that does something which makes its time hard to attribute.
 * Most habits use 40% of the 3D core.
 */

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"

static struct client client;

static void work(long long duration)
{
	client_work(&client, (struct workload){ { .us = 4000 }, 10000, 1, duration });
}

static void *work_in_thread(void *unused)
{
	work(2 * SECOND);
	return NULL;
}

static void become_sleep(void)
{
	execlp("sleep", "sleep", "1", NULL);
	err(1, "sleep");
}

int main(int argc, char **argv)
{
	const char *habit = argc >= 2 ? argv[1] : "";
	pthread_t thread;

	must(client_open(&client));
	if (!strcmp(habit, "forks-sleep")) {
		work(SECOND / 2);
		if (!fork())
			become_sleep();
	} else if (!strcmp(habit, "becomes-sleep")) {
		work(SECOND / 2);
		become_sleep();
	} else if (!strcmp(habit, "becomes-root")) {
		must(setuid(0) ?: prctl(PR_SET_DUMPABLE, 1));
		work(SECOND);
	} else if (!strcmp(habit, "has-a-worker")) {
		if (!fork()) {
			prctl(PR_SET_NAME, "worker");
			work(2 * SECOND);
		}
		wait(NULL);
	} else if (!strcmp(habit, "leaves-a-thread")) {
		pthread_create(&thread, NULL, work_in_thread, NULL);
		pthread_exit(NULL);
	} else if (!strcmp(habit, "leaves-a-job")) {
		must(client_submit(&client, (struct job){ .us = 300000 }));
		sleep_ns(10 * MS);
	} else if (!strcmp(habit, "holds")) {
		must(open(argv[2], O_PATH));
		sleep_ns(100 * MS);
	} else if (!strcmp(habit, "has-a-keeper")) {
		if (!fork()) {
			prctl(PR_SET_NAME, "compositor");
			work(3 * SECOND);
			return 0;
		}
		while (!waitpid(-1, NULL, WNOHANG))
			sleep_ns(200 * MS);
	} else {
		errx(2, "there is no habit '%s'", habit);
	}
	return 0;
}
