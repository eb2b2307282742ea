// SPDX-License-Identifier: GPL-2.0
/* gpu-load with other drivers, with older kernels, and while drivers come and go. */

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "gpu-load.h"

#define ACCEL_MAJOR	261
#define MOCK_FD		9

/*
 * The guest has no third driver. So this makes up an accel device in sysfs, and a process
 * named "infer" that has its node open, and whose fdinfo is the file /tmp/fdinfo/9.
 */
static pid_t start_mock_client(void)
{
	char fdinfo[32];
	pid_t pid;

	cover_folder("/sys/class/accel");
	cover_folder("/tmp");
	must(-shell("mkdir -p /tmp/accel /tmp/fdinfo /tmp/npu /sys/class/accel/accel0 && %s && %s",
		    "cd /sys/class/accel/accel0 && echo 261:0 >dev",
		    "ln -s /tmp/npu device && ln -s ../drivers/mock device/driver"));
	must(mknod("/tmp/accel/accel0", S_IFCHR | 0600, makedev(ACCEL_MAJOR, 0)));

	pid = must(fork());
	if (!pid) {
		prctl(PR_SET_NAME, "infer");
		must(dup2(open("/tmp/accel/accel0", O_PATH), MOCK_FD));
		_exit(pause());
	}

	sprintf(fdinfo, "/proc/%d/fdinfo", pid);
	must(mount("/tmp/fdinfo", fdinfo, NULL, MS_BIND, NULL));
	return pid;
}

/* Each of the three scans of two intervals gets the next text. */
static int watch_mock_client(const char *options, const char *const texts[3])
{
	pid_t client = start_mock_client();
	int status;

	if (!fork()) {
		for (int i = 0; i < 3; i++) {
			FILE *file = fopen("/tmp/fdinfo/9", "w");

			fprintf(file, "drm-driver:\tmock\ndrm-client-id:\t1\n%s", texts[i]);
			fclose(file);
			sleep_ns(SECOND);
		}
		_exit(0);
	}

	sleep_ns(SECOND / 2);
	status = shell("gpu-load %s", options);
	kill(client, SIGKILL);
	while (wait(NULL) > 0)
		;
	return status;
}

#define TWO_ENGINES(first, second)								\
	"drm-engine-vertex-tiler: \t" first " ns\ndrm-curfreq-vertex-tiler:\t600 MHz\n"	\
	"drm-engine-video:" second " ns\ndrm-engine-capacity-video:\t2\n"			\
	"drm-total-vram:\t9 MiB\ndrm-resident-vram:\t2 MiB\ndrm-memory-vram:\t2 MiB\n"		\
	"drm-resident-system:\t512 KiB\n"

/* Of a client's metric, between the first scrape and the one after the word "second". */
static double growth_of(const char *metric, const char *engine)
{
	char series[128];
	const char *second;

	sprintf(series, "\ngpu_client_%s_total{device=\"accel0\",driver=\"mock\",engine=\"%s\"",
		metric, engine);
	second = strstr(output, "\nsecond\n");
	second = second ? strstr(second, series) : NULL;
	return second ? atof(strchr(second, '}') + 1) - figure("}", "%s", series) : NAN;
}

/* One counter falls for a while, which the format allows. The other is of two like engines. */
BOARD_TEST(accel_client_is_listed)
{
	static const char *const texts[] = {
		TWO_ENGINES("5000000000", "0"),
		TWO_ENGINES("4900000000", "1500000000"),
		TWO_ENGINES("5250000000", "1500000000"),
	};

	ASSERT_EQ(watch_mock_client("--count 2", texts), 0);
	EXPECT_NEAR(figure("", "accel0 video"), 75, 0.5);
	EXPECT_OUTPUT("accel0 vertex-tiler   0.0   600     -       -      -\n");
	EXPECT_OUTPUT("accel0 vertex-tiler  25.0   600");
	EXPECT_OUTPUT(" vertex-tiler  25.0    2.5M ");
	EXPECT_EQ(count(" infer\n"), 2);
}

#define ONLY_CYCLES(cycles, total, odd_cycles)							\
	"drm-cycles-rcs:\t" cycles "\ndrm-total-cycles-rcs:\t" total "\n"			\
	"drm-cycles-\"odd\":\t" odd_cycles "\ndrm-maxfreq-\"odd\":\t2 KHz\n"			\
	"drm-memory-gtt:\t4096\n"

/* The format has two ways to give a load without a time. */
BOARD_TEST(cycles_stand_in_for_time)
{
	static const char *const texts[] = {
		ONLY_CYCLES("7000", "90000", "500"),
		ONLY_CYCLES("7300", "91000", "800"),
		ONLY_CYCLES("7300", "92000", "800"),
	};

	ASSERT_EQ(watch_mock_client("--count 2 --json", texts), 0);
	EXPECT_NEAR(figure("\"busy_percent\":", "\"mock\",\"engine\":\"rcs\""), 30, 0.5);
	EXPECT_NEAR(figure("\"busy_percent\":", "\"engine\":\"\\\"odd\\\"\""), 15, 0.5);
	EXPECT_NEAR(figure("\"resident_bytes\":", "\"infer\""), 4096, 0);
	EXPECT_EQ(count("\"has_total\":false"), 4);
	EXPECT_EQ(count("\"units\""), 2);
}

/* Two scrapes, a second apart, of a driver that counts two like engines and one in cycles. */
BOARD_TEST(metrics_give_the_tables_loads)
{
	static const char *const texts[] = {
		TWO_ENGINES("1", "1000000000") ONLY_CYCLES("7000", "90000", "0"),
		TWO_ENGINES("1", "2500000000") ONLY_CYCLES("7300", "91000", "0"), "",
	};

	ASSERT_EQ(watch_mock_client("--prometheus; sleep 1; echo second; gpu-load --prometheus",
				    texts),
		  0);
	EXPECT_NEAR(growth_of("busy_seconds", "video"), 0.75, 0);
	EXPECT_NEAR(growth_of("cycles", "rcs") / growth_of("elapsed_cycles", "rcs"), 0.3, 0.001);
}

/* As panfrost with profiling off, the driver gives only memory. */
BOARD_TEST(unknown_load_is_a_dash_with_a_reason)
{
	static const char *const texts[] = {
		"drm-resident-memory: 4 KiB\n", "drm-resident-memory: 4 KiB\n",
		"drm-resident-memory: 4 KiB\n",
	};

	ASSERT_EQ(watch_mock_client("-c 1; echo 0 >/tmp/npu/profiling; gpu-load -c 1 --json",
				    texts),
		  0);
	EXPECT_OUTPUT("accel0 -           -     -     -       -      -\n");
	EXPECT_OUTPUT(" accel0      -    4.0K ");
	EXPECT_OUTPUT("accel0 (mock) has no figures: its driver gives none.\n");
	EXPECT_OUTPUT("\"why_no_figures\":\"its sysfs file 'profiling' is 0\"");
}

BOARD_TEST(load_that_is_no_longer_given_is_null)
{
	static const char *const texts[] = { "drm-engine-fragment: 5 ns\n", "", "" };

	ASSERT_EQ(watch_mock_client("-c 1 --json", texts), 0);
	EXPECT_OUTPUT("\"fragment\",\"busy_ns\":null,\"busy_percent\":null,");
}

/* As rocket, the driver has no key at all. The node has another name, as it may in a container. */
BOARD_TEST(run_says_that_a_device_without_figures_was_used)
{
	pid_t client = start_mock_client();

	ASSERT_EQ(shell("mv /tmp/accel/accel0 /tmp/node; gpu-load run sleep 0.1"), 0);
	EXPECT_OUTPUT("accel0 (mock) has no figures");
	ASSERT_EQ(shell("gpu-load run odd-client holds /tmp/node"), 0);
	EXPECT_OUTPUT("accel0 (mock) was used, and has no figures: its driver gives none.\n");
	kill(client, SIGKILL);
	waitpid(client, NULL, 0);
}

/* An older series has only busy_ns in sysfs, and a stock kernel not even that. */
BOARD_TEST(older_kernels_give_what_they_have)
{
	pid_t pid = start_client((struct client){}, (struct job){ .us = 3000 }, 3 * SECOND);

	cover_folder("/tmp");
	forbid_tracing();
	ASSERT_EQ(shell("cd %s; mkdir -p /tmp/real /tmp/old/3d0; mount --bind engine /tmp/real; %s",
			ETNAVIV_SYSFS, "ln -s /tmp/real/3d0/busy_ns /tmp/old/3d0/; "
			"mount --bind /tmp/old engine; gpu-load -c 1"), 0);
	EXPECT_NEAR(figure("", "card0 3d0"), 30, 1);
	EXPECT_OUTPUT("   800   800       -      -\n");
	EXPECT_NO_OUTPUT("lacks");

	cover_folder(ETNAVIV_SYSFS "/engine");
	ASSERT_EQ(shell("gpu-load -c 1"), 0);
	EXPECT_OUTPUT("its etnaviv driver lacks the GPU load series");
	EXPECT_NEAR(figure("", " %d 3d0", pid), 30, 1);
	finish_work(_metadata);
}

/* The module is removed and loaded again under three kinds of gpu-load, and then gets work. */
BOARD_TEST(module_can_be_reloaded_meanwhile)
{
	client_close(&self->client);
	ASSERT_EQ(shell("%s %s && %s; %s; wait",
			"gpu-load -c 6 & gpu-load --by cgroup -c 6 & gpu-load run sleep 4 &",
			"sleep 1.5; rmmod etnaviv && sleep 1 && insmod /opt/modules/*-etnaviv.ko",
			"echo reloaded && gpu-work etnaviv --seconds 2 >&-",
			"gpu-work etnaviv --core 2 --seconds 0.1 >&-"), 0);

	EXPECT_OUTPUT("reloaded\n");
	EXPECT_EQ(count("card1 panthor   0.0   off"), 12);
	EXPECT_OUTPUT(" gpu-work\n");
	EXPECT_OUTPUT("card0 npu2      4.0       - -                             /\n");
	EXPECT_OUTPUT("may be missing");
	must(client_open(&self->client));
}

/* The GPUs are unplugged under a running gpu-load, and then it is started without any. */
BOARD_TEST(missing_gpu_is_named)
{
	client_close(&self->client);
	sleep_ns(SECOND);
	EXPECT_EQ(shell("gpu-load & sleep 0.5; for gpu in vivante mali; do %s; done; wait $!",
			"echo none >" GPUSIM_DIR "/$gpu"), 1);
	EXPECT_OUTPUT("the GPU has gone");
	EXPECT_EQ(shell("gpu-load"), 1);
	EXPECT_OUTPUT("no GPU");
	EXPECT_NO_OUTPUT("own driver");
	shell("for node in galcore mali0; do touch /dev/$node; gpu-load; rm /dev/$node; done");
	EXPECT_OUTPUT("galcore, runs in place of etnaviv");
	EXPECT_OUTPUT("kbase, runs in place of panthor");

	model_plug(ETNAVIV, "default");
	model_plug(PANTHOR, "default");
	must(client_open(&self->client));
}
