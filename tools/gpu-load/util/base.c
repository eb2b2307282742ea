// SPDX-License-Identifier: GPL-2.0
/* Time, memory and small files. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base.h"
#include "fdinfo.h"

int failure_status = 1;

int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

struct timespec timespec_of(int64_t ns)
{
	return (struct timespec){ .tv_sec = ns / SECOND, .tv_nsec = ns % SECOND };
}

void sleep_until(int64_t ns)
{
	struct timespec until = timespec_of(ns);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

void *allocated(void *memory)
{
	if (!memory)
		errx(failure_status, "out of memory");
	return memory;
}

/* Makes room for one more than @count elements, by doubling. */
void *grow(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;
	return allocated(realloc(array, (count ? 2 * count : 1) * size));
}

/* Returns what follows @prefix in @text, or NULL. */
char *after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) ? NULL : (char *)text + length;
}

const char *last_name(const char *path)
{
	return strrchr(path, '/') + 1;
}

/* Reads a small file of /proc or /sys, which comes in one piece, without its last newline. */
ssize_t read_file(int dir, const char *path, char *text, size_t size)
{
	int fd = openat(dir, path, O_RDONLY | O_CLOEXEC);
	ssize_t length;

	if (fd < 0)
		return -1;

	length = read(fd, text, size - 1);
	close(fd);
	if (length > 0 && text[length - 1] == '\n')
		length--;
	if (length >= 0)
		text[length] = '\0';
	return length;
}

/* The caller frees the result, which is empty if nothing matches. */
glob_t find_paths(const char *format, ...)
{
	char pattern[PATH_MAX];
	glob_t found = {};
	va_list args;

	va_start(args, format);
	vsnprintf(pattern, sizeof(pattern), format, args);
	va_end(args);

	glob(pattern, 0, NULL, &found);
	return found;
}

/* Adds up the "KEY: NUMBER" lines of @files whose key contains @key_part. Frees @files. */
uint64_t sum_values(glob_t files, const char *key_part)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < files.gl_pathc; i++) {
		char text[8192], *rest = text;
		struct fdinfo_entry entry;

		if (read_file(AT_FDCWD, files.gl_pathv[i], text, sizeof(text)) < 0)
			continue;

		while (fdinfo_next(&rest, &entry))
			if (strstr(entry.key, key_part))
				sum += entry.value;
	}
	globfree(&files);
	return sum;
}
