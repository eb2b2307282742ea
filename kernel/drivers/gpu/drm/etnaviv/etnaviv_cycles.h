/* SPDX-License-Identifier: GPL-2.0 */

#ifndef __ETNAVIV_CYCLES_H__
#define __ETNAVIV_CYCLES_H__

#include <linux/compiler.h>
#include <linux/time64.h>
#include <linux/types.h>

/* A job has to be in the ring this soon after a reading, or needs another one. */
#define ETNAVIV_QUEUE_NS	(5 * NSEC_PER_USEC)

/**
 * struct etnaviv_cycles - what is known of a core's cycle counters
 *
 * It starts as all zeros. The caller serializes all changes.
 */
struct etnaviv_cycles {
	/** @busy: the total minus the idle count, at the last reading */
	u32 busy;
	/** @at_work: that reading found the core at work */
	bool at_work;
	/** @moved: the counters have been seen to tell work from idle time */
	bool moved;
	/** @checks_owed: how many checks they must pass after one that they failed */
	u8 checks_owed;
};

static inline bool etnaviv_cycles_trusted(const struct etnaviv_cycles *cycles)
{
	return READ_ONCE(cycles->moved) && !READ_ONCE(cycles->checks_owed);
}

const char *etnaviv_cycles_state(const struct etnaviv_cycles *cycles);
s64 etnaviv_cycles_idle_ns(struct etnaviv_cycles *cycles, u32 busy, u32 rate, bool at_work,
			   s64 charged_ns);

#endif /* __ETNAVIV_CYCLES_H__ */
