// SPDX-License-Identifier: GPL-2.0
/* Makes a report's rows from the model's usage, and works out their shares. */

#include <stdlib.h>

#include "report.h"

/* The counters and the clock are not read in one instant, so a full load can come out above. */
static double percent_of(uint64_t part, uint64_t whole)
{
	return !part ? 0 : part >= whole ? 100 : 100.0 * part / whole;
}

static double share_of(const struct report *report, const struct engine *engine, int64_t ns)
{
	return ns == UNKNOWN ? UNKNOWN : percent_of(ns, report->elapsed_ns * engine->capacity);
}

/* The process's share of the engine, times the share of its samples in which the unit worked. */
double unit_percent(const struct row *row, unsigned int unit)
{
	const struct counters *counters = &row->counters;

	if (!counters->samples)
		return 0;
	return row->percent * percent_of(counters->unit_samples[unit], counters->samples) / 100;
}

static int by_user(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return (a->cgroup ? strcmp(a->cgroup, b->cgroup) : compare_processes(&a->user, &b->user)) ?:
	       strcmp(a->device->path, b->device->path) ?:
	       (a->engine ? compare_numbers(a->engine->index, b->engine->index) : 0);
}

/* A service that restarts has a new cgroup id, and one row. */
static struct row *row_of(const struct model *model, struct set *rows, const struct process *user,
			  const struct device *device, const struct engine *engine)
{
	struct row key = { *user, .device = device, .engine = engine, .resident_bytes = UNKNOWN };
	struct row *row;

	find_local_id(model, &key.user);
	if (model->by_cgroup)
		key.cgroup = cgroup_path(model, user->cgroup_id);

	row = set_add(rows, &key, sizeof(key), by_user);
	if (row->cgroup != key.cgroup)
		free(key.cgroup);
	return row;
}

static void free_rows(struct set *rows)
{
	struct row *row;

	for_each_in(row, rows)
		free(row->cgroup);
	set_clear(rows);
}

/* Of the open clients. If it is called more than once, the peaks stay. */
void note_memory(struct report *report)
{
	const struct model *model = report->model;
	const struct client *client;
	struct set now = {};
	struct row *row;

	for_each_in(client, &model->clients) {
		const struct process *user = model->by_cgroup ? user_of(client, NULL) :
								&client->owner;

		if (!client->holders.count || client->resident_bytes == UNKNOWN ||
		    user->is_unrelated || (model->by_cgroup && !user->cgroup_id))
			continue;

		row = row_of(model, &now, user, client->device, NULL);
		row->resident_bytes = MAX(row->resident_bytes, 0) + client->resident_bytes;
		row->percent = client->has_figures ? 0 : UNKNOWN;
	}

	for_each_in(row, &now) {
		struct row *peak = row_of(model, &report->memory, &row->user, row->device, NULL);

		peak->resident_bytes = MAX(peak->resident_bytes, row->resident_bytes);
		peak->percent = row->percent;
	}
	free_rows(&now);
}

static void add_rows(struct report *report)
{
	const struct usage *usage;

	for_each_in(usage, &report->model->usage) {
		const struct engine *engine = usage->engine;
		struct row *row =
			row_of(report->model, &report->rows, &usage->user, engine->device, engine);

		add_counters(&row->counters, &usage->counters);
		row->jobs += usage->jobs;
		row->failed_jobs += usage->failed_jobs;
		if (!engine->device->is_traced) {
			row->jobs = UNKNOWN;
			row->failed_jobs = UNKNOWN;
		}
	}

	for (size_t i = report->rows.count; i--;) {
		struct row *row = report->rows.items[i];

		if (!row->counters.ns && (!report->model->family || row->jobs <= 0)) {
			free(row->cgroup);
			set_remove(&report->rows, i);
		}
	}
}

/* No row exceeds its engine. Returns their time, and adds up their jobs. */
static int64_t sum_rows(struct report *report, const struct engine *engine, int64_t total,
			int64_t *jobs)
{
	struct row *row;
	int64_t ns = 0;

	for_each_in(row, &report->rows) {
		if (row->engine != engine)
			continue;

		if (total != UNKNOWN && !report->model->family)
			row->counters.ns = MIN(row->counters.ns, (uint64_t)total);
		row->percent = share_of(report, engine, row->counters.ns);
		ns += row->counters.ns;
		*jobs += MAX(row->jobs, 0);
	}
	return ns;
}

/* The engine's total misses no client, so it shows whether the polls did. */
static void check_polls(struct report *report, const struct engine *engine, int64_t total)
{
	int64_t unseen = total - engine->charged_ns;
	/* The counters are read one after the other. */
	int64_t slack = total / 200 + engine->before.during_poll_ns + engine->totals.during_poll_ns;

	if (total != UNKNOWN && llabs(unseen) <= slack)
		return;

	/* Below 0, clients ran at the same time, and can hide an unseen one. */
	report->may_have_missed = true;
	report->of[engine->index].unseen_ns = MAX(unseen, 0);
}

static void add_line(struct report *report, const struct engine *engine)
{
	const struct totals *before = &engine->before, *now = &engine->totals;
	int64_t total = growth(before->busy_ns, now->busy_ns), jobs = 0;
	int64_t ns = sum_rows(report, engine, total, &jobs);
	struct engine_line *line = &report->of[engine->index];
	const struct device *device = engine->device;
	bool has_figures = device->is_traced || engine->had_figures || !device->was_used;

	*line = (struct engine_line){
		.is_shown = ns || (engine->in_sysfs ? now->busy_ns != UNKNOWN : device->is_present),
		.has_total = total != UNKNOWN,
		.busy_ns = has_figures ? ns : UNKNOWN,
		.powered = now->hz == UNKNOWN ? UNKNOWN : now->hz > 0,
		.jobs = growth(before->jobs, now->jobs),
		.failed_jobs = growth(before->failed_jobs, now->failed_jobs),
	};

	if (report->model->family) {
		line->is_shown |= before->busy_ns != UNKNOWN;
		line->jobs = device->is_traced ? jobs : UNKNOWN;
		if (engine->in_sysfs && !device->is_traced)
			check_polls(report, engine, total);
	} else if (line->has_total) {
		line->busy_ns = total;
		/* Less than that comes of reading the counters one after the other. */
		line->other_ns = total - ns > before->during_poll_ns ? total - ns : 0;
		line->other_percent = share_of(report, engine, line->other_ns);
	}
	line->percent = share_of(report, engine, line->busy_ns);
}

static int busiest_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->percent != b->percent)
		return a->percent < b->percent ? 1 : -1;
	return by_user(a, b);
}

static int largest_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return compare_numbers(b->resident_bytes, a->resident_bytes) ?: by_user(a, b);
}

void complete_report(struct report *report)
{
	struct row *row;

	add_rows(report);
	for_each_engine(report->model)
		add_line(report, engine);

	for_each_in(row, &report->rows) {
		struct row key = *row, *memory;

		key.engine = NULL;
		memory = set_find(&report->memory, &key, by_user);
		if (memory) {
			row->resident_bytes = memory->resident_bytes;
			memory->is_listed = true;
		}
	}

	set_sort(&report->rows, busiest_first);
	set_sort(&report->memory, largest_first);
}

void free_report(struct report *report)
{
	free_rows(&report->rows);
	free_rows(&report->memory);
}

/* Returns NULL for a device that has figures, or takes no jobs. */
const char *why_no_figures(const struct report *report, const struct device *device)
{
	for (unsigned int i = 0; i < device->nr_engines; i++)
		if (report->of[device->engines[i]->index].busy_ns != UNKNOWN)
			return NULL;

	if (!device->render_node)
		return NULL;
	if (device->has_profiling_off)
		return "its sysfs file 'profiling' is 0";
	return device->was_open ? "its driver gives none" : "no client was seen";
}
