/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a report for people. */

#ifndef TABLE_H
#define TABLE_H

#include "report.h"

int engine_column_width(const struct model *model);
void print_count(FILE *out, int width, int64_t count);
void print_table(FILE *out, const struct report *report);

#endif
