// SPDX-License-Identifier: GPL-2.0
/* The module, and the debugfs files that control it. */

#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "model.h"

DEFINE_RAW_SPINLOCK(gpusim_lock);

u32 gpusim_pickup_ns = 2000;
u32 gpusim_irq_delay_ns = 2000;
bool gpusim_drop_samples;

static DEFINE_MUTEX(plug_lock);

static ssize_t board_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	int (*plug)(const char *board) = file->private_data;
	char name[32] = "";

	if (size >= sizeof(name))
		return -EINVAL;
	if (copy_from_user(name, text, size))
		return -EFAULT;

	guard(mutex)(&plug_lock);
	return plug(strim(name)) ?: size;
}

static const struct file_operations board_fops = {
	.open = simple_open,
	.write = board_write,
};

/* Makes every timer and interrupt late. */
static int stall_set(void *unused, u64 ms)
{
	guard(irqsave)();
	mdelay(ms);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(stall_fops, NULL, stall_set, "%llu\n");

/* There is no exit, because a logic_iomem region cannot be removed. */
static int __init gpusim_init(void)
{
	struct dentry *dir;
	int ret;

	ret = gpusim_parts_init() ?: vivante_init();
	if (ret)
		return ret;

	dir = debugfs_create_dir("gpusim", NULL);
	debugfs_create_file("vivante", 0200, dir, vivante_plug, &board_fops);
	debugfs_create_file("mali", 0200, dir, mali_plug, &board_fops);
	debugfs_create_file("record", 0400, dir, NULL, &gpusim_record_fops);
	debugfs_create_file_unsafe("stall_ms", 0200, dir, NULL, &stall_fops);
	debugfs_create_u32("pickup_ns", 0600, dir, &gpusim_pickup_ns);
	debugfs_create_u32("irq_delay_ns", 0600, dir, &gpusim_irq_delay_ns);
	debugfs_create_bool("drop_samples", 0600, dir, &gpusim_drop_samples);
	return 0;
}
module_init(gpusim_init);

MODULE_DESCRIPTION("Simulated Vivante and Mali GPUs for User Mode Linux");
MODULE_LICENSE("GPL");
