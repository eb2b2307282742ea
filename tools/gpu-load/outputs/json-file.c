// SPDX-License-Identifier: GPL-2.0
/*
 * A file that ends in a growing list, and is valid JSON at every moment.
 *
 * A kill or a full disk can cut a write short, but only between two pages. So each write stays
 * within a block, and has whole items followed by the closing brackets. The file grows by
 * blocks of blanks, which JSON allows anywhere between items.
 */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "json-file.h"

#define CLOSING		"]}"
#define CLOSING_SIZE	(sizeof(CLOSING) - 1)

static void write_at(struct json_file *file, const char *text, size_t length, off_t offset)
{
	while (length && !file->error) {
		ssize_t done = file->place.is_stream ? write(file->fd, text, length) :
						       pwrite(file->fd, text, length, offset);

		if (done < 0) {
			file->error = errno;
			return;
		}
		text += done;
		length -= done;
		offset += done;
	}
}

/* Writes the rest of the block, with the brackets at that place. */
static void write_block(struct json_file *file, size_t closing_at)
{
	size_t end = file->place.is_stream ? file->used : JSON_BLOCK;

	memset(file->block + file->used, ' ', JSON_BLOCK - file->used);
	memcpy(file->block + closing_at, CLOSING, CLOSING_SIZE);
	write_at(file, file->block + file->written, end - file->written,
		 file->offset + file->written);
	file->written = file->used;
}

/*
 * Moves the brackets from the end of one block to the start of the next. No write can do that
 * in one step, but a store can. Some file systems cannot map a file, and take that small risk.
 */
static void move_brackets(struct json_file *file, off_t boundary)
{
	static const char moved[] = "  " CLOSING;
	off_t at = boundary - CLOSING_SIZE, from = at - at % getpagesize();
	size_t length = boundary + CLOSING_SIZE - from;
	char *map = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, from);

	/* With both pages ready, the store cannot fault half way. */
	if (map != MAP_FAILED && !madvise(map, length, MADV_POPULATE_WRITE))
		memcpy(map + (at - from), moved, sizeof(uint32_t));
	else
		write_at(file, moved, sizeof(uint32_t), at);
	munmap(map, length);
}

static void start_block(struct json_file *file)
{
	write_block(file, JSON_BLOCK - CLOSING_SIZE);
	file->offset += JSON_BLOCK;
	file->used = 0;
	file->written = 0;
	if (file->place.is_stream)
		return;

	memset(file->block, ' ', JSON_BLOCK);
	write_at(file, file->block, JSON_BLOCK, file->offset);
	if (!file->error)
		move_brackets(file, file->offset);
}

/* @head is all before the list's items. The old file stays unless the new one gets that far. */
void json_file_open(struct json_file *file, const char *head)
{
	file->fd = replacement_open(&file->place);
	if (file->fd < 0) {
		file->error = errno;
		return;
	}

	json_file_add(file, head, strlen(head));
	json_file_flush(file);
	if (file->error) {
		replacement_abandon(&file->place);
	} else if (!replacement_commit(&file->place)) {
		/* A file that is mounted by itself, as in a container, cannot be replaced. */
		close(file->fd);
		file->fd = open(file->place.path, O_RDWR | O_TRUNC | O_CLOEXEC);
		file->error = file->fd < 0 ? errno : 0;
		file->written = 0;
		json_file_flush(file);
	}
}

/* To one of the same length. A stream cannot. */
void json_file_change_head(struct json_file *file, const char *head)
{
	if (!file->place.is_stream)
		write_at(file, head, strlen(head), 0);
}

/* @text is whole items with their commas, and far shorter than a block. */
void json_file_add(struct json_file *file, const char *text, size_t length)
{
	if (file->used + length > JSON_BLOCK - CLOSING_SIZE)
		start_block(file);

	memcpy(file->block + file->used, text, length);
	file->used += length;
}

void json_file_flush(struct json_file *file)
{
	if (file->used > file->written)
		write_block(file, file->used);
}

void json_file_close(struct json_file *file)
{
	off_t end = file->offset + file->used + CLOSING_SIZE;

	json_file_flush(file);
	if (file->place.is_stream) {
		write_at(file, CLOSING "\n", CLOSING_SIZE + 1, 0);
		return;
	}

	write_at(file, "\n", 1, end);
	/* The user may be about to pull the plug on a device that has hung. */
	if (!file->error && (ftruncate(file->fd, end + 1) || fsync(file->fd)))
		file->error = errno;
}
