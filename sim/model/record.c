// SPDX-License-Identifier: GPL-2.0
/* The models' own record of what ran when: the truth in every test. */

#include <linux/fs.h>
#include <linux/uaccess.h>

#include "model.h"

struct gpusim_client gpusim_clients[GPUSIM_TAGS];
struct gpusim_ring_record gpusim_last_ring;

void gpusim_meter_switch(struct gpusim_meter *meter, bool on, u64 counter)
{
	if (on && !meter->users++)
		meter->since = counter;
	if (!on && !--meter->users)
		meter->total += counter - meter->since;
}

static u64 meter_read(const struct gpusim_meter *meter, u64 counter)
{
	return meter->total + (meter->users ? counter - meter->since : 0);
}

/* Work with the given tag starts or stops on a device. */
void gpusim_record_work(struct gpusim_device *device, u32 tag, bool on, ktime_t now)
{
	struct gpusim_client *client = &gpusim_clients[tag % GPUSIM_TAGS];

	gpusim_meter_switch(&client->ns[device->index], on, now);
	gpusim_meter_switch(&device->busy, on, now);
	if (device->index == GPUSIM_MALI)
		gpusim_meter_switch(&client->cycles, on, gpusim_cycles(device, now));
}

/* Hands out the tags from @first to @last in turn, each with an empty record. */
static u32 next_tag(u32 *tag, u32 first, u32 last)
{
	struct gpusim_client *client;

	*tag = *tag >= first && *tag < last ? *tag + 1 : first;
	client = &gpusim_clients[*tag];
	client->cycles.total = 0;
	for (unsigned int i = 0; i < GPUSIM_DEVICES; i++)
		client->ns[i].total = 0;

	return *tag;
}

static int new_tag(void)
{
	static u32 tag;

	return next_tag(&tag, GPUSIM_SPACE_TAGS + 1, GPUSIM_TAGS - 1);
}

/* Address spaces get the tags from 1 on, in the order of their first work. */
u32 gpusim_space_tag(u64 page_table)
{
	static u64 page_tables[GPUSIM_SPACE_TAGS + 1];
	static u32 newest;

	if (!page_table)
		return GPUSIM_NO_TAG;

	for (u32 tag = 1; tag <= GPUSIM_SPACE_TAGS; tag++)
		if (page_tables[tag] == page_table)
			return tag;

	page_tables[next_tag(&newest, 1, GPUSIM_SPACE_TAGS)] = page_table;
	return newest;
}

static int get_client(struct gpusim_client_record *record, ktime_t now)
{
	struct gpusim_device *mali = gpusim_devices[GPUSIM_MALI];
	struct gpusim_client *client;

	if (record->tag >= GPUSIM_TAGS)
		return -EINVAL;

	client = &gpusim_clients[record->tag];
	record->cycles = mali ? meter_read(&client->cycles, gpusim_cycles(mali, now)) : 0;
	for (unsigned int i = 0; i < GPUSIM_DEVICES; i++)
		record->ns[i] = meter_read(&client->ns[i], now);

	return 0;
}

static int get_device_record(struct gpusim_device_record *record, ktime_t now)
{
	struct gpusim_device *device;

	if (record->device >= GPUSIM_DEVICES || !gpusim_devices[record->device])
		return -ENODEV;

	device = gpusim_devices[record->device];
	*record = device->counts;
	record->device = device->index;
	record->busy_ns = meter_read(&device->busy, now);
	record->overlap_ns = meter_read(&device->overlap, now);
	for (unsigned int unit = 0; unit < GPUSIM_UNITS; unit++)
		record->unit_ns[unit] = meter_read(&device->units[unit], now);

	return 0;
}

union any_record {
	struct gpusim_client_record client;
	struct gpusim_device_record device;
	struct gpusim_ring_record ring;
};

static int answer(unsigned int command, union any_record *record)
{
	guard(gpusim)();
	gpusim_catch_up();

	switch (command) {
	case GPUSIM_NEW_TAG:
		return new_tag();
	case GPUSIM_GET_CLIENT:
		return get_client(&record->client, gpusim_now);
	case GPUSIM_GET_DEVICE:
		return get_device_record(&record->device, gpusim_now);
	case GPUSIM_GET_RING:
		record->ring = gpusim_last_ring;
		return 0;
	default:
		return -ENOTTY;
	}
}

static long record_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	size_t size = min(_IOC_SIZE(command), sizeof(union any_record));
	union any_record record;
	int ret;

	if (copy_from_user(&record, (void __user *)arg, size))
		return -EFAULT;

	ret = answer(command, &record);
	return copy_to_user((void __user *)arg, &record, size) ? -EFAULT : ret;
}

const struct file_operations gpusim_record_fops = {
	.unlocked_ioctl = record_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
