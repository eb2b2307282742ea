// SPDX-License-Identifier: GPL-2.0
/* Reads one client's fdinfo, by the kernel's Documentation/gpu/drm-usage-stats.rst. */

#include <fcntl.h>

#include "fdinfo.h"
#include "usage-stats.h"

enum key {
	CLIENT_ID, RESIDENT, KERNELS_RESIDENT, OLD_RESIDENT,
	/* These show that there is an engine of that name. */
	CAPACITY, TIME, CYCLES, TOTAL_CYCLES,
	FREQUENCY, MAX_FREQUENCY, SAMPLES, UNIT_SAMPLES,
	NR_KEYS
};

/* The first that fits counts. */
static const char *const prefixes[NR_KEYS] = {
	[CLIENT_ID] = "drm-client-id",
	[RESIDENT] = "drm-resident-",
	/* Tiler heaps and queues, which the driver keeps for the client. */
	[KERNELS_RESIDENT] = "panthor-resident-",
	[OLD_RESIDENT] = "drm-memory-",
	[CAPACITY] = "drm-engine-capacity-",
	[TIME] = "drm-engine-",
	[CYCLES] = "drm-cycles-",
	[TOTAL_CYCLES] = "drm-total-cycles-",
	[FREQUENCY] = "drm-curfreq-",
	[MAX_FREQUENCY] = "drm-maxfreq-",
	[SAMPLES] = "etnaviv-samples-",
	[UNIT_SAMPLES] = "etnaviv-busy-",
};

static void take_engine_key(struct model *model, struct reading *reading, enum key key, char *rest,
			    uint64_t value)
{
	const char *name = key == UNIT_SAMPLES ? strsep(&rest, "-") : rest;
	struct engine *engine = key <= TOTAL_CYCLES ? add_engine(model, reading->device, name) :
						      find_engine(reading->device, name);
	struct counters *counters;
	int unit;

	if (!engine)
		return;

	counters = &reading->on[engine->slot];
	switch (key) {
	case CAPACITY:
		engine->capacity = MAX((unsigned int)value, 1);
		break;
	case TIME:
		engine->counts_time = true;
		counters->ns = value;
		break;
	case CYCLES:
		counters->cycles = value;
		break;
	case TOTAL_CYCLES:
		counters->total_cycles = value;
		break;
	case FREQUENCY:
		engine->client_hz = (int64_t)value ?: engine->client_hz;
		break;
	case MAX_FREQUENCY:
		engine->max_hz = (int64_t)value ?: engine->max_hz;
		break;
	case SAMPLES:
		counters->samples = value;
		break;
	default:
		unit = rest ? unit_index(model, rest) : -1;
		if (unit >= 0)
			counters->unit_samples[unit] = value;
	}

	if (key == TIME || key == CYCLES) {
		reading->slots |= 1 << engine->slot;
		engine->had_figures = true;
	}
}

/* The caller has set the device. Returns false if @text is not that of a DRM client. */
bool parse_usage_stats(struct model *model, char *text, struct reading *reading)
{
	int64_t resident = UNKNOWN, old_resident = UNKNOWN;
	struct fdinfo_entry entry;
	bool has_id = false;

	while (fdinfo_next(&text, &entry)) {
		enum key key = 0;

		while (key < NR_KEYS && !after(entry.key, prefixes[key]))
			key++;

		if (key == CLIENT_ID) {
			reading->id = entry.value;
			has_id = true;
		} else if (key == RESIDENT || key == KERNELS_RESIDENT) {
			resident = MAX(resident, 0) + entry.value;
		} else if (key == OLD_RESIDENT) {
			old_resident = MAX(old_resident, 0) + entry.value;
		} else if (key < NR_KEYS) {
			take_engine_key(model, reading, key, after(entry.key, prefixes[key]),
					entry.value);
		}
	}
	reading->resident_bytes = resident == UNKNOWN ? old_resident : resident;

	for (unsigned int i = 0; i < reading->device->nr_engines; i++) {
		const struct engine *engine = reading->device->engines[i];

		if (!engine->counts_time && engine->max_hz > 0)
			reading->on[i].ns = (double)reading->on[i].cycles / engine->max_hz * SECOND;
	}
	return has_id;
}

/* Returns false if @fd is no longer a DRM file, or if its driver names no clients. */
bool read_usage_stats(struct model *model, struct device *device, pid_t thread, int fd,
		      struct reading *reading)
{
	char path[48], text[8192];

	snprintf(path, sizeof(path), "/proc/%d/fdinfo/%d", thread, fd);
	if (read_file(AT_FDCWD, path, text, sizeof(text)) < 0)
		return false;

	*reading = (struct reading){ .device = device, .time = now_ns() };
	return parse_usage_stats(model, text, reading);
}
