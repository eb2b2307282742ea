// SPDX-License-Identifier: GPL-2.0
/*
 * A GPU takes no time from the CPU, but the models run on it. On Arm's virtual time
 * each of their instructions would delay the drivers by a nanosecond. So that guest
 * boots with clocksource=gpusim, which stands still while a model runs. It has one CPU.
 */

#include <linux/clocksource.h>
#include <linux/timex.h>

#include "model.h"

/* As qemu.sh sets it. */
#define COUNTER_HZ	1000000000

static DEFINE_RAW_SPINLOCK(lock);
static bool stopped;
static cycles_t stopped_at, skipped;

unsigned long gpusim_enter(void)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	stopped_at = get_cycles();
	stopped = true;
	return flags;
}

void gpusim_leave(unsigned long flags)
{
	stopped = false;
	skipped += get_cycles() - stopped_at;
	raw_spin_unlock_irqrestore(&lock, flags);
}

static u64 read_clock(struct clocksource *source)
{
	guard(irqsave)();
	return (stopped ? stopped_at : get_cycles()) - skipped;
}

static struct clocksource clock = {
	.name = "gpusim",
	.rating = 1,
	.read = read_clock,
	.mask = CLOCKSOURCE_MASK(BITS_PER_TYPE(cycles_t)),
	.flags = CLOCK_SOURCE_IS_CONTINUOUS,
};

/* Under UML, computing takes no virtual time anyway. */
int gpusim_clock_init(void)
{
	return IS_ENABLED(CONFIG_UML) ? 0 : clocksource_register_hz(&clock, COUNTER_HZ);
}
