// SPDX-License-Identifier: GPL-2.0
/*
 * Writes jobs in the Trace Event format, one event a line. Each engine is a "process" there,
 * and its jobs are complete events of a "thread". The waits overlap freely, so they are
 * asynchronous events.
 */

#include <time.h>

#include "timeline.h"
#include "util/text.h"

/*
 * The events of a track must not overlap. Readers hold times as floating-point microseconds,
 * so a job keeps this far from the one before it.
 */
#define GAP_NS		10
/* An overlap of no more than this is an error of the clocks, and is cut off. */
#define CLOCK_ERROR_NS	(2 * US)

/* Beyond any real id, so that the file can be opened together with a trace of the CPUs. */
#define FIRST_ID	5000000
#define DISPLAY_ID	(FIRST_ID + MAX_ENGINES)

/* Room for a job and its wait, whatever its name. */
#define TEXT_SIZE	1536

/* With fprintf(), writing the jobs would take most of the recording's CPU time. */
static char *put_number(char *at, const char *before, uint64_t number)
{
	char digits[20], *first = digits + sizeof(digits);

	do {
		first--;
		*first = '0' + number % 10;
	} while (number /= 10);
	return mempcpy(stpcpy(at, before), first, digits + sizeof(digits) - first);
}

/* The leading 1 keeps the fraction's zeros, and the point then takes its place. */
static char *put_microseconds(char *at, const char *before, uint64_t ns)
{
	char *point = put_number(at, before, ns / US);

	at = put_number(point, "", US + ns % US);
	*point = '.';
	return at;
}

static unsigned int process_id(const struct engine *engine)
{
	return FIRST_ID + engine->index;
}

/* Each event comes with the comma before it, since the head already has one event. */
static char *start_event(char *at, const char *phase, const char *category, const char *name)
{
	at = stpcpy(stpcpy(at, ",\n{\"ph\":\""), phase);
	at = stpcpy(stpcpy(at, "\",\"cat\":\""), category);
	return stpcpy(stpcpy(at, "\",\"name\":\""), name);
}

static char *put_place(char *at, unsigned int process, unsigned int thread, int64_t time)
{
	at = put_number(at, "\",\"pid\":", process);
	at = put_number(at, ",\"tid\":", thread);
	return put_microseconds(at, ",\"ts\":", time);
}

static void name_track(struct timeline *timeline, const char *kind, unsigned int process,
		       unsigned int thread, const char *name)
{
	char text[TEXT_SIZE], *at = text;

	at += sprintf(at, ",\n{\"ph\":\"M\",\"name\":\"%s_name\",\"pid\":%u,\"tid\":%u,", kind,
		      process, thread);
	at = stpcpy(put_text(stpcpy(at, "\"args\":{\"name\":\""), name, FOR_JSON), "\"}}");
	json_file_add(&timeline->file, text, at - text);
}

static struct track *add_track(struct timeline *timeline, const struct engine *engine)
{
	struct tracks *tracks = &timeline->of[engine->index];
	unsigned int id = DISPLAY_ID + ++timeline->nr_tracks;
	char name[3 * NAME_SIZE];

	tracks->list = grow(tracks->list, tracks->count, sizeof(*tracks->list));
	tracks->list[tracks->count++] = (struct track){ .id = id };

	if (tracks->count == 1) {
		snprintf(name, sizeof(name), "%s %s", engine->device->name, engine->name);
		name_track(timeline, "process", process_id(engine), id, name);
		name_track(timeline, "thread", process_id(engine), id, engine->name);
	} else {
		snprintf(name, sizeof(name), "%s #%zu", engine->name, tracks->count);
		name_track(timeline, "thread", process_id(engine), id, name);
	}
	return &tracks->list[tracks->count - 1];
}

static struct track *free_track(struct timeline *timeline, const struct job *job)
{
	struct tracks *tracks = &timeline->of[job->engine->index];

	for (size_t i = 0; i < tracks->count; i++)
		if (tracks->list[i].free_from <= job->began + CLOCK_ERROR_NS)
			return &tracks->list[i];

	return add_track(timeline, job->engine);
}

/* Perfetto keeps an event with a local id in its process, and mixes all others by name. */
static char *put_wait(char *at, const struct job *job, const char *name, unsigned int thread,
		      uint64_t id)
{
	for (int is_end = 0; is_end <= 1; is_end++) {
		at = stpcpy(start_event(at, is_end ? "e" : "b", "wait", name), " waits");
		at = put_place(at, process_id(job->engine), thread,
			       is_end ? job->began : job->submitted);
		at = stpcpy(put_number(at, ",\"id2\":{\"local\":\"0x", id), "\"}}");
	}
	return at;
}

static char *put_fence(char *at, const char *before, struct fence fence)
{
	return stpcpy(put_number(put_number(at, before, fence.context), ":", fence.seqno), "\"");
}

static char *put_arguments(char *at, const struct job *job)
{
	at = put_number(at, ",\"args\":{\"pid\":", job->user.pid);
	at = put_number(at, ",\"client_id\":", job->client_id);
	at = put_number(at, ",\"cgroup_id\":", job->user.cgroup_id);
	at = put_fence(at, ",\"fence\":\"", job->fence);
	at = stpcpy(stpcpy(at, ",\"status\":\""), job_statuses[job->status]);
	at = put_microseconds(at, "\",\"charged_us\":", job->charged);
	if (job->submitted)
		at = put_microseconds(at, ",\"wait_us\":", job->began - job->submitted);
	if (job->awaited.context && job->awaited.context != UNKNOWN_CONTEXT)
		at = put_fence(at, ",\"awaited_fence\":\"", job->awaited);
	if (job->cycles)
		at = put_number(at, ",\"cycles\":", job->cycles);
	return stpcpy(at, "}}");
}

void timeline_add(struct timeline *timeline, const struct job *job)
{
	struct track *track = free_track(timeline, job);
	int64_t began = MAX(job->began, track->free_from), ended = MAX(job->ended, began);
	char name[ESCAPED_SIZE * COMMAND_SIZE], text[TEXT_SIZE], *at = text;

	put_text(name, name_of(&job->user), FOR_JSON);
	if (job->submitted && job->submitted < job->began)
		at = put_wait(at, job, name, track->id, ++timeline->nr_waits);

	at = put_place(start_event(at, "X", "job", name), process_id(job->engine), track->id,
		       began);
	at = put_arguments(put_microseconds(at, ",\"dur\":", ended - began), job);
	json_file_add(&timeline->file, text, at - text);

	/* One that was cancelled before it began nests in the job that is still running. */
	if (job->ended > job->began)
		track->free_from = ended + GAP_NS;
}

static void add_mark_event(struct timeline *timeline, const struct mark *mark)
{
	char text[TEXT_SIZE], *at;

	if (mark->engine) {
		at = put_place(start_event(text, "C", "clock", "clock"), process_id(mark->engine),
			       0, mark->time);
		at = put_number(at, ",\"args\":{\"MHz\":", (mark->value + 500000) / 1000000);
	} else {
		if (!timeline->has_display)
			name_track(timeline, "process", DISPLAY_ID, 0, "display");
		timeline->has_display = true;
		at = put_place(start_event(text, "i", "vblank", "vblank"), DISPLAY_ID, 0,
			       mark->time);
		at = put_number(at, ",\"s\":\"p\",\"args\":{\"crtc\":", mark->value);
	}
	json_file_add(&timeline->file, text, stpcpy(at, "}}") - text);
}

/* Perfetto shows "metadata". Earlier versions of this program wrote only "otherData". */
static const char *make_head(const struct timeline *timeline, char *head)
{
	time_t seconds = timeline->wall_clock_start / SECOND;
	char facts[256], date[32];

	strftime(date, sizeof(date), "%FT%T", gmtime(&seconds));
	sprintf(facts, "{\"lost_events\":%-20llu,\"start_time\":\"%s.%06dZ\",\"start_ts\":%.3f}",
		(unsigned long long)timeline->lost_events, date,
		(int)(timeline->wall_clock_start % SECOND / US), (double)timeline->started_at / US);
	sprintf(head, "{\"displayTimeUnit\":\"ms\",\"metadata\":%s,\"otherData\":%s,%s%u%s", facts,
		facts, "\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":",
		FIRST_ID, ",\"tid\":0,\"args\":{\"sort_index\":0}}");
	return head;
}

static void note_lost_events(struct timeline *timeline, uint64_t lost_events)
{
	char text[TEXT_SIZE], *at = start_event(text, "i", "lost", "events were lost");

	at = put_place(at, FIRST_ID, 0, now_ns());
	at = put_number(at,
			",\"s\":\"g\",\"args\":{\"count\":", lost_events - timeline->lost_events);
	json_file_add(&timeline->file, text, stpcpy(at, "}}") - text);

	timeline->lost_events = lost_events;
	json_file_change_head(&timeline->file, make_head(timeline, text));
}

void timeline_open(struct timeline *timeline, const struct model *model)
{
	char head[TEXT_SIZE];
	struct timespec wall;

	clock_gettime(CLOCK_REALTIME, &wall);
	timeline->started_at = MAX(model->started_at, model->history.kept_from);
	timeline->wall_clock_start = wall.tv_sec * SECOND + wall.tv_nsec - now_ns() +
				     timeline->started_at;
	json_file_open(&timeline->file, make_head(timeline, head));

	for_each_engine(model)
		if (engine->device->is_traced)
			add_track(timeline, engine);
}

/* Writes the jobs that have not been written, and takes the marks out of the model. */
void timeline_add_new(struct timeline *timeline, struct model *model, uint64_t lost_events)
{
	struct history *history = &model->history;

	for (; history->nr_written < history->jobs.count; history->nr_written++) {
		struct job *job = ring_item(&history->jobs, history->nr_written);

		find_local_id(model, &job->user);
		if (!job->is_written)
			timeline_add(timeline, job);
		job->is_written = true;
	}

	for (; model->marks.count; ring_drop_oldest(&model->marks))
		add_mark_event(timeline, ring_item(&model->marks, 0));

	if (lost_events > timeline->lost_events)
		note_lost_events(timeline, lost_events);
	json_file_flush(&timeline->file);
}

void timeline_close(struct timeline *timeline)
{
	json_file_close(&timeline->file);
}
