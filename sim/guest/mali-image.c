// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the firmware image for the simulated Mali to stdout. It has no code:
 * it only asks the driver for a zeroed, shared section, which the model fills
 * in when it "boots".
 */

#include <linux/types.h>
#include <stdio.h>

#define MAGIC		0xc3f13a6e
#define SHARED_BASE	0x04000000
#define SHARED_SIZE	0x10000

#define READ_WRITE	0x3
#define SHARED		0x40000000
#define ZEROED		0x80000000

struct section {
	__u32 type_and_size, flags, va_start, va_end, data_start, data_end;
};

static const struct {
	__u32 magic, version, hash, padding, size;
	struct section shared;
} image = {
	.magic = MAGIC,
	.size = sizeof(image),
	.shared = {
		.type_and_size = sizeof(struct section) << 8,
		.flags = READ_WRITE | SHARED | ZEROED,
		.va_start = SHARED_BASE,
		.va_end = SHARED_BASE + SHARED_SIZE,
	},
};

int main(void)
{
	return fwrite(&image, sizeof(image), 1, stdout) != 1;
}
