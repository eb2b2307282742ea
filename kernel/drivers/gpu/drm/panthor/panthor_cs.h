/* SPDX-License-Identifier: GPL-2.0 or MIT */
/* Copyright 2023 Collabora ltd. */

#ifndef __PANTHOR_CS_H__
#define __PANTHOR_CS_H__

#include <linux/types.h>

#include "panthor_device.h"

#define PANTHOR_CS_MAX_JOB_INSTRS	24

/**
 * struct panthor_cs_job_params - What goes into the instructions around a job.
 */
struct panthor_cs_job_params {
	/** @stream_addr: GPU address of the user's command stream. */
	u64 stream_addr;

	/** @sync_addr: GPU address of the queue's sync object. */
	u64 sync_addr;

	/** @slot_addr: GPU address of the job's profiling slot. */
	u64 slot_addr;

	/** @stream_size: Size of the user's command stream, in bytes. */
	u32 stream_size;

	/** @latest_flush: Flush ID at the time the stream was built. */
	u32 latest_flush;

	/** @profile_mask: The PANTHOR_DEVICE_PROFILING_* counters to sample. */
	u32 profile_mask;

	/** @all_scoreboards: Mask of all scoreboard slots. */
	u16 all_scoreboards;

	/** @scratch_reg: First of the four registers that the kernel may clobber. */
	u8 scratch_reg;
};

/**
 * struct panthor_cs_job_instrs - The instructions around a job.
 */
struct panthor_cs_job_instrs {
	/** @buffer: The instructions, padded with zeroes to a cache line. */
	u64 buffer[PANTHOR_CS_MAX_JOB_INSTRS];

	/** @count: Number of instructions, padding included. */
	u32 count;
};

u32 panthor_cs_job_credits(u32 profile_mask);
void panthor_cs_build_job(const struct panthor_cs_job_params *params,
			  struct panthor_cs_job_instrs *instrs);
void panthor_cs_copy_to_ring(void *ring, size_t ring_size, u64 insert,
			     const struct panthor_cs_job_instrs *instrs);

#endif
