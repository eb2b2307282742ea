// SPDX-License-Identifier: GPL-2.0
/* gpu-load's reports at each interval, held against the models' record. */

#include <drm/etnaviv_drm.h>

#include "gpu-load.h"

/* Two processes share the 3D core for ten seconds, beside one on the NPU and one on the Mali. */
BOARD_TEST(table_and_json_match_the_record)
{
	const struct job shading = { .us = 5000, .shares = { [SH] = 100, [PE] = 20 } };
	const struct job filling = { .us = 3000, .shares = { [SH] = 10, [PE] = 100 } };
	const struct job inferring = { .us = 9000 };
	const long long duration = 21 * SECOND;
	pid_t shader = start_client((struct client){}, shading, duration);
	pid_t filler = start_client((struct client){}, filling, duration);
	pid_t npu = start_client((struct client){ .core = 2 }, inferring, duration);
	pid_t mali = start_client((struct client){ PANTHOR }, (struct job){ .us = 4000 }, duration);
	double truth;

	sleep_ns(200 * MS);
	truth = -(double)model_device(0).busy_ns;
	ASSERT_EQ(shell("gpu-load --interval 10 --count 1"), 0);
	truth += model_device(0).busy_ns;

	EXPECT_NEAR(figure("", "card0 3d0"), truth / SECOND * 10, 1);
	EXPECT_NEAR(figure("", "card0 2d1"), 0, 0);
	EXPECT_NEAR(figure("", "card1 panthor"), 40, 1);
	EXPECT_NEAR(figure("", " %d 3d0", shader), 50, 1);
	EXPECT_NEAR(figure("SH:", " %d 3d0", shader), 50, 2);
	EXPECT_NEAR(figure("PE:", " %d 3d0", shader), 10, 5);
	EXPECT_NEAR(figure("PE:", " %d 3d0", filler), 30, 2);
	EXPECT_NEAR(figure("NN:", " %d npu2", npu), 90, 2);
	EXPECT_NEAR(figure("", " %d panthor", mali), 40, 1);
	EXPECT_EQ(count("test-gpu-load\n"), 4);
	EXPECT_NO_OUTPUT("(other)");
	EXPECT_NO_OUTPUT("#");

	ASSERT_EQ(shell("gpu-load --json --interval 5 --count 2"), 0);
	EXPECT_EQ(count("]}\n"), 2);
	EXPECT_EQ(count("\n"), 2);
	EXPECT_NEAR(figure("\"busy_percent\":", "\"engine\":\"npu2\""), 90, 1);
	EXPECT_NEAR(figure("\"busy_ns\":", "\"pid\":%d,", filler), 1.5 * SECOND, 30 * MS);
	EXPECT_NEAR(figure("\"SH\":", "\"pid\":%d,", filler), 3, 5);
	finish_work(_metadata);
}

/* On a terminal, a core that is 60% busy gets a bar of six tenths. */
BOARD_TEST(terminal_gets_bars)
{
	start_client((struct client){}, (struct job){ .us = 6000 }, 2 * SECOND);
	ASSERT_EQ(shell("screenshot 1.5 gpu-load"), 0);
	EXPECT_EQ(count(" ######.... "), 2) TH_LOG("%s", output);
	finish_work(_metadata);
}

/* After a job, the counters are printed for Prometheus. */
BOARD_TEST(prometheus_gets_the_counters)
{
	const struct job job = { .us = 1500000, .shares = { [PE] = 100, [TX] = 40 } };

	client_run(&self->client, job);
	ASSERT_EQ(shell("gpu-load --prometheus"), 0);

	EXPECT_NEAR(figure("engine=\"3d0\"}", "\ngpu_engine_busy_seconds_total{"), 1.5, 0.001);
	EXPECT_NEAR(figure("}", "\ngpu_client_busy_seconds_total{"), 1.5, 0.001);
	EXPECT_NEAR(figure("}", "\ngpu_client_samples_total{"), 150, 1);
	EXPECT_NEAR(figure("", "unit=\"TX\"}"), 60, 1);
	EXPECT_NEAR(figure("engine=\"3d0\"}", "\ngpu_engine_jobs_total{"), 1, 0);
	EXPECT_OUTPUT("driver=\"panthor\",bus_name=\"mali.3\"} 1\n");
}

/* Every GPU is asleep and has no client. */
BOARD_TEST(sleeping_gpus_show_as_off_and_stay_asleep)
{
	long long accesses = 0;

	client_close(&self->client);
	sleep_ns(SECOND);

	for (int device = 0; device < GPUSIM_DEVICES; device++)
		accesses -= model_has_device(device) ? model_device(device).register_accesses : 0;
	ASSERT_EQ(shell("gpu-load --json -c 1 && gpu-load --prometheus && gpu-load run true"), 0);
	sleep_ns(SECOND);
	for (int device = 0; device < GPUSIM_DEVICES; device++)
		accesses += model_has_device(device) ? model_device(device).register_accesses : 0;

	EXPECT_EQ(accesses, 0);
	EXPECT_EQ(count(" off "), GPUSIM_DEVICES);
	EXPECT_EQ(count("\"powered\":false"), GPUSIM_DEVICES);
	EXPECT_NEAR(figure("}", "\ngpu_engine_powered{"), 0, 0);
	EXPECT_NEAR(figure("}", "\ngpu_engine_frequency_hertz{"), 0, 0);
	must(client_open(&self->client));
}

/* A throttled core works for a client that the user cannot see. */
BOARD_TEST(working_gpu_shows_its_frequency)
{
	long long hz;

	sleep_ns(SECOND);
	throttle(2);
	hz = fdinfo_value(self->client.fd, "drm-curfreq-3d0");
	ASSERT_LT(hz, fdinfo_value(self->client.fd, "drm-maxfreq-3d0"));
	must(client_submit(&self->client, (struct job){ .us = 1000000 }));
	must(fcntl(self->client.fd, F_SETFD, FD_CLOEXEC));

	ASSERT_EQ(shell("su nobody -c 'gpu-load --json -i 0.1 -c 1'"), 0);
	EXPECT_NEAR(figure("\"frequency_hz\":", "\"3d0\""), hz, 0);
	EXPECT_EQ(count("\"powered\":true"), 1);
	EXPECT_NEAR(figure("\"max_frequency_hz\":", "\"panthor\""), 1e9, 0);

	ASSERT_EQ(shell("gpu-load -i 0.1 -c 1; gpu-load --prometheus"), 0);
	EXPECT_OUTPUT("   200   800 ");
	EXPECT_NEAR(figure("engine=\"3d0\"}", "\ngpu_engine_max_frequency_hertz{"), 8e8, 0);
	must(client_wait(&self->client));
}

/* One job has hung before gpu-load starts, and another hangs in its second interval. */
BOARD_TEST(hangs_are_counted)
{
	client_run(&self->client, (struct job){ .action = GPUSIM_HANG });
	if (!fork()) {
		sleep_ns(4 * SECOND);
		client_run(&self->client, (struct job){ .action = GPUSIM_HANG });
		_exit(0);
	}

	ASSERT_EQ(shell("gpu-load -i 3 -c 2 & gpu-load -i 6 -c 1 --json; wait; %s",
			"gpu-load --prometheus"), 0);
	EXPECT_OUTPUT("       0      1\n");
	EXPECT_OUTPUT("       1      2 (1 new)\n");
	EXPECT_OUTPUT("\"jobs\":1,\"failed_jobs\":1,\"failed_jobs_total\":2,");
	EXPECT_NEAR(figure("engine=\"3d0\"}", "\ngpu_engine_failed_jobs_total{"), 2, 0);
	finish_work(_metadata);
}

/* A buffer gets its pages at the first access. */
static void add_buffer(struct client *client, size_t size, bool touched)
{
	struct drm_etnaviv_gem_new buffer = { .size = size, .flags = ETNA_BO_CACHED };
	struct drm_etnaviv_gem_cpu_prep access = { .op = ETNA_PREP_READ | ETNA_PREP_NOSYNC };

	must(drm_ioctl(client->fd, DRM_IOCTL_ETNAVIV_GEM_NEW, &buffer));
	access.handle = buffer.handle;
	if (touched)
		must(drm_ioctl(client->fd, DRM_IOCTL_ETNAVIV_GEM_CPU_PREP, &access));
}

/*
 * An idle process has a buffer of 3 MiB with its pages, and one of 8 MiB without. A shell that
 * has inherited the file keeps waking.
 */
BOARD_TEST(resident_memory_is_shown)
{
	add_buffer(&self->client, 3 << 20, true);
	add_buffer(&self->client, 8 << 20, false);

	ASSERT_EQ(shell("for i in $(seq 6); do sleep 0.05; done & %s; gpu-load --prometheus",
			"gpu-load -i 0.1 -c 1; gpu-load -i 0.1 -c 1 --json"), 0);
	EXPECT_NEAR(figure("0.0 ", " %d card0 ", getpid()), 3, 0);
	EXPECT_OUTPUT(" 3.0M ");
	EXPECT_NEAR(figure("\"resident_bytes\":", "\"memory\":[{\"pid\":%d,", getpid()), 3 << 20,
		    0);
	EXPECT_NEAR(figure("}", "\ngpu_client_resident_bytes{"), 3 << 20, 0);
	EXPECT_OUTPUT("\"processes\":[]");
}

/* Processes of 20 ms use the core beside one that stays. */
BOARD_TEST(time_of_processes_that_have_gone_is_other)
{
	pid_t steady = start_client((struct client){}, (struct job){ .us = 1000 }, 2 * SECOND);
	double truth = -(double)model_device(0).busy_ns;

	ASSERT_EQ(shell("gpu-load -i 1.5 -c 1 & gpu-load -i 1.5 -c 1 --json & sleep 0.3; %s",
			"for i in $(seq 15); do gpu-work etnaviv --seconds 0.02; done >&-; wait"),
		  0);
	finish_work(_metadata);
	truth += model_device(0).busy_ns - 200 * MS;

	EXPECT_NEAR(figure("", " %d 3d0", steady), 10, 0.5);
	EXPECT_NEAR(figure("", " - 3d0"), truth / (15 * MS), 0.5);
	EXPECT_EQ(count("(other)\n"), 1);
	EXPECT_NEAR(figure("\"other_ns\":", "\"3d0\""), truth, truth * 0.03);
}

/* A process has two clients, and opens a third half way through the interval. */
BOARD_TEST(clients_of_one_process_add_up)
{
	pid_t pid = fork();

	if (!pid) {
		struct client clients[3] = {};

		for (int i = 0; i < 3; i++) {
			sleep_ns(i ? 200 * MS : 0);
			must(client_open(&clients[i]));
		}
		for (int i = 0; i < 3; i++)
			client_run(&clients[i], (struct job){ .us = 100000 });
		sleep_ns(SECOND);
		_exit(0);
	}

	sleep_ns(250 * MS);
	ASSERT_EQ(shell("gpu-load --json --count 1"), 0);
	EXPECT_EQ(count("\"units\""), 1);
	EXPECT_NEAR(figure("\"busy_percent\":", "\"pid\":%d,", pid), 30, 1);
	finish_work(_metadata);
}

/* Clients of 20 ms come and go on both GPUs, while reports are made as fast as they can be. */
BOARD_TEST(processes_may_come_and_go)
{
	double truth = -(double)model_device(0).busy_ns, reported = 0;

	ASSERT_EQ(shell("gpu-load --json -i 0.002 -c 1000 & sleep 0.1; %s %s; %s",
			"for i in $(seq 30); do",
			"for gpu in etnaviv panthor; do gpu-work $gpu --seconds 0.02; done",
			"done >/dev/null; wait $!"), 0);
	truth += model_device(0).busy_ns;

	EXPECT_EQ(count("\n"), 1000);
	EXPECT_GT(count("\"command\":\"gpu-work\""), 100);
	for (const char *at = output; (at = strstr(at, "\"etnaviv\",\"engine\":\"3d0\"")); at++)
		reported += atof(strstr(at, "_ns\":") + strlen("_ns\":"));
	EXPECT_NEAR(reported, truth, truth * 0.02);
}

/* Root and another user each have a client, and that user looks. */
BOARD_TEST(user_sees_own_processes_and_every_total)
{
	pid_t pid = fork();

	if (!pid) {
		struct client client = {};

		client_close(&self->client);
		must(client_open(&client));
		must(setgid(NOBODY) ?: setuid(NOBODY) ?: prctl(PR_SET_DUMPABLE, 1));
		client_work(&client, (struct workload){ { .us = 2000 }, 10000, 1, 2 * SECOND });
		_exit(0);
	}

	start_client((struct client){}, (struct job){ .us = 3000 }, 2 * SECOND);
	ASSERT_EQ(shell("su nobody -c 'gpu-load --json -c 1'"), 0) TH_LOG("%s", output);

	EXPECT_EQ(count("\"units\""), 1);
	EXPECT_NEAR(figure("\"busy_percent\":", "\"pid\":%d,", pid), 20, 1);
	EXPECT_NEAR(figure("\"busy_percent\":", "\"3d0\""), 50, 1);
	EXPECT_NEAR(figure("\"other_percent\":", "\"3d0\""), 30, 1);
	finish_work(_metadata);
}

/* A name has a quote, a newline, escape codes, an accent and half a character. */
BOARD_TEST(process_name_stays_text)
{
	must(prctl(PR_SET_NAME, "\"\\\n\033[2J\302\233\303\253) \303"));
	start_work(&self->client, (struct workload){ { .us = 3000 }, 10000, 1, 3 * SECOND });

	ASSERT_EQ(shell("gpu-load -c 1; gpu-load -c 1 --json; gpu-load --prometheus"), 0);
	EXPECT_OUTPUT(" \"\\\\\\n\\x1b[2J\\xc2\\x9b\u00eb) \\xc3\n");
	EXPECT_OUTPUT("\"command\":\"\\\"\\\\\\n\\u001b[2J\\u009b\u00eb) \ufffd\",");
	EXPECT_OUTPUT("command=\"\\\"\\\\\\n\ufffd[2J\ufffd\u00eb) \ufffd\"} ");
	EXPECT_NO_OUTPUT("\033");
	finish_work(_metadata);
}

/* Each kind of mistake on the command line, and a full disk. */
BOARD_TEST(mistakes_are_named)
{
	static const char *const cases[][2] = {
		{ "--frobnicate", "no option '--frobnicate'" },
		{ "-x", "no option '-x'" },
		{ "--interval", "missing after '--interval'" },
		{ "--interval 1,5", "seconds, not '1,5'" },
		{ "--interval nan", "seconds, not 'nan'" },
		{ "--interval ''", "seconds, not ''" },
		{ "--count 0", "above 0, not '0'" },
		{ "top", "no command 'top'" },
		{ "run --", "run needs a command" },
		{ "run -c 1 true", "takes no --count" },
		{ "run --by cgroup true", "takes no --by cgroup" },
		{ "--by user", "process or cgroup, not 'user'" },
		{ "record", "record needs a file" },
		{ "record --json -o /tmp/x", "no option but -o," },
		{ "-o /tmp/x", "-o is for run, record and --prometheus" },
		{ "--prometheus --json", "does not go with --json" },
		{ "--prometheus -i 5", "needs both -o and --interval" },
		{ "--prometheus -o /tmp/x --by cgroup", "needs both -o and --interval" },
		{ "--last 5", "are for record" },
		{ "record -o /tmp/x --until-wait 5", "needs --last" },
		{ "record -o /tmp/x --last 5s", "seconds, not '5s'" },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(shell("gpu-load %s", cases[i][0]), 2);
		EXPECT_OUTPUT(cases[i][1]);
	}

	EXPECT_EQ(shell("gpu-load --version"), 0);
	EXPECT_OUTPUT("gpu-load 20");
	EXPECT_EQ(shell("gpu-load >/dev/full"), 1);
	EXPECT_OUTPUT("No space left");
}
