// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: stress SEED SECONDS
 * Clients of both drivers come, work, fork and get killed, while readers poll
 * every interface and the surroundings misbehave. Fails if a total ever falls or
 * outruns the wall clock; the kernel's own checks judge the rest.
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"

#define CLIENTS		10
#define PROFILING	PANTHOR_SYSFS "/profiling"

enum event { JOBS, READS, KILLS, FORKS, MISHAPS, SUSPENDS, REFUSALS, EVENTS };

static const char *const event_names[] = {
	"jobs", "reads", "kills", "forks", "hangs and faults", "system suspends",
	"failed allocations",
};

static long *counts;

static void count(enum event event)
{
	__atomic_fetch_add(&counts[event], 1, __ATOMIC_RELAXED);
}

static bool one_in(unsigned int n)
{
	return random() % n == 0;
}

struct watch {
	long long ns, time, cycles;
};

static void check_totals(const struct client *client, struct watch *last)
{
	long long before = now_ns(), ns = reported_ns(client);
	long long cycles = fdinfo_value(client->fd, "drm-cycles-panthor");

	if (ns < last->ns || ns - last->ns > now_ns() - last->time)
		errx(1, "%s: the time went from %lld to %lld in %lld ns",
		     driver_names[client->driver], last->ns, ns, now_ns() - last->time);
	if (cycles != -1 && cycles < last->cycles)
		errx(1, "the cycles went from %lld to %lld", last->cycles, cycles);

	*last = (struct watch){ ns, before, cycles == -1 ? last->cycles : cycles };
	count(READS);
}

static struct job random_job(const struct client *client)
{
	struct job job = {
		.us = one_in(4) ? 0 : one_in(50) ? 60000 : random() % 3000,
		.queue = random() % client->queues,
		.scribble = one_in(20),
		.scribble_value = random() - RAND_MAX / 2,
	};

	if (client->driver == PANTHOR && one_in(4))
		job.action = GPUSIM_RUN_ASYNC;

	if (one_in(600)) {
		job.action = one_in(4) ? GPUSIM_HANG : GPUSIM_FAULT;
		if (client->driver == PANTHOR && one_in(2))
			job.action = GPUSIM_CRASH;
		count(MISHAPS);
	}

	return job;
}

/* Fails this process's nth allocation from now, or with 0 no longer any. */
static void sabotage(long nth)
{
	/* Kept open, because opening it could be the allocation that fails. */
	static int fd;
	char text[8];

	if (nth)
		fd = open("/proc/self/fail-nth", O_WRONLY);
	if (write(fd, text, sprintf(text, "%ld", nth)) < 0)
		err(1, "fail-nth");
	if (!nth)
		close(fd);
}

static void run_client(void)
{
	struct client client = {
		.driver = random() % 2,
		.queues = 1 + random() % 3,
		.ring_size = 4096 << random() % 3,
	};
	struct watch watch = { .time = now_ns() };
	int ret;

	client.core = client.driver == ETNAVIV ? random() % 3 : 0;
	ret = client_open(&client);
	if (ret)
		errx(1, "cannot open %s: %d", driver_names[client.driver], ret);

	for (int bursts = 1 + random() % 30; bursts; bursts--) {
		/*
		 * etnaviv has room for 128 jobs. A killed process that waits for more
		 * spins in the driver, and on virtual time it would spin for ever.
		 */
		bool flood = client.driver == PANTHOR && one_in(20);

		if (client.driver == ETNAVIV)
			client_wait(&client);

		if (one_in(40)) {
			count(FORKS);
			if (!fork()) {
				srandom(random());
				bursts = 2;
			}
		}

		for (int jobs = 1 + random() % (flood ? 80 : 5); jobs; jobs--) {
			struct job job = random_job(&client);
			bool sabotaged = one_in(30);

			/* Stock etnaviv leaks a struct pid if one of the first few fails. */
			if (sabotaged)
				sabotage((client.driver == ETNAVIV ? 6 : 1) + random() % 14);
			ret = client_submit(&client, job);
			if (sabotaged)
				sabotage(0);

			/* A panthor group that has faulted takes no more jobs. */
			if (ret && !sabotaged && client.driver == ETNAVIV)
				must(ret);
			if (!ret || sabotaged)
				count(ret ? REFUSALS : JOBS);
			check_totals(&client, &watch);
		}

		if (client.driver == PANTHOR && (ret || one_in(30))) {
			panthor_destroy_group(&client);
			panthor_create_group(&client);
		}
		if (one_in(2))
			client_wait(&client);
		sleep_ns(random() % (20 * MS));
		check_totals(&client, &watch);
	}
}

static void open_with_failing_allocations(void)
{
	const char *node = device_path(random() % 2, "renderD*", "/dev/dri/%s");
	int fd;

	sabotage(1 + random() % 16);
	fd = open(node, O_RDWR);
	sabotage(0);
	if (fd < 0)
		count(REFUSALS);
	else
		close(fd);
}

static void run_reader(void)
{
	for (;;) {
		int busy = atoi(read_text(ETNAVIV_SYSFS "/gpu_busy_percent"));
		const char *load = etnaviv_debugfs("load");

		for (unsigned int i = 0; i < 3 * GPUSIM_UNITS; i++) {
			int percent = reported_load(load, i % 3, unit_names[i / 3]);

			if (percent < 0 || percent > 100 || busy < 0 || busy > 100)
				errx(1, "a load of %d%%, or busy %d%%", percent, busy);
		}
		if (one_in(20))
			etnaviv_debugfs("gpu");

		read_text(PROFILING);
		count(READS);
		sleep_ns(random() % (30 * MS));
	}
}

static pid_t spawn(void (*function)(void))
{
	unsigned int seed = random();
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		srandom(seed);
		function();
		_exit(0);
	}
	return pid;
}

/* Returns false while the process still runs. */
static bool reap(pid_t pid, int options)
{
	int status;

	if (waitpid(pid, &status, options) != pid)
		return false;
	if (status && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
		errx(1, "a process failed with status %#x", status);
	return true;
}

static void disturb(pid_t *clients)
{
	if (one_in(3))
		write_number(PROFILING, random() % 4);
	if (one_in(10))
		write_number(GPUSIM_DIR "/irq_delay_ns", one_in(3) ? random() % (5 * MS) : 2000);
	if (one_in(30))
		write_number(GPUSIM_DIR "/drop_samples", one_in(4));
	if (one_in(100))
		write_number(GPUSIM_DIR "/stall_ms", random() % 40);
	if (one_in(10))
		open_with_failing_allocations();

	if (one_in(6)) {
		kill(clients[random() % CLIENTS], SIGKILL);
		count(KILLS);
	}

	/* Takes all devices through system suspend and back. */
	if (one_in(150) && !write_text("/sys/power/pm_test", "devices") &&
	    !write_text("/sys/power/state", "freeze"))
		count(SUSPENDS);

	/* Long enough for the clients to leave and the GPUs to suspend. */
	sleep_ns(one_in(100) ? 1500 * MS : random() % (20 * MS));
}

int main(int argc, char **argv)
{
	pid_t clients[CLIENTS], readers[2];
	long long end;

	if (argc != 3)
		errx(2, "usage: stress SEED SECONDS");

	srandom(atoi(argv[1]));
	end = now_ns() + atoi(argv[2]) * SECOND;
	counts = mmap(NULL, EVENTS * sizeof(*counts), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	/* Makes the clients' own children ours, so that their failures are seen. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	model_plug(PANTHOR, "three-slots");

	for (unsigned int i = 0; i < ARRAY_SIZE(readers); i++)
		readers[i] = spawn(run_reader);
	for (unsigned int i = 0; i < CLIENTS; i++)
		clients[i] = spawn(run_client);

	while (now_ns() < end) {
		disturb(clients);
		for (unsigned int i = 0; i < CLIENTS; i++)
			if (reap(clients[i], WNOHANG))
				clients[i] = spawn(run_client);
	}

	for (unsigned int i = 0; i < ARRAY_SIZE(readers); i++)
		kill(readers[i], SIGKILL);
	for (siginfo_t next; !waitid(P_ALL, 0, &next, WEXITED | WNOWAIT);)
		reap(next.si_pid, 0);

	for (unsigned int event = 0; event < EVENTS; event++)
		printf("%s%ld %s", event ? ", " : "# ", counts[event], event_names[event]);
	printf(", %llu runtime suspends, %llu Mali evictions\n",
	       model_device(0).power_downs + model_device(GPUSIM_MALI).power_downs,
	       model_device(GPUSIM_MALI).evictions);
	return !counts[JOBS];
}
