/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the DRM and accel devices and their engines in sysfs, and reads their totals. */

#ifndef SYSFS_H
#define SYSFS_H

#include "model/model.h"

bool find_devices(struct model *model);
void require_gpu(struct model *model);
int64_t engine_value(const struct engine *engine, const char *file);

#endif
