/* SPDX-License-Identifier: GPL-2.0 */
/*
 * UML takes a stack trace by asking of every word on the stack whether it is
 * code, and the answer "no" is slow under lockdep. KASAN and kmemleak take a
 * trace for each allocation, which leaves a stress run little time for stress.
 * So UML's stacktrace.c is compiled with this header, which gives the same
 * answers sooner.
 */

#ifndef GPUSIM_QUICK_UNWIND_H
#define GPUSIM_QUICK_UNWIND_H

#include <linux/mm.h>
#include <linux/sched/task_stack.h>

static inline bool gpusim_is_text(unsigned long address)
{
	if (!is_vmalloc_addr((void *)address))
		return core_kernel_text(address);

	return !object_is_on_stack((void *)address) && __kernel_text_address(address);
}

#define __kernel_text_address gpusim_is_text

#endif
