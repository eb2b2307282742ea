// SPDX-License-Identifier: GPL-2.0
/* gpu-load gives a file's time to the process that used it, however the file gets about. */

#include <linux/sched.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "gpu-load.h"

static double percent_of(const char *command)
{
	return figure("\"busy_percent\":", "\"command\":\"%s\"", command);
}

static double ns_of(const char *command)
{
	return figure("\"busy_ns\":", "\"command\":\"%s\"", command);
}

/* One file is open three times in the process that works, and again in all its children. */
BOARD_TEST(shared_file_counts_once)
{
	must(dup(self->client.fd));
	must(dup(self->client.fd));
	if (!fork())
		_exit(system("gpu-load --json --count 1 >/tmp/report"));
	client_work(&self->client, (struct workload){ { .us = 3000 }, 10000, 1, 2 * SECOND });
	finish_work(_metadata);

	shell("cat /tmp/report");
	EXPECT_EQ(count("\"units\""), 1);
	EXPECT_NEAR(figure("\"busy_percent\":", "\"pid\":%d,", getpid()), 30, 1);
}

/* A busy client forks a child with a lower id, as after a wrap. That sleeps, or keeps waking. */
BOARD_TEST(client_comes_before_a_child_with_a_lower_pid)
{
	static const char *const children[] = {
		"exec sleep 3", "for i in $(seq 30); do sleep 0.1; done",
	};
	const struct workload load = { { .us = 5000 }, 10000, 1, 3 * SECOND };
	const pid_t high = 30000;
	struct clone_args args = { .exit_signal = SIGCHLD, .set_tid = (uintptr_t)&high,
				   .set_tid_size = 1 };

	for (unsigned int i = 0; i < ARRAY_SIZE(children); i++) {
		if (!must(syscall(SYS_clone3, &args, sizeof(args)))) {
			struct client client = {};

			must(client_open(&client));
			if (!fork())
				execlp("sh", "sh", "-c", children[i], NULL);
			client_work(&client, load);
			_exit(wait(NULL) < 0);
		}

		sleep_ns(200 * MS);
		ASSERT_EQ(shell("gpu-load --json --count 1 && gpu-load --prometheus"), 0);
		EXPECT_NEAR(figure("\"busy_percent\":", "\"pid\":%d,", high), 50, 1);
		EXPECT_EQ(count("\"units\""), 1);
		EXPECT_NEAR(figure("pid=\"", "\ngpu_client_busy_seconds_total{"), high, 0);
		finish_work(_metadata);
	}
}

/* A client works for 0.5 s, and leaves its file to sleep by a fork or by an exec. */
BOTH_WAYS(run_does_not_charge_the_heir)
{
	static const char *const habits[] = { "forks-sleep; sleep 1", "becomes-sleep" };

	for (unsigned int i = 0; i < ARRAY_SIZE(habits); i++) {
		ASSERT_EQ(shell("gpu-load run --json sh -c 'odd-client %s'", habits[i]), 0);
		EXPECT_NEAR(ns_of("odd-client"), 200 * MS, 2 * MS);
		EXPECT_EQ(count("\"units\""), 1) TH_LOG("%s", output);
	}
}

/* The same, within an interval. */
BOARD_TEST(interval_does_not_charge_the_heir)
{
	ASSERT_EQ(shell("odd-client forks-sleep & sleep 0.1; gpu-load --json -c 1"), 0);
	EXPECT_GT(percent_of("odd-client"), 5);
	EXPECT_EQ(count("\"units\""), 1) TH_LOG("%s", output);
}

/* A process opens the file and then only waits, while its child works. */
BOTH_WAYS(worker_comes_before_its_idle_parent)
{
	ASSERT_EQ(shell("gpu-load run --json odd-client has-a-worker"), 0);
	EXPECT_NEAR(ns_of("worker"), 800 * MS, 8 * MS);

	ASSERT_EQ(shell("odd-client has-a-worker & sleep 0.2; gpu-load --json -c 1"), 0);
	EXPECT_NEAR(percent_of("worker"), 40, 1);

	ASSERT_EQ(shell("odd-client has-a-worker & sleep 0.2; gpu-load --prometheus"), 0);
	EXPECT_OUTPUT("command=\"worker\"");
	EXPECT_NO_OUTPUT("command=\"odd-client\"");
}

/* As init does, an older process keeps a copy of the file, and wakes now and then. */
BOARD_TEST(worker_comes_before_a_keeper_that_wakes)
{
	ASSERT_EQ(shell("odd-client has-a-keeper & sleep 0.2; gpu-load --json -c 2"), 0);
	EXPECT_NEAR(percent_of("compositor"), 40, 1);
	EXPECT_EQ(count("\"command\":\"compositor\",\"device\":\"card0\",\"engine\""), 2);
}

/* A busy client starts "gpu-load run", whose command inherits the file. */
BOTH_WAYS(run_does_not_charge_for_its_callers_work)
{
	if (!fork())
		_exit(system("gpu-load run --json -o /tmp/report sleep 0.5"));
	client_work(&self->client, (struct workload){ { .us = 3000 }, 10000, 1, 2 * SECOND });
	finish_work(_metadata);

	shell("cat /tmp/report");
	EXPECT_OUTPUT("\"processes\":[]");
	EXPECT_OUTPUT("\"may_have_missed\":false");
}

/* The main thread calls pthread_exit(), and another draws. Root looks, and then its own user. */
BOARD_TEST(process_without_its_main_thread_is_listed)
{
	const char *watch = "odd-client leaves-a-thread & sleep 0.2; gpu-load --json -c 1";

	ASSERT_EQ(shell("%s", watch), 0);
	EXPECT_NEAR(percent_of("odd-client"), 40, 1);

	ASSERT_EQ(shell("chmod o+rw /dev/dri/renderD* /dev/gpusim; su nobody -c '%s'", watch), 0);
	EXPECT_NEAR(percent_of("odd-client"), 40, 1);

	forbid_tracing();
	ASSERT_EQ(shell("gpu-load run --json odd-client leaves-a-thread"), 0);
	EXPECT_NEAR(ns_of("odd-client"), 800 * MS, 8 * MS);
}

/* No process has the file meanwhile. */
static void keep_in_a_socket(struct client *client, long long duration)
{
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(8))), byte = 0;
	struct iovec data = { &byte, 1 };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1, .msg_control = control,
				  .msg_controllen = sizeof(control) };
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	int ends[2];

	*header = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(header), &client->fd, sizeof(int));
	must(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
	must(sendmsg(ends[0], &message, 0));
	close(client->fd);

	sleep_ns(duration);
	must(recvmsg(ends[1], &message, 0));
	memcpy(&client->fd, CMSG_DATA(header), sizeof(int));
}

/* A busy client's file is in a socket during the first scan, or during the second. */
BOARD_TEST(file_in_a_socket_brings_no_old_time)
{
	struct workload load = { { .us = 4000 }, 10000, 1, 800 * MS };

	for (int scan = 0; scan < 2; scan++) {
		char *reports = output;

		if (!fork()) {
			struct client client = {};

			must(client_open(&client));
			client_work(&client, load);
			keep_in_a_socket(&client, 400 * MS);
			load.duration_ns = 2500 * MS;
			client_work(&client, load);
			_exit(0);
		}

		sleep_ns(scan ? 0 : SECOND);
		ASSERT_EQ(shell("gpu-load --json --count %d", 2 + scan), 0);
		for (int i = 0; i < 2 + scan; i++) {
			char *line = strsep(&reports, "\n");
			double engine, process, other;

			memmove(output, line, strlen(line) + 1);
			engine = figure("\"busy_percent\":", "\"3d0\"");
			other = figure("\"other_percent\":", "\"3d0\"");
			process = MAX(figure("\"busy_percent\":", "\"processes\""), 0);
			EXPECT_LE(process, engine);
			EXPECT_NEAR(process + other, engine, 0.5);
			if (i == 1 + scan)
				EXPECT_NEAR(process, 40, 1);
		}
		finish_work(_metadata);
	}
}
