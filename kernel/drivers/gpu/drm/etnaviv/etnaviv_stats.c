// SPDX-License-Identifier: GPL-2.0

/* Shows how busy the cores are. Nothing here may wake a GPU or read a register. */

#include <linux/device.h>
#include <linux/seq_file.h>
#include <linux/sysfs.h>

#include <drm/drm_file.h>
#include <drm/drm_print.h>

#include "etnaviv_gpu.h"
#include "etnaviv_stats.h"

void etnaviv_stats_show_load(struct etnaviv_gpu *gpu, struct seq_file *m, const char *indent)
{
	unsigned int unit;

	seq_printf(m, "%sbusy: %u%%\n", indent,
		   etnaviv_ledger_busy_percent(&gpu->ledger, ktime_get()));

	for (unit = 0; unit < ETNAVIV_NR_UNITS; unit++)
		seq_printf(m, "%s%s: %u%%\n", indent, etnaviv_unit_names[unit],
			   etnaviv_sampler_percent(gpu, unit));
}

void etnaviv_stats_show_engines(struct drm_printer *p, struct drm_file *file)
{
	struct etnaviv_drm_private *priv = file->minor->dev->dev_private;
	struct etnaviv_file_private *ctx = file->driver_priv;
	unsigned int i;

	for (i = 0; i < ETNA_MAX_PIPES; i++) {
		struct etnaviv_gpu *gpu = priv->gpu[i];

		if (!gpu)
			continue;

		drm_printf(p, "drm-engine-%s:\t%llu ns\n", gpu->name,
			   etnaviv_ledger_account_ns(&gpu->ledger, ctx->account[i], ktime_get()));
	}
}

static ssize_t gpu_busy_percent_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct drm_device *drm = dev_get_drvdata(dev);
	struct etnaviv_drm_private *priv = drm->dev_private;
	unsigned int i, busiest = 0;

	for (i = 0; i < ETNA_MAX_PIPES; i++) {
		struct etnaviv_gpu *gpu = priv->gpu[i];

		if (!gpu)
			continue;

		busiest = max(busiest, etnaviv_ledger_busy_percent(&gpu->ledger, ktime_get()));
	}

	return sysfs_emit(buf, "%u\n", busiest);
}
static DEVICE_ATTR_RO(gpu_busy_percent);

static struct attribute *etnaviv_stats_attrs[] = {
	&dev_attr_gpu_busy_percent.attr,
	NULL
};

const struct attribute_group etnaviv_stats_group = {
	.attrs = etnaviv_stats_attrs,
};
