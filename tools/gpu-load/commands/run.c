// SPDX-License-Identifier: GPL-2.0
/* Reports on a command and its descendants. */

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "commands.h"
#include "outputs/json.h"
#include "outputs/table.h"
#include "sources/command.h"
#include "util/replacement.h"
#include "util/text.h"

static bool start_family(struct family *family, char **command)
{
	char name[COMMAND_SIZE];

	prctl(PR_GET_NAME, name);
	prctl(PR_SET_NAME, family->parent_name);
	family->pid = command_start(command);
	prctl(PR_SET_NAME, name);
	return family->pid;
}

static void follow_until_exit(struct monitor *monitor, int64_t poll_ns, struct report *report)
{
	struct model *model = &monitor->model;
	int64_t due = now_ns() + poll_ns;
	bool has_ended, is_behind = false;

	do {
		int64_t pause = is_behind ? 0 : MAX(due - now_ns(), 0);

		has_ended =
			command_wait(monitor->trace.is_on ? MIN(pause, TRACE_PERIOD_NS) : pause);
		if (has_ended)
			model->family->ended_at = command_outcome().ended_at;

		is_behind = monitor_read(monitor);
		if (has_ended || now_ns() >= due) {
			poll_descendants(model, &monitor->poller);
			note_memory(report);
			forget_clients(model, now_ns() - 10 * SECOND);
			due = now_ns() + poll_ns;
		}
	} while (!has_ended);
}

/* Returns false if the command cannot be run. */
static bool measure(struct monitor *monitor, const struct options *options, struct report *report)
{
	struct trace *trace = &monitor->trace;
	struct family *family = allocated(calloc(1, sizeof(*family)));

	monitor->model.family = family;
	if (!trace_start(trace, &monitor->model, TRACE_FORKS))
		report->trace_lacks = trace->lack;
	monitor_start(monitor);

	/* No other run has this name, and it is as long as a process's can be. */
	family->parent_name = last_name(trace->instance);
	if (!start_family(family, options->command))
		return false;

	follow_until_exit(monitor, options->interval_ns ?: 10 * MS, report);
	while (monitor_read(monitor) && now_ns() < family->ended_at + SECOND)
		;
	report->may_have_missed = !monitor_await_jobs(monitor, family->ended_at);
	monitor_update(monitor);

	report->exit_status = command_outcome().status;
	report->elapsed_ns = family->ended_at - command_outcome().started_at;
	report->lost_events = trace->lost_events;
	report->may_have_missed |= trace->lost_events || trace->was_broken ||
				   monitor->poller.has_lost_a_file;
	complete_report(report);
	return true;
}

static bool write_report(FILE *out, const struct options *options, const struct report *report)
{
	if (out != stderr && !is_stream(options->output) && ftruncate(fileno(out), 0))
		return false;

	(options->json ? print_json : print_table)(out, report);
	return out == stderr || (!fflush(out) && !ferror(out) && !fclose(out));
}

int run(struct monitor *monitor, const struct options *options)
{
	/* Before the command, whose run would otherwise be in vain. An old report stays for now. */
	FILE *out = options->output ? fopen(options->output, "ae") : stderr;
	struct report report = { .model = &monitor->model };
	bool has_run = out && measure(monitor, options, &report);

	trace_remove(&monitor->trace);
	if (out && (!has_run || write_report(out, options, &report)))
		return command_status();

	warn_about("cannot write", options->output, errno);
	return failure_status;
}
