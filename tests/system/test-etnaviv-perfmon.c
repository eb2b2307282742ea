// SPDX-License-Identifier: GPL-2.0
/* Perfmon through the real query ioctls and real submits. */

#include <drm/etnaviv_drm.h>

#define DRIVER ETNAVIV
#include "system.h"

#define PROVE_LOCKING	"/sys/module/lockdep/parameters/prove_locking"
#define WORDS		1024
#define PRE		ETNA_PM_PROCESS_PRE
#define POST		ETNA_PM_PROCESS_POST
/* The model answers a read of a PE counter with the number that selected it. */
#define PIXELS_RENDERED_2D	0xb0000

struct results {
	struct drm_etnaviv_gem_submit_bo bo;
	__u32 *words;
};

static struct results new_results(struct client *client)
{
	struct drm_etnaviv_gem_new new = { .size = WORDS * 4, .flags = ETNA_BO_WC };
	struct drm_etnaviv_gem_info info = {};

	must(drm_ioctl(client->fd, DRM_IOCTL_ETNAVIV_GEM_NEW, &new));
	info.handle = new.handle;
	must(drm_ioctl(client->fd, DRM_IOCTL_ETNAVIV_GEM_INFO, &info));

	return (struct results){
		{ ETNA_SUBMIT_BO_WRITE, new.handle },
		mmap(NULL, new.size, PROT_READ | PROT_WRITE, MAP_SHARED, client->fd, info.offset),
	};
}

/* Runs a job, and waits until the requests' results are there. */
static int measure(struct client *client, struct results *results, __u32 exec_state, __u32 us,
		   struct drm_etnaviv_gem_submit_pmr *requests, __u32 count)
{
	struct drm_etnaviv_gem_submit args = {
		.exec_state = exec_state,
		.bos = (uintptr_t)&results->bo,
		.nr_bos = 1,
		.pmrs = (uintptr_t)requests,
		.nr_pmrs = count,
	};
	int ret;

	results->words[0] = 0;
	for (__u32 i = 0; i < count; i++)
		requests[i].sequence = 1;

	ret = etnaviv_submit(client, (struct job){ .us = us }, &args) ?: client_wait(client);
	while (!ret && !results->words[0])
		sleep_ns(10 * US);
	return ret;
}

/* The id of the last domain with that name, or -1. */
static int domain_id(struct client *client, const char *name)
{
	struct drm_etnaviv_pm_domain query = { .pipe = client->core };
	int id = -1;

	while (query.iter != 0xff) {
		must(drm_ioctl(client->fd, DRM_IOCTL_ETNAVIV_PM_QUERY_DOM, &query));
		if (!strcmp(query.name, name))
			id = query.id;
	}
	return id;
}

static int signal_id(struct client *client, int domain, const char *name)
{
	struct drm_etnaviv_pm_signal query = { .pipe = client->core, .domain = domain };

	while (query.iter != 0xffff) {
		must(drm_ioctl(client->fd, DRM_IOCTL_ETNAVIV_PM_QUERY_SIG, &query));
		if (!strcmp(query.name, name))
			return query.id;
	}
	return -1;
}

static struct drm_etnaviv_gem_submit_pmr load_request(struct client *client, const char *signal,
						      __u32 when, __u32 word)
{
	int domain = must(domain_id(client, "LOAD"));

	return (struct drm_etnaviv_gem_submit_pmr){
		.flags = when,
		.domain = domain,
		.signal = must(signal_id(client, domain, signal)),
		.read_offset = word,
	};
}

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

BOARD_TEST(sync_points_do_not_disturb_the_sampling)
{
	struct client *client = &self->client;
	struct results results = new_results(client);
	struct drm_etnaviv_gem_submit_pmr requests[] = {
		load_request(client, "SAMPLES", POST, 1),
		load_request(client, "PE_BUSY", POST, 2),
	};
	long long start = now_ns(), reads;

	ASSERT_EQ(measure(client, &results, ETNA_PIPE_3D, 0, requests, 2), 0);
	reads = model_device(0).idle_register_reads;
	for (int i = 0; i < 1000; i++)
		ASSERT_EQ(measure(client, &results, ETNA_PIPE_3D, 3000, requests, 2), 0);

	EXPECT_NEAR(results.words[1], (now_ns() - start) / 1e7, 2);
	EXPECT_NEAR(results.words[2], 300, 10);
	EXPECT_NEAR(model_device(0).idle_register_reads - reads, 300, 10);
	munmap(results.words, WORDS * 4);
}

BOARD_TEST(two_pipes_query_starts_with_the_3d_domains)
{
	change_board(&self->client, "two-pipes");
	EXPECT_EQ(domain_id(&self->client, "HI"), 0);
	EXPECT_EQ(signal_id(&self->client, 0, "TOTAL_CYCLES"), 2);
}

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

static bool kernel_is_stock(void)
{
	return strstr(read_text("/proc/cmdline"), "gpu_load.stock");
}

BOARD_TEST(word_outside_the_buffer_is_refused)
{
	static const __u32 outside[] = { WORDS, WORDS + 1, WORDS * 4 - 5, WORDS * 4, 1 << 30, ~0 };
	struct drm_etnaviv_gem_submit_pmr request = { POST, .read_offset = WORDS - 1 };
	struct client *client = &self->client;
	struct results results;

	if (kernel_is_stock())
		SKIP(return, "the stock kernel would write there");

	client->core = 1;
	results = new_results(client);
	EXPECT_EQ(measure(client, &results, ETNA_PIPE_2D, 100, &request, 1), 0);
	EXPECT_EQ(results.words[WORDS - 1], PIXELS_RENDERED_2D);

	for (unsigned int i = 0; i < ARRAY_SIZE(outside); i++) {
		request.read_offset = outside[i];
		EXPECT_EQ(measure(client, &results, ETNA_PIPE_2D, 100, &request, 1), -EINVAL);
	}
	munmap(results.words, WORDS * 4);
}

static struct results user_results(struct client *client, __u32 flags)
{
	__u32 *words = mmap(NULL, WORDS * 4, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	struct drm_etnaviv_gem_userptr new = { (uintptr_t)words, WORDS * 4, flags };

	must(drm_ioctl(client->fd, DRM_IOCTL_ETNAVIV_GEM_USERPTR, &new));
	return (struct results){ { ETNA_SUBMIT_BO_WRITE, new.handle }, words };
}

BOARD_TEST(user_memory_must_be_writable)
{
	struct drm_etnaviv_gem_submit_pmr request = { POST, .read_offset = 1 };
	struct client *client = &self->client, importer = { ETNAVIV, .core = 1 };
	struct drm_prime_handle shared = {};
	struct results results;

	/* lockdep objects to where the stock driver pins user memory. */
	write_text(PROVE_LOCKING, "0");

	client->core = 1;
	results = user_results(client, ETNA_USERPTR_READ | ETNA_USERPTR_WRITE);
	EXPECT_EQ(measure(client, &results, ETNA_PIPE_2D, 100, &request, 1), 0);
	EXPECT_EQ(results.words[1], PIXELS_RENDERED_2D);

	results = user_results(client, ETNA_USERPTR_READ);
	EXPECT_EQ(measure(client, &results, ETNA_PIPE_2D, 100, &request, 1), -EINVAL);

	/* It stays read-only in the hands of another client. */
	must(client_open(&importer));
	shared.handle = results.bo.handle;
	must(drm_ioctl(client->fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &shared));
	must(drm_ioctl(importer.fd, DRM_IOCTL_PRIME_FD_TO_HANDLE, &shared));
	results.bo.handle = shared.handle;
	EXPECT_EQ(measure(&importer, &results, ETNA_PIPE_2D, 100, &request, 1), -EINVAL);
	EXPECT_EQ(results.words[1], 0);

	close(shared.fd);
	client_close(&importer);
	write_text(PROVE_LOCKING, "1");
}

/* Fails each allocation of a submit in turn. One of them maps the buffer. */
BOARD_TEST(buffer_that_cannot_be_mapped_is_refused)
{
	int sabotage = open("/proc/self/fail-nth", O_WRONLY), refused = 0;
	struct client *client = &self->client;

	if (kernel_is_stock() || sabotage < 0)
		SKIP(return, "needs the fix, and fault injection");

	write_number("/sys/kernel/debug/failslab/verbose", 0);
	write_number("/sys/kernel/debug/failslab/ignore-gfp-wait", 0);
	for (int nth = 1; nth < 60; nth++) {
		struct drm_etnaviv_gem_submit_pmr request = { POST, .read_offset = 1 };
		struct results results = new_results(client);
		int ret;

		/* Takes the page fault now. */
		results.words[0] = 0;
		dprintf(sabotage, "%d", nth);
		ret = measure(client, &results, ETNA_PIPE_3D, 10, &request, 1);
		dprintf(sabotage, "0");

		refused += ret == -ENOMEM;
		munmap(results.words, WORDS * 4);
	}
	EXPECT_GT(refused, 0);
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

BOARD_TEST(random_queries_get_an_error_or_the_right_answer)
{
	static const unsigned int domains[] = { 9, 2, 9, 0 };

	srandom(1);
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

BOARD_TEST(random_requests_get_an_error_or_run)
{
	struct client *client = &self->client;
	struct results results;
	int accepted = 0;

	if (kernel_is_stock())
		SKIP(return, "the stock kernel would write outside the buffer");

	results = new_results(client);
	srandom(2);
	for (int i = 0; i < 3000; i++) {
		struct drm_etnaviv_gem_submit_pmr request = {
			.flags = random() % 8 ? random() % 4 : random_value(4),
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

TEST_HARNESS_MAIN
