// SPDX-License-Identifier: GPL-2.0
/* A Vivante core's front end, which fetches through the MMU and runs the ring. */

#include "vivante.h"

#define PTE_PRESENT		BIT(0)
#define PAGE_NOT_PRESENT	2

static u32 reg(const struct vivante_core *core, u32 address)
{
	return core->regs[address / 4];
}

static const u32 *translate(const struct vivante_core *core, u32 address)
{
	const u32 *entry;

	/* MMUv1 fetches commands through its linear window. */
	if (!reg(core, VIVS_MMUv2_CONTROL) && !reg(core, VIVS_MMUv2_SEC_CONTROL))
		return gpusim_ram(address + reg(core, VIVS_MC_MEMORY_BASE_ADDR_FE));

	entry = gpusim_ram(core->page_table + (address >> 22) * 4);
	if (!entry || !(*entry & PTE_PRESENT))
		return NULL;

	entry = gpusim_ram((*entry & ~0x3f) + ((address >> 12) & 0x3ff) * 4);
	if (!entry || !(*entry & PTE_PRESENT))
		return NULL;

	return gpusim_ram((*entry & ~0xfff) + (address & 0xfff));
}

static u32 fetch(const struct vivante_core *core, u32 offset)
{
	const u32 *word = translate(core, core->pc + offset);

	if (WARN(!word, "gpusim: Vivante command at unmapped address %#x\n", core->pc + offset))
		return VIV_FE_END_HEADER_OP_END;

	return smp_load_acquire(word); /* a command's header is written last */
}

static void set_state(struct vivante_core *core, enum vivante_fe_state state, ktime_t now)
{
	/* A core that has faulted is of no use to anybody else either. */
	bool was_busy = core->state == FE_WORKING || core->state == FE_FAULTED;
	bool busy = state == FE_WORKING || state == FE_FAULTED;

	if (busy != was_busy)
		gpusim_record_work(&core->device, core->tag, core->units, busy, now);
	core->state = state;
}

static void sleep_until(struct vivante_core *core, ktime_t time)
{
	core->wake_time = time;
	if (time != KTIME_MAX)
		gpusim_wake_at(&core->device, time);
}

static void raise_event(struct vivante_core *core, u32 event)
{
	core->events |= event;
	gpusim_raise_irq(&core->device, 0);
}

static void start_work(struct vivante_core *core, u32 value, ktime_t now)
{
	core->action = value >> 16;
	core->tag = value & 0xffff;
	core->work_start = now;
	if (core->action == GPUSIM_RUN && !core->argument)
		return;

	set_state(core, FE_WORKING, now);
	sleep_until(core, core->action == GPUSIM_HANG ? KTIME_MAX :
			  ktime_add_us(now, core->argument));
}

static void load_state(struct vivante_core *core, u32 state, u32 value, ktime_t now)
{
	const u64 *entry;

	switch (state) {
	case VIVS_GL_EVENT:
		raise_event(core, BIT(value & VIVS_GL_EVENT_EVENT_ID__MASK));
		break;
	case VIVS_MMUv2_CONFIGURATION:
		if (!reg(core, VIVS_MMUv2_PTA_CONTROL))
			core->page_table = value & VIVS_MMUv2_CONFIGURATION_ADDRESS__MASK;
		break;
	case VIVS_MMUv2_PTA_CONFIG:
		entry = gpusim_ram(reg(core, VIVS_MMUv2_PTA_ADDRESS_LOW) + (value & 0xffff) * 8);
		core->page_table = entry ? *entry : 0;
		break;
	case GPUSIM_VIVANTE_UNITS:
		core->units = value | VIVS_HI_IDLE_STATE_FE | VIVS_HI_IDLE_STATE_MC;
		core->units &= ~core->identity->absent_units;
		break;
	case GPUSIM_VIVANTE_ARG:
		core->argument = value;
		break;
	case GPUSIM_VIVANTE_ACTION:
		start_work(core, value, now);
		break;
	}
}

static bool at_wait_loop(const struct vivante_core *core)
{
	return fetch(core, 0) >> 27 == FE_OPCODE_WAIT && fetch(core, 8) >> 27 == FE_OPCODE_LINK &&
	       fetch(core, 12) == core->pc;
}

static void execute(struct vivante_core *core, ktime_t now)
{
	u32 command = fetch(core, 0), count, state;

	switch (command >> 27) {
	case FE_OPCODE_LOAD_STATE:
		count = (command >> 16) & 0x3ff;
		state = (command & 0xffff) * 4;
		for (u32 i = 0; i < count; i++)
			load_state(core, state + i * 4, fetch(core, 4 + i * 4), now);
		core->pc += ALIGN(4 + count * 4, 8);
		break;
	case FE_OPCODE_LINK:
		core->pc = fetch(core, 4);
		break;
	case FE_OPCODE_WAIT:
		/* Otherwise it is being replaced, so fetch it again. */
		if (at_wait_loop(core))
			set_state(core, FE_WAITING, now);
		break;
	case FE_OPCODE_END:
		set_state(core, FE_STOPPED, now);
		fallthrough;
	case FE_OPCODE_NOP:
	case FE_OPCODE_STALL:
		core->pc += 8;
		break;
	default:
		WARN(1, "gpusim: unknown Vivante command %#x at %#x\n", command, core->pc);
		set_state(core, FE_STOPPED, now);
	}
}

void vivante_fe_step(struct gpusim_device *device, ktime_t now)
{
	struct vivante_core *core = to_vivante(device);

	if (core->state != FE_FETCHING && core->state != FE_WORKING)
		return;

	if (now < core->wake_time) {
		sleep_until(core, core->wake_time);
		return;
	}

	if (core->state == FE_WORKING && core->action == GPUSIM_FAULT) {
		core->regs[VIVS_MMUv2_STATUS / 4] = PAGE_NOT_PRESENT;
		core->regs[VIVS_MMUv2_SEC_STATUS / 4] = PAGE_NOT_PRESENT;
		set_state(core, FE_FAULTED, now);
		raise_event(core, VIVS_HI_INTR_ACKNOWLEDGE_MMU_EXCEPTION);
		return;
	}

	set_state(core, FE_FETCHING, now);
	for (unsigned int commands = 0; core->state == FE_FETCHING; commands++) {
		if (WARN(commands > 100000, "gpusim: the Vivante ring loops at %#x\n", core->pc))
			set_state(core, FE_STOPPED, now);
		else
			execute(core, now);
	}
}

static void resume_fetching(struct vivante_core *core)
{
	ktime_t now = ktime_get();

	set_state(core, FE_FETCHING, now);
	sleep_until(core, now + gpusim_pickup_ns);
}

void vivante_fe_start(struct vivante_core *core, u32 address)
{
	if (WARN(core->state != FE_STOPPED, "gpusim: the running Vivante FE was started again\n"))
		return;

	core->pc = ALIGN_DOWN(address, 8);
	resume_fetching(core);
}

/* The CPU has written to memory. */
void vivante_fe_snoop(struct vivante_core *core)
{
	if (core->state == FE_WAITING && !at_wait_loop(core))
		resume_fetching(core);
}

void vivante_fe_reset(struct vivante_core *core)
{
	set_state(core, FE_STOPPED, ktime_get());
}

u32 vivante_fe_busy_units(const struct vivante_core *core)
{
	switch (core->state) {
	case FE_STOPPED:
		return 0;
	case FE_WAITING:
	case FE_FETCHING:
		return VIVS_HI_IDLE_STATE_FE | VIVS_HI_IDLE_STATE_MC;
	default:
		return core->units;
	}
}

/* Long work stands for a long stream, so it shows progress to the hang check. */
u32 vivante_fe_address(const struct vivante_core *core)
{
	if (core->state != FE_WORKING || core->action == GPUSIM_HANG)
		return core->pc;

	return core->pc + 8 * ktime_ms_delta(ktime_get(), core->work_start);
}
