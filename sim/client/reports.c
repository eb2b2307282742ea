// SPDX-License-Identifier: GPL-2.0
/* Reads what the drivers report. Returned text is valid until the next call. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "client.h"

/* Puts the name of the driver's DRM node that matches @pattern into @format. */
const char *device_path(enum driver driver, const char *pattern, const char *format)
{
	static __thread char path[PATH_MAX];
	glob_t found;

	snprintf(path, sizeof(path), "%s/drm/%s",
		 driver == ETNAVIV ? ETNAVIV_SYSFS : PANTHOR_SYSFS, pattern);
	if (glob(path, 0, NULL, &found))
		return NULL;

	snprintf(path, sizeof(path), format, strrchr(found.gl_pathv[0], '/') + 1);
	globfree(&found);
	return path;
}

const char *read_text(const char *path)
{
	static __thread char text[256 * 1024];
	int fd = open(path, O_RDONLY);
	size_t length = 0;
	ssize_t got;

	if (fd < 0)
		err(1, "%s", path);
	while ((got = read(fd, text + length, sizeof(text) - 1 - length)) > 0)
		length += got;
	if (got < 0)
		err(1, "%s", path);

	close(fd);
	text[length] = '\0';
	return text;
}

int write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY), ret;

	if (fd < 0)
		return -errno;

	ret = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return ret;
}

void write_number(const char *path, long long number)
{
	char text[32];

	snprintf(text, sizeof(text), "%lld", number);
	must_succeed(write_text(path, text), path);
}

const char *debugfs_text(enum driver driver, const char *name)
{
	const char *node = device_path(driver, "renderD*", "%s");
	char path[PATH_MAX];

	if (!node)
		errx(1, "there is no %s device", driver_names[driver]);

	snprintf(path, sizeof(path), "/sys/kernel/debug/dri/%s/%s", node + strlen("renderD"), name);
	return read_text(path);
}

/* The number after the first "key:" that starts a line, apart from blanks. */
long long text_value(const char *text, const char *key)
{
	size_t length = strlen(key);

	for (const char *line = text; *line; line = strchrnul(line, '\n')) {
		line += strspn(line, "\n\t ");
		if (!strncmp(line, key, length) && line[length] == ':')
			return strtoull(line + length + 1, NULL, 10);
	}

	return -1;
}

const char *fdinfo_text(int fd)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	return read_text(path);
}

long long fdinfo_value(int fd, const char *key)
{
	return text_value(fdinfo_text(fd), key);
}

static const char *engine_name(const struct client *client)
{
	return core_names[client->driver == PANTHOR ? GPUSIM_MALI : client->core];
}

long long reported_ns(const struct client *client)
{
	char key[32];

	snprintf(key, sizeof(key), "drm-engine-%s", engine_name(client));
	return fdinfo_value(client->fd, key);
}

/* An etnaviv client's samples in which @unit was busy, or all for NULL. No key means 0. */
long long reported_samples(const char *fdinfo, unsigned int core, const char *unit)
{
	char key[48];

	if (unit)
		snprintf(key, sizeof(key), "etnaviv-busy-%s-%s", core_names[core], unit);
	else
		snprintf(key, sizeof(key), "etnaviv-samples-%s", core_names[core]);
	return MAX(text_value(fdinfo, key), 0);
}

/* The number in a sysfs file of the DRM device. */
long long device_value(enum driver driver, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", driver == ETNAVIV ? ETNAVIV_SYSFS : PANTHOR_SYSFS,
		 name);
	return access(path, F_OK) ? -1 : atoll(read_text(path));
}

/* Of all clients, on this one's engine. */
long long reported_total_ns(const struct client *client)
{
	char name[32];

	snprintf(name, sizeof(name), "engine/%s/busy_ns", engine_name(client));
	return device_value(client->driver, name);
}

/* From the text of etnaviv's debugfs file "load". */
int reported_load(const char *load_text, unsigned int core, const char *key)
{
	char heading[32];

	snprintf(heading, sizeof(heading), "(vivante.%u):", core);
	load_text = strstr(load_text, heading);
	return load_text ? text_value(load_text, key) : -1;
}
