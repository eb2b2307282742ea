/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a report as one line of JSON. */

#ifndef JSON_H
#define JSON_H

#include "report.h"

void print_json(FILE *out, const struct report *report);

#endif
