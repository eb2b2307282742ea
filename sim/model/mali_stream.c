// SPDX-License-Identifier: GPL-2.0
/* Executes the instructions in a Mali queue's ring, and the streams that they call. */

#include "mali.h"

/* Architecture v10, as Mesa's genxml describes it. */
enum {
	OP_NOP = 0,
	OP_MOV48 = 1,
	OP_MOV32 = 2,
	OP_WAIT = 3,
	OP_RUN_COMPUTE = 4,
	OP_RUN_TILING = 5,
	OP_RUN_IDVS = 6,
	OP_RUN_FRAGMENT = 7,
	OP_RUN_FULLSCREEN = 8,
	OP_FINISH_TILING = 9,
	OP_FINISH_FRAGMENT = 11,
	OP_ADD32 = 16,
	OP_ADD64 = 17,
	OP_UMIN32 = 18,
	OP_LOAD_MULTIPLE = 20,
	OP_STORE_MULTIPLE = 21,
	OP_BRANCH = 22,
	OP_SET_SB_ENTRY = 23,
	OP_SET_EXCEPTION_HANDLER = 25,
	OP_CALL = 32,
	OP_JUMP = 33,
	OP_REQ_RESOURCE = 34,
	OP_FLUSH_CACHE2 = 36,
	OP_SYNC_ADD32 = 37,
	OP_SYNC_SET32 = 38,
	OP_SYNC_WAIT32 = 39,
	OP_STORE_STATE = 40,
	OP_RUN_COMPUTE_INDIRECT = 44,
	OP_ERROR_BARRIER = 47,
	OP_HEAP_SET = 48,
	OP_HEAP_OPERATION = 49,
	OP_SYNC_ADD64 = 51,
	OP_SYNC_SET64 = 52,
	OP_SYNC_WAIT64 = 53,
};

/* The instructions that first wait for the scoreboard slots in their mask. */
#define HAVE_WAIT_MASK \
	(BIT_ULL(OP_WAIT) | BIT_ULL(OP_FINISH_FRAGMENT) | BIT_ULL(OP_FLUSH_CACHE2) | \
	 BIT_ULL(OP_STORE_STATE) | BIT_ULL(OP_SYNC_ADD32) | BIT_ULL(OP_SYNC_SET32) | \
	 BIT_ULL(OP_SYNC_ADD64) | BIT_ULL(OP_SYNC_SET64) | BIT_ULL(OP_HEAP_OPERATION))

#define INSTR_MASK		GENMASK_ULL(31, 16)
#define INSTR_CONDITION		GENMASK_ULL(30, 28)
#define INSTR_SELECTOR		GENMASK_ULL(33, 32)
#define SYNC_GROUP_SCOPE	BIT(2)
#define COUNTS_FRAGMENT_END	BIT(0)

enum { IF_LEQUAL, IF_GREATER, IF_EQUAL, IF_NEQUAL, IF_LESS, IF_GEQUAL };
enum { STATE_TIMESTAMP, STATE_CYCLE_COUNT };
enum { HEAP_TILING_START, HEAP_TILING_END, HEAP_FRAGMENT_END = 3 };

#define EXCEPTION_INVALID_INSTRUCTION	0x49
#define EXCEPTION_CALL_STACK_OVERFLOW	0x4a
#define EXCEPTION_INHERITED_FAULT	0x4b

#define STORE_SCOREBOARD	BIT(0)
#define ASYNC_SCOREBOARD	BIT(2)

/* After so many instructions without a wait, a stream pays a cycle for each. */
#define INSTRS_PER_SLICE	10000

static u32 *reg32(struct mali_stream *stream, u8 index)
{
	WARN(index >= MALI_STREAM_REGS, "gpusim: no Mali stream register %u\n", index);
	return &stream->state.regs[index % MALI_STREAM_REGS];
}

static u64 reg64(struct mali_stream *stream, u8 index)
{
	return (u64)*reg32(stream, index + 1) << 32 | *reg32(stream, index);
}

static void set_reg64(struct mali_stream *stream, u8 index, u64 value)
{
	*reg32(stream, index) = lower_32_bits(value);
	*reg32(stream, index + 1) = upper_32_bits(value);
}

static void store(struct mali_stream *stream, u64 address, u64 value)
{
	u64 *word = mali_stream_memory(stream, address, sizeof(*word));

	if (word)
		WRITE_ONCE(*word, value);
}

static void land_stores(struct mali_stream *stream)
{
	struct mali_stream_state *state = &stream->state;

	for (; state->stores_landed < state->stores_made; state->stores_landed++) {
		const struct mali_store *sample = &state->stores[state->stores_landed];

		if (!gpusim_drop_samples)
			store(stream, sample->address, sample->value + state->closing_shift);
	}
}

static void store_state(struct mali_stream *stream, u64 address, u8 which, ktime_t now)
{
	struct mali_stream_state *state = &stream->state;
	u64 value = 0;

	if (which == STATE_TIMESTAMP)
		value = mali_timestamp(now);
	else if (which == STATE_CYCLE_COUNT)
		value = mali_cycle_count(now);

	/* Only the driver's samples are held back, to see that it waits for them. */
	if (state->call_depth)
		store(stream, address, value);
	else if (!WARN(state->stores_made == ARRAY_SIZE(state->stores),
		       "gpusim: too many samples\n"))
		state->stores[state->stores_made++] = (struct mali_store){ address, value };
}

static void move_multiple(struct mali_stream *stream, u8 base, u64 address, unsigned long mask,
			  bool load)
{
	unsigned long i;

	for_each_set_bit(i, &mask, 16) {
		u32 *word = mali_stream_memory(stream, address + i * sizeof(*word), sizeof(*word));

		if (word && load)
			*reg32(stream, base + i) = READ_ONCE(*word);
		else if (word)
			WRITE_ONCE(*word, *reg32(stream, base + i));
	}
}

static u64 sync_value(const void *object, bool wide)
{
	return wide ? READ_ONCE(*(u64 *)object) : READ_ONCE(*(u32 *)object);
}

static void sync_update(struct mali_stream *stream, u64 instr, bool wide, bool add, ktime_t now)
{
	void *object = mali_stream_memory(stream, reg64(stream, instr >> 40), wide ? 8 : 4);
	u64 value = wide ? reg64(stream, instr >> 32) : *reg32(stream, instr >> 32);
	struct mali_stream_state *state = &stream->state;

	if (!state->call_depth) {
		WARN(state->stores_landed != state->stores_made || mali_busy_scoreboards(stream),
		     "gpusim: a Mali job signals its fence before it is complete\n");
		state->stores_made = 0;
		state->stores_landed = 0;
		state->closing_shift = 0;
	}

	if (!object)
		return;

	value += add ? sync_value(object, wide) : 0;
	smp_wmb(); /* after the samples */
	if (wide)
		WRITE_ONCE(*(u64 *)object, value);
	else
		WRITE_ONCE(*(u32 *)object, value);

	if (!(instr & SYNC_GROUP_SCOPE))
		mali_group_event(stream->group, CSG_SYNC_UPDATE);
	/* A stream that has already run in this step may wait for it, so run them again. */
	if (state->call_depth)
		gpusim_wake_at(&mali.device, now + NSEC_PER_USEC);
}

static bool sync_wait(struct mali_stream *stream, u64 instr, bool wide)
{
	struct mali_sync_wait *sync = &stream->state.sync;
	const void *object;

	sync->address = reg64(stream, instr >> 40);
	sync->value = wide ? reg64(stream, instr >> 32) : *reg32(stream, instr >> 32);
	sync->greater = FIELD_GET(INSTR_CONDITION, instr) == IF_GREATER;
	sync->wide = wide;

	object = mali_stream_memory(stream, sync->address, wide ? 8 : 4);
	sync->waiting = object && (sync_value(object, wide) > sync->value) != sync->greater;
	return !sync->waiting;
}

static bool holds(u8 condition, s32 value)
{
	switch (condition) {
	case IF_LEQUAL:
		return value <= 0;
	case IF_GREATER:
		return value > 0;
	case IF_EQUAL:
		return value == 0;
	case IF_NEQUAL:
		return value != 0;
	case IF_LESS:
		return value < 0;
	case IF_GEQUAL:
		return value >= 0;
	default:
		return true;
	}
}

static void count_heap_operation(struct panthor_fw_cs_output_iface *output, u8 operation)
{
	output->heap_vt_start += operation == HEAP_TILING_START;
	output->heap_vt_end += operation == HEAP_TILING_END;
	output->heap_frag_end += operation == HEAP_FRAGMENT_END;
}

static void run(struct mali_stream *stream, unsigned int index, u64 cycles)
{
	mali_work_add(stream, index, (struct mali_work){
		.end = gpusim_cycles_to_ns(&mali.device, cycles),
		.scoreboards = BIT(stream->state.run_scoreboard),
		.unit = index,
	});
}

/* A test's instruction, which says what it does. Returns false if the stream has to wait. */
static bool act(struct mali_stream *stream, u8 action, u16 tag, u32 argument)
{
	unsigned int index = action == GPUSIM_RUN_ASYNC ? GPUSIM_COMPUTE : MALI_STREAM_WORK;
	struct mali_stream_state *state = &stream->state;

	if (state->works[index].pending)
		return false;

	if (action == GPUSIM_RECOVERABLE_FAULT)
		mali_stream_fault(stream, EXCEPTION_INHERITED_FAULT);

	if (action == GPUSIM_SCRIBBLE) {
		for (unsigned int i = 0; i < state->stores_landed; i++)
			store(stream, state->stores[i].address, (s32)argument);
	} else if (action == GPUSIM_SHIFT_OPENING) {
		for (unsigned int i = 0; i < state->stores_landed; i++)
			store(stream, state->stores[i].address,
			      state->stores[i].value + (s32)argument);
	} else if (action == GPUSIM_SHIFT_CLOSING) {
		state->closing_shift = argument;
	} else if (action != GPUSIM_RUN || argument) {
		mali_work_add(stream, index, (struct mali_work){
			.end = (u64)argument * NSEC_PER_USEC,
			.tag = tag,
			.scoreboards = action == GPUSIM_RUN_ASYNC ? ASYNC_SCOREBOARD : 0,
			.action = action,
			.unit = GPUSIM_COMPUTE,
		});
	}

	return true;
}

/* Returns false if the stream has to wait, and try again. */
static bool wait_for_scoreboards(struct mali_stream *stream, u16 mask)
{
	if (mask & STORE_SCOREBOARD)
		land_stores(stream);

	return !(mask & mali_busy_scoreboards(stream));
}

/*
 * @call is the rest of the called stream after @instr, and of no meaning in the
 * ring. Returns false if the stream has to wait, and try again.
 */
static bool execute(struct mali_stream *stream, u64 instr, struct mali_call *call, ktime_t now)
{
	u8 opcode = instr >> 56, dst = instr >> 48, src0 = instr >> 40, src1 = instr >> 32;
	struct mali_stream_state *state = &stream->state;
	u16 mask = FIELD_GET(INSTR_MASK, instr);

	if (opcode < 64 && (BIT_ULL(opcode) & HAVE_WAIT_MASK) &&
	    !wait_for_scoreboards(stream, mask))
		return false;

	switch (opcode) {
	/* There are no caches, resources are always free, and the heap never runs out. */
	case OP_NOP:
	case OP_WAIT:
	case OP_FLUSH_CACHE2:
	case OP_ERROR_BARRIER:
	case OP_REQ_RESOURCE:
	case OP_FINISH_TILING:
	case OP_SET_EXCEPTION_HANDLER:
		break;
	case OP_MOV48:
		set_reg64(stream, dst, instr & GENMASK_ULL(47, 0));
		break;
	case OP_MOV32:
		*reg32(stream, dst) = instr;
		break;
	case OP_ADD32:
		*reg32(stream, dst) = *reg32(stream, src0) + instr;
		break;
	case OP_ADD64:
		set_reg64(stream, dst, reg64(stream, src0) + (s32)instr);
		break;
	case OP_UMIN32:
		*reg32(stream, dst) = min(*reg32(stream, src0), *reg32(stream, src1));
		break;
	case OP_LOAD_MULTIPLE:
	case OP_STORE_MULTIPLE:
		move_multiple(stream, dst, reg64(stream, src0) + (s16)instr, mask,
			      opcode == OP_LOAD_MULTIPLE);
		break;
	case OP_STORE_STATE:
		store_state(stream, reg64(stream, src0) + (s16)instr,
			    FIELD_GET(INSTR_SELECTOR, instr), now);
		break;
	case OP_BRANCH:
		if (holds(FIELD_GET(INSTR_CONDITION, instr), *reg32(stream, src0)))
			call->pc += (s16)instr * sizeof(instr);
		break;
	case OP_CALL:
		if (state->call_depth == MALI_CALL_DEPTH) {
			mali_stream_fatal(stream, EXCEPTION_CALL_STACK_OVERFLOW);
			break;
		}
		call = &state->calls[state->call_depth++];
		fallthrough;
	case OP_JUMP:
		call->pc = reg64(stream, src0);
		call->end = call->pc + *reg32(stream, src1);
		break;
	case OP_SET_SB_ENTRY:
		state->run_scoreboard = instr % MALI_SCOREBOARDS;
		break;
	case OP_RUN_COMPUTE:
	case OP_RUN_COMPUTE_INDIRECT:
		run(stream, GPUSIM_COMPUTE, mali_cost_compute(stream));
		break;
	case OP_RUN_IDVS:
	case OP_RUN_TILING:
		run(stream, GPUSIM_TILER, mali_cost_draw(stream));
		break;
	case OP_RUN_FULLSCREEN:
		run(stream, GPUSIM_TILER, mali_cost_fullscreen(stream));
		break;
	case OP_RUN_FRAGMENT:
		run(stream, GPUSIM_FRAGMENT, mali_cost_fragment(stream));
		break;
	case OP_HEAP_SET:
		stream->output->heap_address = reg64(stream, src0);
		break;
	case OP_HEAP_OPERATION:
		count_heap_operation(stream->output, FIELD_GET(INSTR_SELECTOR, instr));
		break;
	case OP_FINISH_FRAGMENT:
		if (instr & COUNTS_FRAGMENT_END)
			count_heap_operation(stream->output, HEAP_FRAGMENT_END);
		break;
	case OP_SYNC_ADD32:
	case OP_SYNC_SET32:
		sync_update(stream, instr, false, opcode == OP_SYNC_ADD32, now);
		break;
	case OP_SYNC_ADD64:
	case OP_SYNC_SET64:
		sync_update(stream, instr, true, opcode == OP_SYNC_ADD64, now);
		break;
	case OP_SYNC_WAIT32:
	case OP_SYNC_WAIT64:
		return sync_wait(stream, instr, opcode == OP_SYNC_WAIT64);
	case GPUSIM_MALI_OPCODE:
		return act(stream, dst, instr >> 32, instr);
	default:
		pr_err("gpusim: unknown Mali opcode %u in %#018llx\n", opcode, instr);
		mali_stream_fatal(stream, EXCEPTION_INVALID_INSTRUCTION);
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

static bool ring_is_empty(const struct mali_stream *stream)
{
	return stream->ring_output->extract == stream->insert;
}

bool mali_stream_is_idle(const struct mali_stream *stream)
{
	return ring_is_empty(stream) ||
	       (stream->state.sync.waiting && !mali_busy_scoreboards(stream));
}

/* Returns false if the stream has to wait, and try again. */
static bool execute_next(struct mali_stream *stream, ktime_t now)
{
	struct mali_stream_state *state = &stream->state;
	u64 *extract = &stream->ring_output->extract, instr;
	struct mali_call ring = {
		.pc = stream->input->ringbuf_base + (u32)*extract % stream->input->ringbuf_size,
	};
	struct mali_call *call;
	const u64 *word;

	while (state->call_depth &&
	       state->calls[state->call_depth - 1].pc >= state->calls[state->call_depth - 1].end)
		state->call_depth--;

	call = state->call_depth ? &state->calls[state->call_depth - 1] : &ring;
	word = mali_stream_memory(stream, call->pc, sizeof(instr));
	if (!word)
		return false;

	instr = READ_ONCE(*word);
	call->pc += sizeof(instr);
	if (!execute(stream, instr, call, now)) {
		call->pc -= sizeof(instr);
		return false;
	}

	if (call == &ring) {
		WRITE_ONCE(*extract, *extract + sizeof(instr));
		record_ring_word(stream, instr);
	}

	return true;
}

/* On real time the model is slower than a stream that loops, and would never catch up. */
static void end_slice(struct mali_stream *stream, ktime_t now)
{
	run(stream, MALI_STREAM_WORK, INSTRS_PER_SLICE);
	stream->state.works[MALI_STREAM_WORK].end += 2 * (ktime_get() - now);
}

void mali_stream_run(struct mali_stream *stream, ktime_t now)
{
	const struct mali_stream_state *state = &stream->state;
	unsigned int count = 0;

	mali_work_step(stream, now);
	while (!state->dead && !state->works[MALI_STREAM_WORK].pending && !ring_is_empty(stream) &&
	       execute_next(stream, now))
		if (++count == INSTRS_PER_SLICE)
			end_slice(stream, now);
}
