// SPDX-License-Identifier: GPL-2.0
/* "gpu-load --by cgroup", held against the models' record. */

#include <linux/capability.h>
#include <sys/syscall.h>

#include "gpu-load.h"

/* In the shell: "as NAME COMMAND..." runs the command in that cgroup. */
#define AS	"as() { mkdir -p \"/sys/fs/cgroup/$1\"; "					\
		"(echo 0 >\"/sys/fs/cgroup/$1/cgroup.procs\"; shift; exec \"$@\") }; "

/* Of the numbers that follow @key within a JSON object or a line, after each @start. */
static double sum_of(const char *start, const char *key)
{
	double sum = 0;

	for (const char *at = output; (at = strstr(at, start)); at++) {
		const char *found = memmem(at, strcspn(at, "}\n"), key, strlen(key));

		sum += found ? atof(found + strlen(key)) : 0;
	}
	return sum;
}

/* One service is made of processes that live 20 ms, and another has one that stays. */
BOARD_TEST(processes_that_have_exited_count)
{
	for (enum driver driver = ETNAVIV; driver <= PANTHOR; driver++) {
		double brief, steady;

		ASSERT_EQ(shell(AS "gpu=%s; gpu-load --by cgroup --json -c 3 & sleep 0.5; %s %s %s",
				driver_names[driver],
				"as 'a.slice/Zoë s' gpu-work $gpu --job-us 1000 --seconds 1.5 |",
				"sed s/truth/steady/ & for i in $(seq 20); do",
				"as brief gpu-work $gpu --seconds 0.02; done; wait"), 0);
		brief = sum_of("truth-ns", ":");
		steady = sum_of("steady-ns", ":");

		EXPECT_NEAR(sum_of("\"/brief\"", "_ns\":"), brief, brief * 0.02);
		EXPECT_NEAR(sum_of("\"/a.slice/Zoë s\"", "_ns\":"), steady, steady * 0.02);
		EXPECT_NEAR(sum_of("\"other_ns\"", ":"), 0, MS);
	}
}

/* Jobs of 400 ms reach across intervals of 250 ms. The first began before gpu-load did. */
BOARD_TEST(long_jobs_count_in_each_interval)
{
	ASSERT_EQ(shell(AS "as long %s >&- & sleep 0.1; gpu-load --by cgroup -i 0.25 -c 6; wait",
			"gpu-work etnaviv --job-us 400000 --period-us 500000 --seconds 3"), 0);

	EXPECT_EQ(count(" /long\n"), 6);
	EXPECT_NO_OUTPUT("(other)");
}

/* A service runs twice, each time in a new cgroup that is gone before gpu-load looks. */
BOARD_TEST(removed_cgroup_keeps_its_name)
{
	ASSERT_EQ(shell(AS "%s; %s %s; kill -CONT $!; wait",
			"gpu-load --by cgroup --json -i 2 -c 1 & sleep 0.5; kill -STOP $!",
			"for i in 1 2; do as once gpu-work etnaviv --seconds 0.1;",
			"rmdir /sys/fs/cgroup/once; done"), 0);

	EXPECT_EQ(count("\"cgroup\":\"/once\""), 1) TH_LOG("%s", output);
	EXPECT_NEAR(figure("\"busy_ns\":", "\"/once\""), sum_of("truth-ns", ":"), MS);
}

/* A service is stopped, and its cgroup removed, soon after it has submitted a job of 3 s. */
BOARD_TEST(job_of_a_stopped_service_stays_its_own)
{
	ASSERT_EQ(shell(AS "gpu-load --by cgroup -c 5 & sleep 0.3; %s & %s; %s; wait",
			"as stopped gpu-work etnaviv --job-us 3000000 --seconds 0.001",
			"sleep 0.3; killall gpu-work; wait $!", "rmdir /sys/fs/cgroup/stopped"), 0);

	EXPECT_EQ(count(" /stopped\n"), 4) TH_LOG("%s", output);
	EXPECT_NEAR(sum_of("card0 3d0 ", " 3d0"), 2 * 300, 2);
	EXPECT_NO_OUTPUT("(other)");
	EXPECT_NO_OUTPUT("(id ");
}

/* As gpu-load-exporter.service has it: an ordinary user who may override file permissions. */
static pid_t start_exporter(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	const __u32 mask = 1 << CAP_DAC_OVERRIDE;
	struct __user_cap_data_struct sets[2] = { { mask, mask, mask } };
	pid_t pid = must(fork());

	if (pid)
		return pid;

	must(prctl(PR_SET_KEEPCAPS, 1) ?: setuid(NOBODY) ?: syscall(SYS_capset, &header, sets));
	must(prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE, 0, 0));
	execlp("gpu-load", "gpu-load", "--prometheus", "-o", "/tmp/gpu.prom", "-i", "0.5", "--by",
	       "cgroup", NULL);
	_exit(1);
}

static double metric(const char *name, const char *cgroup)
{
	char start[64];

	sprintf(start, "cgroup=\"%s\"}", cgroup);
	return figure(start, "\ngpu_cgroup_%s{", name);
}

/* One service is delayed by another's job, which goes on for several intervals. Both exit. */
BOARD_TEST(exporter_has_each_services_totals)
{
	pid_t pid = start_exporter();

	sleep_ns(SECOND);
	ASSERT_EQ(shell(AS "as batch %s >&- & sleep 1; as ui %s >&- & sleep 0.7; cat /tmp/gpu.prom",
			"gpu-work etnaviv --job-us 2000000 --seconds 0.001",
			"gpu-work etnaviv --seconds 0.001"), 0);
	EXPECT_NEAR(metric("busy_seconds_total", "/batch"), 1.45, 0.3);

	sleep_ns(SECOND);
	client_run(&self->client, (struct job){ GPUSIM_FAULT, 1000 });
	ASSERT_EQ(shell("sleep 2; cat /tmp/gpu.prom; stat -c 'mode %%a' /tmp/gpu.prom*"), 0);
	EXPECT_NEAR(metric("busy_seconds_total", "/batch"), 2, 0.002);
	EXPECT_NEAR(metric("busy_seconds_total", "/ui"), 0.004, 0.0001);
	EXPECT_NEAR(metric("jobs_total", "/ui"), 1, 0);
	EXPECT_NEAR(metric("failed_jobs_total", "/ui"), 0, 0);
	EXPECT_NEAR(metric("failed_jobs_total", "/"), 1, 0);
	EXPECT_NEAR(metric("job_delay_seconds_sum", "/ui"), 1, 0.05);
	EXPECT_OUTPUT("cgroup=\"/ui\",le=\"0.256\"} 0\n");
	EXPECT_OUTPUT("cgroup=\"/ui\",le=\"+Inf\"} 1\n");
	EXPECT_NO_OUTPUT("pid=");
	EXPECT_OUTPUT("mode 644\n");

	kill(pid, SIGTERM);
	waitpid(pid, NULL, 0);
}

/* The disk fills up for a while. */
BOARD_TEST(exporter_outlasts_a_full_disk)
{
	must(unshare(CLONE_NEWNS));
	must(mount("tmpfs", "/root", "tmpfs", 0, "size=32k"));
	ASSERT_EQ(shell("cd /root; gpu-load --prometheus -o gpu.prom -i 1 -c 6 & %s; %s; %s",
			"sleep 1.5; cat /dev/zero >junk; cp gpu.prom /tmp; sleep 2",
			"cmp gpu.prom /tmp/gpu.prom; rm junk; gpu-work etnaviv --seconds 0.1 >&-",
			"wait $!; cat gpu.prom; ls"), 0);
	EXPECT_EQ(count("cannot write 'gpu.prom': No space left"), 1) TH_LOG("%s", output);
	EXPECT_NO_OUTPUT("differ");
	EXPECT_NEAR(figure("engine=\"3d0\"}", "\ngpu_engine_jobs_total{"), 10, 0);
	EXPECT_NO_OUTPUT("gpu.prom.");
}

/* The file is the test's, but another cgroup's process submits, and then keeps still. */
BOARD_TEST(time_goes_to_the_cgroup_that_submitted)
{
	ASSERT_EQ(shell("mkdir /sys/fs/cgroup/guest"), 0);
	if (!fork()) {
		must(write_text("/sys/fs/cgroup/guest/cgroup.procs", "0"));
		sleep_ns(SECOND / 2);
		client_run(&self->client, (struct job){ .us = 100000 });
		_exit(0);
	}

	ASSERT_EQ(shell("gpu-load --by cgroup --json -c 1"), 0);
	EXPECT_NEAR(figure("\"busy_ns\":", "\"/guest\""), 100 * MS, MS);
	EXPECT_EQ(count("\"units\""), 1);
	finish_work(_metadata);
}

BOARD_TEST(cycles_of_processes_that_have_exited_count)
{
	write_number(PROFILING, 1);
	EXPECT_EQ(shell("gpu-load --by cgroup --json -c 1 & sleep 0.5; %s; wait",
			"gpu-work panthor --seconds 0.1"), 0);
	write_number(PROFILING, 0);
	EXPECT_NEAR(figure("", "\"cycles\":"), figure("", "drm-cycles-panthor:"), 0);
	EXPECT_GT(figure("", "\"cycles\":"), 0);
}

BOARD_TEST(without_tracing_it_polls_and_says_so)
{
	forbid_tracing();
	ASSERT_EQ(shell(AS "as steady gpu-work panthor --seconds 2 >&- & sleep 0.2; %s; %s",
			"gpu-load --by cgroup -c 1 & sleep 0.3",
			"as brief gpu-work etnaviv --seconds 0.25 >&-; wait"), 0);

	EXPECT_OUTPUT("goes to (other): tracefs is not mounted");
	EXPECT_NEAR(figure(" panthor ", "CGROUP"), 40, 1);
	EXPECT_OUTPUT("K -                             /steady\n");
	EXPECT_NEAR(figure(" 3d0 ", "CGROUP"), 10, 0.5);
	EXPECT_OUTPUT("(other)\n");
}

BOARD_TEST(missing_cgroup2_is_named)
{
	must(unshare(CLONE_NEWNS));
	must(umount("/sys/fs/cgroup"));
	EXPECT_EQ(shell("gpu-load --by cgroup"), 1);
	EXPECT_OUTPUT("needs cgroup2");
}
