// SPDX-License-Identifier: GPL-2.0
/* A monitor that polls sysfs, debugfs and the fdinfo of clients as they come and go. */

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "chaos.h"

static const char *const engines[GPUSIM_DEVICES] = {
	"drm-engine-3d0", "drm-engine-2d1", "drm-engine-npu2", "drm-engine-panthor",
};

struct reading {
	long long id, ns[GPUSIM_DEVICES];
};

struct round {
	long long start;
	struct reading clients[CLIENTS];
};

/* The id is -1 if the client has gone. */
static struct reading read_client(unsigned int index)
{
	char path[64], text[4096] = "";
	struct reading reading;
	int fd;

	sprintf(path, "/proc/%d/fdinfo/%d", shared->clients[index].pid, shared->clients[index].fd);
	fd = open(path, O_RDONLY);
	if (fd >= 0) {
		if (read(fd, text, sizeof(text) - 1) > 0)
			count(READS);
		close(fd);
	}

	reading.id = text_value(text, "drm-client-id");
	for (unsigned int engine = 0; engine < GPUSIM_DEVICES; engine++)
		reading.ns[engine] = text_value(text, engines[engine]);
	return reading;
}

static void check_clients(struct round *last)
{
	struct round round = { .start = now_ns() };
	long long elapsed;

	for (unsigned int i = 0; i < CLIENTS; i++)
		round.clients[i] = read_client(i);
	elapsed = now_ns() - last->start;

	for (unsigned int engine = 0; engine < GPUSIM_DEVICES; engine++) {
		long long sum = 0;

		for (unsigned int i = 0; i < CLIENTS; i++) {
			const struct reading *old = &last->clients[i], *new = &round.clients[i];
			long long step = new->ns[engine] - old->ns[engine];

			if (new->id != old->id)
				continue;

			/* A Mali runs clients side by side, and a Vivante core in turn. */
			sum = engine == GPUSIM_MALI ? step : sum + step;
			if (step < 0 || sum > elapsed)
				errx(1, "%s: a step of %lld ns, and %lld with others, in %lld ns",
				     engines[engine], step, sum, elapsed);
		}
	}
	*last = round;
}

static void check_loads(void)
{
	const char *load = debugfs_text(ETNAVIV, "load");

	for (unsigned int i = 0; i < 3 * GPUSIM_UNITS; i++) {
		int percent = reported_load(load, i % 3, unit_names[i / 3]);
		int busy = reported_load(load, i % 3, "busy");

		if (percent < 0 || percent > busy || busy > 100)
			errx(1, "a load of %d%% on a core that is %d%% busy", percent, busy);
	}
	count(READS);
}

static void check_devices(long long totals[GPUSIM_DEVICES])
{
	for (unsigned int i = 0; i < GPUSIM_DEVICES; i++) {
		struct client client = { i == GPUSIM_MALI ? PANTHOR : ETNAVIV, i };
		long long busy = device_value(client.driver, "gpu_busy_percent");
		long long total = reported_total_ns(&client);

		if (busy < 0 || busy > 100 || total < totals[i])
			errx(1, "%s: %lld%% busy, and %lld ns after %lld", core_names[i], busy,
			     total, totals[i]);
		totals[i] = total;
	}
}

void run_reader(unsigned int index)
{
	long long totals[GPUSIM_DEVICES] = {};
	struct round last = {};

	for (;;) {
		check_clients(&last);
		check_devices(totals);
		check_loads();
		read_text(PROFILING);
		if (one_in(20))
			debugfs_text(ETNAVIV, "gpu");
		sleep_ns(random() % (30 * MS));
	}
}
