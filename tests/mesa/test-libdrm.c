// SPDX-License-Identifier: GPL-2.0
/* The LOAD domain, as a client of libdrm's etnaviv library finds and reads it. */

#include <math.h>
#include <stddef.h>
#include <etnaviv_drmif.h>

#define DRIVER ETNAVIV
#include "system.h"

#define LOAD_STATE	0x08000000
#define DRAW_2D		0x20000000
#define DRAW_INSTANCED	0x60000000
#define SE_SCISSOR_LEFT	0x00c00
#define SIDE		4000
#define DRAWS		60

/* Word 0 of the buffer takes the sequence number. */
enum { SAMPLES_PRE = 1, SAMPLES_POST, BUSY_PRE, BUSY_POST, PERCENT };

static void emit_draws(struct etna_cmd_stream *stream, enum etna_pipe_id pipe)
{
	static const __u32 draw_2d[] = { DRAW_2D | 1 << 8, 0, 0, SIDE << 16 | SIDE };
	static const __u32 draw_3d[] = {
		LOAD_STATE | 4 << 16 | SE_SCISSOR_LEFT / 4, 0, 0, SIDE << 16, SIDE << 16, 0,
		DRAW_INSTANCED | 1, 3, 0, 0,
	};
	bool is_2d = pipe == ETNA_PIPE_2D;

	for (int draw = 0; draw < DRAWS; draw++)
		for (size_t i = 0; i < (is_2d ? ARRAY_SIZE(draw_2d) : ARRAY_SIZE(draw_3d)); i++)
			etna_cmd_stream_emit(stream, (is_2d ? draw_2d : draw_3d)[i]);
}

static void measure(struct __test_metadata *_metadata, struct client *client, unsigned int core,
		    enum etna_pipe_id pipe_id, unsigned int unit)
{
	struct etna_device *device = etna_device_new(client->fd);
	struct etna_pipe *pipe = etna_pipe_new(etna_gpu_new(device, core), pipe_id);
	struct etna_cmd_stream *stream = etna_cmd_stream_new(pipe, 1024, NULL, NULL);
	struct etna_perfmon_domain *load =
		etna_perfmon_get_dom_by_name(etna_perfmon_create(pipe), "LOAD");
	struct etna_bo *bo = etna_bo_new(device, 4096, DRM_ETNA_GEM_CACHE_WC);
	const __u32 *words = etna_bo_map(bo);
	struct gpusim_device_record truth;
	double samples, true_percent, bound;
	char busy[16];

	ASSERT_NE(load, NULL);
	snprintf(busy, sizeof(busy), "%s_BUSY", unit_names[unit]);
	for (__u32 word = SAMPLES_PRE; word <= PERCENT; word++) {
		struct etna_perf request = {
			.flags = word == SAMPLES_PRE || word == BUSY_PRE ? ETNA_PM_PROCESS_PRE :
									   ETNA_PM_PROCESS_POST,
			.sequence = 1,
			.signal = etna_perfmon_get_sig_by_name(load,
							       word == PERCENT ? unit_names[unit] :
							       word >= BUSY_PRE ? busy : "SAMPLES"),
			.bo = bo,
			.offset = word,
		};

		ASSERT_NE(request.signal, NULL);
		etna_cmd_stream_perf(stream, &request);
	}

	emit_draws(stream, pipe_id);
	etna_cmd_stream_flush(stream);
	ASSERT_EQ(etna_pipe_wait_ns(pipe, etna_cmd_stream_timestamp(stream), 10 * SECOND), 0);
	sleep_ns(10 * MS);
	ASSERT_EQ(words[0], 1);

	truth = model_device(core);
	true_percent = 100.0 * truth.unit_ns[unit] / truth.busy_ns;
	samples = words[SAMPLES_POST] - words[SAMPLES_PRE];
	TH_LOG("%s is %.1f%% busy: %u of %.0f samples, and %u%% of the last second",
	       unit_names[unit], true_percent, words[BUSY_POST] - words[BUSY_PRE], samples,
	       words[PERCENT]);

	EXPECT_GT(truth.busy_ns, SECOND);
	EXPECT_NEAR(samples, truth.busy_ns / 1e7, 2);
	/* Five standard deviations of 100 samples, and a sample at each end. */
	bound = 5 * sqrt(true_percent * (100 - true_percent) / 100) + 2;
	EXPECT_NEAR(100 * (words[BUSY_POST] - words[BUSY_PRE]) / samples, true_percent, bound);
	EXPECT_NEAR(words[PERCENT], true_percent, bound);
}

/* Large draws keep the PE busy throughout. */
BOARD_TEST(pixel_engine_of_the_3d_core)
{
	measure(_metadata, &self->client, 0, ETNA_PIPE_3D, PE);
}

/* The same draws keep the RA busy for a quarter of the time. */
BOARD_TEST(rasterizer_of_the_3d_core)
{
	measure(_metadata, &self->client, 0, ETNA_PIPE_3D, RA);
}

/* Large rectangles keep the DE busy for half of the time. */
BOARD_TEST(drawing_engine_of_the_2d_core)
{
	measure(_metadata, &self->client, 1, ETNA_PIPE_2D, DE);
}

/* The draws run on core 2, while libdrm takes the pipe's id for a core and queries core 0. */
BOARD_TEST(core_that_libdrm_does_not_query)
{
	measure(_metadata, &self->client, 2, ETNA_PIPE_3D, RA);
}
