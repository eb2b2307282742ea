// SPDX-License-Identifier: GPL-2.0
/*
 * Parses the text of trace_pipe. A process's name can hold any bytes, even newlines, but only
 * 15 of them. So each text that this searches for beside a name is longer than that.
 */

#include <stdlib.h>

#include "events.h"
#include "sysfs.h"

/* The kernel pads the name at the start of each line to this. */
#define TASK_WIDTH	16

struct event {
	pid_t thread;
	int64_t time;
	/* The name, a colon, and the fields. */
	char *text;
};

/* Several times as quick as strtoull(). Moves *@text on. */
static uint64_t take_number(const char **text)
{
	uint64_t value = 0;

	for (; **text >= '0' && **text <= '9'; ++*text)
		value = value * 10 + (**text - '0');
	return value;
}

static bool skip(const char **text, char expected)
{
	*text += strspn(*text, " ");
	if (**text != expected)
		return false;

	*text += 1 + strspn(*text + 1, " ");
	return true;
}

/* "           sleep-123     [000]    45.678901: " */
static bool parse_start(char *line, struct event *event)
{
	const char *at = line + strnlen(line, TASK_WIDTH);

	if (*at++ != '-')
		return false;

	event->thread = take_number(&at);
	if (at - line > TASK_WIDTH + 8 || !skip(&at, '[') || at - line != TASK_WIDTH + 10)
		return false;

	take_number(&at);
	if (!skip(&at, ']'))
		return false;

	event->time = take_number(&at) * SECOND;
	if (!skip(&at, '.'))
		return false;

	event->time += take_number(&at) * US;
	if (!skip(&at, ':'))
		return false;

	event->text = (char *)at;
	return true;
}

/* What follows the first @key, or an empty text. */
static const char *field(const char *text, const char *key)
{
	const char *found = strstr(text, key);

	return found ? found + strlen(key) : "";
}

static uint64_t number_field(const char *text, const char *key)
{
	const char *value = field(text, key);

	return take_number(&value);
}

/* Copies it into @word, which has BUS_NAME_SIZE bytes. */
static char *word_field(const char *text, const char *key, char *word)
{
	const char *value = field(text, key);
	size_t length = MIN(strcspn(value, " ,"), BUS_NAME_SIZE - 1);

	*(char *)mempcpy(word, value, length) = '\0';
	return word;
}

/*
 * From "12:34". Linux 6.12 gives an address instead, and in some events then a context and a
 * sequence number. Returns a number that no other living fence has.
 */
static uint64_t parse_fence(const char *text, struct fence *fence)
{
	const char *at = text;

	fence->context = take_number(&at);
	if (*at++ == ':') {
		fence->seqno = take_number(&at);
		return fence->context << 32 ^ fence->seqno;
	}

	*fence = (struct fence){ number_field(text, " context="), number_field(text, " seq=") };
	return strtoull(text, NULL, 16);
}

static struct engine *engine_of_job(struct model *model, const char *fields)
{
	char bus_name[BUS_NAME_SIZE], name[BUS_NAME_SIZE];
	struct device *device = device_named(model, word_field(fields, "dev=", bus_name));

	/* The driver may have been bound since we looked. */
	if (!device || !find_engine(device, word_field(fields, " engine=", name))) {
		find_devices(model);
		device = device_named(model, bus_name);
	}
	return device ? add_engine(model, device, word_field(fields, " engine=", name)) : NULL;
}

static void parse_job_end(struct model *model, const struct event *event, char *fields)
{
	char *process = strstr(fields, " process=");
	const char *status;
	struct job job;
	uint64_t handle;

	if (!process)
		return;

	*process = '\0';
	job = (struct job){
		.engine = engine_of_job(model, fields),
		.client_id = number_field(fields, " client_id="),
		.submitted = number_field(fields, " submitted="),
		.began = number_field(fields, " began="),
		.ended = number_field(fields, " ended="),
		.charged = number_field(fields, " charged="),
		.cycles = number_field(fields, " cycles="),
		.user.cgroup_id = number_field(fields, " cgroup_id="),
		.user.traced_pid = number_field(fields, " tgid="),
	};
	if (!job.engine)
		return;

	handle = parse_fence(field(fields, " fence="), &job.fence);
	status = field(fields, " status=");
	while (job.status < CANCELLED && !after(status, job_statuses[job.status]))
		job.status++;
	process += strlen(" process=");
	memcpy(job.user.command, process, strnlen(process, COMMAND_SIZE - 1));

	/* The times come from different clocks, and can cross by a microsecond. */
	job.began = MIN(job.began, job.ended);
	job.submitted = MIN(job.submitted, job.began);
	job_ended(model, &job, handle);
}

/* Returns NULL for another driver's scheduler, and for panthor's that maps memory. */
static struct engine *engine_of_ring(struct model *model, const char *fields)
{
	char name[BUS_NAME_SIZE];

	if (!after(word_field(fields, "ring=", name), "panthor-queue"))
		return engine_named(model, name);
	if (*word_field(fields, "dev=", name))
		return engine_named(model, name);

	/* Linux 6.12 does not say, and no board has two. */
	for_each_engine(model)
		if (!strcmp(engine->device->driver, "panthor"))
			return engine;

	return NULL;
}

static void parse_queue(struct model *model, const struct event *event, char *fields)
{
	struct queued_job queued = {
		.job.engine = engine_of_ring(model, fields),
		.job.client_id = number_field(fields, " client_id:"),
		.job.submitted = event->time,
		.name.number = number_field(fields, " id="),
		.thread = event->thread,
	};

	queued.name.handle = parse_fence(field(fields, " fence="), &queued.job.fence);
	queued.name.queue = queued.job.fence.context;
	if (after(fields, "entity="))
		queued.name.queue = strtoull(after(fields, "entity="), NULL, 16);
	if (queued.job.engine && queued.job.engine->device->is_traced)
		job_queued(model, &queued);
}

static void parse_dependency(struct model *model, const struct event *event, char *fields)
{
	struct job_name name = { .number = number_field(fields, " id=") };
	struct fence own, awaited;

	if (after(fields, "fence="))
		name.handle = parse_fence(after(fields, "fence="), &own);
	parse_fence(field(fields, " fence="), &awaited);
	job_awaits(model, engine_of_ring(model, fields), name, awaited);
}

static void parse_run(struct model *model, const struct event *event, char *fields)
{
	struct fence fence;

	job_handed_over(model, parse_fence(field(fields, "fence="), &fence), event->time);
}

static void parse_done(struct model *model, const struct event *event, char *fields)
{
	struct fence fence;

	job_signalled(model, parse_fence(field(fields, "fence="), &fence));
}

/* "comm=NAME pid=1 child_comm=NAME child_pid=2" */
static void parse_fork(struct model *model, const struct event *event, char *fields)
{
	for (char *at = fields, *end; (at = strstr(at, " pid=")); at++) {
		pid_t parent = strtol(at + strlen(" pid="), &end, 10);

		if (after(end, " child_comm=")) {
			*at = '\0';
			thread_forked(model, field(fields, "comm="), parent,
				      atoi(strrchr(end, '=') + 1));
			return;
		}
	}
}

/* A short-lived service's cgroup is gone by the time of the report. Root 0 is cgroup v2. */
static void parse_cgroup_removal(struct model *model, const struct event *event, char *fields)
{
	if (after(fields, "root=0 "))
		name_cgroup(use_cgroup(model, number_field(fields, " id="), event->time),
			    field(fields, " path="));
}

static void parse_devfreq(struct model *model, const struct event *event, char *fields)
{
	char name[BUS_NAME_SIZE];
	const struct engine *engine = engine_named(model, word_field(fields, "dev_name=", name));

	if (engine)
		add_mark(model,
			 (struct mark){ event->time, engine, number_field(fields, " freq=") });
}

/* etnaviv halves a core's clock for each step of its cooling device. */
static void parse_cooling(struct model *model, const struct event *event, char *fields)
{
	char name[BUS_NAME_SIZE];
	const struct engine *engine = engine_named(model, word_field(fields, "type=", name));
	int64_t hz;

	if (!engine)
		return;

	hz = engine->max_hz > 0 ? engine->max_hz >> MIN(number_field(fields, " target="), 62) :
				  engine_value(engine, "freq_hz");
	if (hz > 0)
		add_mark(model, (struct mark){ event->time, engine, hz });
}

static void parse_vblank(struct model *model, const struct event *event, char *fields)
{
	add_mark(model, (struct mark){ event->time, NULL, number_field(fields, "crtc=") });
}

/* Of two names for one event, the second is Linux 6.12's. */
static const struct {
	const char *start;
	void (*parse)(struct model *model, const struct event *event, char *fields);
} parsers[] = {
	{ "etnaviv_job_end: ", parse_job_end },
	{ "panthor_job_end: ", parse_job_end },
	{ "drm_sched_job_queue: ", parse_queue },
	{ "drm_sched_job: ", parse_queue },
	{ "drm_sched_job_run: ", parse_run },
	{ "drm_run_job: ", parse_run },
	{ "drm_sched_job_done: ", parse_done },
	{ "drm_sched_process_job: ", parse_done },
	{ "drm_sched_job_unschedulable: ", parse_dependency },
	{ "drm_sched_job_wait_dep: ", parse_dependency },
	{ "sched_process_fork: ", parse_fork },
	{ "cgroup_rmdir: ", parse_cgroup_removal },
	{ "devfreq_frequency: ", parse_devfreq },
	{ "cdev_update: ", parse_cooling },
	{ "drm_vblank_event: ", parse_vblank },
};

static void parse_event(struct model *model, const struct event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(parsers); i++) {
		char *fields = after(event->text, parsers[i].start);

		if (fields) {
			parsers[i].parse(model, event, fields);
			return;
		}
	}
}

/* @text holds whole events, and gets cut up. */
void parse_events(struct model *model, char *text)
{
	struct event next;
	bool is_event = parse_start(text, &next);

	while (*text) {
		struct event event = next;
		char *end = strchr(is_event ? event.text : text, '\n');

		while (end && end[1] && !parse_start(end + 1, &next))
			end = strchr(end + 1, '\n');
		if (!end)
			return;

		*end = '\0';
		if (is_event)
			parse_event(model, &event);
		is_event = true;
		text = end + 1;
	}
}
