// SPDX-License-Identifier: GPL-2.0
/* Reads the engines' totals and the clients, as nearly at one time as it can. */

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cgroupfs.h"
#include "model/owners.h"
#include "poller.h"
#include "procfs.h"
#include "sysfs.h"
#include "usage-stats.h"

/* Older C libraries lack the name PIDFD_THREAD. */
#define OF_A_THREAD	O_EXCL

static int by_number(const void *left, const void *right)
{
	return *(const pid_t *)left - *(const pid_t *)right;
}

/* Returns our own pid for a descendant, 0 for any other, or -1 if an ancestor has just gone. */
static pid_t find_ancestor(const struct model *model, const struct poller *poller, pid_t pid)
{
	/* A shell that has become this program may have left it children. */
	if (!model->family->pid)
		return 0;

	while (pid &&
	       !bsearch(&pid, poller->unrelated, poller->nr_unrelated, sizeof(pid), by_number)) {
		pid = process_stat(pid, STAT_PARENT);
		if (pid < 0 || pid == getpid())
			return pid;
	}
	return 0;
}

/* The command has then inherited the file too, and has to be told apart from this process. */
static bool shares_our_file(const struct model *model, pid_t pid)
{
	const struct client *client;

	for_each_in(client, &model->clients)
		if (client->is_inherited && find_holder(&client->holders, pid))
			return true;

	return false;
}

static struct open_files find_files(struct model *model, struct poller *poller, bool of_all)
{
	struct open_files files = {};
	pid_t *pids;
	size_t nr_pids = list_processes(&pids), nr_unrelated = 0;

	for (size_t i = 0; i < nr_pids; i++) {
		pid_t pid = pids[i];
		pid_t ancestor = model->family ? find_ancestor(model, poller, pid) : 1;
		size_t first = files.count;

		if (of_all || ancestor > 0 || shares_our_file(model, pid))
			find_open_files(model, pid, &files);
		while (first < files.count)
			files.list[first++].holder.process.is_unrelated = ancestor <= 0;
		if (!ancestor)
			pids[nr_unrelated++] = pid;
	}

	free(poller->unrelated);
	poller->unrelated = pids;
	poller->nr_unrelated = nr_unrelated;
	return files;
}

/* Uses up @files. */
static void read_clients(struct model *model, struct open_files files)
{
	pid_t self = getpid();

	for (struct open_file *file = files.list; file < files.list + files.count; file++) {
		struct holder *holder = &file->holder;
		struct reading reading;

		file->device->was_open = true;
		file->device->was_used |= !holder->process.is_unrelated;
		if (!read_usage_stats(model, file->device, holder->thread, holder->fd, &reading))
			continue;

		/* Another run's copy of a file submits nothing, however often it wakes. */
		if (holder->process.pid == self)
			take_reading(model, &reading, NULL)->is_inherited = true;
		else if (!strcmp(holder->process.command, "gpu-load"))
			take_reading(model, &reading, NULL);
		else
			take_reading(model, &reading, holder);
	}
	free(files.list);
}

static void describe_holders(struct model *model, const struct poller *poller)
{
	struct client *client;

	for_each_in(client, &model->clients) {
		for (size_t i = 0; i < client->found.count; i++) {
			struct holder *holder = &client->found.list[i];
			pid_t pid = holder->process.pid;

			if (model->by_cgroup)
				holder->process.cgroup_id =
					cgroup_of_process(model, poller->cgroups, pid);
			if (client->found.count == 1)
				continue;

			holder->started = process_stat(pid, STAT_START_TIME);
			holder->parent = process_stat(pid, STAT_PARENT);
			holder->switches = context_switches(pid);
		}
	}
}

/* Returns -1 if the kernel or its security policy refuses, or if the file has gone. */
static int copy_file(struct model *model, const struct client *client, const struct holder *holder)
{
	int flags = holder->thread == holder->process.pid ? 0 : OF_A_THREAD;
	int process = syscall(SYS_pidfd_open, holder->thread, flags), copy;
	struct reading check;
	struct stat node;

	if (process < 0)
		return -1;

	copy = syscall(SYS_pidfd_getfd, process, holder->fd, 0);
	close(process);
	if (copy < 0)
		return -1;

	/* A card's file would keep the display. And the number may be another file's by now. */
	if (!fstat(copy, &node) && node.st_rdev != client->device->primary_node &&
	    read_usage_stats(model, client->device, getpid(), copy, &check) &&
	    check.id == client->id)
		return copy;

	close(copy);
	return -1;
}

/*
 * A client's counters go with its file. So where no trace has its time, a file of the
 * command's is kept open until a poll finds it closed, and is read once more then.
 */
static void keep_files(struct model *model, struct poller *poller)
{
	struct client *client;

	for_each_in(client, &model->clients) {
		const struct holder *holder = related_holder(&client->found);
		struct reading last;

		if (client->device->is_traced || client->is_inherited)
			continue;

		if (holder) {
			if (client->kept_fd < 0)
				client->kept_fd = copy_file(model, client, holder);
		} else if (related_holder(&client->holders)) {
			if (read_usage_stats(model, client->device, getpid(), client->kept_fd,
					     &last))
				take_reading(model, &last, NULL);
			else
				poller->has_lost_a_file |= !client->reading;
			close(client->kept_fd);
			client->kept_fd = -1;
		}
	}
}

void poll_descendants(struct model *model, struct poller *poller)
{
	read_clients(model, find_files(model, poller, false));
	keep_files(model, poller);
	describe_holders(model, poller);
	end_poll(model, false);
}

void poll_everything(struct model *model, struct poller *poller)
{
	/* The search takes far longer than the readings, so it comes before all of them. */
	struct open_files files = find_files(model, poller, true);

	model->polled_at = now_ns();
	model->lacks_local_id = false;
	for_each_engine(model) {
		engine->totals.busy_ns = engine_value(engine, "busy_ns");
		engine->client_hz = UNKNOWN;
	}

	read_clients(model, files);

	for_each_engine(model) {
		struct totals *totals = &engine->totals;
		int64_t moved = engine_value(engine, "busy_ns") - totals->busy_ns;

		totals->during_poll_ns = MAX(moved, 0);
		totals->jobs = engine_value(engine, "jobs");
		totals->failed_jobs = engine_value(engine, "failed_jobs");
		totals->hz = engine_value(engine, "freq_hz");
	}

	describe_holders(model, poller);
	end_poll(model, true);
}

/* The scheduler's events name only a thread, which may have gone by the time that its job ends. */
void look_up_submitters(struct model *model, struct poller *poller, int64_t submitted_by)
{
	for (size_t i = 0; !model->in_container && i < model->queue.count; i++) {
		struct queued_job *queued = &model->queue.list[i];
		struct process *user = &queued->job.user;

		if (!queued->thread || queued->job.submitted > submitted_by)
			continue;

		if (find_process_of(queued->thread, user) && model->by_cgroup)
			user->cgroup_id = cgroup_of_process(model, poller->cgroups, user->pid);
		queued->thread = 0;
	}
}
