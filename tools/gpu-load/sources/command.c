// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the user's command, and stands in for it. Signal handlers do the work, so that
 * neither a signal nor the time of the command's end has to wait for a poll.
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "util/text.h"

/* With its signal blocked, or once the command has ended, a handler leaves these alone. */
static pid_t child;
static struct outcome outcome;
static struct sigaction former[NSIG];

static void reap(int number)
{
	int status, error = errno;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid != child)
			continue;

		child = 0;
		outcome.ended_at = now_ns();
		outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
		outcome.interrupted = WIFSIGNALED(status) && WTERMSIG(status) == SIGINT;
	}
	errno = error;
}

/* A terminal signals the whole foreground group, but for a hangup only its session's leader. */
static bool reaches_the_command(const siginfo_t *info)
{
	int number = info->si_signo;

	return info->si_code == SI_KERNEL &&
	       (number == SIGINT || number == SIGQUIT || number == SIGWINCH ||
		(number == SIGHUP && getsid(0) != getpid()));
}

static bool is_our_crash(const siginfo_t *info)
{
	int number = info->si_signo;

	return info->si_code > 0 && (number == SIGSEGV || number == SIGBUS || number == SIGILL ||
				     number == SIGFPE || number == SIGTRAP || number == SIGSYS);
}

static void pass_on(int number, siginfo_t *info, void *context)
{
	/* Such as SIGPIPE: a reader that has gone must not cost the command's status. */
	bool from_our_write = info->si_code == SI_USER && info->si_pid == getpid();
	int error = errno;

	if (is_our_crash(info)) {
		sigaction(number, &former[number], NULL);
		raise(number);
	} else if (!child && (number == SIGINT || number == SIGTERM)) {
		/* The first may have been meant for the command. The second ends us. */
		sigaction(number, &former[number], NULL);
	} else if (child && info->si_code == SI_QUEUE) {
		sigqueue(child, number, info->si_value);
	} else if (child && !from_our_write && !reaches_the_command(info)) {
		kill(child, number);
	}
	errno = error;
}

/* All but those of job control, which has to stop us too. */
static void catch_signals(void)
{
	struct sigaction action = { .sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART };

	sigfillset(&action.sa_mask);
	for (int number = 1; number < NSIG; number++)
		if (number != SIGTSTP && number != SIGTTIN && number != SIGTTOU &&
		    number != SIGCONT)
			sigaction(number, &action, &former[number]);

	action.sa_handler = reap;
	action.sa_flags = SA_RESTART;
	sigaction(SIGCHLD, &action, NULL);
}

/* Leaves the command the signals as we got them. Returns its id, or 0 if it cannot be run. */
pid_t command_start(char **argv)
{
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	sigset_t all, original;
	int failure[2], error = 0;
	pid_t pid;

	if (pipe2(failure, O_CLOEXEC))
		err(failure_status, "pipe");

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &original);
	/* Keeps the command's orphans among our descendants. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	outcome.started_at = now_ns();
	child = fork();
	if (child < 0)
		err(failure_status, "fork");
	if (child) {
		close(failure[1]);
		pid = read(failure[0], &error, sizeof(error)) > 0 ? 0 : child;
		close(failure[0]);
		if (!pid)
			warn_about("cannot run", argv[0], error);

		catch_signals();
		sigprocmask(SIG_UNBLOCK, &all, NULL);
		return pid;
	}

	signal(SIGCHLD, on_child);
	sigprocmask(SIG_SETMASK, &original, NULL);
	execvp(argv[0], argv);

	error = errno;
	_exit(write(failure[1], &error, sizeof(error)) > 0 && error == ENOENT ? 127 : 126);
}

/* Sleeps for at most @ns. Returns true once the command has ended. */
bool command_wait(int64_t ns)
{
	struct timespec timeout = timespec_of(ns);
	sigset_t children, others;
	bool ended;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_BLOCK, &children, &others);
	if (child)
		ppoll(NULL, 0, &timeout, &others);
	ended = !child;
	sigprocmask(SIG_SETMASK, &others, NULL);
	return ended;
}

struct outcome command_outcome(void)
{
	return outcome;
}

/* Gives our exit status once the command has ended, unless Ctrl-C has to end us too. */
int command_status(void)
{
	while (!command_wait(SECOND))
		;
	fflush(stderr);

	/* A shell leaves a loop at Ctrl-C only if that has killed its child. */
	if (outcome.interrupted) {
		signal(SIGINT, SIG_DFL);
		raise(SIGINT);
	}
	return outcome.status;
}
