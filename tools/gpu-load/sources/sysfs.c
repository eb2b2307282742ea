// SPDX-License-Identifier: GPL-2.0
/* Finds the DRM and accel devices and their engines in sysfs, and reads their totals. */

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "sysfs.h"
#include "vendor.h"

/* The rate is in fdinfo too, but there may be no client that we can see. */
static int64_t highest_devfreq_rate(const char *folder)
{
	glob_t lists = find_paths("%s/devfreq/*/available_frequencies", folder);
	char text[1024] = "", *at = text;
	int64_t highest = UNKNOWN, hz;

	if (lists.gl_pathc)
		read_file(AT_FDCWD, lists.gl_pathv[0], text, sizeof(text));
	while ((hz = strtoll(at, &at, 10)))
		highest = MAX(highest, hz);

	globfree(&lists);
	return highest;
}

static void describe_engine(struct engine *engine, const char *folder)
{
	char own_device[PATH_MAX];

	engine->in_sysfs = true;
	if (realpath(folder, own_device))
		snprintf(engine->bus_name, sizeof(engine->bus_name), "%s", last_name(own_device));
	if (engine->max_hz == UNKNOWN)
		engine->max_hz = highest_devfreq_rate(folder);
}

static void describe_device(struct model *model, struct device *device, const char *node)
{
	glob_t totals = find_paths("%s/device/engine/*/busy_ns", node);
	char path[PATH_MAX], text[PATH_MAX] = "";

	snprintf(device->name, NAME_SIZE, "%s", last_name(node));
	snprintf(path, sizeof(path), "%s/device/driver", node);
	snprintf(device->driver, NAME_SIZE, "%.*s", NAME_SIZE - 1,
		 readlink(path, text, sizeof(text) - 1) < 0 ? "none" : last_name(text));

	snprintf(path, sizeof(path), "%s/device/profiling", node);
	device->has_profiling_off = read_file(AT_FDCWD, path, text, sizeof(text)) > 0 &&
				    !atoi(text);

	for (size_t i = 0; i < totals.gl_pathc; i++) {
		struct engine *engine;

		*strrchr(totals.gl_pathv[i], '/') = '\0';
		engine = add_engine(model, device, last_name(totals.gl_pathv[i]));
		if (engine)
			describe_engine(engine, totals.gl_pathv[i]);
	}
	globfree(&totals);
}

/* Returns true for a node that takes jobs. A display controller has only a card. */
static bool add_node(struct model *model, const char *node)
{
	char path[PATH_MAX], folder[PATH_MAX], text[32];
	bool is_card = after(last_name(node), "card");
	unsigned int major, minor;
	struct device *device;

	snprintf(path, sizeof(path), "%s/dev", node);
	if (read_file(AT_FDCWD, path, text, sizeof(text)) < 0 ||
	    sscanf(text, "%u:%u", &major, &minor) != 2)
		return false;

	snprintf(path, sizeof(path), "%s/device", node);
	if (!realpath(path, folder))
		return false;

	device = add_device(model, folder);
	if (!device->is_present)
		describe_device(model, device, node);
	device->is_present = true;
	*(is_card ? &device->primary_node : &device->render_node) = makedev(major, minor);
	return !is_card;
}

/* Can be called again, to follow drivers that come and go. Returns false if there is no GPU. */
bool find_devices(struct model *model)
{
	static const char *const patterns[] = { "drm/card*", "drm/renderD*", "accel/accel*" };
	struct device *device;
	bool found = false;

	for_each_in(device, &model->devices) {
		device->is_present = false;
		device->primary_node = 0;
		device->render_node = 0;
	}

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		glob_t nodes = find_paths("/sys/class/%s", patterns[i]);

		for (size_t j = 0; j < nodes.gl_pathc; j++)
			found |= add_node(model, nodes.gl_pathv[j]);
		globfree(&nodes);
	}
	return found;
}

void require_gpu(struct model *model)
{
	const char *notice = vendor_driver_notice();
	const struct device *device;

	if (notice)
		warnx("%s", notice);
	if (!find_devices(model))
		errx(failure_status, "no GPU: /sys/class has no DRM render node or accel device");
	if (access("/proc/self/fdinfo", R_OK))
		err(failure_status, "cannot read /proc/self/fdinfo");

	for_each_in(device, &model->devices)
		if (!device->nr_engines &&
		    (!strcmp(device->driver, "etnaviv") || !strcmp(device->driver, "panthor")))
			warnx("%s has no engine/*/busy_ns: its %s driver lacks the GPU load series",
			      device->name, device->driver);
}

/* UNKNOWN if the kernel lacks the file, or the driver has been unbound. */
int64_t engine_value(const struct engine *engine, const char *file)
{
	char path[PATH_MAX], text[32];

	snprintf(path, sizeof(path), "%s/engine/%s/%s", engine->device->path, engine->name, file);
	if (!engine->in_sysfs || read_file(AT_FDCWD, path, text, sizeof(text)) <= 0)
		return UNKNOWN;
	return strtoll(text, NULL, 10);
}
