// SPDX-License-Identifier: GPL-2.0
/* gpu-check: is what the kernel says about this board's GPU true? */

#include <errno.h>
#include <getopt.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "gpu-check.h"
#include "vendor.h"

static const char usage[] =
	"usage: gpu-check [RENDER_NODE]...\n"
	"Draws at known duties on each etnaviv or panthor GPU, or on those named, and\n"
	"judges the kernel's load figures against its own clock. It takes about 20 s a\n"
	"GPU, in which nothing else should draw. It needs no display and no root.\n"
	"Exit status: 0 if no check failed, 1 if one did, 2 for a wrong option.\n";

static void describe_system(void)
{
	FILE *model = fopen("/proc/device-tree/model", "r");
	const char *notice = vendor_driver_notice();
	struct utsname system;
	char name[128];

	uname(&system);
	note("Kernel: %s %s %s, %s", system.sysname, system.release, system.version,
	     system.machine);
	if (model && fgets(name, sizeof(name), model))
		note("Board: %s", name);
	if (model)
		fclose(model);
	if (notice)
		note("%s", notice);
}

static void check_nodes(char **nodes, size_t count, bool named)
{
	static const char claim[] = "there is a GPU to check";
	unsigned int found = 0, drawn_on = 0;

	for (size_t i = 0; i < count; i++) {
		struct gpu gpu;

		if (gpu_identify(&gpu, nodes[i]) &&
		    (gpu_is(&gpu, "etnaviv") || gpu_is(&gpu, "panthor"))) {
			found++;
			drawn_on += check_gpu(&gpu);
		} else if (named) {
			verdict(false, claim, "%s: %s", nodes[i],
				access(nodes[i], F_OK) ? strerror(errno) :
							 "not an etnaviv or panthor device");
		}
	}

	if (!found && !named)
		verdict(false, claim, "no GPU in /dev/dri is driven by etnaviv or panthor");
	else if (found && !drawn_on)
		verdict(false, claim, "none could be drawn on, for the reason above");
}

int main(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, {} };
	int option = getopt_long(argc, argv, "h", options, NULL);
	glob_t nodes = {};

	if (option != -1) {
		fputs(usage, option == 'h' ? stdout : stderr);
		return option == 'h' ? 0 : 2;
	}

	describe_system();
	if (optind < argc) {
		check_nodes(argv + optind, argc - optind, true);
	} else {
		glob("/dev/dri/renderD*", 0, NULL, &nodes);
		check_nodes(nodes.gl_pathv, nodes.gl_pathc, false);
		globfree(&nodes);
	}

	return summary();
}
