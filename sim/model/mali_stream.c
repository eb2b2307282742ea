// SPDX-License-Identifier: GPL-2.0
/* Executes the instructions in a Mali queue's ring, and the streams that they call. */

#include "mali.h"

enum {
	OP_NOP = 0,
	OP_MOV48 = 1,
	OP_MOV32 = 2,
	OP_WAIT = 3,
	OP_CALL = 32,
	OP_FLUSH_CACHE2 = 36,
	OP_STORE_STATE = 40,
	OP_ERROR_BARRIER = 47,
	OP_SYNC_ADD64 = 51,
};

#define EXCEPTION_UNRECOVERABLE		0x41
#define EXCEPTION_INVALID_INSTRUCTION	0x49

#define STORE_SCOREBOARD	BIT(0)
#define ASYNC_SCOREBOARD	BIT(2)
#define UNMAPPED_ADDRESS	0xdead0000

static u64 *memory(struct mali_stream *stream, u64 address)
{
	unsigned int space = stream->group->input->config % MALI_ADDRESS_SPACES;
	u64 *word = mali_translate(space, ALIGN_DOWN(address, 8));

	if (!word) {
		stream->state.dead = true;
		mali_mmu_fault(space, address);
	}
	return word;
}

static void die(struct mali_stream *stream, u32 exception)
{
	stream->state.dead = true;
	mali_stream_fatal(stream, exception);
}

static u32 *reg32(struct mali_stream *stream, u8 index)
{
	WARN(index >= MALI_STREAM_REGS, "gpusim: no Mali stream register %u\n", index);
	return &stream->state.regs[index % MALI_STREAM_REGS];
}

static u64 reg64(struct mali_stream *stream, u8 index)
{
	return (u64)*reg32(stream, index + 1) << 32 | *reg32(stream, index);
}

static void work_resume(struct mali_work *work, ktime_t now)
{
	if (!work->pending)
		return;

	gpusim_record_work(&mali.device, work->tag, 0, true, now);
	work->end += now;
	if (work->action != GPUSIM_HANG)
		gpusim_wake_at(&mali.device, work->end);
}

static void work_pause(struct mali_work *work, ktime_t now)
{
	if (!work->pending)
		return;

	gpusim_record_work(&mali.device, work->tag, 0, false, now);
	work->end -= now;
}

static void work_step(struct mali_stream *stream, struct mali_work *work, ktime_t now)
{
	if (!work->pending || work->action == GPUSIM_HANG)
		return;

	if (now < work->end) {
		gpusim_wake_at(&mali.device, work->end);
		return;
	}

	work_pause(work, now);
	work->pending = false;
	if (work->action == GPUSIM_FAULT)
		memory(stream, UNMAPPED_ADDRESS);
	else if (work->action == GPUSIM_CRASH)
		die(stream, EXCEPTION_UNRECOVERABLE);
}

void mali_stream_resume(struct mali_stream *stream, ktime_t now)
{
	work_resume(&stream->state.work, now);
	work_resume(&stream->state.async_work, now);
}

void mali_stream_pause(struct mali_stream *stream, ktime_t now)
{
	work_pause(&stream->state.work, now);
	work_pause(&stream->state.async_work, now);
}

static void store(struct mali_stream *stream, u64 address, u64 value)
{
	u64 *word = memory(stream, address);

	if (word)
		WRITE_ONCE(*word, value);
}

static void land_stores(struct mali_stream *stream)
{
	struct mali_stream_state *state = &stream->state;

	for (; state->stores_landed < state->stores_made; state->stores_landed++) {
		const struct mali_store *sample = &state->stores[state->stores_landed];

		if (!gpusim_drop_samples)
			store(stream, sample->address, sample->value);
	}
}

static void store_state(struct mali_stream *stream, u64 address, bool cycles, ktime_t now)
{
	struct mali_stream_state *state = &stream->state;
	u64 value;

	if (WARN(state->stores_made == ARRAY_SIZE(state->stores), "gpusim: too many samples\n"))
		return;

	/* Neither counter starts with the CPU's clock. Cycles count only if enabled. */
	if (!cycles)
		value = BIT_ULL(40) + mul_u64_u32_div(now, mali.timer_rate, NSEC_PER_SEC);
	else if (mali.output->ack & GLB_COUNTER_EN)
		value = BIT_ULL(20) + gpusim_cycles(&mali.device, now);
	else
		value = 0;

	state->stores[state->stores_made++] = (struct mali_store){ address, value };
}

static void sync_add(struct mali_stream *stream, u64 address, u64 value)
{
	struct mali_stream_state *state = &stream->state;
	u64 *seqno = memory(stream, address);

	WARN(state->stores_landed != state->stores_made || state->async_work.pending,
	     "gpusim: a Mali job signals its fence before it is complete\n");
	state->stores_made = 0;
	state->stores_landed = 0;

	if (seqno) {
		smp_store_release(seqno, *seqno + value); /* after the samples */
		mali_group_event(stream->group, CSG_SYNC_UPDATE);
	}
}

/* Returns false if the stream has to wait, and try again. */
static bool act(struct mali_stream *stream, u8 action, u16 tag, u32 argument, ktime_t now)
{
	struct mali_stream_state *state = &stream->state;
	struct mali_work *work = action == GPUSIM_RUN_ASYNC ? &state->async_work : &state->work;

	if (work->pending)
		return false;

	if (action == GPUSIM_SCRIBBLE) {
		for (unsigned int i = 0; i < state->stores_landed; i++)
			store(stream, state->stores[i].address, (s32)argument);
	} else if (action != GPUSIM_RUN || argument) {
		*work = (struct mali_work){ ktime_add_us(0, argument), tag, action, true };
		work_resume(work, now);
	}

	return true;
}

/* Returns false if the stream has to wait, and try again. */
static bool execute(struct mali_stream *stream, u64 instr, ktime_t now)
{
	u8 dst = instr >> 48, src0 = instr >> 40, src1 = instr >> 32;
	struct mali_stream_state *state = &stream->state;

	switch (instr >> 56) {
	case OP_NOP:
	case OP_FLUSH_CACHE2:
	case OP_ERROR_BARRIER:
		break;
	case OP_MOV48:
		*reg32(stream, dst + 1) = (u16)(instr >> 32);
		fallthrough;
	case OP_MOV32:
		*reg32(stream, dst) = instr;
		break;
	case OP_WAIT:
		if ((instr >> 16) & STORE_SCOREBOARD)
			land_stores(stream);
		return !((instr >> 16) & ASYNC_SCOREBOARD) || !state->async_work.pending;
	case OP_CALL:
		state->call_pc = reg64(stream, src0);
		state->call_end = state->call_pc + *reg32(stream, src1);
		break;
	case OP_STORE_STATE:
		store_state(stream, reg64(stream, src0), src1 == 1, now);
		break;
	case OP_SYNC_ADD64:
		sync_add(stream, reg64(stream, src0), reg64(stream, src1));
		break;
	case GPUSIM_MALI_OPCODE:
		return act(stream, dst, instr >> 32, instr, now);
	default:
		die(stream, EXCEPTION_INVALID_INSTRUCTION);
	}

	return true;
}

/* A job's words end with the cache line that holds its ERROR_BARRIER. */
static void record_ring_word(struct mali_stream *stream, u64 instr)
{
	struct gpusim_ring_record *record = &stream->fetched;

	record->words[record->count++] = instr;
	if (!IS_ALIGNED(stream->ring_output->extract, 64))
		return;

	for (unsigned int i = 0; i < record->count; i++) {
		if (record->words[i] >> 56 == OP_ERROR_BARRIER) {
			gpusim_last_ring = *record;
			record->count = 0;
		}
	}
	if (record->count > ARRAY_SIZE(record->words) - 8)
		record->count = 0;
}

bool mali_stream_is_idle(const struct mali_stream *stream)
{
	return stream->ring_output->extract == stream->insert;
}

void mali_stream_run(struct mali_stream *stream, ktime_t now)
{
	struct mali_stream_state *state = &stream->state;
	u64 *extract = &stream->ring_output->extract;

	work_step(stream, &state->work, now);
	work_step(stream, &state->async_work, now);

	while (!state->dead && !state->work.pending && !mali_stream_is_idle(stream)) {
		bool called = state->call_pc < state->call_end;
		u64 ring_pc = stream->input->ringbuf_base + *extract % stream->input->ringbuf_size;
		const u64 *word = memory(stream, called ? state->call_pc : ring_pc);
		u64 instr = word ? *word : 0;

		if (!word || !execute(stream, instr, now))
			return;

		if (called) {
			state->call_pc += 8;
		} else {
			WRITE_ONCE(*extract, *extract + 8);
			record_ring_word(stream, instr);
		}
	}
}
