// SPDX-License-Identifier: GPL-2.0 or MIT
/* Copyright 2023 Collabora ltd. */

#include <kunit/visibility.h>
#include <linux/bitfield.h>
#include <linux/export.h>
#include <linux/string.h>

#include "panthor_cs.h"
#include "panthor_profiling.h"

/* The prefetcher needs each job to start on a cache line. */
#define INSTRS_PER_CACHE_LINE	(64 / sizeof(u64))

/* Instructions in every job, and those added for each sampled counter. */
#define INSTRS_PER_JOB		11
#define INSTRS_PER_COUNTER	4

/* The longest job samples both counters, and has one more WAIT. */
static_assert(ALIGN(INSTRS_PER_JOB + 2 * INSTRS_PER_COUNTER + 1, INSTRS_PER_CACHE_LINE) ==
	      PANTHOR_CS_MAX_JOB_INSTRS);

#define CS_OPCODE		GENMASK_ULL(63, 56)
#define CS_DST_REG		GENMASK_ULL(55, 48)
#define CS_SRC0_REG		GENMASK_ULL(47, 40)
#define CS_SRC1_REG		GENMASK_ULL(39, 32)
#define CS_IMM48		GENMASK_ULL(47, 0)
#define CS_STATE		GENMASK_ULL(33, 32)
#define CS_WAIT_MASK		GENMASK_ULL(31, 16)

#define CS_FLUSH_CLEAN_INV_ALL	0x233
#define CS_SYNC_PROPAGATE_ERROR	BIT(0)

enum cs_opcode {
	CS_OP_MOV48 = 1,
	CS_OP_MOV32 = 2,
	CS_OP_WAIT = 3,
	CS_OP_CALL = 32,
	CS_OP_FLUSH_CACHE2 = 36,
	CS_OP_STORE_STATE = 40,
	CS_OP_ERROR_BARRIER = 47,
	CS_OP_SYNC_ADD64 = 51,
};

enum cs_state {
	CS_STATE_TIMESTAMP = 0,
	CS_STATE_CYCLE_COUNT = 1,
};

static u64 cs_op(enum cs_opcode opcode)
{
	return FIELD_PREP(CS_OPCODE, opcode);
}

static u64 cs_mov48(u8 reg, u64 value)
{
	return cs_op(CS_OP_MOV48) | FIELD_PREP(CS_DST_REG, reg) | FIELD_PREP(CS_IMM48, value);
}

static u64 cs_mov32(u8 reg, u32 value)
{
	return cs_op(CS_OP_MOV32) | FIELD_PREP(CS_DST_REG, reg) | value;
}

static u64 cs_wait(u16 scoreboards)
{
	return cs_op(CS_OP_WAIT) | FIELD_PREP(CS_WAIT_MASK, scoreboards);
}

static u64 cs_call(u8 addr_reg, u8 size_reg)
{
	return cs_op(CS_OP_CALL) | FIELD_PREP(CS_SRC0_REG, addr_reg) |
	       FIELD_PREP(CS_SRC1_REG, size_reg);
}

/* Does not wait, and signals scoreboard slot 0. */
static u64 cs_flush_all_caches(u8 flush_id_reg)
{
	return cs_op(CS_OP_FLUSH_CACHE2) | FIELD_PREP(CS_SRC0_REG, flush_id_reg) |
	       CS_FLUSH_CLEAN_INV_ALL;
}

static u64 cs_store_state(u8 addr_reg, enum cs_state state)
{
	return cs_op(CS_OP_STORE_STATE) | FIELD_PREP(CS_SRC0_REG, addr_reg) |
	       FIELD_PREP(CS_STATE, state);
}

/* Has system scope, and does not wait. */
static u64 cs_sync_add64(u8 addr_reg, u8 value_reg)
{
	return cs_op(CS_OP_SYNC_ADD64) | FIELD_PREP(CS_SRC0_REG, addr_reg) |
	       FIELD_PREP(CS_SRC1_REG, value_reg) | CS_SYNC_PROPAGATE_ERROR;
}

/* @offset picks the member of each struct panthor_profiling_span to store to. */
static u64 *emit_samples(u64 *cs, const struct panthor_cs_job_params *params, size_t offset)
{
	u8 cycles_reg = params->scratch_reg, time_reg = params->scratch_reg + 2;
	u64 addr = params->slot_addr + offset;

	if (params->profile_mask & PANTHOR_DEVICE_PROFILING_CYCLES) {
		*cs++ = cs_mov48(cycles_reg,
				 addr + offsetof(struct panthor_job_profiling_data, cycles));
		*cs++ = cs_store_state(cycles_reg, CS_STATE_CYCLE_COUNT);
	}

	if (params->profile_mask & PANTHOR_DEVICE_PROFILING_TIMESTAMP) {
		*cs++ = cs_mov48(time_reg,
				 addr + offsetof(struct panthor_job_profiling_data, time));
		*cs++ = cs_store_state(time_reg, CS_STATE_TIMESTAMP);
	}

	return cs;
}

/**
 * panthor_cs_job_credits() - Get the ring buffer space that a job takes.
 * @profile_mask: The counters that the job samples.
 *
 * Return: The number of instructions, padding included.
 */
u32 panthor_cs_job_credits(u32 profile_mask)
{
	u32 count = INSTRS_PER_JOB;

	if (profile_mask & PANTHOR_DEVICE_PROFILING_CYCLES)
		count += INSTRS_PER_COUNTER;
	if (profile_mask & PANTHOR_DEVICE_PROFILING_TIMESTAMP)
		count += INSTRS_PER_COUNTER;

	/* The WAIT ahead of the closing samples. */
	if (profile_mask)
		count++;

	return ALIGN(count, INSTRS_PER_CACHE_LINE);
}
EXPORT_SYMBOL_IF_KUNIT(panthor_cs_job_credits);

/**
 * panthor_cs_build_job() - Build the instructions that run a user's command stream.
 * @params: The job.
 * @instrs: Where to put the instructions.
 */
void panthor_cs_build_job(const struct panthor_cs_job_params *params,
			  struct panthor_cs_job_instrs *instrs)
{
	u8 addr_reg = params->scratch_reg, val_reg = params->scratch_reg + 2;
	u64 *cs = instrs->buffer;

	*cs++ = cs_mov32(val_reg, params->latest_flush);
	*cs++ = cs_flush_all_caches(val_reg);
	cs = emit_samples(cs, params, offsetof(struct panthor_profiling_span, before));

	*cs++ = cs_mov48(addr_reg, params->stream_addr);
	*cs++ = cs_mov32(val_reg, params->stream_size);
	/* Wait for the flush. */
	*cs++ = cs_wait(BIT(0));
	*cs++ = cs_call(addr_reg, val_reg);

	/* The stream can return while the work that it started is still running. */
	if (params->profile_mask)
		*cs++ = cs_wait(params->all_scoreboards);
	cs = emit_samples(cs, params, offsetof(struct panthor_profiling_span, after));

	*cs++ = cs_mov48(addr_reg, params->sync_addr);
	*cs++ = cs_mov48(val_reg, 1);
	*cs++ = cs_wait(params->all_scoreboards);
	*cs++ = cs_sync_add64(addr_reg, val_reg);
	/* Lets the queue recover from a fault at the next job. */
	*cs++ = cs_op(CS_OP_ERROR_BARRIER);

	while ((cs - instrs->buffer) % INSTRS_PER_CACHE_LINE)
		*cs++ = 0;

	instrs->count = cs - instrs->buffer;
}
EXPORT_SYMBOL_IF_KUNIT(panthor_cs_build_job);

/**
 * panthor_cs_copy_to_ring() - Write a job's instructions to a ring buffer.
 * @ring: CPU address of the ring buffer.
 * @ring_size: Its size in bytes, a power of two.
 * @insert: Position to write at, in bytes since the queue was created.
 * @instrs: The instructions.
 */
void panthor_cs_copy_to_ring(void *ring, size_t ring_size, u64 insert,
			     const struct panthor_cs_job_instrs *instrs)
{
	size_t start = insert & (ring_size - 1);
	size_t size = instrs->count * sizeof(u64);
	size_t first = min(ring_size - start, size);

	memcpy(ring + start, instrs->buffer, first);
	if (first < size)
		memcpy(ring, &instrs->buffer[first / sizeof(u64)], size - first);
}
EXPORT_SYMBOL_IF_KUNIT(panthor_cs_copy_to_ring);
