// SPDX-License-Identifier: GPL-2.0
/* Prints a report for people. */

#include <time.h>
#include <unistd.h>

#include "table.h"
#include "util/text.h"

#define BAR_WIDTH	10
#define UNITS_SHOWN	5
#define UNITS_WIDTH	30

struct table {
	FILE *out;
	const struct report *report;
	const struct model *model;
	int engine_width;
	bool has_bars, has_cycles, has_headings;
};

int engine_column_width(const struct model *model)
{
	size_t width = strlen("panthor");

	for_each_engine(model)
		width = MAX(width, strlen(engine->name));
	return width;
}

void print_count(FILE *out, int width, int64_t count)
{
	if (count == UNKNOWN)
		fprintf(out, " %*s", width, "-");
	else
		fprintf(out, " %*" PRId64, width, count);
}

/* In ASCII, for serial consoles. */
static void print_percent(FILE *out, double percent, bool bar)
{
	if (percent == UNKNOWN)
		print_count(out, 5, UNKNOWN);
	else
		fprintf(out, " %5.1f", percent);
	if (!bar)
		return;

	fputc(' ', out);
	for (int i = 0; i < BAR_WIDTH; i++)
		fputc((i + 0.5) * 100 / BAR_WIDTH <= percent ? '#' : '.', out);
}

static void print_busiest_units(FILE *out, const struct model *model, const struct row *row)
{
	const uint32_t *samples = row->counters.unit_samples;
	bool shown[MAX_UNITS] = {};
	int width = 0;

	for (int count = 0; count < UNITS_SHOWN; count++) {
		int best = -1;

		for (unsigned int i = 0; i < model->nr_units; i++)
			if (!shown[i] && samples[i] > (best < 0 ? 0 : samples[best]))
				best = i;
		if (best < 0)
			break;

		shown[best] = true;
		width += fprintf(out, "%s%s:%.0f", count ? "," : "", model->unit_names[best],
				 unit_percent(row, best));
	}

	if (!width)
		width = fprintf(out, "-");
	fprintf(out, "%*s", width < UNITS_WIDTH ? UNITS_WIDTH - width : 1, "");
}

static void print_size(FILE *out, int64_t bytes)
{
	const char *unit = "KMGT";
	double size = bytes / 1024.0;

	for (; size >= 1000 && unit[1]; unit++)
		size /= 1024;

	if (bytes > 0)
		fprintf(out, " %6.1f%c", size, *unit);
	else
		print_count(out, 7, bytes);
}

static int64_t in_mhz(int64_t hz)
{
	return hz == UNKNOWN ? UNKNOWN : (hz + 500000) / 1000000;
}

/* The columns that both tables start with. */
static void start_headings(const struct table *table, const char *first)
{
	fprintf(table->out, "%8s %-*s%s BUSY%%%*s", first, table->engine_width, "ENGINE",
		table->model->family ? "   SECONDS" : "", table->has_bars ? BAR_WIDTH + 1 : 0, "");
}

static void start_line(const struct table *table, const char *first, const char *engine, int64_t ns,
		       double percent)
{
	fprintf(table->out, "%8s %-*s", first, table->engine_width, engine);
	if (table->model->family && percent == UNKNOWN)
		print_count(table->out, 9, UNKNOWN);
	else if (table->model->family)
		fprintf(table->out, " %9.3f", (double)ns / SECOND);
	print_percent(table->out, percent, table->has_bars);
}

static void print_engine(const struct table *table, const struct engine *engine)
{
	const struct engine_line *line = &table->report->of[engine->index];
	FILE *out = table->out;

	start_line(table, engine->device->name, engine->name, line->busy_ns, line->percent);
	if (!line->powered)
		fputs("   off", out);
	else
		print_count(out, 5, in_mhz(engine_hz(engine)));

	print_count(out, 5, in_mhz(engine->max_hz));
	print_count(out, 7, line->jobs);
	print_count(out, 6, engine->totals.failed_jobs);
	if (line->failed_jobs > 0)
		fprintf(out, " (%" PRId64 " new)", line->failed_jobs);
	fputc('\n', out);
}

static void print_engines(const struct table *table)
{
	const struct device *device;
	time_t now = time(NULL);
	char clock[16];

	strftime(clock, sizeof(clock), "%T", localtime(&now));
	start_headings(table, table->model->family ? "DEVICE" : clock);
	fputs("   MHZ   MAX    JOBS FAILED\n", table->out);

	for_each_engine(table->model)
		if (table->report->of[engine->index].is_shown)
			print_engine(table, engine);

	for_each_in(device, &table->model->devices) {
		if (device->render_node && !device->nr_engines) {
			start_line(table, device->name, "-", UNKNOWN, UNKNOWN);
			fputs("     -     -       -      -\n", table->out);
		}
	}
}

static void print_row(struct table *table, const struct row *row)
{
	bool by_cgroup = table->model->by_cgroup;
	FILE *out = table->out;
	char pid[16] = "-";

	if (!table->has_headings) {
		start_headings(table, by_cgroup ? "DEVICE" : "PID");
		fprintf(out, "%s  MEMORY %-*s%s\n", table->has_cycles ? "   MCYCLES" : "",
			UNITS_WIDTH, "UNITS", by_cgroup ? "CGROUP" : "COMMAND");
		table->has_headings = true;
	}

	if (row->user.pid)
		snprintf(pid, sizeof(pid), "%d", row->user.pid);
	start_line(table, by_cgroup ? row->device->name : pid,
		   row->engine ? row->engine->name : row->device->name, row->counters.ns,
		   row->percent);

	if (row->counters.cycles && table->has_cycles)
		fprintf(out, " %9.1f", row->counters.cycles / 1e6);
	else if (table->has_cycles)
		print_count(out, 9, UNKNOWN);

	print_size(out, row->resident_bytes);
	fputc(' ', out);
	print_busiest_units(out, table->model, row);
	print_text(out, row->cgroup ?: row->user.command, FOR_TERMINAL);
	fputc('\n', out);
}

static void print_rows(struct table *table)
{
	const struct report *report = table->report;
	const struct row *row;

	for_each_in(row, &report->rows)
		print_row(table, row);

	for_each_engine(table->model) {
		struct row other = { .user.command = "(other)", .device = engine->device,
				     .engine = engine, .resident_bytes = UNKNOWN,
				     .percent = report->of[engine->index].other_percent };

		if (other.percent >= 0.05)
			print_row(table, &other);
	}

	for_each_in(row, &report->memory)
		if (row->resident_bytes && !row->is_listed)
			print_row(table, row);
}

static void print_doubts(FILE *out, const struct report *report)
{
	const struct model *model = report->model;
	const struct device *device;

	for_each_in(device, &model->devices)
		if (why_no_figures(report, device))
			fprintf(out, "%s (%s) %shas no figures: %s.\n", device->name,
				device->driver,
				model->family && device->was_used ? "was used, and " : "",
				why_no_figures(report, device));

	if (model->family && report->trace_lacks)
		fprintf(out, "Polled and not traced: %s.\n", report->trace_lacks);
	if (report->lost_events)
		fprintf(out, "%" PRIu64 " trace events were lost.\n", report->lost_events);
	if (report->may_have_missed)
		fputs("Some of the command's GPU time may be missing; see gpu-load(1).\n", out);

	for_each_engine(model)
		if (report->of[engine->index].unseen_ns)
			fprintf(out, "%s worked %.3f s for clients that were not seen.\n",
				engine->name, (double)report->of[engine->index].unseen_ns / SECOND);
}

void print_table(FILE *out, const struct report *report)
{
	struct table table = { out, report, report->model, engine_column_width(report->model),
			       .has_bars = isatty(fileno(out)) };
	const struct row *row;

	if (table.model->family) {
		for_each_in(row, &report->rows)
			table.has_cycles |= row->counters.cycles > 0;
		fprintf(out, "\nGPU use of the command and its children, in %.3f s:\n\n",
			(double)report->elapsed_ns / SECOND);
	}

	print_engines(&table);
	print_rows(&table);
	fputc('\n', out);
	print_doubts(out, report);
}
