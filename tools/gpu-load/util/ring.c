// SPDX-License-Identifier: GPL-2.0
/* A list that is added to at one end, and taken from at the other. */

#include <stdlib.h>
#include <string.h>

#include "ring.h"

/* Returns the new item, for the caller to fill in. The others may have moved. */
void *ring_add(struct ring *ring, size_t item_size)
{
	size_t old_room = ring->room;

	if (ring->count == old_room) {
		ring->item_size = item_size;
		ring->room = 2 * old_room ?: 64;
		ring->items = allocated(realloc(ring->items, ring->room * item_size));
		/* Those that had wrapped round now follow the others. */
		memcpy(ring->items + old_room * item_size, ring->items, ring->first * item_size);
	}
	return ring_item(ring, ring->count++);
}

void ring_drop_oldest(struct ring *ring)
{
	ring->first = (ring->first + 1) & (ring->room - 1);
	ring->count--;
}
