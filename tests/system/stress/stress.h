/* SPDX-License-Identifier: GPL-2.0 */
/* What the processes of a stress run share. */

#ifndef STRESS_H
#define STRESS_H

#include <stdlib.h>
#include <sys/types.h>

#include "client.h"

#define CLIENTS		10
/*
 * These get killed, and the others' allocations fail. Stock panthor warns and
 * leaks if an allocation fails while a dying process closes its file.
 */
#define VICTIMS		6
/* Stock etnaviv leaks the perfmon jobs that a recovery drops, so this core never hangs. */
#define PERFMON_CORE	2
#define PROFILING	PANTHOR_SYSFS "/profiling"

enum event {
	ETNAVIV_JOBS, PANTHOR_JOBS, PERFMON_JOBS, READS, KILLS, FORKS, MISHAPS, REFUSALS, SUSPENDS,
	EVENTS
};

struct shared {
	long counts[EVENTS];
	/* Tells panthor's clients to wait. */
	bool hold_panthor;
	/* Where each client's fdinfo is. The client may be gone. */
	struct {
		pid_t pid;
		int fd;
	} clients[CLIENTS];
};

extern struct shared *shared;

static inline void count(enum event event)
{
	__atomic_fetch_add(&shared->counts[event], 1, __ATOMIC_RELAXED);
}

static inline bool one_in(unsigned int n)
{
	return random() % n == 0;
}

void run_client(unsigned int index);
void open_with_failing_allocations(void);
void run_reader(unsigned int index);

#endif
