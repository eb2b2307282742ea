/* SPDX-License-Identifier: GPL-2.0 */

#ifndef GPUSIM_MALI_H
#define GPUSIM_MALI_H

#include "model.h"
#include "panthor/panthor_fw.h"

#define MALI_MAX_GROUPS		8
#define MALI_STREAMS		8
#define MALI_ADDRESS_SPACES	8
#define MALI_STREAM_REGS	96
#define MALI_SCOREBOARDS	8
#define MALI_CALL_DEPTH		8
#define MALI_MAX_PRIORITY	15
#define MALI_MCU_SPACE		0

enum mali_irq_line { MALI_IRQ_JOB, MALI_IRQ_MMU, MALI_IRQ_GPU, MALI_IRQ_LINES };
enum mali_mcu_status { MCU_DISABLED, MCU_ENABLED, MCU_HALTED };

/* There is a slot for each unit's work, and a last one for work that blocks the stream. */
enum { MALI_STREAM_WORK = GPUSIM_MALI_UNITS, MALI_WORKS };

/* Work that a stream has started. */
struct mali_work {
	/* While it runs, when it ends. Otherwise, how long it has left. */
	ktime_t end;
	u16 tag;
	/* The scoreboard slots that are busy until then. */
	u16 scoreboards;
	u8 action;
	/* The unit that it needs, or MALI_STREAM_WORK for none. */
	u8 unit;
	bool pending, running;
};

/* The rest of a called stream. */
struct mali_call {
	u64 pc, end;
};

struct mali_sync_wait {
	u64 address, value;
	bool waiting, greater, wide;
};

struct mali_store {
	u64 address, value;
};

/* All that a suspended stream keeps, in the driver's suspend buffer. */
struct mali_stream_state {
	u32 regs[MALI_STREAM_REGS];
	struct mali_call calls[MALI_CALL_DEPTH];
	u8 call_depth;
	struct mali_work works[MALI_WORKS];
	/* The scoreboard slot that the next RUN takes. */
	u8 run_scoreboard;
	struct mali_sync_wait sync;
	/* The job's samples; they reach memory at a WAIT. */
	struct mali_store stores[4];
	u8 stores_made, stores_landed;
	/* What a forging stream adds to the closing ones. */
	s32 closing_shift;
	bool dead;
};

struct mali_stream {
	struct mali_group *group;
	struct panthor_fw_cs_input_iface *input;
	struct panthor_fw_cs_output_iface *output;
	struct panthor_fw_ringbuf_input_iface *ring_input;
	struct panthor_fw_ringbuf_output_iface *ring_output;
	/* How much of the ring the last doorbell announced. */
	u64 insert;
	bool started;
	struct mali_stream_state state;
	struct gpusim_ring_record fetched;
};

struct mali_group {
	struct panthor_fw_csg_input_iface *input;
	struct panthor_fw_csg_output_iface *output;
	struct mali_stream streams[MALI_STREAMS];
	unsigned int works_running, priority;
	/* When the firmware will have saved or restored it, or 0. */
	ktime_t switch_end;
	/* When the firmware gets to the driver's requests, or 0. */
	ktime_t answer_time;
	bool running, idle;
};

struct mali {
	struct gpusim_device device;
	unsigned int group_count;
	u32 timer_rate;

	struct {
		u32 raw, mask;
	} irqs[MALI_IRQ_LINES];
	struct {
		u32 regs[16];
		u64 page_table;
	} spaces[MALI_ADDRESS_SPACES];
	bool l2_on;
	ktime_t timestamp_read;
	unsigned int groups_at_work, brief_steps;

	enum mali_mcu_status mcu;
	struct panthor_fw_global_input_iface *input;
	struct panthor_fw_global_output_iface *output;
	struct mali_group groups[MALI_MAX_GROUPS];
};

extern struct mali mali;
extern const struct gpusim_device_ops mali_ops;

u64 mali_timestamp(ktime_t now);
u64 mali_cycle_count(ktime_t now);
void mali_raise(enum mali_irq_line line, u32 bits);

u32 mali_mmu_read(u32 offset);
void mali_mmu_write(u32 offset, u32 value);
u64 mali_stream_page_table(const struct mali_stream *stream);
void *mali_translate(unsigned int space, u64 address);
void *mali_stream_memory(struct mali_stream *stream, u64 address, unsigned int size);

void mali_firmware_boot(void);
void mali_firmware_stop(void);
void mali_firmware_doorbell(unsigned int doorbell);
void mali_firmware_step(struct gpusim_device *device, ktime_t now);
void mali_group_event(struct mali_group *group, u32 event);
void mali_stream_fault(struct mali_stream *stream, u32 exception);
void mali_stream_fatal(struct mali_stream *stream, u32 exception);

void mali_work_add(struct mali_stream *stream, unsigned int index, struct mali_work work);
void mali_work_step(struct mali_stream *stream, ktime_t now);
void mali_work_pause(struct mali_stream *stream, ktime_t now);
void mali_work_arbitrate(ktime_t now);
u16 mali_busy_scoreboards(const struct mali_stream *stream);

u64 mali_cost_draw(struct mali_stream *stream);
u64 mali_cost_fullscreen(struct mali_stream *stream);
u64 mali_cost_fragment(struct mali_stream *stream);
u64 mali_cost_compute(struct mali_stream *stream);

void mali_stream_run(struct mali_stream *stream, ktime_t now);
bool mali_stream_is_idle(const struct mali_stream *stream);

#endif
