/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for the Arm system counter's frequency register in panthor_drv.c. */

#ifndef GPUSIM_ARCH_TIMER_H
#define GPUSIM_ARCH_TIMER_H

#include <linux/moduleparam.h>

static unsigned int cntfrq = 24000000;
module_param(cntfrq, uint, 0644);

static inline u32 arch_timer_get_cntfrq(void)
{
	return cntfrq;
}

#endif
