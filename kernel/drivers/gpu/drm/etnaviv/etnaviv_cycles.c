// SPDX-License-Identifier: GPL-2.0

#include <kunit/visibility.h>
#include <linux/export.h>
#include <linux/math64.h>
#include <linux/minmax.h>

#include "etnaviv_cycles.h"

/**
 * DOC: Cycle counters
 *
 * A time that is taken on the CPU includes the wait for the front end to pick up
 * a job, and the delay of the interrupt. The core counts its cycles and its idle
 * cycles, and their difference includes neither. The driver reads both counters
 * at every submit, interrupt and sample, and takes the idle time back from the
 * job. It takes back no more than a pick-up and an interrupt can explain, and
 * nothing from jobs that run back to back.
 *
 * The counters may not work under clock gating, and they count work of the front
 * end alone as idle time. So each reading checks them: they must show no more idle
 * time than those delays. The check is tight when the reading finds the core at
 * work, since no interrupt can then be the cause. After a failed check they must
 * pass 32 tight ones in a row. Until then the CPU's time stands, and reads long by
 * both delays for each job that finds the core idle.
 */

/* The front end looks for a job 2^15 times a second; see etnaviv_gpu_update_clock(). */
#define PICKUP_NS		(ETNAVIV_QUEUE_NS + (NSEC_PER_SEC >> 15))
/* A CPU can take 700 us to leave deep idle. */
#define MAX_IRQ_DELAY_NS	NSEC_PER_MSEC
/* The registers and the CPU's clock are not read at the same instant. */
#define SKEW_NS			(5 * NSEC_PER_USEC)
#define CHECKS_AFTER_FAILURE	32

const char *etnaviv_cycles_state(const struct etnaviv_cycles *cycles)
{
	if (READ_ONCE(cycles->checks_owed))
		return "distrusted";

	return READ_ONCE(cycles->moved) ? "trusted" : "unchecked";
}
EXPORT_SYMBOL_IF_KUNIT(etnaviv_cycles_state);

/**
 * etnaviv_cycles_idle_ns() - check a reading, and tell how long the core was idle
 * @cycles: the core's counters
 * @busy: the total count minus the idle count
 * @rate: the core's clock rate in Hz, or 0 if it is unknown
 * @at_work: whether the core is working on a job at this moment
 * @charged_ns: the time charged since the last reading, in which no job was queued
 *
 * Return: the part of @charged_ns to take back.
 */
s64 etnaviv_cycles_idle_ns(struct etnaviv_cycles *cycles, u32 busy, u32 rate, bool at_work,
			   s64 charged_ns)
{
	s64 irq_delay = at_work ? 0 : MAX_IRQ_DELAY_NS;
	s64 limit = (cycles->at_work ? 0 : PICKUP_NS + SKEW_NS) + irq_delay;
	s64 idle_ns, margin = SKEW_NS + (charged_ns >> 6);
	s32 counted = busy - cycles->busy;

	cycles->busy = busy;
	cycles->at_work = at_work;

	/* An idle core may have been reset or powered down since the last reading. */
	if (!charged_ns || !rate)
		return 0;

	idle_ns = charged_ns - div64_s64((s64)counted * NSEC_PER_SEC, rate);
	if (idle_ns < -margin || idle_ns > min(PICKUP_NS + irq_delay, charged_ns) + margin) {
		WRITE_ONCE(cycles->checks_owed, CHECKS_AFTER_FAILURE);
	} else if (charged_ns - idle_ns > SKEW_NS) {
		if (idle_ns > SKEW_NS)
			WRITE_ONCE(cycles->moved, true);
		if (at_work && cycles->checks_owed)
			WRITE_ONCE(cycles->checks_owed, cycles->checks_owed - 1);
	}

	limit = min(limit, charged_ns);

	return etnaviv_cycles_trusted(cycles) ? clamp(idle_ns, 0, limit) : 0;
}
EXPORT_SYMBOL_IF_KUNIT(etnaviv_cycles_idle_ns);
