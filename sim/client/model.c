// SPDX-License-Identifier: GPL-2.0
/* Reads the models' record, and changes boards. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>

#include "client.h"

static int ask(unsigned long request, void *arg)
{
	static int fd = -1;
	int ret;

	if (fd < 0)
		fd = open(GPUSIM_RECORD, O_RDONLY);

	ret = fd < 0 ? -1 : ioctl(fd, request, arg);
	if (ret < 0 && errno != ENODEV)
		err(1, GPUSIM_RECORD);
	return ret;
}

unsigned int model_new_tag(void)
{
	return ask(GPUSIM_NEW_TAG, NULL);
}

struct gpusim_client_record model_client(const struct client *client)
{
	struct gpusim_client_record record = { .tag = client->tag };

	ask(GPUSIM_GET_CLIENT, &record);
	return record;
}

bool model_has_device(unsigned int device)
{
	return !ask(GPUSIM_GET_DEVICE, &(struct gpusim_device_record){ .device = device });
}

struct gpusim_device_record model_device(unsigned int device)
{
	struct gpusim_device_record record = { .device = device };

	if (ask(GPUSIM_GET_DEVICE, &record))
		errx(1, "the board has no %s", core_names[device]);
	return record;
}

struct gpusim_ring_record model_last_ring(void)
{
	struct gpusim_ring_record record = {};

	ask(GPUSIM_GET_RING, &record);
	return record;
}

long long true_ns(const struct client *client)
{
	return model_client(client).ns[client->driver == PANTHOR ? GPUSIM_MALI : client->core];
}

void model_plug(enum driver driver, const char *board)
{
	must(write_text(driver == PANTHOR ? GPUSIM_DIR "/mali" : GPUSIM_DIR "/vivante", board));
	/* The console prints the probe's messages at the next tick, which would hold up a job. */
	sleep_ns(20 * MS);
}
