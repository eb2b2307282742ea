// SPDX-License-Identifier: GPL-2.0
/* Prints a report as one line of JSON. */

#include <time.h>

#include "json.h"
#include "util/text.h"

static void print_number(FILE *out, const char *key, int64_t number)
{
	if (number == UNKNOWN)
		fprintf(out, ",\"%s\":null", key);
	else
		fprintf(out, ",\"%s\":%" PRId64, key, number);
}

static void print_truth(FILE *out, const char *key, int truth)
{
	fprintf(out, ",\"%s\":%s", key, truth == UNKNOWN ? "null" : truth ? "true" : "false");
}

static void print_percent(FILE *out, const char *key, double percent)
{
	if (percent == UNKNOWN)
		print_number(out, key, UNKNOWN);
	else
		fprintf(out, ",\"%s\":%.1f", key, percent);
}

static void print_engine(FILE *out, const struct report *report, const struct engine *engine)
{
	const struct engine_line *line = &report->of[engine->index];

	print_json_member(out, "{", "device", engine->device->name);
	print_json_member(out, ",", "driver", engine->device->driver);
	print_json_member(out, ",", "engine", engine->name);
	print_number(out, "busy_ns", line->busy_ns);
	print_percent(out, "busy_percent", line->percent);

	if (report->model->family)
		print_number(out, "unseen_ns", line->unseen_ns);
	print_number(out, "frequency_hz", engine_hz(engine));
	print_number(out, "max_frequency_hz", engine->max_hz);
	print_truth(out, "powered", line->powered);
	print_number(out, "jobs", line->jobs);
	print_number(out, "failed_jobs", line->failed_jobs);
	print_number(out, "failed_jobs_total", engine->totals.failed_jobs);
	print_truth(out, "has_total", line->has_total);

	if (!report->model->family) {
		print_number(out, "other_ns", line->other_ns);
		print_percent(out, "other_percent", line->other_percent);
	}
	fputc('}', out);
}

static void print_work(FILE *out, const struct model *model, const struct row *row)
{
	const char *comma = "";

	print_json_member(out, ",", "engine", row->engine->name);
	print_number(out, "busy_ns", row->counters.ns);
	print_percent(out, "busy_percent", row->percent);
	fputs(",\"units\":{", out);
	for (unsigned int i = 0; i < model->nr_units; i++) {
		if (!row->counters.unit_samples[i])
			continue;

		fprintf(out, "%s\"%s\":%.1f", comma, model->unit_names[i], unit_percent(row, i));
		comma = ",";
	}
	fputc('}', out);

	print_number(out, "cycles", (int64_t)row->counters.cycles ?: UNKNOWN);
	if (model->family) {
		print_number(out, "jobs", row->jobs);
		print_number(out, "failed_jobs", row->failed_jobs);
	}
}

static void print_rows(FILE *out, const char *key, const struct model *model,
		       const struct set *rows)
{
	const struct row *row;

	fprintf(out, ",\"%s\":[", key);
	for (size_t i = 0; set_get(rows, i, &row); i++) {
		/* Memory is sorted by size. */
		if (!row->engine && !row->resident_bytes)
			break;

		fputs(i ? ",{" : "{", out);
		if (row->cgroup) {
			print_json_member(out, "", "cgroup", row->cgroup);
		} else {
			fprintf(out, "\"pid\":%d", row->user.pid);
			print_json_member(out, ",", "command", row->user.command);
		}

		print_json_member(out, ",", "device", row->device->name);
		if (row->engine)
			print_work(out, model, row);
		print_number(out, "resident_bytes", row->resident_bytes);
		fputc('}', out);
	}
	fputc(']', out);
}

static void print_devices(FILE *out, const struct report *report)
{
	const struct device *device;
	const char *start = "{";

	fputs(",\"devices\":[", out);
	for_each_in(device, &report->model->devices) {
		if (!device->render_node)
			continue;

		print_json_member(out, start, "device", device->name);
		print_json_member(out, ",", "driver", device->driver);
		print_json_member(out, ",", "bus_name", last_name(device->path));
		print_truth(out, "was_open", device->was_used);
		print_json_member(out, ",", "why_no_figures", why_no_figures(report, device));
		fputc('}', out);
		start = ",{";
	}
	fputc(']', out);
}

void print_json(FILE *out, const struct report *report)
{
	const struct model *model = report->model;
	const char *comma = "";
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	fprintf(out, "{\"time\":%lld.%03d", (long long)now.tv_sec, (int)(now.tv_nsec / MS));
	print_number(out, "elapsed_ns", report->elapsed_ns);
	if (model->family) {
		print_number(out, "exit_status", report->exit_status);
		print_truth(out, "may_have_missed", report->may_have_missed);
	}
	if (model->family || model->by_cgroup) {
		print_json_member(out, ",", "trace_lacks", report->trace_lacks);
		print_number(out, "lost_events", report->lost_events);
	}

	fputs(",\"engines\":[", out);
	for_each_engine(model) {
		if (!report->of[engine->index].is_shown)
			continue;

		fputs(comma, out);
		print_engine(out, report, engine);
		comma = ",";
	}
	fputc(']', out);

	print_rows(out, model->by_cgroup ? "cgroups" : "processes", model, &report->rows);
	print_rows(out, "memory", model, &report->memory);
	print_devices(out, report);
	fputs("}\n", out);
}
