// SPDX-License-Identifier: GPL-2.0
/* Gives a simulated GPU periodic work, then prints the truth and its own fdinfo. */

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

static const char usage[] =
	"usage: gpu-work etnaviv|panthor [option]...\n"
	"  --core N       etnaviv core to use (default 0)\n"
	"  --job-us N     length of a job (default 4000)\n"
	"  --period-us N  time from one burst of jobs to the next (default 10000)\n"
	"  --depth N      jobs in a burst (default 1)\n"
	"  --queues N     panthor queues, each of which gets every burst (default 1)\n"
	"  --units LIST   etnaviv units that a job keeps busy, such as PE,SH;\n"
	"                 SH:40 is busy for the first 40% of each job,\n"
	"                 and time in which no unit is busy is idle time\n"
	"  --seconds N    how long to go on (default 5)\n";

static void parse_units(char *list, __u8 *shares)
{
	char *percent;

	memset(shares, 0, GPUSIM_UNITS);
	while ((percent = strsep(&list, ","))) {
		const char *name = strsep(&percent, ":");
		unsigned int unit = 0;

		while (unit < GPUSIM_UNITS && strcasecmp(name, unit_names[unit]))
			unit++;
		if (unit == GPUSIM_UNITS)
			errx(2, "--units: there is no unit '%s'", name);
		shares[unit] = percent ? in_range("units", percent, 1, 100) : 100;
	}
}

static enum driver parse_driver(const char *name)
{
	for (enum driver driver = 0; driver < ARRAY_SIZE(driver_names); driver++)
		if (!strcmp(name, driver_names[driver]))
			return driver;

	errx(2, "there is no driver '%s'; use etnaviv or panthor", name);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "core", required_argument, NULL, 'c' },
		{ "job-us", required_argument, NULL, 'j' },
		{ "period-us", required_argument, NULL, 'p' },
		{ "depth", required_argument, NULL, 'd' },
		{ "queues", required_argument, NULL, 'q' },
		{ "units", required_argument, NULL, 'u' },
		{ "seconds", required_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct workload workload = { .job.us = 4000,
				     .period_us = 10000,
				     .duration_ns = 5 * SECOND };
	struct client client = {};
	bool has_units = false;
	int option, ret;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		switch (option) {
		case 'c':
			client.core = in_range("core", optarg, 0, GPUSIM_VIVANTE_CORES - 1);
			break;
		case 'j':
			workload.job.us = in_range("job-us", optarg, 0, 2e9);
			break;
		case 'p':
			workload.period_us = in_range("period-us", optarg, 1, 2e9);
			break;
		case 'd':
			workload.depth = in_range("depth", optarg, 1, 4096);
			break;
		case 'q':
			client.queues = in_range("queues", optarg, 1, MAX_QUEUES);
			break;
		case 'u':
			parse_units(optarg, workload.job.shares);
			has_units = true;
			break;
		case 's':
			workload.duration_ns = in_range("seconds", optarg, 0, 1e9) * SECOND;
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			return option == 'h' ? 0 : 2;
		}
	}

	if (optind != argc - 1) {
		fputs(usage, stderr);
		return 2;
	}

	client.driver = parse_driver(argv[optind]);
	if (client.driver == ETNAVIV && client.queues > 1)
		errx(2, "--queues is for panthor");
	if (client.driver == PANTHOR && (client.core || has_units))
		errx(2, "--core and --units are for etnaviv");

	ret = client_open(&client);
	if (ret)
		errx(1, "cannot open the %s device: %s", argv[optind], strerror(-ret));

	client_work(&client, workload);
	printf("truth-ns: %lld\n%s", true_ns(&client), fdinfo_text(client.fd));
	return 0;
}
