/* SPDX-License-Identifier: GPL-2.0 */
/* What the two models share. */

#ifndef GPUSIM_MODEL_H
#define GPUSIM_MODEL_H

#include <linux/bitfield.h>
#include <linux/cleanup.h>
#include <linux/clk-provider.h>
#include <linux/hrtimer.h>
#include <linux/platform_device.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>

#include "gpusim.h"
#include "instructions.h"

int gpusim_clock_init(void);
unsigned long gpusim_enter(void);
void gpusim_leave(unsigned long flags);

/* Protects the state of all models and the record, and keeps their work off the clock. */
DEFINE_LOCK_GUARD_0(gpusim, _T->flags = gpusim_enter(), gpusim_leave(_T->flags),
		    unsigned long flags)

/* The time of the model that is running. See gpusim_run_until(). */
extern ktime_t gpusim_now;

/* Module parameters. */
u64 gpusim_pickup_delay(u64 own_ns);
u32 gpusim_irq_delay(void);
extern bool gpusim_irq_holds_timers;
extern bool gpusim_drop_samples;
extern bool gpusim_broken_clocks;
extern bool gpusim_power_domains;
extern unsigned long gpusim_lowest_clock_hz;
extern unsigned int gpusim_clock_delay_ms;
extern unsigned int gpusim_barrier_stall_us;
extern unsigned int gpusim_read_stall_ms;

/* Adds up how far a counter moves while at least one user is at work. */
struct gpusim_meter {
	unsigned int users;
	u64 since, total;
};

void gpusim_meter_switch(struct gpusim_meter *meter, bool on, u64 counter);

struct gpusim_client {
	struct gpusim_meter ns[GPUSIM_DEVICES], cycles;
};

extern struct gpusim_client gpusim_clients[GPUSIM_TAGS];
extern struct gpusim_ring_record gpusim_last_ring;
extern const struct file_operations gpusim_record_fops;

#define GPUSIM_MAX_IRQS	3

struct gpusim_irq {
	struct gpusim_device *device;
	struct hrtimer timer;
	/* The handler runs no sooner than this. */
	ktime_t due;
};

struct gpusim_device_ops {
	const char *name;
	const char *of_path;
	const char *irq_names[GPUSIM_MAX_IRQS];
	u32 (*read)(struct gpusim_device *device, u32 reg);
	void (*write)(struct gpusim_device *device, u32 reg, u32 value);
	bool (*irq_pending)(struct gpusim_device *device, unsigned int line);
	/* Called at the time given to gpusim_wake_at(). */
	void (*step)(struct gpusim_device *device, ktime_t now);
	/* The power domain goes off with the clock. */
	void (*lose_power)(struct gpusim_device *device);
};

/* A block of registers with a clock, interrupt lines and a timer to run on. */
struct gpusim_device {
	const struct gpusim_device_ops *ops;
	unsigned int index;
	struct platform_device *pdev;
	/* A driver has its registers mapped. */
	bool mapped;
	/* The time of the model's next step, or KTIME_MAX. */
	ktime_t next_step;
	struct hrtimer timer;
	struct gpusim_irq irqs[GPUSIM_MAX_IRQS];

	struct clk_hw clock;
	struct clk_lookup *clock_lookup;
	bool clock_on;
	unsigned long rate;
	/* The clock runs this much faster than it says. */
	unsigned int excess_percent;
	/* The clock had made this many cycles at that time. */
	u64 cycles;
	ktime_t cycles_time;

	struct gpusim_meter busy, overlap, units[GPUSIM_UNITS];
	struct gpusim_device_record counts;
};

extern struct gpusim_device *gpusim_devices[GPUSIM_DEVICES];

int gpusim_bus_init(void);
struct resource gpusim_registers(const struct gpusim_device *device);
void *gpusim_ram(u64 address);

void gpusim_watchdog_start(void);

int gpusim_irq_init(void);
int gpusim_device_add(struct gpusim_device *device, const struct gpusim_device_ops *ops,
		      unsigned int index, unsigned long rate);
void gpusim_device_remove(struct gpusim_device *device);
void gpusim_wake_at(struct gpusim_device *device, ktime_t time);
void gpusim_run_until(struct gpusim_device *device, ktime_t now);
ktime_t gpusim_catch_up(void);
void gpusim_raise_irq(struct gpusim_device *device, unsigned int line);
u64 gpusim_cycles(const struct gpusim_device *device, ktime_t now);
u64 gpusim_cycles_to_ns(const struct gpusim_device *device, u64 cycles);
u32 gpusim_space_tag(u64 page_table);
void gpusim_record_work(struct gpusim_device *device, u32 tag, bool on, ktime_t now);

int vivante_plug(const char *board);
int mali_plug(const char *board);

#endif
