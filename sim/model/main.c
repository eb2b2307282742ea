// SPDX-License-Identifier: GPL-2.0
/* The module, and the parameters that control it. None of it needs debugfs. */

#include <linux/delay.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/prandom.h>

#include "bus.h"
#include "model.h"

/* Negative: as long as the GPU itself takes. */
static int pickup_ns = -1;
module_param(pickup_ns, int, 0600);

u64 gpusim_pickup_delay(u64 own_ns)
{
	return pickup_ns < 0 ? own_ns : pickup_ns;
}

static u32 irq_delay_ns = GPUSIM_IRQ_DELAY_NS;
module_param(irq_delay_ns, uint, 0600);

/* If it is above irq_delay_ns, each delay is a random one between the two. */
static u32 irq_delay_max_ns;
module_param(irq_delay_max_ns, uint, 0600);

static u32 seed = 1;
module_param(seed, uint, 0444);

static struct rnd_state delays, drivers_numbers;

u32 gpusim_random(void)
{
	guard(gpusim)();
	return prandom_u32_state(&drivers_numbers);
}
EXPORT_SYMBOL_GPL(gpusim_random);

u32 gpusim_irq_delay(void)
{
	if (irq_delay_max_ns <= irq_delay_ns)
		return irq_delay_ns;

	return irq_delay_ns +
	       reciprocal_scale(prandom_u32_state(&delays), irq_delay_max_ns - irq_delay_ns);
}

bool gpusim_irq_holds_timers;
module_param_named(irq_holds_timers, gpusim_irq_holds_timers, bool, 0600);

bool gpusim_drop_samples;
module_param_named(drop_samples, gpusim_drop_samples, bool, 0600);

bool gpusim_broken_clocks;
module_param_named(broken_clocks, gpusim_broken_clocks, bool, 0600);

bool gpusim_power_domains = true;
module_param_named(power_domains, gpusim_power_domains, bool, 0600);

unsigned long gpusim_lowest_clock_hz;
module_param_named(lowest_clock_hz, gpusim_lowest_clock_hz, ulong, 0600);

unsigned int gpusim_clock_delay_ms;
module_param_named(clock_delay_ms, gpusim_clock_delay_ms, uint, 0600);

unsigned int gpusim_barrier_stall_us;
module_param_named(barrier_stall_us, gpusim_barrier_stall_us, uint, 0600);

unsigned int gpusim_read_stall_ms;
module_param_named(read_stall_ms, gpusim_read_stall_ms, uint, 0600);

static int set_vivante(const char *board, const struct kernel_param *param)
{
	return vivante_plug(board);
}
module_param_call(vivante, set_vivante, NULL, NULL, 0200);

static int set_mali(const char *board, const struct kernel_param *param)
{
	return mali_plug(board);
}
module_param_call(mali, set_mali, NULL, NULL, 0200);

/* Makes every timer and interrupt late. */
static int set_stall(const char *text, const struct kernel_param *param)
{
	unsigned int ms;
	int ret = kstrtouint(text, 0, &ms);

	if (ret)
		return ret;

	guard(irqsave)();
	mdelay(ms);
	return 0;
}
module_param_call(stall_ms, set_stall, NULL, NULL, 0200);

static struct miscdevice record = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "gpusim",
	.fops = &gpusim_record_fops,
};

/* There is no exit, since the guest never needs one. */
static int __init gpusim_init(void)
{
	int ret = gpusim_clock_init() ?: gpusim_bus_init() ?: gpusim_irq_init() ?:
		  misc_register(&record);

	if (ret)
		return ret;

	prandom_seed_state(&delays, seed);
	prandom_seed_state(&drivers_numbers, ~seed);
	gpusim_watchdog_start();
	return 0;
}
module_init(gpusim_init);

MODULE_DESCRIPTION("Simulated Vivante and Mali GPUs");
MODULE_LICENSE("GPL");
