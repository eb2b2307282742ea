/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the text of trace_pipe. */

#ifndef EVENTS_H
#define EVENTS_H

#include "model/model.h"

void parse_events(struct model *model, char *text);

#endif
