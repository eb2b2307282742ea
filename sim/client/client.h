/* SPDX-License-Identifier: GPL-2.0 */
/* A client of the real drivers, for gpu-work and the tests. */

#ifndef GPUSIM_CLIENT_H
#define GPUSIM_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/ioctl.h>

#include "gpusim.h"

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#endif

#define US	1000LL
#define MS	1000000LL
#define SECOND	1000000000LL

#define MAX_QUEUES	8

enum driver { ETNAVIV, PANTHOR };

extern const char *const driver_names[2];
extern const char *const core_names[GPUSIM_DEVICES];

/* A Vivante core's units. */
enum { FE, DE, PE, SH, PA, SE, RA, TX, BL = 12, MC = 14, NN = 17, TP };

extern const char *const unit_names[GPUSIM_UNITS];

struct job {
	enum gpusim_action action;
	unsigned int us;
	/* etnaviv: each unit's percentage of the job, or none for the core's usual ones. */
	__u8 shares[GPUSIM_UNITS];
	/* panthor */
	unsigned int queue;
	bool scribble;
	__s32 scribble_value;
};

struct client {
	/* Set by the caller; 0 is a good default for all but the driver. */
	enum driver driver;
	unsigned int core;
	unsigned int queues, ring_size;

	int fd;
	/* Marks this client's work in the model's record. */
	unsigned int tag;

	/* etnaviv: one more than the last fence on each core, or 0 for none. */
	__u32 fences[GPUSIM_VIVANTE_CORES];

	/* panthor: a buffer of streams, and each queue's last fence. */
	__u32 vm, group, syncobjs[MAX_QUEUES];
	__u64 *streams;
	unsigned int stream_count;
};

/* Those that return an int give a negative errno on failure; must() exits on one. */
int must_succeed(int result, const char *what);
#define must(call) must_succeed(call, #call)

/* The number that a command-line option gives. Exits unless it is in the range. */
double in_range(const char *option, const char *text, double min, double max);

int drm_ioctl(int fd, unsigned long request, void *arg);

int client_open(struct client *client);
void client_close(struct client *client);
int client_submit(struct client *client, struct job job);
int client_wait(struct client *client);
void client_run(struct client *client, struct job job);

/* Every period, submits the job @depth times to each queue. */
struct workload {
	struct job job;
	unsigned int period_us, depth;
	long long duration_ns;
};

void client_work(struct client *client, struct workload workload);

struct drm_etnaviv_gem_submit;
int etnaviv_submit_stream(struct client *client, const void *stream, size_t size,
			  struct drm_etnaviv_gem_submit *args);
int etnaviv_submit(struct client *client, struct job job, struct drm_etnaviv_gem_submit *args);
int etnaviv_wait(struct client *client);

/* The client's buffer of streams in its VM. */
#define STREAMS_ADDRESS	0x1000000

int panthor_set_up(struct client *client);
int panthor_create_group(struct client *client);
int panthor_destroy_group(struct client *client);
int panthor_submit_stream(struct client *client, unsigned int queue, __u64 address, __u32 size);
int panthor_submit(struct client *client, struct job job);
int panthor_wait(struct client *client);
void panthor_tear_down(struct client *client);

/* What the kernel reports. Values are -1 if the key is missing. */
#define ETNAVIV_SYSFS	"/sys/devices/platform/etnaviv"
#define PANTHOR_SYSFS	"/sys/devices/platform/mali.3"

const char *device_path(enum driver driver, const char *pattern, const char *format);
const char *read_text(const char *path);
const char *debugfs_text(enum driver driver, const char *name);
long long text_value(const char *text, const char *key);
const char *fdinfo_text(int fd);
long long fdinfo_value(int fd, const char *key);
long long reported_ns(const struct client *client);
int reported_load(const char *load_text, unsigned int core, const char *key);
long long reported_samples(const char *fdinfo, unsigned int core, const char *unit);
long long device_value(enum driver driver, const char *name);
long long reported_total_ns(const struct client *client);
int write_text(const char *path, const char *text);
void write_number(const char *path, long long number);

/* What the model knows. */
unsigned int model_new_tag(void);
struct gpusim_client_record model_client(const struct client *client);
bool model_has_device(unsigned int device);
struct gpusim_device_record model_device(unsigned int device);
struct gpusim_ring_record model_last_ring(void);
long long true_ns(const struct client *client);
void model_plug(enum driver driver, const char *board);

long long now_ns(void);
void sleep_until(long long ns);
void sleep_ns(long long ns);

#endif
