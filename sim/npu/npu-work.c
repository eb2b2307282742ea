// SPDX-License-Identifier: GPL-2.0
/* Runs a small convolution network on the NPU, through Mesa's TensorFlow Lite delegate. */

#include <dlfcn.h>
#include <err.h>
#include <getopt.h>
#include <stdio.h>

#include "client.h"
#include "network.h"

static const char usage[] =
	"usage: npu-work [option]...\n"
	"  --period-us N  time from one inference to the next (default 10000)\n"
	"  --seconds N    how long to go on (default 5)\n";

/* The NN unit convolves. The TP unit rearranges the input and output, and before each stride. */
static const struct layer layers[] = {
	{ .kernel = 3, .stride = 2, .channels = 64 },
	{ .kernel = 3, .stride = 1, .channels = 64 },
	{ .kernel = 3, .stride = 2, .channels = 128 },
	{ .kernel = 3, .stride = 1, .channels = 128 },
	{ .kernel = 1, .stride = 1, .channels = 16 },
};

static TfLiteDelegate *load_teflon(void)
{
	/* Debian's package has the first, and Mesa's own build installs the second. */
	void *library = dlopen("/usr/lib/teflon/libteflon.so", RTLD_NOW) ?:
			dlopen("libteflon.so", RTLD_NOW);
	TfLiteDelegate *(*create)(char **keys, char **values, size_t count, void *report_error);

	create = library ? dlsym(library, "tflite_plugin_create_delegate") : NULL;
	if (!create)
		errx(1, "cannot load Teflon, which the arm64 and x86 guests have: %s", dlerror());
	return create(NULL, NULL, 0, NULL);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "period-us", required_argument, NULL, 'p' },
		{ "seconds", required_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	long long period = 10 * MS, duration = 5 * SECOND, start, spent = 0, count = 0;
	static struct network network;
	TfLiteDelegate *teflon;
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		switch (option) {
		case 'p':
			period = in_range("period-us", optarg, 1, 2e9) * US;
			break;
		case 's':
			duration = in_range("seconds", optarg, 0, 1e9) * SECOND;
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			return option == 'h' ? 0 : 2;
		}
	}
	if (optind != argc) {
		fputs(usage, stderr);
		return 2;
	}

	/* Without one, Teflon crashes. */
	if (!model_has_device(2))
		errx(1, "this board has no NPU; the board \"default\" has");

	network_init(&network, 224, 3);
	for (unsigned int i = 0; i < ARRAY_SIZE(layers); i++)
		network_add(&network, layers[i]);
	teflon = load_teflon();
	if (!teflon || !network_delegate(&network, teflon))
		errx(1, "Teflon does not take the network");

	start = now_ns();
	do {
		long long before = now_ns();

		if (!network_run(&network))
			errx(1, "an inference has failed");
		spent += now_ns() - before;
		count++;
		sleep_until(before + period);
	} while (now_ns() < start + duration);

	printf("%lld inferences, of %.3f ms each\n", count, (double)spent / count / MS);
	return 0;
}
