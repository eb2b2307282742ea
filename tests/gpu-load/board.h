/* SPDX-License-Identifier: GPL-2.0 */
/* A model with the engines of the simulated boards, and ways to give it trace events as text. */

#ifndef BOARD_H
#define BOARD_H

#include <stdarg.h>

#include "model/delays.h"
#include "model/model.h"
#include "sources/events.h"
#include "harness.h"

enum { CORE_3D, NPU, MALI, NR_ENGINES };

static const struct {
	const char *device, *driver, *name, *bus_name, *ring;
} engines[NR_ENGINES] = {
	{ "etnaviv", "etnaviv", "3d0", "vivante.0", "vivante.0" },
	{ "etnaviv", "etnaviv", "npu2", "vivante.2", "vivante.2" },
	{ "mali.3", "panthor", "panthor", "mali.3", "panthor-queue-1-1-0" },
};

static inline struct model *new_model(size_t most_jobs)
{
	struct model *model = calloc(1, sizeof(*model));

	for (int i = 0; i < NR_ENGINES; i++) {
		char path[64];
		struct device *device;

		sprintf(path, "/sys/devices/platform/%s", engines[i].device);
		device = add_device(model, path);
		stpcpy(device->name, i == MALI ? "card1" : "card0");
		stpcpy(device->driver, engines[i].driver);
		device->is_traced = true;
		stpcpy(add_engine(model, device, engines[i].name)->bus_name, engines[i].bus_name);
	}

	model->history.most_jobs = most_jobs;
	model->polled_at = 1;
	start_interval(model);
	complete_usage(model);
	return model;
}

/* One event of that thread's. */
static inline PRINTF(4, 5) void trace(struct model *model, long long ns, pid_t thread,
				      const char *format, ...)
{
	char text[512], *at = text;
	va_list args;

	at += sprintf(at, "%16s-%-7d [000] %5d.%06d: ", "<...>", thread, (int)(ns / SECOND),
		      (int)(ns % SECOND / US));
	va_start(args, format);
	at += vsprintf(at, format, args);
	va_end(args);
	stpcpy(at, "\n");
	parse_events(model, text);
}

/* Its client, its process and its cgroup all have the number @pid. The times are in ns. */
struct told_job {
	int engine, pid;
	const char *name, *status;
	struct fence fence;
	long long submitted, began, ended, charged;
};

static inline void tell_scheduler(struct model *model, long long ns, const char *step,
				  const struct told_job *job)
{
	trace(model, ns, job->pid,
	      "drm_sched_job_%s: dev=%s, fence=%" PRIu64 ":%" PRIu64 "%s%s%s%d", step,
	      engines[job->engine].bus_name, job->fence.context, job->fence.seqno,
	      ", ring=", engines[job->engine].ring,
	      ", job count:0, hw job count:0, client_id:", job->pid);
}

static inline void tell_dependency(struct model *model, long long ns, const struct told_job *job,
				   struct fence fence)
{
	trace(model, ns, 9,
	      "drm_sched_job_unschedulable: fence=%d:%d depends on unsignalled fence=%d:%d",
	      (int)job->fence.context, (int)job->fence.seqno, (int)fence.context, (int)fence.seqno);
}

static inline void tell_end(struct model *model, const struct told_job *job)
{
	char times[128];

	sprintf(times, "submitted=%lld began=%lld ended=%lld charged=%lld",
		job->submitted, job->began, job->ended, job->charged ?: job->ended - job->began);
	trace(model, job->ended, 0,
	      "%s_job_end: dev=%s engine=%s client_id=%d fence=%d:%d %s status=%s cgroup_id=%d tgid=%d process=%s",
	      engines[job->engine].driver, engines[job->engine].device, engines[job->engine].name,
	      job->pid, (int)job->fence.context, (int)job->fence.seqno, times,
	      job->status ?: "finished", job->pid, job->pid, job->name ?: "client");
}

/* All events of a job that needs no fence. It has a context of its own. */
static inline void tell_job(struct model *model, struct told_job job)
{
	static unsigned int count;

	job.fence = (struct fence){ 1000 + 2 * job.pid, ++count };
	tell_scheduler(model, job.submitted, "queue", &job);
	tell_scheduler(model, job.submitted, "run", &job);
	tell_end(model, &job);
}

static inline struct job *job_named(const struct model *model, const char *name)
{
	for (size_t i = model->history.jobs.count; i--;) {
		struct job *job = ring_item(&model->history.jobs, i);

		if (!strcmp(job->user.command, name))
			return job;
	}
	errx(1, "no job of '%s' has ended", name);
}

/* Takes what the command would print. */
#define PRINTED(command)					\
({								\
	char *text;						\
	size_t size;						\
	FILE *out = open_memstream(&text, &size);		\
								\
	command;						\
	fclose(out);						\
	text;							\
})

static inline bool has_part(const char *text, const char *part)
{
	return strstr(text, part) || !printf("# %s\n", text);
}

#define EXPECT_TEXT(text, part)	EXPECT_TRUE(has_part(text, part))

/* From the sanitizer's library, for which GCC has no header. */
size_t __sanitizer_get_current_allocated_bytes(void);

#endif
