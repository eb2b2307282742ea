// SPDX-License-Identifier: GPL-2.0
/* Writes a file under another name, and then puts it in the place of the old one. */

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "replacement.h"

/*
 * The file need not exist yet, and will be another. So the lock is on the folder, at a byte
 * that follows from the name. A folder takes only read locks, but others' can be seen.
 */
static bool lock_name(const char *path)
{
	struct flock lock = { .l_type = F_RDLCK, .l_len = 1 };
	int folder = open(dirname(strdupa(path)), O_RDONLY | O_CLOEXEC);

	if (folder < 0)
		return false;

	for (const char *at = basename(strdupa(path)); *at; at++)
		lock.l_start = (lock.l_start * 257 + (unsigned char)*at) % INT32_MAX;
	fcntl(folder, F_OFD_SETLK, &lock);

	lock.l_type = F_WRLCK;
	if (fcntl(folder, F_OFD_GETLK, &lock) || lock.l_type == F_UNLCK)
		return true;

	errno = EBUSY;
	return false;
}

/* Even if one of the first three leads to a file, that is the shell's, and may be a log. */
bool is_stream(const char *path)
{
	struct stat old;

	return after(path, "/dev/std") || after(path, "/dev/fd/") || after(path, "/proc/") ||
	       (!stat(path, &old) && !S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode));
}

/* Until the program ends. Fails with EBUSY if another gpu-load has claimed the file. */
bool replacement_claim(struct replacement *file, const char *path)
{
	int fd;

	file->is_stream = is_stream(path);
	if (file->is_stream || !realpath(path, file->path))
		snprintf(file->path, sizeof(file->path), "%s", path);
	if (file->is_stream)
		return !access(path, W_OK);

	/* Fails for a folder, and for a file that is not to be written. */
	fd = open(file->path, O_WRONLY | O_CLOEXEC);
	if (fd < 0 && (errno != ENOENT || !*path))
		return false;
	close(fd);

	fd = lock_name(file->path) ? replacement_open(file) : -1;
	if (fd < 0)
		return false;

	close(fd);
	replacement_abandon(file);
	return true;
}

/* Returns the descriptor to write to, or -1. */
int replacement_open(struct replacement *file)
{
	mode_t mask = umask(0);
	struct stat old;
	int fd;

	umask(mask);
	if (file->is_stream)
		return open(file->path, O_WRONLY | O_APPEND | O_CLOEXEC);

	snprintf(file->temporary, sizeof(file->temporary), "%s.XXXXXX", file->path);
	fd = mkostemp(file->temporary, O_CLOEXEC);
	if (fd < 0)
		return fd;

	if (stat(file->path, &old) || fchown(fd, old.st_uid, old.st_gid))
		old.st_mode = 0666 & ~mask;
	fchmod(fd, old.st_mode & 0777);
	return fd;
}

bool replacement_commit(struct replacement *file)
{
	if (file->is_stream || !rename(file->temporary, file->path))
		return true;

	replacement_abandon(file);
	return false;
}

void replacement_abandon(struct replacement *file)
{
	int error = errno;

	if (!file->is_stream)
		unlink(file->temporary);
	errno = error;
}
