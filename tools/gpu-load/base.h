/* SPDX-License-Identifier: GPL-2.0 */
/* What all of gpu-load uses, and what knows nothing of GPUs. */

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

/* base.c */
extern int failure_status;

int64_t now_ns(void);
struct timespec timespec_of(int64_t ns);
void sleep_until(int64_t ns);
void *allocated(void *memory);
void *grow(void *array, size_t count, size_t size);
char *after(const char *text, const char *prefix);
ssize_t read_file(int dir, const char *path, char *text, size_t size);
PRINTF(1, 2) glob_t find_paths(const char *format, ...);
uint64_t sum_values(glob_t files, const char *key_part);

/* set.c: items that stay where they are, and a sorted list of them. */
typedef int comparison(const void *left, const void *right);

struct set {
	void **items;
	size_t count;
};

int compare_numbers(uint64_t left, uint64_t right);
void *set_find(const struct set *set, const void *key, comparison *compare);
void *set_add(struct set *set, const void *key, size_t size, comparison *compare);
void set_remove(struct set *set, size_t index);
void set_sort(struct set *set, comparison *compare);
void set_clear(struct set *set);

/* text.c */
enum quoting { FOR_TERMINAL, FOR_JSON, FOR_PROMETHEUS };

void print_text(FILE *out, const char *text, enum quoting quoting);
void print_json_member(FILE *out, const char *before, const char *key, const char *text);
void warn_about(const char *problem, const char *name, int error);

/* command.c */
struct outcome {
	int64_t started_at, ended_at;
	/* As a shell gives it. */
	int status;
	bool interrupted;
};

void command_start(char **argv);
bool command_wait(int64_t ns);
struct outcome command_outcome(void);

#endif
