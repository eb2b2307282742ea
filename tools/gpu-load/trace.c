// SPDX-License-Identifier: GPL-2.0
/* Keeps a tracefs instance of our own, so that nobody else's tracing changes. */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "trace.h"

#define TRACEFS		"/sys/kernel/tracing"
#define INSTANCES	TRACEFS "/instances"
#define BUFFER_KB	"2048"

static struct {
	const char *name, *switch_file;
	bool traced;
} drivers[] = {
	{ "etnaviv", "events/etnaviv/etnaviv_job_end/enable", false },
	{ "panthor", "events/panthor/panthor_job_end/enable", false },
};

static char instance[] = INSTANCES "/gpu-load.XXXXXX";
static int folder = -1, event_pipe = -1, free_buffer = -1;
static const struct trace_reader *reader;

static bool set(const char *file, const char *value)
{
	int fd = openat(folder, file, O_WRONLY | O_CLOEXEC);
	bool done = fd >= 0 && write(fd, value, strlen(value)) > 0;

	if (fd >= 0)
		close(fd);
	return done;
}

/* Safe in a signal handler. */
void trace_remove(void)
{
	if (folder < 0)
		return;

	close(event_pipe);
	close(free_buffer);
	close(folder);
	rmdir(instance);
	folder = -1;
}

static void remove_and_die(int number)
{
	trace_remove();
	raise(number);
}

static void remove_at_any_end(void)
{
	static const int harmless[] = { SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG,
					SIGWINCH };
	struct sigaction action = { .sa_handler = remove_and_die, .sa_flags = SA_RESETHAND }, old;

	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		sigdelset(&action.sa_mask, harmless[i]);
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&action.sa_mask, number) > 0 && !sigaction(number, NULL, &old) &&
		    old.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
	atexit(trace_remove);
}

/* Those of runs that were killed. The kernel refuses to remove one that has a reader. */
static void remove_stale_instances(void)
{
	glob_t stale = find_paths(INSTANCES "/gpu-load.??????");

	for (size_t i = 0; i < stale.gl_pathc; i++)
		rmdir(stale.gl_pathv[i]);
	globfree(&stale);
}

/* The lock keeps another run from taking ours for stale before it has its reader. */
static bool make_instance(void)
{
	int lock = open(INSTANCES, O_RDONLY | O_CLOEXEC), error;
	sigset_t all, original;

	if (lock < 0)
		return false;

	flock(lock, LOCK_EX);
	remove_stale_instances();

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &original);
	if (mkdtemp(instance)) {
		remove_at_any_end();
		folder = open(instance, O_PATH | O_CLOEXEC);
		event_pipe = openat(folder, "trace_pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	}
	error = errno;
	sigprocmask(SIG_SETMASK, &original, NULL);

	close(lock);
	errno = error;
	return event_pipe >= 0;
}

static bool set_up_instance(void)
{
	/* An instance starts with the system's options. Not every kernel has all of these. */
	static const char *const options[] = {
		"nocontext-info", "nolatency-format", "noraw", "nohex", "nobin", "nofields",
		"nostacktrace", "nouserstacktrace", "norecord-cmd", "norecord-tgid", "nooverwrite",
		"disable_on_free",
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		set("trace_options", options[i]);

	/* When this closes, even at a SIGKILL, the instance stops and frees its buffer. */
	free_buffer = openat(folder, "free_buffer", O_WRONLY | O_CLOEXEC);

	/* Names only what is gone by the time of the report, so it is not essential. */
	if (reader->cgroup_removed)
		set("events/cgroup/cgroup_rmdir/enable", "1");

	/* One clock for all CPUs keeps a fork ahead of the child's own events. */
	return set("trace_clock", "mono") && set("buffer_size_kb", BUFFER_KB) &&
	       (!reader->fork || set("events/sched/sched_process_fork/enable", "1")) &&
	       set("tracing_on", "1");
}

static const char *why_not(int error)
{
	static char text[128];

	if (error == EACCES || error == EPERM)
		return "only root may use " TRACEFS;
	if (error == ENOENT && folder < 0)
		return "tracefs is not mounted on " TRACEFS;

	snprintf(text, sizeof(text), "cannot set up an instance in " TRACEFS ": %s",
		 strerror(error));
	return text;
}

/* Can be called again, for a driver that has been loaded since. Returns false if none has one. */
bool trace_enable_jobs(void)
{
	bool any = false;

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		drivers[i].traced = set(drivers[i].switch_file, "1");
		any |= drivers[i].traced;
	}
	return any;
}

/* Returns NULL, or what is lacking. */
const char *trace_start(const struct trace_reader *new_reader)
{
	const char *lack = NULL;

	reader = new_reader;
	if (!make_instance() || !set_up_instance())
		lack = why_not(errno);
	else if (!trace_enable_jobs())
		lack = "the kernel has no etnaviv_job_end or panthor_job_end trace event";

	if (lack)
		trace_remove();
	return lack;
}

/* No other run has it, and it is as long as a process's name can be. */
const char *trace_name(void)
{
	return strrchr(instance, '/') + 1;
}

bool trace_covers(const struct device *device)
{
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (!strcmp(device->driver, drivers[i].name))
			return drivers[i].traced;

	return false;
}

/* Gives the reader the events so far. Returns true if it has to leave some for the next call. */
bool trace_read(void)
{
	/* Larger than the kernel's own buffer, so that each read ends with a whole event. */
	static char text[128 * 1024];
	int64_t end = now_ns() + TRACE_PERIOD_NS;

	for (unsigned int reads = 1; folder >= 0; reads++) {
		ssize_t length = read(event_pipe, text, sizeof(text) - 1);

		if (length <= 0)
			break;

		text[length] = '\0';
		parse_events(text, reader);
		if (reads % 16 == 0 && now_ns() > end)
			return true;
	}
	return false;
}

/*
 * A job can outlive its process. So reads on until each engine is idle, or has got to a job
 * that was submitted later. Returns false if that takes more than a second.
 */
bool trace_await_jobs(int64_t submitted_by)
{
	int64_t end = now_ns() + SECOND, busy_ns[MAX_ENGINES] = {};
	bool done[MAX_ENGINES] = {}, all_done;

	do {
		all_done = true;
		for (unsigned int i = 0; i < nr_engines; i++) {
			int64_t before = busy_ns[i];

			busy_ns[i] = engine_value(&engines[i], "busy_ns");
			done[i] |= !trace_covers(engines[i].device) ||
				   last_submitted[i] > submitted_by;
			all_done &= done[i] || busy_ns[i] == before;
		}
		sleep_until(now_ns() + 5 * MS);
		trace_read();
	} while (!all_done && now_ns() < end);

	return all_done;
}

/* Those that found the buffer full. */
uint64_t trace_lost_events(void)
{
	return sum_values(find_paths("%s/per_cpu/*/stats", instance), "overrun") +
	       sum_values(find_paths("%s/per_cpu/*/stats", instance), "dropped events");
}

/* Removing a driver's module empties the buffer, and its event comes back switched off. */
bool trace_is_unbroken(void)
{
	char state[8];

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (drivers[i].traced &&
		    (read_file(folder, drivers[i].switch_file, state, sizeof(state)) <= 0 ||
		     state[0] != '1'))
			return false;

	return true;
}

/* Stops the events, and gives the reader the last ones. The instance goes when we do. */
void trace_finish(void)
{
	set("tracing_on", "0");
	while (trace_read())
		;
}
