/* SPDX-License-Identifier: GPL-2.0 */
/* Time, memory and small files. */

#ifndef BASE_H
#define BASE_H

#include <glob.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/types.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define PRINTF(text, first)	__attribute__((__format__(printf, text, first)))

#define US		INT64_C(1000)
#define MS		INT64_C(1000000)
#define SECOND		INT64_C(1000000000)

/* A figure that the kernel does not give. */
#define UNKNOWN		(-1)

/* The exit status after an error of our own. */
extern int failure_status;

int64_t now_ns(void);
struct timespec timespec_of(int64_t ns);
void sleep_until(int64_t ns);
void *allocated(void *memory);
void *grow(void *array, size_t count, size_t size);
char *after(const char *text, const char *prefix);
const char *last_name(const char *path);
ssize_t read_file(int dir, const char *path, char *text, size_t size);
PRINTF(1, 2) glob_t find_paths(const char *format, ...);
uint64_t sum_values(glob_t files, const char *key_part);

#endif
