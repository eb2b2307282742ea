// SPDX-License-Identifier: GPL-2.0
/* Opens a driver and gives it work. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "client.h"

const char *const driver_names[] = { [ETNAVIV] = "etnaviv", [PANTHOR] = "panthor" };
const char *const core_names[] = { "3d0", "2d1", "npu2", [GPUSIM_MALI] = "panthor" };

int must_succeed(int result, const char *what)
{
	if (result < 0)
		errx(1, "%s: %s", what, strerror(-result));
	return result;
}

int drm_ioctl(int fd, unsigned long request, void *arg)
{
	while (ioctl(fd, request, arg))
		if (errno != EINTR)
			return -errno;
	return 0;
}

long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

void sleep_until(long long ns)
{
	struct timespec until = { ns / SECOND, ns % SECOND };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

void sleep_ns(long long ns)
{
	sleep_until(now_ns() + ns);
}

int client_open(struct client *client)
{
	const char *node = device_path(client->driver, "renderD*", "/dev/dri/%s");
	int ret;

	if (!node)
		return -ENODEV;

	client->fd = open(node, O_RDWR);
	if (client->fd < 0)
		return -errno;

	client->tag = model_new_tag();
	client->queues = client->queues ?: 1;
	memset(client->fences, 0, sizeof(client->fences));
	ret = client->driver == PANTHOR ? panthor_set_up(client) : 0;
	if (ret)
		client_close(client);

	return ret;
}

void client_close(struct client *client)
{
	if (client->driver == PANTHOR)
		panthor_tear_down(client);
	close(client->fd);
}

int client_submit(struct client *client, struct job job)
{
	return client->driver == PANTHOR ? panthor_submit(client, job) :
					   etnaviv_submit(client, job, NULL);
}

int client_wait(struct client *client)
{
	return client->driver == PANTHOR ? panthor_wait(client) : etnaviv_wait(client);
}

void client_run(struct client *client, struct job job)
{
	must(client_submit(client, job));
	must(client_wait(client));
}

void client_work(struct client *client, struct workload workload)
{
	long long period = workload.period_us * US, next = now_ns();
	long long end = next + workload.duration_ns;
	unsigned int depth = workload.depth ?: 1;

	for (; next < end && now_ns() < end; next += period) {
		sleep_until(next);
		for (unsigned int i = 0; i < depth * client->queues; i++) {
			workload.job.queue = i % client->queues;
			must(client_submit(client, workload.job));
		}

		/* More work than time must not pile up. */
		if (workload.job.us * US * depth > period)
			must(client_wait(client));
	}

	must(client_wait(client));
}

double in_range(const char *option, const char *text, double min, double max)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end || !(value >= min && value <= max))
		errx(2, "--%s takes a number from %.0f to %.0f, not '%s'", option, min, max, text);
	return value;
}
