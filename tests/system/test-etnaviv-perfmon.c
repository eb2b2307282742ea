// SPDX-License-Identifier: GPL-2.0
/* Perfmon through the real query ioctls and real submits. */

#define DRIVER ETNAVIV
#include "perfmon.h"

/* A job on each core reads percentages and counters, before and after itself. */
BOARD_TEST(load_works_on_every_kind_of_core)
{
	static const struct {
		__u32 exec_state;
		const char *percent, *counter;
	} cores[] = {
		{ ETNA_PIPE_3D, "SH", "SH_BUSY" },
		{ ETNA_PIPE_2D, "DE", "DE_BUSY" },
		{ ETNA_PIPE_3D, "NN", "NN_BUSY" },
	};
	struct client *client = &self->client;
	struct results results = new_results(client);
	__u32 *words = results.words;

	for (client->core = 0; client->core < ARRAY_SIZE(cores); client->core++) {
		struct drm_etnaviv_gem_submit_pmr requests[] = {
			load_request(client, cores[client->core].percent, PRE, 1),
			load_request(client, cores[client->core].percent, POST, 2),
			load_request(client, "SAMPLES", PRE, 3),
			load_request(client, "SAMPLES", POST, 4),
			load_request(client, cores[client->core].counter, PRE, 5),
			load_request(client, cores[client->core].counter, POST, 6),
			load_request(client, "VG_BUSY", POST, 7),
		};

		/* The percentages see the earlier job, and the counters' differences do not. */
		client_run(client, (struct job){ .us = 200000 });
		sleep_ns(100 * MS);
		ASSERT_EQ(measure(client, &results, cores[client->core].exec_state, 400000,
				  requests, ARRAY_SIZE(requests)),
			  0);

		EXPECT_NEAR(words[1], 20, 1);
		EXPECT_NEAR(words[2], 60, 2);
		EXPECT_NEAR(words[4] - words[3], 40, 1);
		EXPECT_NEAR(words[6] - words[5], 40, 1);
		EXPECT_EQ(words[7], 0);
	}
	munmap(words, WORDS * 4);
}

/* 3,000 jobs in a row have perfmon requests. Their samples have a standard deviation of 5. */
BOARD_TEST(sync_points_do_not_disturb_the_sampling)
{
	struct client *client = &self->client;
	struct results results = new_results(client);
	struct drm_etnaviv_gem_submit_pmr requests[] = {
		load_request(client, "SAMPLES", POST, 1),
		load_request(client, "PE_BUSY", POST, 2),
	};
	long long start = now_ns(), first;

	ASSERT_EQ(measure(client, &results, ETNA_PIPE_3D, 0, requests, 2), 0);
	first = results.words[1];
	for (int i = 0; i < 3000; i++)
		ASSERT_EQ(measure(client, &results, ETNA_PIPE_3D, 3000, requests, 2), 0);

	EXPECT_NEAR(results.words[1] - first, (now_ns() - start) / 1e7, 2);
	EXPECT_NEAR(results.words[2], 900, 27);
	EXPECT_NEAR(reported_samples(fdinfo_text(client->fd), 0, NULL), reported_ns(client) / 1e7,
		    27);
	munmap(results.words, WORDS * 4);
}

/* A real-time process keeps the sync points' worker from the CPU, before and after a job. */
BOARD_TEST(pause_at_a_sync_point_is_neither_charged_nor_sampled)
{
	struct client *client = &self->client, next = { ETNAVIV };
	struct results results = new_results(client);
	struct drm_etnaviv_gem_submit_pmr requests[] = {
		load_request(client, "SAMPLES", PRE, 1),
		load_request(client, "SAMPLES", POST, 2),
		load_request(client, "PE", POST, 3),
	};
	long long start = now_ns();

	must(client_open(&next));
	must(client_submit(&next, (struct job){ .us = 10000 }));
	sleep_ns(MS);
	must(submit_requests(client, &results, ETNA_PIPE_3D, (struct job){ .us = 200000 }, requests,
			     ARRAY_SIZE(requests)));
	sleep_ns(MS);
	must(client_submit(&next, (struct job){ .us = 10000 }));
	sleep_ns(MS);

	hog_cpu_until(start + 110 * MS);
	sleep_until(start + 300 * MS);
	hog_cpu_until(start + 410 * MS);
	must(client_wait(&next));
	ASSERT_GT(now_ns() - start, 415 * MS);

	EXPECT_TRUE_TIME(client, 1);
	EXPECT_TRUE_TIME(&next, 1);
	EXPECT_NEAR(reported_samples(fdinfo_text(client->fd), 0, NULL), 20, 1);
	EXPECT_NEAR(results.words[2] - results.words[1], 20, 1);
	EXPECT_NEAR(results.words[3], 21, 1);
	client_close(&next);
	munmap(results.words, WORDS * 4);
}

/* A client looks up the first 3D domain of a core that also has a 2D pipe. */
BOARD_TEST(two_pipes_query_starts_with_the_3d_domains)
{
	change_board(&self->client, "two-pipes");
	EXPECT_EQ(domain_id(&self->client, "HI"), 0);
	EXPECT_EQ(signal_id(&self->client, 0, "TOTAL_CYCLES"), 2);
}

/* A 2D job names its domain by the pipe's id, and then by the query's. */
BOARD_TEST(two_pipes_submit_takes_both_ids_of_the_2d_domain)
{
	struct client *client = &self->client;
	struct results results;

	change_board(client, "two-pipes");
	results = new_results(client);
	ASSERT_EQ(domain_id(client, "PE"), 8);

	for (int id = 0; id <= 8; id += 8) {
		struct drm_etnaviv_gem_submit_pmr request = { POST, id, .read_offset = 1 + id };

		EXPECT_EQ(measure(client, &results, ETNA_PIPE_2D, 100, &request, 1), 0);
		EXPECT_EQ(results.words[1 + id], PIXELS_RENDERED_2D);
	}
	munmap(results.words, WORDS * 4);
}

/* A 3D and a 2D job on the same core read LOAD. */
BOARD_TEST(two_pipes_load_works_on_either_pipe)
{
	struct client *client = &self->client;
	struct drm_etnaviv_gem_submit_pmr request;
	struct results results;

	change_board(client, "two-pipes");
	results = new_results(client);
	request = load_request(client, "FE", POST, 1);

	EXPECT_EQ(measure(client, &results, ETNA_PIPE_3D, 200000, &request, 1), 0);
	EXPECT_NEAR(results.words[1], 20, 1);
	EXPECT_EQ(measure(client, &results, ETNA_PIPE_2D, 200000, &request, 1), 0);
	EXPECT_NEAR(results.words[1], 40, 2);
	munmap(results.words, WORDS * 4);
}

/* Mostly small, sometimes near an edge, sometimes anything. */
static __u32 random_value(__u32 edge)
{
	switch (random() % 4) {
	case 0:
		return random() ^ random() << 16;
	case 1:
		return edge - 2 + random() % 4;
	default:
		return random() % 10;
	}
}

static int signal_count(__u32 exec_state, __u8 domain)
{
	static const int signals_3d[] = { 7, 4, 9, 6, 2, 7, 9, 3 };

	if (domain == 0x80)
		return 39;
	if (exec_state == ETNA_PIPE_3D && domain < ARRAY_SIZE(signals_3d))
		return signals_3d[domain];
	return exec_state == ETNA_PIPE_2D && domain == 0;
}

/* Queries name random pipes, domains and signals. */
BOARD_TEST(random_queries_get_an_error_or_the_right_answer)
{
	static const unsigned int domains[] = { 9, 2, 9, 0 };

	for (int i = 0; i < 5000; i++) {
		struct drm_etnaviv_pm_domain domain = { random_value(4) % 6, random_value(0xff) };
		struct drm_etnaviv_pm_signal signal = {
			domain.pipe, random_value(0x80), .iter = random_value(39),
		};
		unsigned int count = domain.pipe < 4 ? domains[domain.pipe] : 0,
			     index = domain.iter;
		int signals = 0, iter = signal.iter, ret;

		ret = drm_ioctl(self->client.fd, DRM_IOCTL_ETNAVIV_PM_QUERY_DOM, &domain);
		ASSERT_EQ(ret == 0, index < count);
		if (!ret)
			ASSERT_EQ(domain.id, index == count - 1 ? 0x80 : index);

		if (count)
			signals = signal_count(signal.pipe == 1 ? ETNA_PIPE_2D : ETNA_PIPE_3D,
					       signal.domain == count - 1 ? 0x80 : signal.domain);
		ret = drm_ioctl(self->client.fd, DRM_IOCTL_ETNAVIV_PM_QUERY_SIG, &signal);
		ASSERT_EQ(ret == 0, iter < signals);
		if (!ret) {
			ASSERT_EQ(signal.id, iter);
			ASSERT_NE(signal.name[0], 0);
		}
	}
}

/* Submits carry random requests, of which some are valid. */
BOARD_TEST(random_requests_get_an_error_or_run)
{
	struct client *client = &self->client;
	struct results results;
	int accepted = 0;

	if (kernel_is_stock())
		SKIP(return, "the stock kernel would write outside the buffer");

	results = new_results(client);
	for (int i = 0; i < 3000; i++) {
		struct drm_etnaviv_gem_submit_pmr request = {
			.flags = random() % 8 ? (__u32)random() % 4 : random_value(4),
			.domain = random_value(0x80),
			.signal = random_value(39),
			.read_offset = random_value(WORDS),
			.read_idx = random() % 8 ? 0 : random_value(1),
		};
		__u32 exec_state = random() % 4;
		bool valid;

		client->core = random() % 3;
		valid = exec_state <= ETNA_PIPE_VG && request.flags <= (PRE | POST) &&
			!request.read_idx && request.read_offset && request.read_offset < WORDS &&
			request.signal < signal_count(exec_state, request.domain);

		ASSERT_EQ(measure(client, &results, exec_state, 10, &request, 1),
			  valid ? 0 : -EINVAL);
		accepted += valid;
	}

	EXPECT_GT(accepted, 30);
	munmap(results.words, WORDS * 4);
}
