// SPDX-License-Identifier: GPL-2.0

#include <stddef.h>
#include <unistd.h>

#include "vendor.h"

#define ADVICE	", and has no figures for us. See \"Vendors' drivers\" in docs/boards.md"

const char *vendor_driver_notice(void)
{
	if (!access("/dev/galcore", F_OK))
		return "Vivante's own driver, galcore, runs in place of etnaviv" ADVICE;
	if (!access("/dev/mali0", F_OK))
		return "Arm's own driver, kbase, runs in place of panthor" ADVICE;
	return NULL;
}
