// SPDX-License-Identifier: GPL-2.0
/* Turns a model into a platform device: registers, interrupts and a clock. */

#include <linux/clkdev.h>
#include <linux/delay.h>
#include <linux/irq.h>
#include <linux/of.h>

#include "hrtimer_setup.h"
#include "model.h"

/* UML hands out its own interrupts from the bottom, and does not reserve them. */
#define LOWEST_IRQ	48

/* Hardware does not wait for a thread, which is where PREEMPT_RT runs other timers. */
#define TIMER_MODE	HRTIMER_MODE_ABS_HARD

struct gpusim_device *gpusim_devices[GPUSIM_DEVICES];

ktime_t gpusim_now;

static int first_irq;

int gpusim_irq_init(void)
{
	unsigned int count = GPUSIM_DEVICES * GPUSIM_MAX_IRQS;

	first_irq = irq_alloc_descs(-1, LOWEST_IRQ, count, NUMA_NO_NODE);
	if (first_irq < 0)
		return first_irq;

	for (unsigned int irq = first_irq; irq < first_irq + count; irq++) {
		irq_set_chip_and_handler(irq, &dummy_irq_chip, handle_simple_irq);
		irq_clear_status_flags(irq, IRQ_NOREQUEST);
	}

	return 0;
}

static unsigned int irq_number(const struct gpusim_device *device, unsigned int line)
{
	return first_irq + device->index * GPUSIM_MAX_IRQS + line;
}

/*
 * Hardware is on time even if the CPU, which runs the models, is late. So each step
 * happens at its own time, and all that are due before the CPU looks at the model.
 */
void gpusim_run_until(struct gpusim_device *device, ktime_t now)
{
	while (device->next_step <= now) {
		gpusim_now = device->next_step;
		device->next_step = KTIME_MAX;
		device->ops->step(device, gpusim_now);
	}

	gpusim_now = now;
}

/* Brings all models to the present, and returns the time of the next step. */
ktime_t gpusim_catch_up(void)
{
	ktime_t now = ktime_get(), next_step = KTIME_MAX;

	for (unsigned int i = 0; i < GPUSIM_DEVICES; i++) {
		if (gpusim_devices[i]) {
			gpusim_run_until(gpusim_devices[i], now);
			next_step = min(next_step, gpusim_devices[i]->next_step);
		}
	}

	gpusim_now = now;
	return next_step;
}

/* A CPU that wakes from deep idle runs nothing meanwhile, not even timers. The GPUs go on. */
static void hold_cpu_until(ktime_t due)
{
	while (ktime_get() < due) {
		ktime_t until;

		scoped_guard(gpusim)
			until = min(gpusim_catch_up(), due);
		ndelay(clamp(until - ktime_get(), 1, 10 * NSEC_PER_USEC));
	}
}

static enum hrtimer_restart deliver_irq(struct hrtimer *timer)
{
	struct gpusim_irq *irq = container_of(timer, struct gpusim_irq, timer);
	struct gpusim_device *device = irq->device;
	unsigned int line = irq - device->irqs;
	bool pending;

	scoped_guard(gpusim_uncounted)
		hold_cpu_until(irq->due);
	scoped_guard(gpusim) {
		pending = device->clock_on && device->ops->irq_pending(device, line);
		irq->due = 0;
	}
	if (pending)
		generic_handle_irq_safe(irq_number(device, line));

	return HRTIMER_NORESTART;
}

/* Events that arrive during the delay share the one interrupt. */
void gpusim_raise_irq(struct gpusim_device *device, unsigned int line)
{
	struct gpusim_irq *irq = &device->irqs[line];

	if (!device->ops->irq_pending(device, line) || irq->due)
		return;

	irq->due = gpusim_now + gpusim_irq_delay();
	hrtimer_start(&irq->timer, gpusim_irq_holds_timers ? gpusim_now : irq->due, TIMER_MODE);
}

static enum hrtimer_restart step(struct hrtimer *timer)
{
	guard(gpusim_uncounted)();
	guard(gpusim)();
	gpusim_catch_up();
	return HRTIMER_NORESTART;
}

void gpusim_wake_at(struct gpusim_device *device, ktime_t time)
{
	if (time < device->next_step) {
		device->next_step = time;
		hrtimer_start(&device->timer, time, TIMER_MODE);
	}
}

static u32 true_rate(const struct gpusim_device *device)
{
	return device->rate + device->rate / 100 * device->excess_percent;
}

u64 gpusim_cycles(const struct gpusim_device *device, ktime_t now)
{
	if (!device->clock_on || now < device->cycles_time)
		return device->cycles;

	return device->cycles + mul_u64_u32_div(now - device->cycles_time, true_rate(device),
						NSEC_PER_SEC);
}

u64 gpusim_cycles_to_ns(const struct gpusim_device *device, u64 cycles)
{
	/* A stream can ask for work without end; this much is over an hour. */
	return mul_u64_u32_div(min(cycles, BIT_ULL(42)), NSEC_PER_SEC, true_rate(device));
}

static struct gpusim_device *clock_device(struct clk_hw *clock)
{
	return container_of(clock, struct gpusim_device, clock);
}

static void clock_change(struct gpusim_device *device, bool on, unsigned long rate)
{
	guard(gpusim)();
	gpusim_run_until(device, ktime_get());
	WARN(!on && device->busy.users, "gpusim: %s lost its clock at work\n", device->ops->name);

	device->cycles = gpusim_cycles(device, gpusim_now);
	device->cycles_time = gpusim_now;
	device->counts.power_ups += on && !device->clock_on;
	device->counts.power_downs += !on && device->clock_on;
	if (!on && device->clock_on && gpusim_power_domains)
		device->ops->lose_power(device);
	device->clock_on = on;
	device->rate = rate;
}

static int clock_prepare(struct clk_hw *clock)
{
	if (gpusim_broken_clocks)
		return -EIO;
	if (gpusim_clock_delay_ms)
		msleep(gpusim_clock_delay_ms);

	clock_change(clock_device(clock), true, clock_device(clock)->rate);
	return 0;
}

static void clock_unprepare(struct clk_hw *clock)
{
	clock_change(clock_device(clock), false, clock_device(clock)->rate);
}

static int clock_set_rate(struct clk_hw *clock, unsigned long rate, unsigned long parent_rate)
{
	clock_change(clock_device(clock), clock_device(clock)->clock_on, rate);
	return 0;
}

static unsigned long clock_recalc_rate(struct clk_hw *clock, unsigned long parent_rate)
{
	return clock_device(clock)->rate;
}

static int clock_determine_rate(struct clk_hw *clock, struct clk_rate_request *request)
{
	request->rate = max(request->rate, gpusim_lowest_clock_hz);
	return 0;
}

static const struct clk_ops clock_ops = {
	.prepare = clock_prepare,
	.unprepare = clock_unprepare,
	.set_rate = clock_set_rate,
	.recalc_rate = clock_recalc_rate,
	.determine_rate = clock_determine_rate,
};

static int register_platform_device(struct gpusim_device *device)
{
	struct resource resources[1 + GPUSIM_MAX_IRQS] = { gpusim_registers(device) };
	struct device_node *node __free(device_node) = of_find_node_by_path(device->ops->of_path);
	struct platform_device *pdev;
	unsigned int line;
	int ret;

	for (line = 0; line < GPUSIM_MAX_IRQS && device->ops->irq_names[line]; line++)
		resources[1 + line] = DEFINE_RES_IRQ_NAMED(irq_number(device, line),
							   device->ops->irq_names[line]);

	pdev = platform_device_alloc(device->ops->name, device->index);
	if (!pdev)
		return -ENOMEM;

	/* The device drops this reference when it is released. */
	device_set_node(&pdev->dev, of_fwnode_handle(of_node_get(node)));
	ret = platform_device_add_resources(pdev, resources, 1 + line) ?: platform_device_add(pdev);
	if (ret)
		platform_device_put(pdev);
	else
		device->pdev = pdev;

	return ret;
}

/* @device must be zeroed. */
int gpusim_device_add(struct gpusim_device *device, const struct gpusim_device_ops *ops,
		      unsigned int index, unsigned long rate)
{
	char name[16];
	struct clk_init_data clock_init = {
		.name = name,
		.ops = &clock_ops,
		.flags = CLK_GET_RATE_NOCACHE,
	};
	int ret;

	device->ops = ops;
	device->index = index;
	device->rate = rate;
	device->next_step = KTIME_MAX;
	hrtimer_setup(&device->timer, step, CLOCK_MONOTONIC, TIMER_MODE);
	for (unsigned int line = 0; line < GPUSIM_MAX_IRQS; line++) {
		device->irqs[line].device = device;
		hrtimer_setup(&device->irqs[line].timer, deliver_irq, CLOCK_MONOTONIC, TIMER_MODE);
	}

	snprintf(name, sizeof(name), "%s.%u", ops->name, index);
	device->clock.init = &clock_init;
	ret = clk_hw_register(NULL, &device->clock);
	if (ret)
		return ret;

	scoped_guard(gpusim)
		gpusim_devices[index] = device;

	/* etnaviv asks for "core", and panthor for the clock without a name. */
	device->clock_lookup = clkdev_hw_create(&device->clock,
						index == GPUSIM_MALI ? NULL : "core", "%s", name);
	ret = device->clock_lookup ? register_platform_device(device) : -ENOMEM;
	if (ret)
		gpusim_device_remove(device);

	return ret;
}

/* Does nothing unless the device was added. */
void gpusim_device_remove(struct gpusim_device *device)
{
	if (gpusim_devices[device->index] != device)
		return;

	platform_device_unregister(device->pdev);
	scoped_guard(gpusim)
		gpusim_devices[device->index] = NULL;

	hrtimer_cancel(&device->timer);
	for (unsigned int line = 0; line < GPUSIM_MAX_IRQS; line++)
		hrtimer_cancel(&device->irqs[line].timer);

	if (device->clock_lookup)
		clkdev_drop(device->clock_lookup);
	clk_hw_unregister(&device->clock);
}
