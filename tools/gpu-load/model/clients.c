// SPDX-License-Identifier: GPL-2.0
/* Keeps the clients, and turns each poll's readings into the growth of their counters. */

#include <stdlib.h>

#include "model.h"
#include "owners.h"

/* An id need only be unique within its device. */
static int by_id(const void *left, const void *right)
{
	const struct client *a = left, *b = right;

	return compare_numbers(a->id, b->id) ?:
	       compare_numbers((uintptr_t)a->device, (uintptr_t)b->device);
}

struct client *find_client(const struct model *model, struct device *device, uint64_t id)
{
	return set_find(&model->clients, &(struct client){ .device = device, .id = id }, by_id);
}

struct client *add_client(struct model *model, struct device *device, uint64_t id)
{
	struct client key = { .device = device, .id = id, .kept_fd = -1 };

	return set_add(&model->clients, &key, sizeof(key), by_id);
}

struct account *account_of(struct client *client, const struct engine *engine)
{
	if (!client->on[engine->slot])
		client->on[engine->slot] = allocated(calloc(1, sizeof(struct account)));
	return client->on[engine->slot];
}

void add_counters(struct counters *sum, const struct counters *step)
{
	sum->ns += step->ns;
	sum->cycles += step->cycles;
	sum->samples += step->samples;
	for (unsigned int i = 0; i < MAX_UNITS; i++)
		sum->unit_samples[i] += step->unit_samples[i];
}

/* @holder is NULL for a descriptor of gpu-load's own. */
struct client *take_reading(struct model *model, const struct reading *reading,
			    const struct holder *holder)
{
	struct client *client = add_client(model, reading->device, reading->id);
	struct holders *found = &client->found;

	if (!client->reading)
		client->reading = memcpy(allocated(malloc(sizeof(*reading))), reading,
					 sizeof(*reading));

	if (holder && !find_holder(found, holder->process.pid)) {
		found->list = grow(found->list, found->count, sizeof(*holder));
		found->list[found->count++] = *holder;
	}
	return client;
}

/* A driver may let a counter fall for a while, and the higher value then stands. */
static struct counters step_to(struct counters *last, struct counters now, int64_t elapsed_ns)
{
	struct counters step = {};

	now.cycles = MAX(now.cycles, last->cycles);
	step.cycles = now.cycles - last->cycles;
	/* Some drivers give no time, but the cycles of a clock that always runs. */
	if (!now.ns && last->total_cycles && now.total_cycles > last->total_cycles)
		now.ns = last->ns + (double)elapsed_ns * step.cycles /
				    (now.total_cycles - last->total_cycles);

	now.ns = MAX(now.ns, last->ns);
	step.ns = now.ns - last->ns;
	step.samples = now.samples - last->samples;
	for (unsigned int i = 0; i < MAX_UNITS; i++)
		step.unit_samples[i] = now.unit_samples[i] - last->unit_samples[i];

	*last = now;
	return step;
}

/*
 * A client that the last poll did not find need not be new. Its file may have been in a socket,
 * or with another user, and then its counters hold time from before the interval.
 */
static bool is_new(const struct model *model, const struct client *client, bool has_totals)
{
	const struct reading *reading = client->reading;

	if (!model->interval_from || client->has_been_read ||
	    client->id <= client->device->highest_id)
		return false;

	for (unsigned int i = 0; i < client->device->nr_engines; i++) {
		const struct engine *engine = client->device->engines[i];
		int64_t total = growth(engine->before.busy_ns, engine->totals.busy_ns);
		int64_t room = (reading->time - model->interval_from) * engine->capacity;

		if (has_totals && total != UNKNOWN)
			room = total + total / 200 + engine->totals.during_poll_ns -
			       engine->polled_ns;
		if ((int64_t)reading->on[i].ns > MAX(room, 0))
			return false;
	}
	return true;
}

/* Returns true if the client has worked. Unless the growth @counts, it is from the past. */
static bool take_counters(struct client *client, bool counts)
{
	const struct reading *reading = client->reading;
	bool has_worked = false;

	for (unsigned int i = 0; i < client->device->nr_engines; i++) {
		struct engine *engine = client->device->engines[i];
		struct account *account;
		struct counters step;

		if (!(reading->slots & 1 << i))
			continue;

		account = account_of(client, engine);
		step = step_to(&account->last, reading->on[i], reading->time - client->read_at);
		if (!counts) {
			account->polled_ns = account->charged_ns;
			continue;
		}

		add_counters(&account->unassigned, &step);
		account->polled_ns += step.ns;
		engine->polled_ns += step.ns;
		has_worked |= step.ns > 0;
	}

	client->read_at = reading->time;
	client->used_at = reading->time;
	client->resident_bytes = reading->resident_bytes;
	client->has_figures = reading->slots;
	client->has_been_read = true;
	return has_worked;
}

/* The time since the last poll goes to a process that had the file then, even if it has gone. */
static void update(struct model *model, struct client *client, bool counts)
{
	note_activity(client, client->reading && take_counters(client, counts));
	client->is_open = client->reading;
	free(client->reading);
	client->reading = NULL;

	if (has_same_holders(client)) {
		free(client->found.list);
	} else {
		if (client->holders.count)
			assign_polled_usage(model, client);
		free(client->holders.list);
		client->holders = client->found;
	}
	client->found = (struct holders){};
	choose_owner(client);
	match_submitters(model, client);
}

/* A poll that was not complete has looked at the command's processes, and read no totals. */
void end_poll(struct model *model, bool was_complete)
{
	struct client *client;

	/* First those whose time is certain, since it leaves less room for the others'. */
	for_each_in(client, &model->clients)
		if (client->is_open &&
		    (client->reading || was_complete || related_holder(&client->holders)))
			update(model, client, true);

	for_each_in(client, &model->clients)
		if (client->reading)
			update(model, client, is_new(model, client, was_complete));

	for_each_in(client, &model->clients)
		if (was_complete && client->is_open)
			client->device->highest_id = MAX(client->device->highest_id, client->id);
}

/* Those that are not open, and have no job left. */
void forget_clients(struct model *model, int64_t unused_since)
{
	size_t kept = 0;
	struct client *client;

	for (size_t i = 0; i < model->queue.count; i++) {
		const struct job *job = &model->queue.list[i].job;

		client = find_client(model, job->engine->device, job->client_id);
		if (client)
			client->used_at = MAX(client->used_at, unused_since);
	}

	for_each_in(client, &model->clients) {
		if (client->is_open || client->used_at >= unused_since) {
			model->clients.items[kept++] = client;
			continue;
		}

		/* Should a poll find it after all, its counters hold time that has been charged. */
		if (!model->family && !(client->id & STAND_IN))
			client->device->highest_id = MAX(client->device->highest_id, client->id);
		for (unsigned int i = 0; i < MAX_DEVICE_ENGINES; i++)
			free(client->on[i]);
		free(client->holders.list);
		free(client);
	}
	model->clients.count = kept;
}
