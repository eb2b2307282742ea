// SPDX-License-Identifier: GPL-2.0
/* panthor's profiling interfaces, and its accuracy in ordinary use. */

#include <drm/etnaviv_drm.h>
#include <drm/panthor_drm.h>
#include <sys/timex.h>
#include <time.h>

#define DRIVER PANTHOR
#include "system.h"

static long long reported_cycles(const struct client *client)
{
	return fdinfo_value(client->fd, "drm-cycles-panthor");
}

/* Each valid mask is written, and several invalid ones after it. */
BOARD_TEST(profiling_takes_0_to_3)
{
	static const char *const refused[] = { "4", "7", "-1", "x", "1 2", "\n", "0x10", "1.0" };
	char text[16];

	EXPECT_STREQ("0\n", read_text(PROFILING));
	for (int mask = 0; mask <= 3; mask++) {
		sprintf(text, "%d\n", mask);
		EXPECT_EQ(write_text(PROFILING, text), 0);
		for (unsigned int i = 0; i < ARRAY_SIZE(refused); i++)
			EXPECT_EQ(write_text(PROFILING, refused[i]), -EINVAL);
		EXPECT_STREQ(text, read_text(PROFILING));
	}
}

/* Random short strings are written to the profiling file. */
BOARD_TEST(random_writes_get_an_error_or_the_right_mask)
{
	static const char letters[] = "000112233489x -+\n\xff";
	int mask = 0, accepted = 0;

	for (int i = 0; i < 3000; i++) {
		char text[32] = "", *end;
		unsigned long long value;
		bool valid;

		for (int length = random() % (random() % 8 ? 4 : 30); length >= 0; length--)
			text[length] = letters[random() % (sizeof(letters) - 1)];

		value = strtoull(text, &end, 0);
		valid = strchr("+0123456789", text[0]) && end != text && value <= 3 &&
			(!*end || !strcmp(end, "\n"));
		ASSERT_EQ(write_text(PROFILING, text) == 0, valid)
			TH_LOG("wrote '%s'", text);

		mask = valid ? (int)value : mask;
		accepted += valid;
		ASSERT_EQ(atoi(read_text(PROFILING)), mask);
	}
	EXPECT_GT(accepted, 100);
}

/* fdinfo is read under each mask. */
BOARD_TEST(time_is_always_shown_and_cycles_with_bit_0)
{
	for (int mask = 0; mask <= 3; mask++) {
		write_number(PROFILING, mask);
		EXPECT_NE(strstr(fdinfo_text(self->client.fd), "drm-engine-panthor:\t0 ns\n"),
			  NULL);
		EXPECT_EQ(reported_cycles(&self->client), mask & 1 ? 0 : -1);
	}
}

/* A job runs at each of the GPU's frequencies. */
BOARD_TEST(frequencies_follow_devfreq)
{
	static const long long rates[] = { 300000000, 600000000, 1000000000 };

	write_number(PROFILING, 3);
	for (unsigned int i = 0; i < ARRAY_SIZE(rates); i++) {
		long long cycles;

		write_number(DEVFREQ "/max_freq", rates[i]);
		write_number(DEVFREQ "/min_freq", rates[i]);
		client_run(&self->client, (struct job){ .us = 200000 });
		cycles = reported_cycles(&self->client);
		client_run(&self->client, (struct job){ .us = 100000 });

		EXPECT_EQ(fdinfo_value(self->client.fd, "drm-curfreq-panthor"), rates[i]);
		EXPECT_EQ(fdinfo_value(self->client.fd, "drm-maxfreq-panthor"), 1000000000);
		EXPECT_NEAR(reported_cycles(&self->client) - cycles, rates[i] / 10,
			    rates[i] / 1000);
	}
}

/* The clock runs a tenth above its highest nominal rate, with and without timestamps. */
BOARD_TEST(cycles_above_the_nominal_rate_are_kept)
{
	for (int mask = 1; mask <= 3; mask += 2) {
		change_board(&self->client, "fast-clock");
		write_number(PROFILING, mask);
		write_number(DEVFREQ "/min_freq", 1000000000);
		sleep_ns(100 * MS);
		client_work(&self->client, (struct workload){ { .us = 5000 }, 25000, 4, SECOND });

		EXPECT_NEAR(model_client(&self->client).cycles, 880000000, 1000000);
		EXPECT_NEAR(reported_cycles(&self->client), 880000000, 1000000);
	}
}

/* NTP runs the system's clock 500 ppm fast during a long job. nvtop reads the raw one. */
BOARD_TEST(time_does_not_outrun_the_raw_clock)
{
	struct timespec before, after;
	long long step;

	must(adjtimex(&(struct timex){ .modes = ADJ_FREQUENCY, .freq = 500 << 16 }));
	must(client_submit(&self->client, (struct job){ .us = 4000000 }));
	sleep_ns(SECOND);

	clock_gettime(CLOCK_MONOTONIC_RAW, &before);
	step = -reported_ns(&self->client);
	sleep_ns(2 * SECOND);
	step += reported_ns(&self->client);
	clock_gettime(CLOCK_MONOTONIC_RAW, &after);

	must(adjtimex(&(struct timex){ .modes = ADJ_FREQUENCY }));
	EXPECT_LE(step, (after.tv_sec - before.tv_sec) * SECOND + after.tv_nsec - before.tv_nsec);
	EXPECT_GT(step, 1990 * MS);
	must(client_wait(&self->client));
}

static long long resident_kib(int fd)
{
	return fdinfo_value(fd, "drm-resident-memory");
}

/* A buffer is created and then bound, and another is imported from etnaviv. */
BOARD_TEST(buffer_is_resident_with_pages_or_when_imported)
{
	struct drm_panthor_bo_create bo = { .size = 100 * 1024 };
	struct drm_panthor_vm_bind_op op = { .va = 0x2000000, .size = bo.size };
	struct drm_panthor_vm_bind bind = { self->client.vm, .ops = DRM_PANTHOR_OBJ_ARRAY(1, &op) };
	struct drm_etnaviv_gem_new foreign = { .size = 200 * 1024, .flags = ETNA_BO_WC };
	struct drm_prime_handle prime = {};
	struct client exporter = { ETNAVIV };
	int fd = self->client.fd;
	long long resident = resident_kib(fd), total = fdinfo_value(fd, "drm-total-memory");

	must(drm_ioctl(fd, DRM_IOCTL_PANTHOR_BO_CREATE, &bo));
	EXPECT_EQ(fdinfo_value(fd, "drm-total-memory"), total + 100);
	EXPECT_EQ(resident_kib(fd), resident);

	op.bo_handle = bo.handle;
	must(drm_ioctl(fd, DRM_IOCTL_PANTHOR_VM_BIND, &bind));
	EXPECT_EQ(resident_kib(fd), resident + 100);

	must(client_open(&exporter));
	must(drm_ioctl(exporter.fd, DRM_IOCTL_ETNAVIV_GEM_NEW, &foreign));
	prime.handle = foreign.handle;
	must(drm_ioctl(exporter.fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime));
	must(drm_ioctl(fd, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime));
	EXPECT_EQ(resident_kib(fd), resident + 300);
	close(prime.fd);
	client_close(&exporter);
}

/* A group runs, a heap is created, and both are destroyed. */
BOARD_TEST(drivers_own_buffers_are_shown)
{
	struct drm_panthor_tiler_heap_create heap = {
		.vm_id = self->client.vm,
		.initial_chunk_count = 2,
		.chunk_size = 128 * 1024,
		.max_chunks = 4,
	};
	struct drm_panthor_tiler_heap_destroy destroy = {};
	/* Two suspend buffers and the sync objects, then a queue's ring, interface and slots. */
	const long long group = 8 + 4 + 4 + 64 + 8 + 16;
	int fd = self->client.fd;
	long long with_heap;

	EXPECT_EQ(fdinfo_value(fd, "panthor-resident-memory"), group);
	EXPECT_EQ(fdinfo_value(fd, "panthor-active-memory"), 0);
	client_run(&self->client, (struct job){ .us = 1000 });
	EXPECT_EQ(fdinfo_value(fd, "panthor-active-memory"), group);

	must(drm_ioctl(fd, DRM_IOCTL_PANTHOR_TILER_HEAP_CREATE, &heap));
	with_heap = fdinfo_value(fd, "panthor-resident-memory");
	EXPECT_EQ(with_heap, group + 8 + 256);

	destroy.handle = heap.handle;
	must(drm_ioctl(fd, DRM_IOCTL_PANTHOR_TILER_HEAP_DESTROY, &destroy));
	must(panthor_destroy_group(&self->client));
	EXPECT_EQ(fdinfo_value(fd, "panthor-resident-memory"), 8);
}

/* One job runs under each mask. */
BOARD_TEST(only_cycle_samples_take_more_ring_space)
{
	for (int mask = 0; mask <= 3; mask++) {
		write_number(PROFILING, mask);
		client_run(&self->client, (struct job){ .us = 100 });
		EXPECT_EQ(model_last_ring().count, mask & 1 ? 24 : 16);
	}
}

/* Four clients compete, and the CPU learns of each change of hands 100 us late. */
BOARD_TEST(clients_get_their_own_time_under_every_mask)
{
	write_number(IRQ_DELAY, 100 * US);
	for (int mask = 0; mask <= 3; mask++) {
		struct client clients[4];

		write_number(PROFILING, mask);
		for (unsigned int c = 0; c < ARRAY_SIZE(clients); c++) {
			clients[c] = (struct client){ PANTHOR, .queues = 1 + c % 2 * 2 };
			must(client_open(&clients[c]));
			start_work(&clients[c], (struct workload){
				.job.us = 4000 + c / 3 * 7000,
				.period_us = 20000 + c * 13331,
				.depth = 1 + c / 2 * 2,
				.duration_ns = 2 * SECOND,
			});
		}
		watch_time(_metadata, &clients[0], 3300 * US, 2 * SECOND);
		finish_work(_metadata);

		for (unsigned int c = 0; c < ARRAY_SIZE(clients); c++) {
			long long cycles = model_client(&clients[c]).cycles;

			TH_LOG("mask %d, client %u: error %.2f%%", mask, c,
			       100.0 * reported_ns(&clients[c]) / true_ns(&clients[c]) - 100);
			EXPECT_TRUE_TIME(&clients[c], 2);
			if (mask & 1)
				EXPECT_NEAR(reported_cycles(&clients[c]), cycles, cycles / 50);
			client_close(&clients[c]);
		}
	}
}

/* The mask changes at random while a client works. */
BOARD_TEST(changing_the_mask_moves_no_total_backwards)
{
	long long cycles = 0;

	start_work(&self->client, (struct workload){
		.job.us = 4000, .period_us = 15000, .depth = 3, .duration_ns = 2 * SECOND,
	});

	for (int i = 0; i < 400; i++) {
		long long before = reported_ns(&self->client);
		int mask = random() % 4;

		write_number(PROFILING, mask);
		ASSERT_GE(reported_ns(&self->client), before);
		watch_time(_metadata, &self->client, 1700 * US, 5 * MS);
		if (mask & 1) {
			ASSERT_GE(reported_cycles(&self->client), cycles);
			cycles = reported_cycles(&self->client);
		}
	}
	finish_work(_metadata);
	EXPECT_TRUE_TIME(&self->client, 1);
}

/* The time is read each time that the GPU has suspended between two jobs. */
BOARD_TEST(totals_survive_runtime_suspend_and_polling_does_not_resume)
{
	write_number(PROFILING, 3);
	for (int i = 0; i < 5; i++) {
		struct gpusim_device_record asleep;

		client_run(&self->client, (struct job){ .us = 10000 });
		sleep_ns(500 * MS);
		asleep = model_device(GPUSIM_MALI);
		EXPECT_EQ(asleep.power_ups, asleep.power_downs);
		EXPECT_TRUE_TIME(&self->client, 1);
		EXPECT_EQ(model_device(GPUSIM_MALI).register_accesses, asleep.register_accesses);
	}
}

/* The system suspends in the middle of a job, with and without profiling. */
BOARD_TEST(system_suspend_is_not_charged_to_the_running_job)
{
	must(write_text("/sys/power/pm_test", "devices"));
	for (int mask = 0; mask <= 3; mask += 3) {
		long long start = now_ns();

		write_number(PROFILING, mask);
		must(client_submit(&self->client, (struct job){ .us = 1000000 }));
		sleep_ns(300 * MS);
		must(write_text("/sys/power/state", "freeze"));
		must(client_wait(&self->client));

		EXPECT_GT(now_ns() - start, 2 * SECOND);
		EXPECT_NEAR(true_ns(&self->client), mask ? 2 * SECOND : SECOND, MS);
		EXPECT_TRUE_TIME(&self->client, 1);
	}
}

/* One client's job faults, or needs a reset, while another's runs. */
BOARD_TEST(faults_and_resets_charge_each_client_its_own_time)
{
	static const enum gpusim_action mishaps[] = { GPUSIM_FAULT, GPUSIM_CRASH };

	for (unsigned int i = 0; i < 2 * ARRAY_SIZE(mishaps); i++) {
		long long resets = model_device(GPUSIM_MALI).resets;
		struct client guilty = { PANTHOR };

		write_number(PROFILING, i / 2 * 3);
		must(client_open(&guilty));
		must(client_submit(&self->client, (struct job){ .us = 100000 }));
		client_run(&guilty, (struct job){ mishaps[i % 2], 50000 });
		must(client_wait(&self->client));

		EXPECT_EQ(model_device(GPUSIM_MALI).resets - resets,
			  mishaps[i % 2] == GPUSIM_CRASH);
		EXPECT_EQ(true_ns(&self->client) / MS, (i + 1) * 100);
		EXPECT_TRUE_TIME(&guilty, 1);
		EXPECT_TRUE_TIME(&self->client, 1);
		client_close(&guilty);
	}
}

/*
 * A client closes its file with jobs in the ring, and another runs after it.
 * KASAN sees any use of the closed file.
 */
BOARD_TEST(close_with_jobs_in_flight)
{
	struct client leaver = { PANTHOR, .queues = 2 };

	write_number(PROFILING, 3);
	must(client_open(&leaver));
	for (unsigned int i = 0; i < 8; i++)
		must(client_submit(&leaver, (struct job){ .us = 100000, .queue = i % 2 }));
	sleep_ns(10 * MS);
	client_close(&leaver);

	client_run(&self->client, (struct job){ .us = 10000 });
	EXPECT_LT(true_ns(&leaver), 100 * MS);
	EXPECT_TRUE_TIME(&self->client, 1);
}

/*
 * The groups' workers all wait for RCU, whose thread can then spin while virtual time
 * stands still. That depends on their order, so there are several rounds.
 */
BOARD_TEST(hundred_groups_can_go_at_once)
{
	for (int round = 0; round < 20; round++) {
		struct client many = { PANTHOR };

		must(client_open(&many));
		for (int group = 1; group < 100; group++)
			must(panthor_create_group(&many));
		client_close(&many);
		sleep_ns(300 * MS);
	}

	client_run(&self->client, (struct job){ .us = 10000 });
	EXPECT_TRUE_TIME(&self->client, 1);
}
