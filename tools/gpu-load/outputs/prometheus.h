/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the counters in Prometheus' text format. */

#ifndef PROMETHEUS_H
#define PROMETHEUS_H

#include "model/services.h"

/* With @services, those take the place of the clients. */
void print_prometheus(FILE *out, const struct model *model, const struct services *services,
		      uint64_t lost_events);

#endif
