// SPDX-License-Identifier: GPL-2.0
/* Sums up each process's jobs in a recording, and explains its longest delay, in fixed memory. */

#include <stdlib.h>

#include "model/delays.h"
#include "summary.h"
#include "table.h"
#include "util/text.h"

/* Further processes share one line for each engine. */
#define MAX_LINES	4096
/* A job takes up to this long to start even on an idle GPU, which needs no explanation. */
#define SHORT_DELAY_NS	(100 * US)

/* One process on one engine. */
struct line {
	struct process user;
	const struct engine *engine;
	uint64_t jobs, failed_jobs;
	int64_t longest_job, longest_delay, delayed_from;
	/* How long its jobs that have not ended have run. */
	int64_t running_ns;
	bool is_still_delayed;
	struct explanation *explanation;
};

static int by_process(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return compare_processes(&a->user, &b->user) ?:
	       compare_numbers(a->engine->index, b->engine->index);
}

static struct line *line_of(struct set *lines, const struct job *job)
{
	struct line key = { .user = job->user, .engine = job->engine };

	if (lines->count >= MAX_LINES && !set_find(lines, &key, by_process))
		key.user = (struct process){ .command = "(other)" };
	return set_add(lines, &key, sizeof(key), by_process);
}

/* While the model still has the jobs that ran beside it. */
void summary_add(struct summary *summary, const struct model *model, const struct job *job)
{
	struct line *line = line_of(&summary->lines, job);
	bool has_ended = job->status < RUNNING;
	int64_t delay = delay_of(model, job);

	summary->nr_jobs += has_ended;
	line->jobs += has_ended;
	line->failed_jobs += job_failed(job);
	line->running_ns += has_ended ? 0 : job->charged;
	line->longest_job = MAX(line->longest_job, job->charged);
	if (delay <= line->longest_delay)
		return;

	line->longest_delay = delay;
	line->delayed_from = job->submitted;
	line->is_still_delayed = !has_ended;
	if (delay >= SHORT_DELAY_NS) {
		line->explanation =
			allocated(realloc(line->explanation, sizeof(*line->explanation)));
		*line->explanation = explain_delay(model, job);
	}
}

static double in_ms(int64_t ns)
{
	return (double)ns / MS;
}

static void print_user(FILE *out, const char *before, const struct process *user,
		       const struct engine *engine)
{
	fputs(before, out);
	print_process(out, name_of(user), user->pid);
	if (engine)
		fprintf(out, " on %s", engine->name);
}

/* Leaves out what would print as 0. */
static bool start_part(FILE *out, int64_t ns, const char *what)
{
	if (ns >= US / 2)
		fprintf(out, "%12.3f ms  %s", in_ms(ns), what);
	return ns >= US / 2;
}

static void print_unknown_parts(FILE *out, const struct explanation *why)
{
	static const char *const causes[NR_UNKNOWN_CAUSES] = {
		[FOREIGN_FENCE] = "unknown: a fence that no recorded job signals\n",
		[EVENTS_MISSING] = "unknown: the scheduler's events are missing\n",
		[FORGOTTEN] = "unknown: too many jobs ago\n",
		[NO_JOB_RAN] = "unknown: no recorded job ran\n",
	};

	if (start_part(out, why->unknown_ns[ONE_OF_SEVERAL], "unknown: one of ")) {
		for (unsigned int i = 0; i < MIN(why->nr_suspects, MAX_CULPRITS); i++)
			print_user(out, i ? ", " : "", &why->suspects[i], NULL);
		fputs(why->nr_suspects > MAX_CULPRITS ? " and others\n" : "\n", out);
	}

	for (int cause = FOREIGN_FENCE; cause < NR_UNKNOWN_CAUSES; cause++)
		start_part(out, why->unknown_ns[cause], causes[cause]);
}

static void print_delay(FILE *out, const struct line *line, int64_t start)
{
	const struct explanation *why = line->explanation;

	print_user(out, "\nThe longest delay of ", &line->user, line->engine);
	fprintf(out, ", %.3f s into the recording%s:\n",
		(double)(line->delayed_from - start) / SECOND,
		line->is_still_delayed ? " and not over" : "");

	for (int i = 0; i < MAX_CULPRITS; i++) {
		const struct culprit *culprit = &why->culprits[i];

		if (!start_part(out, culprit->ns, ""))
			continue;

		print_user(out, "", &culprit->user,
			   culprit->engine == line->engine ? NULL : culprit->engine);
		fputs(compare_processes(&culprit->user, &line->user) ? "\n" : ", its own jobs\n",
		      out);
	}

	start_part(out, why->further_culprits_ns, "other processes\n");
	print_unknown_parts(out, why);
}

static void print_lines(FILE *out, const struct set *lines, int width)
{
	const struct line *line;

	fprintf(out, "\n%8s %-*s %8s %6s %11s %12s COMMAND\n", "PID", width, "ENGINE", "JOBS",
		"FAILED", "MAX-JOB-MS", "MAX-DELAY-MS");
	for_each_in(line, lines) {
		print_count(out, 7, line->user.pid ?: UNKNOWN);
		fprintf(out, " %-*s %8" PRIu64 " %6" PRIu64 " %11.3f %12.3f ", width,
			line->engine->name, line->jobs, line->failed_jobs, in_ms(line->longest_job),
			in_ms(line->longest_delay));
		print_text(out, name_of(&line->user), FOR_TERMINAL);
		fputc('\n', out);
	}
}

static void print_heading(FILE *out, const struct summary *summary, const struct model *model)
{
	const struct job *job = &summary->trigger_job;

	if (summary->trigger) {
		print_user(out, "\nA job of ", &job->user, job->engine);
		fprintf(out, " %s.", summary->trigger);
	}
	fprintf(out, "\nRecorded %" PRIu64 " jobs in %.3f s, and lost %" PRIu64 " events.\n",
		summary->nr_jobs, (double)(summary->to - summary->from) / SECOND,
		summary->lost_events);

	if (summary->was_cut_short)
		fputs("The seconds of --last had more jobs than are kept.\n", out);
	if (summary->was_broken)
		fputs("A driver's module was removed, so some of its jobs may be missing.\n", out);
	for_each_engine(model)
		if (!engine->slot && !engine->device->is_traced)
			fprintf(out, "%s is left out: its driver has no job_end event.\n",
				engine->device->name);
}

static int longest_delay_first(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return compare_numbers(b->longest_delay, a->longest_delay) ?: by_process(a, b);
}

/* No job can be added afterwards. */
void print_summary(FILE *out, struct summary *summary, const struct model *model)
{
	const struct line *line;

	print_heading(out, summary, model);
	set_sort(&summary->lines, longest_delay_first);
	if (summary->lines.count)
		print_lines(out, &summary->lines, engine_column_width(model));

	for_each_in(line, &summary->lines) {
		if (line->running_ns) {
			print_user(out, "\n", &line->user, line->engine);
			fprintf(out, " is still running, for %.3f ms so far.\n",
				in_ms(line->running_ns));
		}
	}

	for_each_in(line, &summary->lines)
		if (line->explanation)
			print_delay(out, line, summary->from);
}
