// SPDX-License-Identifier: GPL-2.0
/* Shows who uses the GPUs. gpu-load.1 describes it. */

#include <err.h>
#include <getopt.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "sources/procfs.h"
#include "sources/sysfs.h"
#include "util/text.h"

/* The year and month of the last change to an option or an output. */
#define VERSION		"2027.01"

#define USAGE_STATUS	2
/* As in env and timeout, since the common statuses are the command's. */
#define RUN_STATUS	125

static const char usage[] =
	"usage: gpu-load [--interval SECONDS] [--count N] [--by cgroup] [--json]\n"
	"       gpu-load --prometheus [-o FILE [--interval SECONDS [--by cgroup]]]\n"
	"       gpu-load run [--interval SECONDS] [--json] [-o FILE] -- COMMAND [ARG]...\n"
	"       gpu-load record -o FILE [-- COMMAND [ARG]...]\n"
	"       gpu-load record -o FILE --last SECONDS [--until-wait MS]\n"
	"Shows how busy each GPU engine is, with which processes, and in which units.\n"
	"  -i, --interval SECONDS  time between reports (default 1), or between the polls\n"
	"                          of \"run\" (default 0.01)\n"
	"  -c, --count N           stop after N reports\n"
	"      --by cgroup         a row for each cgroup, and not for each process\n"
	"      --json              one JSON object a line\n"
	"      --prometheus        write the counters in Prometheus' text format: once, or\n"
	"                          to FILE at each interval\n"
	"  run                     report on COMMAND and its children, to standard error\n"
	"  record                  write a timeline of all jobs for Perfetto, until COMMAND\n"
	"                          ends or Ctrl-C, and say who delayed whom; needs root\n"
	"      --last SECONDS      keep only so much, and write it when a job fails\n"
	"      --until-wait MS     or when one is delayed by more than MS milliseconds\n"
	"  -o, --output FILE       where the report of \"run\", the timeline or the metrics go\n"
	"      --version           print the version\n";

static void refuse(const char *why, const char *argument)
{
	fprintf(stderr, "gpu-load: %s '", why);
	print_text(stderr, argument, FOR_TERMINAL);
	fputs("'; see gpu-load --help\n", stderr);
	exit(USAGE_STATUS);
}

static int64_t parse_time(const char *option, const char *text, int64_t unit)
{
	char *end, why[64];
	double number = strtod(text, &end);

	snprintf(why, sizeof(why), "--%s takes 0.001 to 86400 %s, not", option,
		 unit == SECOND ? "seconds" : "ms");
	if (*end || !(number >= 0.001 && number <= 86400))
		refuse(why, text);
	return number * unit;
}

static int64_t parse_count(const char *text)
{
	char *end;
	long long count = strtoll(text, &end, 10);

	if (*end || count < 1)
		refuse("--count takes a whole number above 0, not", text);
	return count;
}

/* Stops at the first word that is no option. */
static void parse_options(int argc, char **argv, struct options *options)
{
	static const struct option known[] = {
		{ "interval", required_argument, NULL, 'i' },
		{ "count", required_argument, NULL, 'c' },
		{ "by", required_argument, NULL, 'b' },
		{ "output", required_argument, NULL, 'o' },
		{ "json", no_argument, NULL, 'j' },
		{ "prometheus", no_argument, NULL, 'p' },
		{ "last", required_argument, NULL, 'l' },
		{ "until-wait", required_argument, NULL, 'u' },
		{ "version", no_argument, NULL, 'v' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};

	for (;;) {
		const char *word = argv[optind];

		switch (getopt_long(argc, argv, "+:i:c:o:h", known, NULL)) {
		case -1:
			return;
		case 'i':
			options->interval_ns = parse_time("interval", optarg, SECOND);
			break;
		case 'l':
			options->last_ns = parse_time("last", optarg, SECOND);
			break;
		case 'u':
			options->until_wait_ns = parse_time("until-wait", optarg, MS);
			break;
		case 'c':
			options->count = parse_count(optarg);
			break;
		case 'b':
			options->by_cgroup = !strcmp(optarg, "cgroup");
			if (!options->by_cgroup && strcmp(optarg, "process"))
				refuse("--by takes process or cgroup, not", optarg);
			break;
		case 'o':
			options->output = optarg;
			break;
		case 'j':
			options->json = true;
			break;
		case 'p':
			options->prometheus = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(0);
		case 'v':
			puts("gpu-load " VERSION);
			exit(0);
		case ':':
			refuse("a value is missing after", word);
			break;
		default:
			refuse("there is no option", word);
		}
	}
}

static void refuse_if(bool is_wrong, const char *why)
{
	if (is_wrong)
		errx(USAGE_STATUS, "%s", why);
}

typedef int mode(struct monitor *monitor, const struct options *options);

static void check_combination(mode *chosen, const struct options *options)
{
	bool is_periodic = options->count || options->interval_ns || options->by_cgroup;

	refuse_if(options->prometheus && (chosen != export_metrics || options->json),
		  "--prometheus does not go with --json, run or record");
	refuse_if(chosen != record_jobs && (options->last_ns || options->until_wait_ns),
		  "--last and --until-wait are for record");

	if (chosen == run) {
		refuse_if(!*options->command, "run needs a command: gpu-load run -- COMMAND");
		refuse_if(options->count, "run reports once, and takes no --count");
		refuse_if(options->by_cgroup, "run reports by process, and takes no --by cgroup");
	} else if (chosen == record_jobs) {
		refuse_if(!options->output, "record needs a file: gpu-load record -o FILE");
		refuse_if(is_periodic || options->json,
			  "record takes no option but -o, --last and --until-wait");
		refuse_if(options->until_wait_ns && !options->last_ns, "--until-wait needs --last");
	} else if (*options->command) {
		refuse("there is no command", *options->command);
	} else if (chosen == export_metrics) {
		refuse_if(is_periodic && !(options->interval_ns && options->output),
			  "to keep running, --prometheus needs both -o and --interval");
	} else {
		refuse_if(options->output, "-o is for run, record and --prometheus");
	}
}

static mode *parse_arguments(int argc, char **argv, struct options *options)
{
	mode *chosen = NULL;

	parse_options(argc, argv, options);
	if (optind < argc && !strcmp(argv[optind], "run"))
		chosen = run;
	if (optind < argc && !strcmp(argv[optind], "record"))
		chosen = record_jobs;
	if (chosen) {
		optind++;
		parse_options(argc, argv, options);
	}

	options->command = &argv[optind];
	chosen = chosen ?: options->prometheus ? export_metrics : watch;
	check_combination(chosen, options);
	return chosen;
}

int main(int argc, char **argv)
{
	/* It outlasts main(), for the trace's removal at the exit. */
	static struct monitor monitor;
	struct options options = {};
	mode *chosen = parse_arguments(argc, argv, &options);

	if (*options.command)
		failure_status = RUN_STATUS;
	/* In one write, so that children which live on cannot cut into the report. */
	if (chosen == run || chosen == record_jobs)
		setvbuf(stderr, NULL, _IOFBF, BUFSIZ);

	monitor.model.in_container = is_in_container();
	require_gpu(&monitor.model);
	return chosen(&monitor, &options);
}
