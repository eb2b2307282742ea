/* SPDX-License-Identifier: GPL-2.0 */
/* Reads one client's fdinfo, by the kernel's Documentation/gpu/drm-usage-stats.rst. */

#ifndef USAGE_STATS_H
#define USAGE_STATS_H

#include "model/model.h"

bool parse_usage_stats(struct model *model, char *text, struct reading *reading);
bool read_usage_stats(struct model *model, struct device *device, pid_t thread, int fd,
		      struct reading *reading);

#endif
