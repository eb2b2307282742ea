// SPDX-License-Identifier: GPL-2.0
/* The GPUs and their engines. */

#include <err.h>

#include "model.h"

static int by_path(const void *left, const void *right)
{
	const struct device *a = left, *b = right;

	return strcmp(a->path, b->path);
}

struct device *add_device(struct model *model, const char *path)
{
	struct device key = { .path = (char *)path };
	struct device *device = set_add(&model->devices, &key, sizeof(key), by_path);

	if (device->path == path)
		device->path = allocated(strdup(path));
	return device;
}

struct device *device_of_node(const struct model *model, dev_t node)
{
	struct device *device;

	for_each_in(device, &model->devices)
		if (node && (device->primary_node == node || device->render_node == node))
			return device;

	return NULL;
}

struct device *device_named(const struct model *model, const char *bus_name)
{
	struct device *device;

	for_each_in(device, &model->devices)
		if (!strcmp(last_name(device->path), bus_name))
			return device;

	return NULL;
}

struct engine *find_engine(const struct device *device, const char *name)
{
	for (unsigned int i = 0; i < device->nr_engines; i++)
		if (!strncmp(device->engines[i]->name, name, NAME_SIZE - 1))
			return device->engines[i];

	return NULL;
}

/* Returns NULL if there is no room for another. */
struct engine *add_engine(struct model *model, struct device *device, const char *name)
{
	struct engine *engine = find_engine(device, name);

	if (engine || model->nr_engines == MAX_ENGINES || device->nr_engines == MAX_DEVICE_ENGINES)
		return engine;

	engine = &model->engines[model->nr_engines];
	*engine = (struct engine){
		.device = device,
		.index = model->nr_engines++,
		.slot = device->nr_engines++,
		.capacity = 1,
		.before = NO_TOTALS,
		.totals = NO_TOTALS,
		.client_hz = UNKNOWN,
		.max_hz = UNKNOWN,
	};
	snprintf(engine->name, NAME_SIZE, "%s", name);
	device->engines[engine->slot] = engine;

	if (model->nr_engines == MAX_ENGINES || device->nr_engines == MAX_DEVICE_ENGINES)
		warnx("leaving out any engines beyond %d of one device, or %d in all",
		      MAX_DEVICE_ENGINES, MAX_ENGINES);
	return engine;
}

struct engine *engine_named(struct model *model, const char *bus_name)
{
	for_each_engine(model)
		if (*bus_name && !strcmp(engine->bus_name, bus_name))
			return engine;

	return NULL;
}

/* Returns -1 if there is no room for another. */
int unit_index(struct model *model, const char *name)
{
	for (unsigned int i = 0; i < model->nr_units; i++)
		if (!strcmp(model->unit_names[i], name))
			return i;

	if (model->nr_units == MAX_UNITS || strlen(name) >= NAME_SIZE)
		return -1;

	snprintf(model->unit_names[model->nr_units], NAME_SIZE, "%s", name);
	return model->nr_units++;
}

/* Of a total, which starts again when the driver is bound again. */
int64_t growth(int64_t from, int64_t to)
{
	if (from == UNKNOWN || to == UNKNOWN)
		return UNKNOWN;
	return to < from ? to : to - from;
}

/* From sysfs while the engine is on, or else from a client, or else 0 or UNKNOWN. */
int64_t engine_hz(const struct engine *engine)
{
	return engine->totals.hz <= 0 && engine->client_hz > 0 ? engine->client_hz :
								 engine->totals.hz;
}

/* A Vivante core finishes each job before it starts the next. A Mali can interrupt one. */
bool runs_in_order(const struct engine *engine)
{
	return !strcmp(engine->device->driver, "etnaviv");
}
