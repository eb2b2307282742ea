/* SPDX-License-Identifier: GPL-2.0 */
/* Prints bytes that anybody may have chosen, such as a process's name, as mere text. */

#ifndef TEXT_H
#define TEXT_H

#include "base.h"

enum quoting { FOR_TERMINAL, FOR_JSON, FOR_PROMETHEUS };

#define ESCAPED_SIZE	6

char *put_text(char *at, const char *text, enum quoting quoting);
void print_text(FILE *out, const char *text, enum quoting quoting);
void print_json_member(FILE *out, const char *before, const char *key, const char *text);
void print_process(FILE *out, const char *name, pid_t pid);
void warn_about(const char *problem, const char *name, int error);

#endif
