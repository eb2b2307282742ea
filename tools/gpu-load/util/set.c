// SPDX-License-Identifier: GPL-2.0
/* A set that owns its items. Unlike a tree of tsearch(), it can be walked with a loop. */

#include <stdlib.h>
#include <string.h>

#include "set.h"

int compare_numbers(uint64_t left, uint64_t right)
{
	return (left > right) - (left < right);
}

/* Returns the item, or NULL and the place that it would have. */
static void *search(const struct set *set, const void *key, comparison *compare, size_t *place)
{
	size_t end = set->count;

	for (*place = 0; *place < end;) {
		size_t middle = (*place + end) / 2;
		int order = compare(key, set->items[middle]);

		if (!order)
			return set->items[middle];
		if (order < 0)
			end = middle;
		else
			*place = middle + 1;
	}
	return NULL;
}

void *set_find(const struct set *set, const void *key, comparison *compare)
{
	size_t place;

	return search(set, key, compare, &place);
}

/* Returns the item that equals @key, which is a copy of @key if there was none. */
void *set_add(struct set *set, const void *key, size_t size, comparison *compare)
{
	size_t place;
	void *item = search(set, key, compare, &place);

	if (item)
		return item;

	set->items = grow(set->items, set->count, sizeof(item));
	memmove(&set->items[place + 1], &set->items[place], (set->count++ - place) * sizeof(item));
	set->items[place] = memcpy(allocated(malloc(size)), key, size);
	return set->items[place];
}

void set_remove(struct set *set, size_t index)
{
	free(set->items[index]);
	memmove(&set->items[index], &set->items[index + 1],
		(--set->count - index) * sizeof(*set->items));
}

static int compare_items(const void *left, const void *right, void *compare)
{
	return ((comparison *)compare)(*(void *const *)left, *(void *const *)right);
}

/* From then on, only that comparison finds an item. */
void set_sort(struct set *set, comparison *compare)
{
	if (set->count)
		qsort_r(set->items, set->count, sizeof(*set->items), compare_items, compare);
}

void set_clear(struct set *set)
{
	while (set->count)
		free(set->items[--set->count]);
	free(set->items);
	set->items = NULL;
}
