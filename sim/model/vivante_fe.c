// SPDX-License-Identifier: GPL-2.0
/* A Vivante core's front end, which runs the ring and feeds the pipeline. */

#include "vivante.h"

#define MAX_RECTANGLES		256
/* To fetch the LINK after a WAIT, and the WAIT again. */
#define POLL_FETCH_CYCLES	16

static u32 fetch(const struct vivante_core *core, u32 offset)
{
	const u32 *word = vivante_translate(core, core->pc + offset);

	if (WARN(!word, "gpusim: Vivante command at unmapped address %#x\n", core->pc + offset))
		return VIV_FE_END_HEADER_OP_END;

	return smp_load_acquire(word); /* a command's header is written last */
}

static void raise_event(struct vivante_core *core, u32 event)
{
	core->events |= event;
	gpusim_raise_irq(&core->device, 0);
}

/* A job that says how long it takes. It has the pipeline to itself. */
static void start_work(struct vivante_core *core, u32 action, u32 tag)
{
	struct vivante_load *load = &core->pixels.next;
	ktime_t length = (u64)core->argument * NSEC_PER_USEC;

	core->action = action;
	core->draining = true;
	core->tag = tag;
	if (!length && action != GPUSIM_HANG)
		return;

	load->tag = tag;
	load->ns[VIVANTE_FE] = action == GPUSIM_HANG ? KTIME_MAX : length;
	for (unsigned int unit = VIVANTE_FE + 1; unit < GPUSIM_UNITS; unit++)
		if (core->shares[unit])
			load->ns[unit] = action == GPUSIM_HANG ? KTIME_MAX :
					 div_u64(length * min(core->shares[unit], 100), 100);
}

/* After a fault the core hangs for every client, until it is reset. */
static void fault(struct vivante_core *core, ktime_t now)
{
	start_work(core, GPUSIM_HANG, core->tag);
	vivante_pipeline_step(core, now);
	core->regs[VIVS_MMUv2_STATUS / 4] = core->exception;
	core->regs[VIVS_MMUv2_SEC_STATUS / 4] = core->exception;
	raise_event(core, VIVS_HI_INTR_ACKNOWLEDGE_MMU_EXCEPTION);
}

static void end_occlusion_query(struct vivante_core *core)
{
	core->exception = vivante_write_memory(core, core->states.query_address,
					       core->states.query_pixels);
	if (core->exception) {
		core->action = GPUSIM_FAULT;
		core->tag = GPUSIM_NO_TAG;
		core->draining = true;
	}
}

static void load_state(struct vivante_core *core, u32 state, u32 value)
{
	switch (state) {
	case VIVS_GL_EVENT:
		raise_event(core, BIT(value & VIVS_GL_EVENT_EVENT_ID__MASK));
		break;
	case GPUSIM_VIVANTE_SHARES ... GPUSIM_VIVANTE_ARG - 4:
		memcpy(&core->shares[state - GPUSIM_VIVANTE_SHARES], &value, sizeof(value));
		break;
	case GPUSIM_VIVANTE_ARG:
		core->argument = value;
		break;
	case GPUSIM_VIVANTE_ACTION:
		core->exception = VIVANTE_PAGE_NOT_PRESENT;
		start_work(core, value >> 16, value & 0xffff);
		break;
	case VIVS_GL_OCCLUSION_QUERY_ADDR:
		core->states.query_address = value;
		core->states.query_pixels = 0;
		break;
	case VIVS_GL_OCCLUSION_QUERY_CONTROL:
		end_occlusion_query(core);
		break;
	default:
		vivante_mmu_load_state(core, state, value);
		vivante_cost_load_state(core, state, value);
	}
}

/* The older draw commands count primitives. */
static u64 vertices_of(u32 type, u32 primitives)
{
	switch (type & 0xff) {
	case PRIMITIVE_TYPE_LINES:
		return 2ULL * primitives;
	case PRIMITIVE_TYPE_TRIANGLES:
		return 3ULL * primitives;
	default:
		return primitives;
	}
}

static u64 instanced_vertices(u32 header, u32 counts)
{
	u64 high = FIELD_GET(VIV_FE_DRAW_INSTANCED_COUNT_INSTANCE_COUNT_HI__MASK, counts);
	u64 low = header & VIV_FE_DRAW_INSTANCED_HEADER_INSTANCE_COUNT_LO__MASK;

	return (high << 16 | low) * (counts & VIV_FE_DRAW_INSTANCED_COUNT_VERTEX_COUNT__MASK);
}

static bool at_wait_loop(const struct vivante_core *core)
{
	return fetch(core, 0) >> 27 == FE_OPCODE_WAIT && fetch(core, 8) >> 27 == FE_OPCODE_LINK &&
	       fetch(core, 12) == core->pc;
}

/* Returns how far to move the program counter. */
static u32 execute(struct vivante_core *core, ktime_t now)
{
	u32 command = fetch(core, 0), opcode = command >> 27, count, address;

	/* Vivante's driver pads an NPU's streams with zeros, and so does Mesa. */
	if (!command && core->identity->is_npu)
		return 8;

	switch (opcode) {
	case FE_OPCODE_LOAD_STATE:
		count = FIELD_GET(VIV_FE_LOAD_STATE_HEADER_COUNT__MASK, command) ?: 1024;
		address = FIELD_GET(VIV_FE_LOAD_STATE_HEADER_OFFSET__MASK, command) * 4;
		for (u32 i = 0; i < count; i++)
			load_state(core, address + i * 4, fetch(core, 4 + i * 4));
		return ALIGN(4 + count * 4, 8);
	case FE_OPCODE_DRAW_PRIMITIVES:
	case FE_OPCODE_DRAW_INDEXED_PRIMITIVES:
		vivante_cost_draw(core, vertices_of(fetch(core, 4), fetch(core, 12)));
		return opcode == FE_OPCODE_DRAW_PRIMITIVES ? 16 : 24;
	case FE_OPCODE_DRAW_INSTANCED:
		vivante_cost_draw(core, instanced_vertices(command, fetch(core, 4)));
		return 16;
	case FE_OPCODE_DRAW_INDIRECT:
		address = fetch(core, 4);
		vivante_cost_draw(core, (u64)vivante_read_memory(core, address) *
					vivante_read_memory(core, address + 4));
		return 8;
	case FE_OPCODE_DRAW_2D:
		count = FIELD_GET(VIV_FE_DRAW_2D_HEADER_COUNT__MASK, command) ?: MAX_RECTANGLES;
		for (u32 i = 1; i <= count; i++)
			vivante_cost_rectangle(core, fetch(core, i * 8), fetch(core, i * 8 + 4));
		return 8 + count * 8;
	case FE_OPCODE_STALL:
		core->draining = true;
		return 8;
	case FE_OPCODE_NOP:
		return 8;
	case FE_OPCODE_LINK:
		return fetch(core, 4) - core->pc;
	case FE_OPCODE_WAIT:
		/* Otherwise it is being replaced, so fetch it again. */
		if (at_wait_loop(core)) {
			core->state = FE_WAITING;
			core->wait_start = now;
			core->wait_cycles = command & VIV_FE_WAIT_HEADER_DELAY__MASK;
		}
		return 0;
	case FE_OPCODE_END:
		core->state = FE_STOPPED;
		return 8;
	default:
		pr_err("gpusim: unknown Vivante opcode %u in %#010x at %#x\n", opcode, command,
		       core->pc);
		start_work(core, GPUSIM_HANG, GPUSIM_NO_TAG);
		return 0;
	}
}

static bool can_go_on(struct vivante_core *core, ktime_t now)
{
	if (!vivante_pipeline_step(core, now) || core->state != FE_RUNNING)
		return false;

	if (now < core->wake_time) {
		gpusim_wake_at(&core->device, core->wake_time);
		return false;
	}

	if (core->draining && vivante_pipeline_busy_units(core))
		return false;

	if (core->action == GPUSIM_FAULT) {
		fault(core, now);
		return false;
	}

	core->draining = false;
	return true;
}

void vivante_fe_step(struct gpusim_device *device, ktime_t now)
{
	struct vivante_core *core = to_vivante(device);

	for (unsigned int commands = 0; can_go_on(core, now); commands++) {
		if (WARN(commands > 100000, "gpusim: the Vivante ring loops at %#x\n", core->pc))
			core->state = FE_STOPPED;
		else
			core->pc += execute(core, now);
	}
}

static void run_after(struct vivante_core *core, ktime_t now, u64 ns)
{
	core->state = FE_RUNNING;
	core->wake_time = now + gpusim_pickup_delay(ns);
	gpusim_wake_at(&core->device, core->wake_time);
}

void vivante_fe_start(struct vivante_core *core, u32 address)
{
	if (WARN(core->state != FE_STOPPED, "gpusim: the running Vivante FE was started again\n"))
		return;

	core->pc = ALIGN_DOWN(address, 8);
	run_after(core, gpusim_now, vivante_cycles_to_ns(core, POLL_FETCH_CYCLES));
}

/* The CPU has written to memory. The FE will notice when its current WAIT is over. */
void vivante_fe_snoop(struct vivante_core *core)
{
	u64 period, waited;

	if (core->state != FE_WAITING || at_wait_loop(core))
		return;

	period = vivante_cycles_to_ns(core, core->wait_cycles + POLL_FETCH_CYCLES);
	div64_u64_rem(gpusim_now - core->wait_start, period, &waited);
	run_after(core, gpusim_now, period - waited);
}

void vivante_fe_reset(struct vivante_core *core)
{
	vivante_pipeline_reset(core, gpusim_now);
	core->state = FE_STOPPED;
	core->action = GPUSIM_RUN;
	core->states = (struct vivante_states){};
}

u32 vivante_fe_busy_units(const struct vivante_core *core)
{
	return vivante_pipeline_busy_units(core) |
	       (core->state == FE_STOPPED ? 0 : VIVANTE_FETCH_UNITS);
}

/*
 * The address moves on during long work, or the driver's hang check would reset
 * the core. It stays within the page, since the next one can be another job's.
 */
u32 vivante_fe_address(const struct vivante_core *core)
{
	if (!vivante_pipeline_busy_units(core) || core->action == GPUSIM_HANG)
		return core->pc;

	return ALIGN_DOWN(core->pc, SZ_4K) +
	       ALIGN_DOWN(core->pc + ktime_ms_delta(gpusim_now, core->work_start), 8) % SZ_4K;
}
