/* SPDX-License-Identifier: GPL-2.0 */

#ifndef GPUSIM_VIVANTE_H
#define GPUSIM_VIVANTE_H

#include "etnaviv/cmdstream.xml.h"
#include "etnaviv/common.xml.h"
#include "etnaviv/state.xml.h"
#include "etnaviv/state_hi.xml.h"
#include "model.h"

struct vivante_identity {
	u32 model, revision, product, customer, eco, features;
	/* Bits of the idle register that read 0 because the unit is absent. */
	u32 absent_units;
};

enum vivante_fe_state {
	FE_STOPPED,
	/* Spins on the WAIT at pc. */
	FE_WAITING,
	/* Will fetch from pc at the wake time. */
	FE_FETCHING,
	/* At work until the wake time. */
	FE_WORKING,
	/* Only a reset helps. */
	FE_FAULTED,
};

struct vivante_core {
	struct gpusim_device device;
	const struct vivante_identity *identity;
	u32 regs[SZ_4K / 4];
	u32 events;
	u64 page_table;

	enum vivante_fe_state state;
	u32 pc;
	ktime_t wake_time, work_start;
	/* What the stream last loaded into the model's own states. */
	u32 units, argument, action, tag;
};

static inline struct vivante_core *to_vivante(struct gpusim_device *device)
{
	return container_of(device, struct vivante_core, device);
}

extern const struct gpusim_device_ops vivante_ops;

void vivante_fe_start(struct vivante_core *core, u32 address);
void vivante_fe_step(struct gpusim_device *device, ktime_t now);
void vivante_fe_snoop(struct vivante_core *core);
void vivante_fe_reset(struct vivante_core *core);
u32 vivante_fe_busy_units(const struct vivante_core *core);
u32 vivante_fe_address(const struct vivante_core *core);

#endif
