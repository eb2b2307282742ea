/* SPDX-License-Identifier: GPL-2.0 */
/* A file that ends in a growing list, and is valid JSON at every moment. */

#ifndef JSON_FILE_H
#define JSON_FILE_H

#include "util/replacement.h"

/* No kernel has a smaller page. */
#define JSON_BLOCK	4096

struct json_file {
	/* The caller claims it. */
	struct replacement place;
	int fd;
	/* The first errno. Nothing is written after it. */
	int error;
	/* The file's last block, and how much of it is in use and has been written. */
	char block[JSON_BLOCK];
	off_t offset;
	size_t used, written;
};

void json_file_open(struct json_file *file, const char *head);
void json_file_change_head(struct json_file *file, const char *head);
void json_file_add(struct json_file *file, const char *text, size_t length);
void json_file_flush(struct json_file *file);
void json_file_close(struct json_file *file);

#endif
