/* SPDX-License-Identifier: GPL-2.0 */
/* The GPUs and their engines. They stay in the model when a driver is unbound. */

#ifndef DEVICES_H
#define DEVICES_H

#include "util/set.h"

#define MAX_ENGINES		64
#define MAX_DEVICE_ENGINES	10
#define MAX_UNITS		32
#define NAME_SIZE		32
#define BUS_NAME_SIZE		64

struct model;

struct device {
	/* Its folder in sysfs. The last part is its name on its bus, such as "fb000000.gpu". */
	char *path;
	char name[NAME_SIZE], driver[NAME_SIZE];
	dev_t primary_node, render_node;
	bool is_present, is_traced, has_profiling_off;
	struct engine *engines[MAX_DEVICE_ENGINES];
	unsigned int nr_engines;
	/* No client up to this id can be new. */
	uint64_t highest_id;
	/* In this interval: by any process, and by one that the report is about. */
	bool was_open, was_used;
};

/* What sysfs says. Each can be UNKNOWN. */
struct totals {
	int64_t busy_ns, jobs, failed_jobs, hz;
	/* How far busy_ns moved while the clients were read. */
	int64_t during_poll_ns;
};

#define NO_TOTALS	((struct totals){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, 0 })

struct engine {
	struct device *device;
	char name[NAME_SIZE];
	/* That of its own device, by which the scheduler's events call it. */
	char bus_name[BUS_NAME_SIZE];
	/* Its place in the model's list, and in its device's. */
	unsigned int index, slot;
	/* How many like engines go by this name. */
	unsigned int capacity;
	/* Some drivers give no total, and some count only cycles. */
	bool in_sysfs, counts_time;

	/* At the start of this interval, and at the last poll of all clients. */
	struct totals before, totals;
	/* From any client. These can be UNKNOWN. */
	int64_t client_hz, max_hz;

	/* In this interval: what fdinfo has shown, and what the usage has been given. */
	int64_t polled_ns, charged_ns;
	bool had_figures;
};

struct device *add_device(struct model *model, const char *path);
struct device *device_of_node(const struct model *model, dev_t node);
struct device *device_named(const struct model *model, const char *bus_name);
struct engine *find_engine(const struct device *device, const char *name);
struct engine *add_engine(struct model *model, struct device *device, const char *name);
struct engine *engine_named(struct model *model, const char *bus_name);
int unit_index(struct model *model, const char *name);
int64_t growth(int64_t from, int64_t to);
int64_t engine_hz(const struct engine *engine);
bool runs_in_order(const struct engine *engine);

#endif
