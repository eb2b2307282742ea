// SPDX-License-Identifier: GPL-2.0
/* "gpu-load run", with trace events and without. */

#include <linux/capability.h>
#include <pty.h>

#include "gpu-load.h"

/*
 * A command has a child on each GPU, one of them an orphan, while another client shares the core.
 * 400 samples fall into the command's jobs, which gives SH a standard deviation of 0.9 points.
 */
BOTH_WAYS(run_reports_the_command_and_its_children_alone)
{
	start_client((struct client){}, (struct job){ .us = 3000 }, 12 * SECOND);
	ASSERT_EQ(shell("gpu-load run --json -- sh -c '%s; %s; exit 7'",
			"echo A; gpu-work etnaviv --units PE,SH:50 --seconds 10",
			"echo B; (gpu-work panthor --seconds 0.5 &); sleep 1"), 7);

	EXPECT_NEAR(figure("\"busy_ns\":", "\"3d0\""), truth_of("A\n"), 40 * MS);
	EXPECT_NEAR(figure("\"busy_ns\":", "\"engine\":\"panthor\""), truth_of("\nB\n"), 4 * MS);
	EXPECT_NEAR(figure("\"PE\":", "\"gpu-work\""), 36, 1);
	EXPECT_NEAR(figure("\"SH\":", "\"gpu-work\""), 18, 4);
	EXPECT_EQ(count("\"units\""), 2);
	EXPECT_OUTPUT("\"exit_status\":7,\"may_have_missed\":false");
	finish_work(_metadata);
}

/* A client is seen by one poll, a third of the way through its life. */
BOARD_TEST(run_catches_the_time_after_the_last_poll)
{
	forbid_tracing();
	for (enum driver driver = ETNAVIV; driver <= PANTHOR; driver++) {
		ASSERT_EQ(shell("gpu-load run -i 0.9 -- sh -c 'sleep 0.6; gpu-work %s %s'",
				driver_names[driver], "--seconds 1; sleep 1"), 0);
		EXPECT_NEAR(figure(driver == PANTHOR ? " panthor " : " 3d0 ", "DEVICE"),
			    truth_of("") / SECOND, 0.008);
		EXPECT_NO_OUTPUT("missing");
	}
}

/* A client lives between two polls; then one is seen whose file cannot be kept open. */
BOARD_TEST(run_says_when_it_may_have_missed_time)
{
	forbid_tracing();
	ASSERT_EQ(shell("gpu-load run -i 10 -- gpu-work etnaviv --seconds 1"), 0);
	EXPECT_OUTPUT("may be missing");
	EXPECT_OUTPUT("not traced: tracefs is not mounted");
	EXPECT_NEAR(figure("", "3d0 worked"), 0.4, 0.008);

	/* The effective user may look at a process, but only the real one may copy its files. */
	if (!fork()) {
		must(prctl(PR_CAPBSET_DROP, CAP_SYS_PTRACE) ?: setresuid(NOBODY, 0, 0));
		execlp("gpu-load", "gpu-load", "run", "-i", "0.9", "-o", "/tmp/report",
		       "odd-client", "becomes-root", NULL);
	}
	finish_work(_metadata);
	shell("cat /tmp/report");
	EXPECT_NEAR(figure(" 3d0 ", "DEVICE"), 0.36, 0.008);
	EXPECT_OUTPUT("may be missing");
}

/* A command inherits a file that has had work before, and that no other process has. */
BOTH_WAYS(run_leaves_out_time_from_before)
{
	if (!fork()) {
		struct client client = {};

		must(client_open(&client));
		client_run(&client, (struct job){ .us = 100000 });
		must(dup(client.fd));
		execlp("sh", "sh", "-c", "exec gpu-load run -- sleep 1 2>/tmp/report", NULL);
	}
	finish_work(_metadata);

	ASSERT_EQ(shell("cat /tmp/report"), 0);
	EXPECT_NEAR(figure(" 3d0 ", "DEVICE"), 0, 0);
	EXPECT_NO_OUTPUT("missing");
}

/* A shell starts a client in the background, and then becomes gpu-load. */
BOTH_WAYS(run_leaves_out_children_from_before)
{
	ASSERT_EQ(shell("gpu-work etnaviv --seconds 2 & sleep 0.1; exec gpu-load run sleep 1"), 0);
	EXPECT_NEAR(figure(" 3d0 ", "DEVICE"), 0, 0);
	EXPECT_NO_OUTPUT("missing");
}

/* gpu-load leads a session, as under ssh. Its terminal gets a Ctrl-C, or hangs up. */
BOARD_TEST(run_ends_with_its_terminal)
{
	for (int hang_up = 0; hang_up <= 1; hang_up++) {
		int terminal, status;
		pid_t pid = must(forkpty(&terminal, NULL, NULL, NULL));

		if (!pid) {
			signal(SIGINT, SIG_DFL);
			execlp("gpu-load", "gpu-load", "run", "sleep", "9", NULL);
		}

		sleep_ns(SECOND);
		must(hang_up ? close(terminal) : write(terminal, "\003", 1));
		waitpid(pid, &status, 0);
		EXPECT_EQ(status, hang_up ? W_EXITCODE(128 + SIGHUP, 0) : W_EXITCODE(0, SIGINT));
	}
}

/* Commands that are killed, that do not exist, and that print. */
BOARD_TEST(run_passes_status_signals_and_output_on)
{
	EXPECT_EQ(shell("gpu-load run -- sh -c 'kill -KILL $$'"), 128 + SIGKILL);
	EXPECT_EQ(shell("gpu-load run -- sleep 9 & sleep 1; kill $!; wait $!"), 128 + SIGTERM);
	EXPECT_NEAR(figure("in", "children,"), 1, 0.1);
	EXPECT_EQ(shell("gpu-load run -- /proc"), 126);
	EXPECT_EQ(shell("gpu-load run no-such-program"), 127);
	EXPECT_OUTPUT("cannot run 'no-such-program'");

	EXPECT_EQ(shell("gpu-load run echo --json 2>/dev/null"), 0);
	EXPECT_STREQ(output, "--json\n");
	shell("(gpu-load run sleep 1 2>&1; echo $? >/tmp/status) | true; cat /tmp/status");
	EXPECT_STREQ(output, "0\n");
}

/* A process lives for one job of 7 ms, and so does an unrelated one. No poll comes by. */
BOARD_TEST(run_is_exact_for_short_lives)
{
	static const char *const cases[][2] = {
		{ "etnaviv --core 2", "npu2" }, { "panthor", "panthor" },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(shell("export WORK='gpu-work %s --job-us 7000 --seconds 0.001'; %s %s",
				cases[i][0], "(sleep 0.7; $WORK >/dev/null) &",
				"gpu-load run --json -i 9 sh -c '$WORK; sleep 1'"), 0);
		EXPECT_NEAR(figure("\"busy_ns\":", "\"engine\":\"%s\"", cases[i][1]), truth_of(""),
			    70 * US);
		EXPECT_EQ(count("\"jobs\":1,"), 2) TH_LOG("%s", output);
		EXPECT_OUTPUT("\"may_have_missed\":false,\"trace_lacks\":null,");
	}
}

/* The command submits a job of 300 ms, and exits at once. */
BOARD_TEST(run_waits_for_a_job_that_outlives_the_command)
{
	ASSERT_EQ(shell("gpu-load run -- odd-client leaves-a-job"), 0);
	EXPECT_NEAR(figure(" 3d0 ", "DEVICE"), 0.3, 0.003);
	EXPECT_LT(figure("in", "children,"), 0.2);
}

/* The command ends during its child's job of 0.5 s. Another client's jobs keep ending. */
BOARD_TEST(run_waits_for_a_job_beside_a_busy_client)
{
	start_client((struct client){ PANTHOR }, (struct job){ .us = 500 }, 3 * SECOND);
	ASSERT_EQ(shell("gpu-load run --json sh -c '%s & sleep 0.2'",
			"gpu-work panthor --job-us 500000 --seconds 0.001"), 0);
	EXPECT_NEAR(figure("\"busy_ns\":", "\"gpu-work\""), 500 * MS, 5 * MS);
	EXPECT_OUTPUT("\"may_have_missed\":false");

	/* This one is not awaited to its end. */
	ASSERT_EQ(shell("gpu-load run --json sh -c '%s & sleep 0.2'",
			"gpu-work etnaviv --job-us 3000000 --seconds 0.001"), 0);
	EXPECT_NEAR(figure("\"busy_ns\":", "\"gpu-work\""), 1200 * MS, 100 * MS);
	EXPECT_OUTPUT("\"may_have_missed\":true");
	finish_work(_metadata);
}

/* gpu-load has a PID namespace of its own, where its ids are not those of the trace. */
BOARD_TEST(run_works_in_a_container)
{
	ASSERT_EQ(shell("unshare -pf --mount-proc gpu-load run gpu-work etnaviv --seconds 1"), 0);
	EXPECT_NEAR(figure(" 3d0 ", "DEVICE"), truth_of("") / SECOND, 0.004);
	EXPECT_NEAR(figure("PE:", "UNITS"), 40, 2);
	EXPECT_NO_OUTPUT("Polled");

	ASSERT_EQ(shell("unshare -pf --mount-proc gpu-load run --json gpu-work panthor %s",
			"--seconds 0.1"), 0);
	EXPECT_GT(figure("\"resident_bytes\":", "\"units\""), 0);
	EXPECT_NEAR(figure("", "\"processes\":[{\"pid\":"), 2, 0);

	ASSERT_EQ(shell("unshare -pf --mount-proc gpu-load run --json sh -c '%s'",
			"gpu-work panthor --seconds 0.1 & echo child=$!; wait"), 0);
	EXPECT_NEAR(figure("", "\"processes\":[{\"pid\":"), figure("", "child="), 0);
	EXPECT_EQ(count("\"units\""), 1);
}

BOARD_TEST(run_without_root_polls_and_says_why)
{
	ASSERT_EQ(shell("chmod o+rw /dev/dri/renderD* /dev/gpusim; su nobody -c '%s'",
			"gpu-load run gpu-work etnaviv --seconds 1"), 0);
	EXPECT_NEAR(figure(" 3d0 ", "DEVICE"), truth_of("") / SECOND, 0.004);
	EXPECT_OUTPUT("not traced: only root may use /sys/kernel/tracing");
}

BOTH_WAYS(run_reports_cycles_where_there_are_any)
{
	ASSERT_EQ(shell("gpu-load run gpu-work panthor --seconds 0.2"), 0);
	EXPECT_NO_OUTPUT("MCYCLES");

	write_number(PROFILING, 1);
	EXPECT_EQ(shell("gpu-load run gpu-load run --json gpu-work panthor --seconds 0.2"), 0);
	write_number(PROFILING, 0);
	EXPECT_GT(figure("", "drm-cycles-panthor:"), 1e6);
	EXPECT_NEAR(figure("", "\"cycles\":"), figure("", "drm-cycles-panthor:"), 0);
	EXPECT_OUTPUT("MCYCLES");
	EXPECT_NO_OUTPUT(" gpu-load\n");
}

/* The command's buffers go with it. */
BOARD_TEST(run_reports_the_peak_of_memory)
{
	ASSERT_EQ(shell("gpu-load run --json gpu-work panthor --seconds 0.2"), 0);
	EXPECT_GT(figure("", "drm-resident-memory:"), 0);
	EXPECT_NEAR(figure("", "resident_bytes\":") / 1024,
		    figure("", "drm-resident-memory:") + figure("", "panthor-resident-memory:"), 0);
}

BOARD_TEST(run_writes_its_report_to_a_file)
{
	ASSERT_EQ(shell("gpu-load run -o '/tmp/Zoë s' sh -c 'echo out; echo err >&2; exit 3'"), 3);
	EXPECT_STREQ(output, "out\nerr\n");
	shell("cat '/tmp/Zoë s'");
	EXPECT_OUTPUT("GPU use of the command");

	EXPECT_EQ(shell("gpu-load run -o /no/such echo started"), 125);
	EXPECT_STREQ(output, "gpu-load: cannot write '/no/such': No such file or directory\n");
	EXPECT_EQ(shell("gpu-load run -o /dev/full true"), 125);
	EXPECT_OUTPUT("No space left");
}

/*
 * Beside thousands of processes, a look through /proc takes long. On virtual time it does not,
 * so a FIFO in place of a file holds up the look before the command, and a poll across its end.
 */
BOTH_WAYS(run_times_the_command_alone)
{
	pid_t feeder;

	cover_folder("/tmp");
	ASSERT_EQ(shell("mkfifo /tmp/slow && mount --bind /tmp/slow /proc/%d/comm", getpid()), 0);
	feeder = must(fork());
	while (!feeder) {
		sleep_ns(SECOND);
		write_text("/tmp/slow", "slow\n");
	}

	EXPECT_EQ(shell("gpu-load run sh -c 'mount --bind /tmp/slow /proc/$$/stat; sleep 0.1'"), 0);
	EXPECT_NEAR(figure("in", "children,"), 0.2, 0.1);
	kill(feeder, SIGKILL);
	waitpid(feeder, NULL, 0);
}

/* The command works, and then its GPU is unplugged. */
BOTH_WAYS(run_outlasts_an_unbind)
{
	client_close(&self->client);
	EXPECT_EQ(shell("gpu-load run -- sh -c '%s; sleep 1; echo none >%s/vivante; exit 7'",
			"gpu-work etnaviv --seconds 0.5", GPUSIM_DIR), 7);
	EXPECT_NEAR(figure(" 3d0 ", "DEVICE"), truth_of("") / SECOND, 0.002);

	model_plug(ETNAVIV, "default");
	must(client_open(&self->client));
}

/* A poll has seen the client, and the next is far off. */
BOARD_TEST(run_with_tracing_does_not_block_rmmod)
{
	client_close(&self->client);
	EXPECT_EQ(shell("gpu-load run -i 0.9 sh -c 'gpu-work etnaviv --seconds 1; sleep 0.3; %s'",
			"rmmod etnaviv && insmod /opt/modules/*-etnaviv.ko"), 0);
	must(client_open(&self->client));
}

/* The report cannot get into a pipe that is full. */
BOARD_TEST(run_can_be_ended_after_its_command)
{
	EXPECT_EQ(shell("mkfifo /tmp/full; exec 9<>/tmp/full; head -c 65536 /dev/zero >&9; %s; %s",
			"gpu-load run true 2>&9 & for i in 1 2; do sleep 1; kill $!; done",
			"wait $!"), 128 + SIGTERM);
}

/* Each signal that would end gpu-load goes to the command, whose trap gives the status. */
BOARD_TEST(run_passes_every_fatal_signal_on)
{
	const int signals[] = { SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGSEGV, SIGPWR, SIGRTMIN };

	for (unsigned int i = 0; i < ARRAY_SIZE(signals); i++) {
		EXPECT_EQ(shell("gpu-load run sh -c 'trap \"exit 9\" %d; kill -%d $PPID; sleep 1'",
				signals[i], signals[i]), 9);
		EXPECT_OUTPUT("GPU use of the command");
	}
}
