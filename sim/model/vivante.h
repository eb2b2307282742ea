/* SPDX-License-Identifier: GPL-2.0 */

#ifndef GPUSIM_VIVANTE_H
#define GPUSIM_VIVANTE_H

#include "etnaviv/cmdstream.xml.h"
#include "etnaviv/common.xml.h"
#include "etnaviv/state.xml.h"
#include "etnaviv/state_hi.xml.h"
#include "model.h"

#define VIVANTE_FULL_SCALE	64
/* These also run in the ring's WAIT loop, so they alone make no work. */
#define VIVANTE_FETCH_UNITS	(BIT(VIVANTE_FE) | BIT(VIVANTE_MC))

enum vivante_exception { VIVANTE_PAGE_NOT_PRESENT = 2, VIVANTE_WRITE_VIOLATION };

struct vivante_identity {
	u32 model, revision, product, customer, eco, features, minor_features[2];
	/* Bits of the idle register that read 0 because the unit is absent. */
	u32 absent_units;
	bool is_npu;
};

enum vivante_fe_state {
	FE_STOPPED,
	/* Spins on the WAIT at pc. */
	FE_WAITING,
	/* Fetches from pc, from the wake time on, as fast as the pipeline allows. */
	FE_RUNNING,
};

/* How long one operation keeps each unit of a stage busy. */
struct vivante_load {
	ktime_t ns[GPUSIM_UNITS];
	u32 tag;
};

struct vivante_stage {
	/* The operation that waits for the stage. */
	struct vivante_load next;
	/* The one in it. */
	ktime_t end[GPUSIM_UNITS];
	u32 busy_units, tag;
	/* The units that the record has as busy. */
	u32 recorded_units;
};

/* Those of the stream's states that bear on an operation's cost. */
struct vivante_states {
	u32 scissor[4], vs_length, ps_length;
	u32 rs_size, blt_size, blt_bytes, blt_tiles;
	u32 query_address;
	u64 query_pixels, tp_elements;
	bool textured;
};

struct vivante_core {
	struct gpusim_device device;
	const struct vivante_identity *identity;
	u32 regs[SZ_4K / 4];
	u32 events;
	u64 page_table;
	/* The FSCALE_VAL that was last loaded, or 0. */
	u32 loaded_scale;

	enum vivante_fe_state state;
	u32 pc, wait_cycles;
	ktime_t wake_time, wait_start;
	/* The FE stalls until the pipeline is empty. */
	bool draining;
	/* What the MMU will report once the action is GPUSIM_FAULT. */
	u32 exception;

	struct vivante_states states;
	struct vivante_stage geometry, pixels;
	ktime_t work_start;

	/* The cycle counters, scaled up, and the clock's count that they reach to. */
	u64 total_cycles, idle_cycles, counted_cycles;

	/* What the stream last loaded into the model's own states. */
	u8 shares[GPUSIM_VIVANTE_ARG - GPUSIM_VIVANTE_SHARES];
	u32 argument, action, tag;
};

static inline struct vivante_core *to_vivante(struct gpusim_device *device)
{
	return container_of(device, struct vivante_core, device);
}

extern const struct gpusim_device_ops vivante_ops;

const u32 *vivante_translate(const struct vivante_core *core, u32 address);
u32 vivante_read_memory(const struct vivante_core *core, u32 address);
u32 vivante_write_memory(const struct vivante_core *core, u32 address, u64 value);
void vivante_mmu_load_state(struct vivante_core *core, u32 state, u32 value);

void vivante_cost_load_state(struct vivante_core *core, u32 state, u32 value);
void vivante_cost_draw(struct vivante_core *core, u64 vertices);
void vivante_cost_rectangle(struct vivante_core *core, u32 top_left, u32 bottom_right);

void vivante_count_cycles(struct vivante_core *core, ktime_t now);
u32 vivante_clock_scale(const struct vivante_core *core);
u64 vivante_cycles_to_ns(const struct vivante_core *core, u64 cycles);
bool vivante_pipeline_step(struct vivante_core *core, ktime_t now);
u32 vivante_pipeline_busy_units(const struct vivante_core *core);
void vivante_pipeline_reset(struct vivante_core *core, ktime_t now);

void vivante_fe_start(struct vivante_core *core, u32 address);
void vivante_fe_step(struct gpusim_device *device, ktime_t now);
void vivante_fe_snoop(struct vivante_core *core);
void vivante_fe_reset(struct vivante_core *core);
u32 vivante_fe_busy_units(const struct vivante_core *core);
u32 vivante_fe_address(const struct vivante_core *core);

#endif
