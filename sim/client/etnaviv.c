// SPDX-License-Identifier: GPL-2.0
/* etnaviv's submit and wait ioctls. */

#include <drm/etnaviv_drm.h>
#include <errno.h>
#include <stdint.h>

#include "client.h"

#define LOAD_STATE	0x08000000

const char *const unit_names[] = {
	"FE", "DE", "PE", "SH", "PA", "SE", "RA", "TX", "VG", "IM",
	"FP", "TS", "BL", "ASYNCFE", "MC", "PPA", "WD", "NN", "TP",
};

/* For the cores of the default board. */
static const struct {
	__u32 exec_state, units;
} cores[GPUSIM_VIVANTE_CORES] = {
	{ ETNA_PIPE_3D, 0x000fc }, /* PE to TX */
	{ ETNA_PIPE_2D, 0x00006 }, /* DE, PE */
	{ ETNA_PIPE_3D, 0x60000 }, /* NN, TP */
};

/* @args may bring an exec_state, buffers and perfmon requests. */
int etnaviv_submit(struct client *client, struct job job, struct drm_etnaviv_gem_submit *args)
{
	struct drm_etnaviv_gem_submit plain = { .exec_state = cores[client->core].exec_state };
	const __u32 stream[] = {
		LOAD_STATE | 3 << 16 | GPUSIM_VIVANTE_UNITS / 4,
		job.units ?: cores[client->core].units,
		job.us,
		job.action << 16 | client->tag,
	};
	int ret;

	args = args ?: &plain;
	args->pipe = client->core;
	args->stream = (uintptr_t)stream;
	args->stream_size = sizeof(stream);

	ret = drm_ioctl(client->fd, DRM_IOCTL_ETNAVIV_GEM_SUBMIT, args);
	if (!ret)
		client->fences[client->core] = args->fence + 1;
	return ret;
}

int etnaviv_wait(struct client *client)
{
	for (__u32 core = 0; core < GPUSIM_VIVANTE_CORES; core++) {
		struct drm_etnaviv_wait_fence args = {
			.pipe = core,
			.fence = client->fences[core] - 1,
			.timeout.tv_sec = now_ns() / SECOND + 3600,
		};
		int ret;

		if (!client->fences[core])
			continue;

		ret = drm_ioctl(client->fd, DRM_IOCTL_ETNAVIV_WAIT_FENCE, &args);
		if (ret)
			return ret;
		client->fences[core] = 0;
	}

	return 0;
}
