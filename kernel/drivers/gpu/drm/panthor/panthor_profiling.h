/* SPDX-License-Identifier: GPL-2.0 or MIT */
/* Copyright 2023 Collabora ltd. */

#ifndef __PANTHOR_PROFILING_H__
#define __PANTHOR_PROFILING_H__

#include <linux/types.h>

#include "panthor_cs.h"

/**
 * struct panthor_profiling_span - Two samples of a GPU counter.
 */
struct panthor_profiling_span {
	/** @before: Value before the job. */
	u64 before;

	/** @after: Value after the job. */
	u64 after;
};

/**
 * struct panthor_job_profiling_data - A slot, in which the GPU stores a job's samples.
 */
struct panthor_job_profiling_data {
	/** @cycles: Samples of the cycle counter. */
	struct panthor_profiling_span cycles;

	/** @time: Samples of the timestamp counter. */
	struct panthor_profiling_span time;
};

/**
 * struct panthor_profiling_ring - Hands out the slots of a queue in turn.
 */
struct panthor_profiling_ring {
	/** @count: Number of slots. */
	u32 count;

	/** @next: Slot for the next job. */
	u32 next;
};

/**
 * panthor_profiling_ring_init() - Size the slots of a queue.
 * @ring: The slots.
 * @ringbuf_size: Size of the queue's ring buffer, in bytes.
 *
 * Every job takes a slot, profiled or not, so there must be one for each of
 * the shortest jobs that fit in the ring buffer. A slot then comes round again
 * only after its job has returned its credits.
 */
static inline void panthor_profiling_ring_init(struct panthor_profiling_ring *ring,
					       u32 ringbuf_size)
{
	u32 min_credits = panthor_cs_job_credits(PANTHOR_DEVICE_PROFILING_DISABLED);

	ring->count = DIV_ROUND_UP(ringbuf_size, min_credits * sizeof(u64));
	ring->next = 0;
}

/**
 * panthor_profiling_ring_take() - Pick the slot for a job that enters the ring buffer.
 * @ring: The slots.
 *
 * Return: The index of the slot.
 */
static inline u32 panthor_profiling_ring_take(struct panthor_profiling_ring *ring)
{
	u32 slot = ring->next;

	ring->next = slot + 1 < ring->count ? slot + 1 : 0;
	return slot;
}

#endif
