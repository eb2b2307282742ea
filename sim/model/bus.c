// SPDX-License-Identifier: GPL-2.0
/* How the drivers reach the models' registers, and how the models reach memory. */

#include <linux/delay.h>
#include <linux/mm.h>

#include "bus.h"
#include "model.h"

#define MMIO_SIZE	SZ_4M
/* The offset of the Mali's LATEST_FLUSH register. */
#define USER_PAGE	0x10000

/* The Mali's registers come first. It is no part of iomem_resource, because it overlaps RAM. */
static struct resource window = DEFINE_RES_MEM_NAMED(0, 0, "gpusim");

/* Mesa maps LATEST_FLUSH, so the window is placed such that this register falls on a real page. */
int gpusim_bus_init(void)
{
	struct page *page = alloc_page(GFP_KERNEL | __GFP_ZERO);

	if (!page)
		return -ENOMEM;

	window.start = page_to_phys(page) - USER_PAGE;
	window.end = window.start + GPUSIM_DEVICES * MMIO_SIZE - 1;
	return 0;
}

struct resource gpusim_registers(const struct gpusim_device *device)
{
	resource_size_t start = window.start + (GPUSIM_MALI - device->index) * MMIO_SIZE;
	struct resource registers = DEFINE_RES_MEM(start, MMIO_SIZE);

	registers.parent = &window;
	return registers;
}

static void unmap(void *data)
{
	struct gpusim_device *device = data;

	guard(gpusim)();
	device->mapped = false;
}

/* The address only names the device. An access that bypasses the models faults. */
void __iomem *gpusim_ioremap(struct platform_device *pdev, unsigned int index,
			     struct resource **resource)
{
	struct gpusim_device *device = gpusim_devices[pdev->id];
	int ret = devm_add_action(&pdev->dev, unmap, device);

	if (ret)
		return IOMEM_ERR_PTR(ret);

	if (resource)
		*resource = platform_get_resource(pdev, IORESOURCE_MEM, index);

	guard(gpusim)();
	device->mapped = true;
	return (void __iomem *)((device->index + 1UL) * MMIO_SIZE);
}
EXPORT_SYMBOL_GPL(gpusim_ioremap);

/* The device that answers at @address, or NULL where silicon would hang or fault. */
static struct gpusim_device *decode(const void __iomem *address, u32 *reg)
{
	unsigned long index = (unsigned long)address / MMIO_SIZE - 1;
	struct gpusim_device *device = index < GPUSIM_DEVICES ? gpusim_devices[index] : NULL;

	*reg = (unsigned long)address % MMIO_SIZE;
	if (WARN(!device || !device->mapped, "gpusim: register %#x is not mapped\n", *reg))
		return NULL;

	gpusim_run_until(device, ktime_get());
	device->counts.register_accesses++;
	if (WARN(!device->clock_on, "gpusim: %s register %#x accessed with the clock off\n",
		 device->ops->name, *reg))
		return NULL;

	return device;
}

u32 gpusim_readl(const void __iomem *address)
{
	struct gpusim_device *device;
	u32 reg;

	/* As if the task were preempted here. */
	if (gpusim_read_stall_ms && in_task() && !irqs_disabled())
		msleep(xchg(&gpusim_read_stall_ms, 0));

	guard(gpusim_uncounted)();
	guard(gpusim)();
	device = decode(address, &reg);
	return device ? device->ops->read(device, reg) : 0;
}
EXPORT_SYMBOL_GPL(gpusim_readl);

void gpusim_writel(u32 value, void __iomem *address)
{
	struct gpusim_device *device;
	u32 reg;

	guard(gpusim_uncounted)();
	guard(gpusim)();
	device = decode(address, &reg);
	if (device)
		device->ops->write(device, reg, value);
}
EXPORT_SYMBOL_GPL(gpusim_writel);

/* The RAM at a bus address, or NULL. */
void *gpusim_ram(u64 address)
{
	if (address != (phys_addr_t)address || !pfn_valid(PHYS_PFN(address)))
		return NULL;

	return phys_to_virt(address);
}
