// SPDX-License-Identifier: GPL-2.0
/* Which Vivante cores there are. */

#include <linux/delay.h>

#include "bus.h"
#include "vivante.h"

/* The driver knows the features of the i.MX8M Plus cores from their identity. */
static const struct vivante_identity gc7000 = { 0x7000, 0x6204, 0x70003 };
static const struct vivante_identity gc520 = { 0x520, 0x5341, 0x5202, 0x204 };
static const struct vivante_identity npu = {
	0x8000, 0x8002, 0x5080009, 0x9f, 0x6000000,
	.is_npu = true,
};

/* The i.MX8M Quad's, which has a BLT engine. */
static const struct vivante_identity gc7000l = { 0x7000, 0x6214, 0x70003 };

/* The i.MX6 Quad's, with MMUv1 and the older draw commands. */
static const struct vivante_identity gc2000 = {
	0x2000, 0x5108,
	.features = 0xe0296cad,
	.minor_features = { 0xc9799eff, 0x2efbf2d9 },
};

static const struct vivante_identity gc600 = {
	0x600, 0x4653,
	.features = chipFeatures_PIPE_3D,
	.absent_units = GENMASK(30, 8),
};

static const struct vivante_identity two_pipes = {
	0x2000, 0x5108,
	.features = chipFeatures_PIPE_3D | chipFeatures_PIPE_2D,
};

/* A VIP9000Nano, which the driver's hardware database lacks. */
static const struct vivante_identity unknown_npu = {
	0x9000, 0x8003, 0x5090009,
	.is_npu = true,
	.features = chipFeatures_PIPE_3D,
};

/* Model 0 makes etnaviv_gpu_init() fail. */
static const struct vivante_identity dead;

static const struct vivante_board {
	const char *name;
	const struct vivante_identity *cores[GPUSIM_VIVANTE_CORES];
} boards[] = {
	{ "default", { &gc7000, &gc520, &npu } },
	{ "gc7000l", { &gc7000l } },
	{ "gc2000", { &gc2000 } },
	{ "gc600", { &gc600 } },
	{ "two-pipes", { &two_pipes } },
	{ "unknown-npu", { &unknown_npu } },
	{ "dead-core", { &dead, &gc520, &npu } },
	{ "none" },
};

static struct vivante_core cores[GPUSIM_VIVANTE_CORES];
static struct platform_device *master;

static void unplug(void)
{
	platform_device_unregister(master);
	master = NULL;

	for (unsigned int i = 0; i < ARRAY_SIZE(cores); i++) {
		gpusim_device_remove(&cores[i].device);
		scoped_guard(gpusim) {
			WARN(cores[i].state != FE_STOPPED, "gpusim: an FE is left running\n");
			vivante_fe_reset(&cores[i]);
			memset(&cores[i], 0, sizeof(cores[i]));
		}
	}
}

static int plug(const struct vivante_board *board)
{
	const char *names[GPUSIM_VIVANTE_CORES + 1] = {};
	int ret;

	for (unsigned int i = 0; i < ARRAY_SIZE(cores) && board->cores[i]; i++) {
		cores[i].identity = board->cores[i];
		ret = gpusim_device_add(&cores[i].device, &vivante_ops, i, 800000000);
		if (ret)
			return ret;
		names[i] = dev_name(&cores[i].device.pdev->dev);
	}

	if (names[0])
		master = platform_device_register_data(NULL, "etnaviv", PLATFORM_DEVID_NONE,
						       names, sizeof(names));
	return PTR_ERR_OR_ZERO(master);
}

int vivante_plug(const char *name)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(boards); i++) {
		if (sysfs_streq(boards[i].name, name)) {
			unplug();
			return plug(&boards[i]);
		}
	}

	return -EINVAL;
}

void gpusim_snoop(void)
{
	guard(gpusim_uncounted)();

	/* As if the task were preempted here. */
	if (gpusim_barrier_stall_us)
		udelay(xchg(&gpusim_barrier_stall_us, 0));

	guard(gpusim)();
	gpusim_catch_up();
	for (unsigned int i = 0; i < ARRAY_SIZE(cores); i++)
		vivante_fe_snoop(&cores[i]);
}
EXPORT_SYMBOL_GPL(gpusim_snoop);
