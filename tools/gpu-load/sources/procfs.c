// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the GPUs' open files in /proc. A process or a file can go at any step, so whatever
 * cannot be read is passed over.
 */

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "procfs.h"

/* The kernel's PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE	0xeffffffc

bool is_in_container(void)
{
	struct stat namespace;

	return !stat("/proc/self/ns/pid", &namespace) && namespace.st_ino != INITIAL_PID_NAMESPACE;
}

/* In rising order. The caller frees the list. */
size_t list_processes(pid_t **pids)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;
	size_t count = 0;

	if (!proc)
		err(failure_status, "cannot read /proc");

	*pids = NULL;
	while ((entry = readdir(proc))) {
		pid_t pid = atoi(entry->d_name);

		if (!pid)
			continue;

		*pids = grow(*pids, count, sizeof(**pids));
		(*pids)[count++] = pid;
	}
	closedir(proc);
	return count;
}

/* UNKNOWN if the process has gone. */
int64_t process_stat(pid_t pid, unsigned int field)
{
	char path[32], text[512], *at;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	if (read_file(AT_FDCWD, path, text, sizeof(text)) < 0)
		return UNKNOWN;

	/* The second field is the name, which can itself hold brackets and blanks. */
	at = strrchr(text, ')');
	for (unsigned int i = 2; at && i < field; i++)
		at = strchr(at + 1, ' ');
	return at ? strtoll(at, NULL, 10) : UNKNOWN;
}

/* Of all threads. */
uint64_t context_switches(pid_t pid)
{
	return sum_values(find_paths("/proc/%d/task/*/status", pid), "voluntary_ctxt_switches");
}

static bool read_command(struct process *process)
{
	char path[32], command[COMMAND_SIZE + 1] = "";

	snprintf(path, sizeof(path), "/proc/%d/comm", process->pid);
	if (read_file(AT_FDCWD, path, command, sizeof(command)) < 0)
		return false;

	memcpy(process->command, command, COMMAND_SIZE - 1);
	return true;
}

/* Sets the id and the name. Returns false if the thread has gone. */
bool find_process_of(pid_t thread, struct process *process)
{
	process->pid = sum_values(find_paths("/proc/%d/status", thread), "Tgid");
	if (!read_command(process))
		process->pid = 0;
	return process->pid;
}

/* A container can have a node under any name. A plain stat() of a file on NFS could hang. */
static struct device *device_of_fd(const struct model *model, DIR *fds, const char *fd)
{
	struct statx file;

	if (statx(dirfd(fds), fd, AT_STATX_DONT_SYNC, STATX_TYPE, &file) || !S_ISCHR(file.stx_mode))
		return NULL;
	return device_of_node(model, makedev(file.stx_rdev_major, file.stx_rdev_minor));
}

/* Returns false if the thread shows no file of any kind. */
static bool look_through_thread(const struct model *model, pid_t pid, pid_t thread,
				struct open_files *files)
{
	struct holder holder = { .process.pid = pid, .thread = thread };
	bool has_files = false, has_command = false;
	struct dirent *entry;
	char path[32];
	DIR *fds;

	snprintf(path, sizeof(path), "/proc/%d/fd", thread);
	fds = opendir(path);
	if (!fds)
		return false;

	while ((entry = readdir(fds))) {
		struct device *device;

		if (entry->d_name[0] == '.')
			continue;

		has_files = true;
		device = device_of_fd(model, fds, entry->d_name);
		if (!device)
			continue;

		if (!has_command && !read_command(&holder.process))
			break;

		has_command = true;
		holder.fd = atoi(entry->d_name);
		files->list = grow(files->list, files->count, sizeof(*files->list));
		files->list[files->count++] = (struct open_file){ device, holder };
	}
	closedir(fds);
	return has_files;
}

/* Returns 0 if there is none. */
static pid_t second_thread(pid_t pid)
{
	struct dirent *entry;
	struct stat folder;
	pid_t thread = 0;
	char path[32];
	DIR *threads;

	/* It has two links, and one for each thread. Most that get here are kernel threads. */
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = stat(path, &folder) || folder.st_nlink <= 3 ? NULL : opendir(path);
	if (!threads)
		return 0;

	while (!thread && (entry = readdir(threads)))
		if (atoi(entry->d_name) != pid)
			thread = atoi(entry->d_name);
	closedir(threads);
	return thread;
}

/* Once the main thread has exited, only the others show the process's files. */
void find_open_files(const struct model *model, pid_t pid, struct open_files *files)
{
	pid_t thread = look_through_thread(model, pid, pid, files) ? 0 : second_thread(pid);

	if (thread)
		look_through_thread(model, pid, thread, files);
}
