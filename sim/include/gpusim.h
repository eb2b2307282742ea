/* SPDX-License-Identifier: GPL-2.0 */
/* What the simulated GPUs and their clients agree on. */

#ifndef GPUSIM_H
#define GPUSIM_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define GPUSIM_DIR		"/sys/module/gpusim/parameters"
#define GPUSIM_RECORD		"/dev/gpusim"

/* Devices 0 to 2 are the Vivante cores. */
#define GPUSIM_VIVANTE_CORES	3
#define GPUSIM_MALI		3
#define GPUSIM_DEVICES		4

#define GPUSIM_UNITS		19
#define GPUSIM_TAGS		4096
/* The work of real streams carries no tag. The model gives it one for its address space. */
#define GPUSIM_NO_TAG		0
#define GPUSIM_SPACE_TAGS	64

/* A Vivante core's units in the record. */
enum vivante_unit {
	VIVANTE_FE, VIVANTE_DE, VIVANTE_PE, VIVANTE_SH, VIVANTE_PA, VIVANTE_SE, VIVANTE_RA,
	VIVANTE_TX, VIVANTE_VG, VIVANTE_IM, VIVANTE_FP, VIVANTE_TS, VIVANTE_BL, VIVANTE_ASYNCFE,
	VIVANTE_MC, VIVANTE_PPA, VIVANTE_WD, VIVANTE_NN, VIVANTE_TP,
};

/* The Mali's. */
enum gpusim_mali_unit { GPUSIM_COMPUTE, GPUSIM_TILER, GPUSIM_FRAGMENT, GPUSIM_MALI_UNITS };

/* The default delays: to the CPU's handler, and from a Mali doorbell to the stream. */
#define GPUSIM_IRQ_DELAY_NS	10000
#define GPUSIM_DOORBELL_NS	20000
/* The Mali's firmware takes this long to save or to restore a group. */
#define GPUSIM_SWITCH_NS	100000

/*
 * A test's command stream can say what it does instead of drawing anything. The
 * argument is a time in microseconds, unless noted.
 */
enum gpusim_action {
	GPUSIM_RUN,
	/* Works until it is reset. */
	GPUSIM_HANG,
	/* Works, then touches an unmapped address. */
	GPUSIM_FAULT,
	/* Mali: returns at once, and leaves the work running. */
	GPUSIM_RUN_ASYNC,
	/* Mali: works, then fails in a way that needs a GPU reset. */
	GPUSIM_CRASH,
	/* Mali: writes the sign-extended argument over the job's opening samples. */
	GPUSIM_SCRIBBLE,
	/* Mali: moves the job's opening and closing samples by so many ticks and cycles. */
	GPUSIM_SHIFT_OPENING,
	GPUSIM_SHIFT_CLOSING,
	/* Mali: reports a fault that the queue survives, then works. */
	GPUSIM_RECOVERABLE_FAULT,
};

/* Vivante: states that no real core has. Loading the last starts the work. */
#define GPUSIM_VIVANTE_SHARES	0x3ff00	/* a byte for each unit: its percentage of the job */
#define GPUSIM_VIVANTE_ARG	0x3ff14
#define GPUSIM_VIVANTE_ACTION	0x3ff18	/* action << 16 | tag */

/* Mali: opcode << 56 | action << 48 | tag << 32 | argument */
#define GPUSIM_MALI_OPCODE	0xf0

/* The model's record of the work that carried one tag. */
struct gpusim_client_record {
	__u64 tag;
	__u64 ns[GPUSIM_DEVICES];
	__u64 cycles;
};

/* The model's record of one device. All of it counts up. */
struct gpusim_device_record {
	__u64 device;
	__u64 busy_ns;
	/* Mali: the part of it in which two or more groups were at work. */
	__u64 overlap_ns;
	__u64 unit_ns[GPUSIM_UNITS];
	__u64 register_accesses;
	__u64 idle_register_reads;
	__u64 power_ups;
	__u64 power_downs;
	__u64 resets;
	__u64 evictions;
};

/* Mali: the ring words of the last job, as the model fetched them. */
struct gpusim_ring_record {
	__u64 count;
	__u64 words[32];
};

/* On GPUSIM_RECORD. */
#define GPUSIM_NEW_TAG		_IO('s', 0)
#define GPUSIM_GET_CLIENT	_IOWR('s', 1, struct gpusim_client_record)
#define GPUSIM_GET_DEVICE	_IOWR('s', 2, struct gpusim_device_record)
#define GPUSIM_GET_RING		_IOR('s', 3, struct gpusim_ring_record)

#endif
