/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a file under another name, and then puts it in the place of the old one. */

#ifndef REPLACEMENT_H
#define REPLACEMENT_H

#include <limits.h>

#include "base.h"

struct replacement {
	char path[PATH_MAX], temporary[PATH_MAX + 8];
	/* A device or a pipe, which is written as it is. */
	bool is_stream;
};

bool is_stream(const char *path);

/* These set errno if they fail. */
bool replacement_claim(struct replacement *file, const char *path);
int replacement_open(struct replacement *file);
bool replacement_commit(struct replacement *file);
void replacement_abandon(struct replacement *file);

#endif
