/* SPDX-License-Identifier: GPL-2.0 */
/* Items that stay where they are, and a sorted list of them. */

#ifndef SET_H
#define SET_H

#include <string.h>

#include "base.h"

typedef int comparison(const void *left, const void *right);

struct set {
	void **items;
	size_t count;
};

/* The set must not change meanwhile. */
#define for_each_in(item, set) \
	for (size_t item##_at = 0; set_get(set, item##_at, &(item)); item##_at++)

static inline bool set_get(const struct set *set, size_t index, void *item)
{
	return index < set->count && memcpy(item, &set->items[index], sizeof(void *));
}

int compare_numbers(uint64_t left, uint64_t right);
void *set_find(const struct set *set, const void *key, comparison *compare);
void *set_add(struct set *set, const void *key, size_t size, comparison *compare);
void set_remove(struct set *set, size_t index);
void set_sort(struct set *set, comparison *compare);
void set_clear(struct set *set);

#endif
