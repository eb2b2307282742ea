// SPDX-License-Identifier: GPL-2.0
/* Finds the paths of living cgroups. A cgroup's id is the inode number of its folder. */

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <mntent.h>
#include <sys/stat.h>

#include "cgroupfs.h"

int open_cgroups(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent *mount;
	int root = -1;

	while (mounts && root < 0 && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup2"))
			root = open(mount->mnt_dir, O_PATH | O_CLOEXEC);
	if (root < 0)
		errx(failure_status, "--by cgroup needs cgroup2, which is not mounted");

	endmntent(mounts);
	return root;
}

/* Returns its id, or 0 if the process has gone. */
uint64_t cgroup_of_process(struct model *model, int root, pid_t pid)
{
	char file[32], text[2 * PATH_MAX], *path;
	struct stat folder;

	snprintf(file, sizeof(file), "/proc/%d/cgroup", pid);
	text[0] = '\n';
	if (read_file(AT_FDCWD, file, text + 1, sizeof(text) - 1) < 0)
		return 0;

	path = strstr(text, "\n0::/");
	if (!path)
		return 0;

	path += strlen("\n0::");
	*strchrnul(path, '\n') = '\0';
	if (fstatat(root, path + 1, &folder, AT_EMPTY_PATH))
		return 0;

	name_cgroup(use_cgroup(model, folder.st_ino, now_ns()), path);
	return folder.st_ino;
}

/* Looks in the folder @name of @parent, whose own path is @path, and below. */
static void search(struct model *model, int parent, const char *name, char *path)
{
	DIR *folder = fdopendir(openat(parent, name, O_RDONLY | O_CLOEXEC));
	size_t length = strlen(path);
	struct dirent *entry;

	if (!folder)
		return;

	while ((entry = readdir(folder))) {
		struct cgroup *cgroup = find_cgroup(model, entry->d_ino);

		if (entry->d_type != DT_DIR || !strcmp(entry->d_name, ".."))
			continue;

		if (strcmp(entry->d_name, ".")) {
			snprintf(path + length, PATH_MAX - length, "/%s", entry->d_name);
			search(model, dirfd(folder), entry->d_name, path);
			path[length] = '\0';
		} else if (cgroup) {
			name_cgroup(cgroup, length ? path : "/");
		}
	}
	closedir(folder);
}

/* Of those that have no name yet. */
void name_cgroups(struct model *model, int root)
{
	const struct cgroup *cgroup;
	char path[PATH_MAX] = "";

	for_each_in(cgroup, &model->cgroups) {
		if (!cgroup->path) {
			search(model, root, ".", path);
			return;
		}
	}
}
