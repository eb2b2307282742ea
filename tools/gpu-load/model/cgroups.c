// SPDX-License-Identifier: GPL-2.0
/* The paths of cgroups. Trace events give only a cgroup's id. */

#include <stdlib.h>

#include "model.h"

/* A job can end this long after its cgroup was removed, and still get its name. */
#define LONGEST_JOB_NS	(600 * SECOND)

/* The id is the folder's inode number, but a 32-bit kernel adds a generation above that. */
static int by_id(const void *left, const void *right)
{
	const struct cgroup *a = left, *b = right;

	return compare_numbers((uint32_t)a->id, (uint32_t)b->id);
}

struct cgroup *find_cgroup(const struct model *model, uint64_t id)
{
	return set_find(&model->cgroups, &(struct cgroup){ .id = id }, by_id);
}

struct cgroup *use_cgroup(struct model *model, uint64_t id, int64_t now)
{
	struct cgroup key = { .id = id };
	struct cgroup *cgroup = set_add(&model->cgroups, &key, sizeof(key), by_id);

	cgroup->used_at = MAX(cgroup->used_at, now);
	return cgroup;
}

void name_cgroup(struct cgroup *cgroup, const char *path)
{
	free(cgroup->path);
	cgroup->path = allocated(strdup(path));
}

/* The caller frees it. */
char *cgroup_path(const struct model *model, uint64_t id)
{
	const struct cgroup *cgroup = find_cgroup(model, id);
	char number[32];

	snprintf(number, sizeof(number), "(id %" PRIu64 ")", id);
	return allocated(strdup(cgroup && cgroup->path ? cgroup->path : number));
}

/* Those that were last used before this interval, and before each job that has not ended. */
void forget_cgroups(struct model *model)
{
	int64_t since = model->interval_from;

	for (size_t i = 0; i < model->queue.count; i++) {
		int64_t submitted = model->queue.list[i].job.submitted;

		since = MIN(since, MAX(submitted, model->interval_from - LONGEST_JOB_NS));
	}

	for (size_t i = model->cgroups.count; i--;) {
		struct cgroup *cgroup = model->cgroups.items[i];

		if (cgroup->used_at < since) {
			free(cgroup->path);
			set_remove(&model->cgroups, i);
		}
	}
}
