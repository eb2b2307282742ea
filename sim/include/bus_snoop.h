/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A Vivante front end polls its ring, and the driver starts a job with a plain
 * store to memory. A model that polled as often would be far too slow. So
 * etnaviv_buffer.c is compiled with this header, which makes the barrier after
 * that store tell the model to look.
 */

#ifndef GPUSIM_BUS_SNOOP_H
#define GPUSIM_BUS_SNOOP_H

#define GPUSIM_SNOOP_IRQ	63

#ifndef GPUSIM_MODEL
#include <linux/interrupt.h>
#include <linux/irq.h>

static inline void gpusim_barrier(void)
{
	/* An interrupt that another CPU is still handling would be dropped. */
	static DEFINE_RAW_SPINLOCK(snoop_lock);

	mb(); /* the driver's own */
	guard(raw_spinlock_irqsave)(&snoop_lock);
	generic_handle_irq_safe(GPUSIM_SNOOP_IRQ);
}

#undef mb
#define mb gpusim_barrier
#endif

#endif
