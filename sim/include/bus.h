/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The guest's modules are compiled with this header, which sends the drivers'
 * register accesses to the models.
 */

#ifndef GPUSIM_BUS_H
#define GPUSIM_BUS_H

#include <linux/io.h>
#include <linux/platform_device.h>
#include <linux/random.h>

void __iomem *gpusim_ioremap(struct platform_device *pdev, unsigned int index,
			     struct resource **resource);
u32 gpusim_readl(const void __iomem *address);
void gpusim_writel(u32 value, void __iomem *address);
void gpusim_snoop(void);
u32 gpusim_random(void);

/*
 * A Vivante front end polls its ring, and the driver starts a job with a plain
 * store to memory. A model that polled as often would be far too slow, so the
 * barrier after that store tells the model to look.
 */
static inline void gpusim_mb(void)
{
	mb(); /* the driver's own */
	gpusim_snoop();
}

/* Under UML, smp_mb() is mb(), and the models use that with their lock held. */
#ifndef GPUSIM_MODEL
#undef mb
#define mb		gpusim_mb
#endif

#undef readl
#undef readl_relaxed
#undef writel

#define readl		gpusim_readl
#define readl_relaxed	gpusim_readl
#define writel		gpusim_writel

#define devm_platform_get_and_ioremap_resource		gpusim_ioremap
#define devm_platform_ioremap_resource(pdev, index)	gpusim_ioremap(pdev, index, NULL)

/* The instants of etnaviv's samples follow from SEED, so that a run can be replayed. */
#define get_random_u32	gpusim_random

#endif
