// SPDX-License-Identifier: GPL-2.0
/* "gpu-load record" and its file, whose format is for test-gpu-load-timeline.sh. */

#include "gpu-load-record.h"

/* Bursts of empty jobs. Returns when they have ended. */
static void flood(struct client *client, int jobs)
{
	for (int i = 1; i <= jobs; i++) {
		must(client_submit(client, (struct job){}));
		if (i % 50 == 0)
			must(client_wait(client));
	}
}

static pid_t start_recording(const char *options)
{
	pid_t pid = must(fork());

	if (!pid)
		execlp("sh", "sh", "-c", "exec gpu-load record $0 2>/tmp/summary", options, NULL);
	sleep_ns(SECOND);
	return pid;
}

static void end_recording(struct __test_metadata *_metadata, pid_t pid, int signal)
{
	kill(pid, signal);
	finish_work(_metadata);
	shell("cat /tmp/summary");
}

/* The buffer is shrunk to a few pages, and gpu-load is stopped while the jobs come. */
BOARD_TEST(lost_events_are_counted)
{
	pid_t pid = start_recording("-o /tmp/trace");
	double lost;

	ASSERT_EQ(shell("echo 8 >$(echo %s/instances/*/buffer_size_kb)", TRACEFS), 0);
	kill(pid, SIGSTOP);
	flood(&self->client, 500);
	kill(pid, SIGCONT);
	end_recording(_metadata, pid, SIGINT);

	/* A job has four events. Those that never seem to end must not count as running. */
	lost = figure("", "and lost");
	EXPECT_NEAR(figure("", "Recorded") + lost / 4, 500, 50);
	EXPECT_GT(lost, 400);
	EXPECT_NO_OUTPUT("still running");

	shell("jq -c '[.metadata.lost_events, .otherData.lost_events, %s]' /tmp/trace",
	      "(.traceEvents[] | select(.cat == \"lost\").args.count)");
	EXPECT_NEAR(figure("", "["), lost, 0);
	EXPECT_NEAR(figure("", ","), lost, 0);
	EXPECT_NEAR(figure(",", ","), lost, 0);
}

/* Ctrl-C comes during a long job. */
BOARD_TEST(running_job_is_awaited)
{
	pid_t pid = start_recording("-o /dev/null");

	must(client_submit(&self->client, (struct job){ .us = 300000 }));
	sleep_ns(100 * MS);
	end_recording(_metadata, pid, SIGINT);
	EXPECT_OUTPUT("Recorded 1 jobs");
}

static int jobs_in(const char *file)
{
	return shell("jq '[.traceEvents[] | select(.ph == \"X\")] | length' %s", file) ? -1 :
										       atoi(output);
}

/* The recorder is killed before any job, and a second after a hundred. */
BOARD_TEST(killed_recorder_leaves_its_jobs)
{
	for (int jobs = 0; jobs <= 100; jobs += 100) {
		pid_t pid = start_recording("-o /tmp/trace");

		flood(&self->client, jobs);
		sleep_ns(SECOND);
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
		EXPECT_EQ(jobs_in("/tmp/trace"), jobs);
	}
	shell("gpu-load run true");
}

BOARD_TEST(full_disk_leaves_the_jobs_that_fit)
{
	must(unshare(CLONE_NEWNS));
	must(mount("tmpfs", "/root", "tmpfs", 0, "size=16k"));
	EXPECT_EQ(shell("gpu-load record -o /root/trace gpu-work etnaviv --seconds 2"), 125);
	EXPECT_OUTPUT("No space left");

	/* There is no room for another. */
	EXPECT_EQ(shell("gpu-load record -o /root/trace true"), 125);
	EXPECT_NEAR(jobs_in("/root/trace"), 40, 20);
	shell("ls /root");
	EXPECT_STREQ(output, "trace\n");
}

BOARD_TEST(second_recorder_is_refused)
{
	static const char *const options[] = { "-o /tmp/trace", "-o /tmp/trace --last 9" };

	for (unsigned int i = 0; i < ARRAY_SIZE(options); i++) {
		pid_t pid = start_recording(options[i]);

		EXPECT_EQ(shell("cd /tmp; gpu-load record -o ./trace true"), 125);
		EXPECT_OUTPUT("another gpu-load is using it");
		EXPECT_EQ(shell("gpu-load record -o /tmp/another true"), 0);
		flood(&self->client, 50);
		end_recording(_metadata, pid, SIGTERM);
		EXPECT_EQ(jobs_in("/tmp/trace"), 50);
	}
}

BOARD_TEST(timeline_can_go_into_a_pipe)
{
	EXPECT_EQ(shell("gpu-load record -o /proc/self/fd/1 sh -c '%s' | cat >/tmp/trace",
			"gpu-work etnaviv --seconds 1 >/dev/null"), 0);
	EXPECT_EQ(jobs_in("/tmp/trace"), 100);
}

/* devfreq speeds the Mali up. */
BOARD_TEST(clock_changes_are_on_the_timeline)
{
	pid_t pid;

	ASSERT_EQ(shell("gpu-work panthor --job-us 100 --seconds 0.5"), 0);
	pid = start_recording("-o /tmp/trace");
	ASSERT_EQ(shell("gpu-work panthor --job-us 9900 --seconds 0.5"), 0);
	end_recording(_metadata, pid, SIGINT);

	shell("jq -c '.traceEvents[] | select(.ph == \"C\").args' /tmp/trace");
	EXPECT_OUTPUT("{\"MHz\":1000}");
}

/* A client is at work before the start, and goes on. Another starts later. */
BOARD_TEST(container_gets_its_own_ids)
{
	must(symlink("/opt/bin/gpu-work", "/tmp/late"));
	ASSERT_EQ(shell("unshare -pf --mount-proc sh -c '%s; sleep 0.505; %s; %s'",
			"gpu-work etnaviv --job-us 9000 --seconds 2 >&- & echo early=$!",
			"(sleep 0.3; exec /tmp/late panthor --seconds 0.5) >&- & echo late=$!",
			"gpu-load record -o /tmp/trace sleep 1; wait"), 0);

	EXPECT_EQ(count(" gpu-work\n"), 1) TH_LOG("%s", output);
	EXPECT_NEAR(figure("", " %.0f 3d0", figure("", "early=")), 100, 2);
	EXPECT_NEAR(figure("", " %.0f panthor", figure("", "late=")), 50, 0);
}

/* Nothing is wrong for ten seconds. Then a frame waits 35 ms, as another has 15 ms before. */
BOARD_TEST(flight_recorder_keeps_what_led_to_a_delay)
{
	long long start = now_ns();
	pid_t pid;

	unlink("/tmp/flight");
	start_client((struct client){ PANTHOR }, (struct job){ .us = 1000 }, 14 * SECOND);
	for (int i = 1; i <= 2; i++) {
		submit_at("batch", ETNAVIV, start + i * 5 * SECOND,
			  (struct job){ .us = i * 20000 });
		submit_at("ui", ETNAVIV, start + i * 5 * SECOND + 5 * MS,
			  (struct job){ .us = 1000 });
	}
	pid = start_recording("-o /tmp/flight --last 2 --until-wait 20");
	sleep_until(start + 9 * SECOND);
	EXPECT_EQ(shell("ls /tmp/flight*"), 1);

	waitpid(pid, NULL, 0);
	EXPECT_LT(now_ns(), start + 11 * SECOND);
	end_recording(_metadata, getpid(), 0);
	EXPECT_OUTPUT("A job of ui (");
	EXPECT_NEAR(part_of_delay("ui", "batch"), 35, 0.5);
	EXPECT_NEAR(jobs_in("/tmp/flight"), 210, 15);
}

/* A job faults, and later one never ends. Before each, a long job alone is no reason. */
BOARD_TEST(flight_recorder_ends_at_a_failure_or_a_hang)
{
	submit_at("long", ETNAVIV, now_ns() + 2 * SECOND, (struct job){ .us = 3000000 });
	submit_at("stray", PANTHOR, now_ns() + 6 * SECOND, (struct job){ GPUSIM_FAULT, 1000 });
	ASSERT_EQ(shell("gpu-load record -o /tmp/flight --last 1 --until-wait 20"), 0);
	EXPECT_OUTPUT(" on panthor faulted.");
	finish_work(_metadata);

	/* Its front end keeps moving, so the driver sees no hang. */
	submit_at("endless", ETNAVIV, now_ns() + 2 * SECOND, (struct job){ .us = 30000000 });
	ASSERT_EQ(shell("gpu-load record -o /tmp/flight --last 1 && cat /tmp/flight"), 0);
	EXPECT_OUTPUT(" on 3d0 does not end.");
	EXPECT_NEAR(figure("running, for", "\nendless ("), 12000, 1500);
	EXPECT_OUTPUT("\"status\":\"running\"");
	finish_work(_metadata);
}

/* The delayed job has no event of its end to show for it. */
BOARD_TEST(flight_recorder_ends_while_a_job_is_stuck)
{
	submit_at("batch", ETNAVIV, now_ns() + 2 * SECOND, (struct job){ .us = 8000000 });
	submit_at("ui", ETNAVIV, now_ns() + 3 * SECOND, (struct job){ .us = 1000 });
	ASSERT_EQ(shell("gpu-load record -o /tmp/flight --last 1 --until-wait 20"), 0);
	EXPECT_OUTPUT(" on 3d0 was delayed.");
	EXPECT_NEAR(part_of_delay("ui", "batch"), 1600, 600);
	finish_work(_metadata);
}

/* One client has several queues, and another has long been idle. */
BOARD_TEST(flight_recorder_takes_no_running_job_for_a_delay)
{
	pid_t pid = start_recording("-o /tmp/flight --last 2 --until-wait 20");

	shell("gpu-work panthor --queues 3 --job-us 100000 --period-us 370000 --seconds 5");
	shell("gpu-work etnaviv --job-us 1500000 --period-us 15500000 --seconds 17");
	end_recording(_metadata, pid, SIGUSR1);
	EXPECT_NO_OUTPUT("was delayed");
	EXPECT_OUTPUT("Recorded 1 jobs in 2.0");
}

/* Long after the start, the buffer overflows while one job goes on. */
BOARD_TEST(flight_recorder_takes_no_lost_event_for_a_hang)
{
	pid_t pid = start_recording("-o /dev/null --last 1");

	sleep_ns(11 * SECOND);
	submit_at("long", PANTHOR, now_ns(), (struct job){ .us = 4500000 });
	sleep_ns(200 * MS);
	kill(pid, SIGSTOP);
	shell("gpu-work etnaviv --job-us 100 --period-us 250 --seconds 3");
	kill(pid, SIGCONT);
	sleep_ns(12 * SECOND);
	end_recording(_metadata, pid, SIGINT);
	EXPECT_GT(figure("", "and lost"), 0);
	EXPECT_NO_OUTPUT("does not end");
	EXPECT_NO_OUTPUT("still running");
}

BOARD_TEST(drivers_may_come_and_go)
{
	const char *insert = "insmod /opt/modules/*-panthor.ko; sleep 2";
	pid_t pid;

	ASSERT_EQ(shell("rmmod panthor"), 0);
	pid = start_recording("-o /dev/null");
	shell("sleep 1; %s; gpu-work panthor --seconds 1; sleep 1; rmmod panthor; sleep 3", insert);
	must(client_submit(&self->client, (struct job){ .us = 5000000 }));
	sleep_ns(2 * SECOND);
	shell("gpu-work etnaviv --seconds 0.005 >&- 2>&- & sleep 0.1");
	end_recording(_metadata, pid, SIGINT);
	EXPECT_OUTPUT("Recorded 100 jobs");
	EXPECT_OUTPUT("into the recording and not over");
	must(client_wait(&self->client));
	shell("%s", insert);
}

BOARD_TEST(mounted_file_and_log_are_written_in_place)
{
	must(unshare(CLONE_NEWNS));
	ASSERT_EQ(shell("cd /tmp; seq 9999 >host; touch inside; mount --bind host inside"), 0);
	EXPECT_EQ(shell("gpu-load record -o /tmp/inside gpu-work etnaviv --seconds 1"), 0);
	EXPECT_EQ(jobs_in("/tmp/host"), 100);

	shell("gpu-load run -o /proc/self/fd/1 echo hello >/tmp/log; cat /tmp/log");
	EXPECT_OUTPUT("hello\n");
}

#define TRACING_STATE									\
	"cd " TRACEFS "; ls instances; cat tracing_on set_event trace_options trace_clock "	\
	"buffer_size_kb events/*/*_job_end/enable"

/* The system has its own tracing, with options that would spoil our text. */
BOARD_TEST(systems_tracing_stays_as_it_was)
{
	static const char *const uses[] = {
		"gpu-load record -o /dev/null gpu-work etnaviv --seconds 0.1",
		"gpu-load record -o /dev/null & sleep 1; kill -HUP $!; wait",
		"gpu-load record -o /dev/null & sleep 1; kill -USR1 $!; wait",
		"gpu-load record -o /no/such/file",
		"gpu-load run sh -c 'kill -INT $$'",
		"gpu-load run no-such-program",
		"gpu-load --by cgroup & sleep 1; kill $!; wait",
		"gpu-load --by cgroup -i 0.1 | head -n 1",
	};
	char *before;

	ASSERT_EQ(shell("cd %s; mkdir instances/mine; echo 1 >options/hex; echo 0 >tracing_on; %s",
			TRACEFS, "echo 1 >events/panthor/panthor_job_end/enable; " TRACING_STATE),
		  0);
	before = strdup(output);

	for (unsigned int i = 0; i < ARRAY_SIZE(uses); i++) {
		shell("%s", uses[i]);
		if (!i)
			EXPECT_OUTPUT("Recorded 10 jobs");
		shell(TRACING_STATE);
		EXPECT_STREQ(output, before) TH_LOG("after %s", uses[i]);
	}
	shell("cd %s; rmdir instances/mine; echo 0 >options/hex; echo >set_event", TRACEFS);
}

/* One recording is killed while another runs, and then a third starts. */
BOARD_TEST(next_run_clears_up_after_a_killed_one)
{
	pid_t living = start_recording("-o /dev/null");

	shell("gpu-load record -o /dev/null & sleep 1; kill -KILL $!; wait");
	shell("cat %s/instances/*/tracing_on | sort", TRACEFS);
	EXPECT_STREQ(output, "0\n1\n");

	shell("gpu-load run true 2>&-; cat %s/instances/*/tracing_on", TRACEFS);
	EXPECT_STREQ(output, "1\n");

	flood(&self->client, 50);
	end_recording(_metadata, living, SIGINT);
	EXPECT_OUTPUT("Recorded 50 jobs");
}

BOARD_TEST(refusals_are_named_and_spare_the_old_file)
{
	EXPECT_EQ(shell("gpu-load record -o /dev/full sh -c 'sleep 0.1; echo ran'"), 125);
	EXPECT_OUTPUT("ran\n");
	EXPECT_OUTPUT("cannot write '/dev/full': No space left");

	EXPECT_EQ(shell("su nobody -c 'echo old >/tmp/old; gpu-load record -o /tmp/old'"), 1);
	EXPECT_OUTPUT("cannot record: only root may use");
	EXPECT_EQ(shell("gpu-load record -o /tmp/old no-such-program"), 127);
	EXPECT_EQ(shell("gpu-load record -o /tmp/old --last 1 no-such-program"), 127);
	EXPECT_EQ(shell("gpu-load run -o /tmp/old no-such-program"), 127);
	EXPECT_EQ(shell("gpu-load record -o /tmp --last 1"), 1);
	EXPECT_OUTPUT("Is a directory");
	forbid_tracing();
	EXPECT_EQ(shell("gpu-load record -o /tmp/old echo ran"), 125);
	EXPECT_STREQ(output, "gpu-load: cannot record: tracefs is not mounted on " TRACEFS "\n");
	EXPECT_STREQ(read_text("/tmp/old"), "old\n");

	/* A kernel without tracing has no folder to mount it on. */
	cover_folder("/sys/kernel");
	EXPECT_EQ(shell("gpu-load record -o /tmp/old"), 1);
	EXPECT_OUTPUT("needs CONFIG_FTRACE");
}
