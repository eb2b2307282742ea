/* SPDX-License-Identifier: GPL-2.0 */
/* All that gpu-load knows. The sources feed it, and the outputs read it. It opens no file. */

#ifndef MODEL_H
#define MODEL_H

#include "cgroups.h"
#include "clients.h"
#include "devices.h"
#include "family.h"
#include "jobs.h"
#include "usage.h"

struct model {
	/* Set by the command, before the first source runs. */
	bool by_cgroup, in_container;
	/* Only for "run". */
	struct family *family;

	struct set devices;
	struct engine engines[MAX_ENGINES];
	/* In the order in which fdinfo first names them. */
	char unit_names[MAX_UNITS][NAME_SIZE];
	unsigned int nr_engines, nr_units;

	/* When all clients were read: first, at the start of this interval, and last. */
	int64_t started_at, interval_from, polled_at;
	struct set clients, cgroups, usage;

	/* In a container: the ids that processes in the trace have here. */
	struct set local_ids;
	/* A poll might add to them. */
	bool lacks_local_id;

	struct queue queue;
	struct history history;
	/* Of clock changes and vblanks. They are kept like the jobs of the history. */
	struct ring marks;
};

static inline struct engine *next_engine(const struct model *model, const struct engine *engine)
{
	unsigned int index = engine ? engine->index + 1 : 0;

	return index < model->nr_engines ? (struct engine *)&model->engines[index] : NULL;
}

/* Declares "engine". */
#define for_each_engine(model) \
	for (struct engine *engine = NULL; (engine = next_engine(model, engine));)

#endif
