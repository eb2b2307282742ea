// SPDX-License-Identifier: GPL-2.0
/* Keeps a tracefs instance of our own, so that nobody else's tracing changes. */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "events.h"
#include "tracefs.h"

#define INSTANCES	TRACEFS "/instances"
#define BUFFER_KB	"2048"
/* The kernel gives a few KiB at a time, so these are about a thousand events. */
#define READS_AT_ONCE	32

/* A kernel has only some of these. A job's later events come first, so that none is left open. */
static const struct {
	const char *name;
	unsigned int wanted_for;
} events[] = {
	{ "gpu_scheduler/drm_sched_job_done", 0 },
	{ "gpu_scheduler/drm_sched_process_job", 0 },
	{ "gpu_scheduler/drm_sched_job_run", 0 },
	{ "gpu_scheduler/drm_run_job", 0 },
	{ "gpu_scheduler/drm_sched_job_unschedulable", TRACE_TIMELINE },
	{ "gpu_scheduler/drm_sched_job_wait_dep", TRACE_TIMELINE },
	{ "gpu_scheduler/drm_sched_job_queue", 0 },
	{ "gpu_scheduler/drm_sched_job", 0 },
	{ "sched/sched_process_fork", TRACE_FORKS },
	{ "cgroup/cgroup_rmdir", TRACE_CGROUPS },
	{ "devfreq/devfreq_frequency", TRACE_TIMELINE },
	{ "thermal/cdev_update", TRACE_TIMELINE },
	{ "drm/drm_vblank_event", TRACE_TIMELINE },
};

/* For the signal handlers, and for exit(). */
static struct trace *to_remove;

static bool set(const struct trace *trace, const char *file, const char *value)
{
	int fd = openat(trace->folder, file, O_WRONLY | O_CLOEXEC);
	bool done = fd >= 0 && write(fd, value, strlen(value)) > 0;

	if (fd >= 0)
		close(fd);
	return done;
}

/* Safe in a signal handler. */
void trace_remove(struct trace *trace)
{
	if (!trace || trace != to_remove)
		return;

	close(trace->pipe);
	close(trace->free_buffer);
	close(trace->folder);
	rmdir(trace->instance);
	trace->is_on = false;
	to_remove = NULL;
}

static void remove_at_exit(void)
{
	trace_remove(to_remove);
}

static void remove_and_die(int number)
{
	trace_remove(to_remove);
	raise(number);
}

static void remove_at_any_end(struct trace *trace)
{
	static const int harmless[] = { SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG,
					SIGWINCH };
	struct sigaction action = { .sa_handler = remove_and_die, .sa_flags = SA_RESETHAND }, old;

	to_remove = trace;
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		sigdelset(&action.sa_mask, harmless[i]);
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&action.sa_mask, number) > 0 && !sigaction(number, NULL, &old) &&
		    old.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
	atexit(remove_at_exit);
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
static bool make_instance(struct trace *trace)
{
	int lock = open(INSTANCES, O_RDONLY | O_CLOEXEC), error;
	sigset_t all, original;

	if (lock < 0)
		return false;

	flock(lock, LOCK_EX);
	remove_stale_instances();

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &original);
	if (mkdtemp(trace->instance)) {
		remove_at_any_end(trace);
		trace->folder = open(trace->instance, O_PATH | O_CLOEXEC);
		trace->pipe =
			openat(trace->folder, "trace_pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	}
	error = errno;
	sigprocmask(SIG_SETMASK, &original, NULL);

	close(lock);
	errno = error;
	return trace->pipe >= 0;
}

static bool set_up_instance(struct trace *trace)
{
	/* An instance starts with the system's options. Not every kernel has all of these. */
	static const char *const options[] = {
		"context-info", "noirq-info", "nolatency-format", "noraw", "nohex", "nobin",
		"nofields", "nostacktrace", "nouserstacktrace", "norecord-cmd", "norecord-tgid",
		"nooverwrite", "disable_on_free",
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		set(trace, "trace_options", options[i]);

	/* When this closes, even at a SIGKILL, the instance stops and frees its buffer. */
	trace->free_buffer = openat(trace->folder, "free_buffer", O_WRONLY | O_CLOEXEC);

	/* One clock for all CPUs keeps each event ahead of those that it causes. */
	return set(trace, "trace_clock", "mono") && set(trace, "buffer_size_kb", BUFFER_KB) &&
	       set(trace, "tracing_on", "1");
}

static void say_why_not(struct trace *trace, const char *lack)
{
	snprintf(trace->lack, sizeof(trace->lack), "%s", lack);
}

static void explain_error(struct trace *trace, int error)
{
	if (error == EACCES || error == EPERM)
		say_why_not(trace, "only root may use " TRACEFS);
	else if (access(TRACEFS, F_OK) && !access("/sys/kernel", F_OK))
		say_why_not(trace,
			    "the kernel needs CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS");
	else if (error == ENOENT && trace->folder < 0)
		say_why_not(trace, "tracefs is not mounted on " TRACEFS);
	else
		snprintf(trace->lack, sizeof(trace->lack),
			 "cannot set up an instance in " TRACEFS ": %s", strerror(error));
}

/* Returns true if it had to be switched on. *@exists is set if the kernel has it. */
static bool switch_on(const struct trace *trace, const char *event, bool *exists)
{
	char path[128], state[8];

	snprintf(path, sizeof(path), "events/%s/enable", event);
	*exists = read_file(trace->folder, path, state, sizeof(state)) > 0;
	return *exists && state[0] == '0' && set(trace, path, "1");
}

/* A module's events come back switched off. Returns false if no driver has one for its jobs. */
static bool enable_events(struct trace *trace, struct model *model)
{
	bool is_first = !trace->is_on, exists, any = false;
	struct device *device;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (!(events[i].wanted_for & ~trace->wanted))
			switch_on(trace, events[i].name, &exists);

	for_each_in(device, &model->devices) {
		char event[3 * NAME_SIZE];
		bool was_off;

		snprintf(event, sizeof(event), "%s/%s_job_end", device->driver, device->driver);
		was_off = switch_on(trace, event, &exists);
		trace->was_broken |= !is_first && device->is_traced && (was_off || !exists);
		device->is_traced |= exists;
		any |= exists;
	}
	return any;
}

/* If it fails, @trace->lack says why. */
bool trace_start(struct trace *trace, struct model *model, unsigned int wanted)
{
	*trace = (struct trace){ INSTANCES "/gpu-load.XXXXXX", -1, -1, -1, .wanted = wanted };

	if (!make_instance(trace) || !set_up_instance(trace))
		explain_error(trace, errno);
	else if (!enable_events(trace, model))
		say_why_not(trace,
			    "the kernel has no etnaviv_job_end or panthor_job_end trace event");
	else
		trace->is_on = true;

	if (!trace->is_on)
		trace_remove(trace);
	return trace->is_on;
}

/* Gives the model the events so far. Returns true if it has left some for the next call. */
bool trace_read(struct trace *trace, struct model *model)
{
	/* Larger than the kernel's own buffer, so that each read ends with a whole event. */
	char text[128 * 1024];

	for (unsigned int reads = 0; trace->is_on && reads < READS_AT_ONCE; reads++) {
		ssize_t length = read(trace->pipe, text, sizeof(text) - 1);

		if (length <= 0)
			return false;

		text[length] = '\0';
		parse_events(model, text);
	}
	return trace->is_on;
}

/* Counts the lost events, and follows modules that come and go. Call with the buffer read. */
void trace_check(struct trace *trace, struct model *model)
{
	uint64_t count, lost;

	if (!trace->is_on)
		return;

	count = sum_values(find_paths("%s/per_cpu/*/stats", trace->instance), "overrun") +
		sum_values(find_paths("%s/per_cpu/*/stats", trace->instance), "dropped events");
	lost = growth(trace->kernels_count, count);
	trace->kernels_count = count;
	trace->lost_events += lost;

	/* A job whose end was lost would seem to run for ever. Its submit may be still unread. */
	if (lost || trace->has_just_lost) {
		model->queue.count = 0;
		model->queue.emptied_at = model->polled_at;
	}
	trace->has_just_lost = lost;
	enable_events(trace, model);
}

/* The events so far can still be read. */
void trace_stop(struct trace *trace)
{
	if (trace->is_on)
		set(trace, "tracing_on", "0");
}
