// SPDX-License-Identifier: GPL-2.0
/* Each cgroup's totals since gpu-load started, in bounded memory. */

#include <stdlib.h>

#include "delays.h"
#include "services.h"

/* Prometheus has seen the last value of a service that has been idle for so long. */
#define IDLE_NS		(300 * SECOND)

const int64_t delay_bounds[] = { MS, 4 * MS, 16 * MS, 64 * MS, 256 * MS, SECOND };

struct new_delays {
	uint64_t cgroup_id;
	const struct engine *engine;
	struct delays delays;
};

static int by_id(const void *left, const void *right)
{
	const struct new_delays *a = left, *b = right;

	return compare_numbers(a->cgroup_id, b->cgroup_id) ?:
	       compare_numbers(a->engine->index, b->engine->index);
}

static int by_path(const void *left, const void *right)
{
	const struct service *a = left, *b = right;

	return strcmp(a->path, b->path) ?: compare_numbers(a->engine->index, b->engine->index);
}

/* Of the jobs that can be judged by now. */
void count_delays(struct services *services, struct model *model)
{
	const struct job *job;

	while ((job = next_to_judge(model))) {
		struct new_delays key = { .cgroup_id = job->user.cgroup_id, .engine = job->engine };
		int64_t ns = delay_of(model, job);
		struct new_delays *new;

		if (!job->submitted)
			continue;

		use_cgroup(model, key.cgroup_id, model->polled_at);
		new = set_add(&services->new_delays, &key, sizeof(key), by_id);
		new->delays.ns += ns;
		for (int i = 0; i <= NR_DELAY_BOUNDS; i++)
			new->delays.counts[i] += i == NR_DELAY_BOUNDS || ns <= delay_bounds[i];
	}
}

/* Drops the service that has been idle longest, if that is long enough. */
static bool make_room(struct set *totals, int64_t now)
{
	struct service *service, *oldest = NULL;
	size_t place = 0;

	for (size_t i = 0; set_get(totals, i, &service); i++) {
		if (!oldest || service->used_at < oldest->used_at) {
			oldest = service;
			place = i;
		}
	}
	if (oldest->used_at > now - IDLE_NS)
		return false;

	free(oldest->path);
	set_remove(totals, place);
	return true;
}

static struct service *service_of(struct set *totals, const struct model *model, uint64_t cgroup_id,
				  const struct engine *engine)
{
	struct service key = { .path = cgroup_path(model, cgroup_id), .engine = engine }, *service;

	if (totals->count >= MAX_SERVICES && !set_find(totals, &key, by_path) &&
	    !make_room(totals, model->polled_at)) {
		free(key.path);
		key.path = allocated(strdup("(other)"));
	}

	service = set_add(totals, &key, sizeof(key), by_path);
	if (service->path != key.path)
		free(key.path);
	service->used_at = model->polled_at;
	return service;
}

/* At the end of each interval. */
void count_usage(struct services *services, const struct model *model)
{
	const struct new_delays *new;
	const struct usage *usage;
	struct service *service;

	for_each_in(usage, &model->usage) {
		service =
			service_of(&services->totals, model, usage->user.cgroup_id, usage->engine);
		service->busy_ns += usage->counters.ns;
		service->jobs += usage->jobs;
		service->failed_jobs += usage->failed_jobs;
	}

	for_each_in(new, &services->new_delays) {
		service = service_of(&services->totals, model, new->cgroup_id, new->engine);
		service->delays.ns += new->delays.ns;
		for (int i = 0; i <= NR_DELAY_BOUNDS; i++)
			service->delays.counts[i] += new->delays.counts[i];
	}
	set_clear(&services->new_delays);
}
