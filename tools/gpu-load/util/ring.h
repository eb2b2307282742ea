/* SPDX-License-Identifier: GPL-2.0 */
/* A list that is added to at one end, and taken from at the other. */

#ifndef RING_H
#define RING_H

#include "base.h"

struct ring {
	char *items;
	/* The room is a power of two. */
	size_t item_size, room, first, count;
};

/* The oldest item is number 0. */
static inline void *ring_item(const struct ring *ring, size_t number)
{
	return ring->items + ((ring->first + number) & (ring->room - 1)) * ring->item_size;
}

void *ring_add(struct ring *ring, size_t item_size);
void ring_drop_oldest(struct ring *ring);

#endif
