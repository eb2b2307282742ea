// SPDX-License-Identifier: GPL-2.0
/* The patched Mesa's perfmon and load queries, through GL_AMD_performance_monitor. */

#include "harness.h"
#include "gl.h"

FIXTURE(monitor) {
	struct canvas *canvas;
	GLuint group, counters[GPUSIM_UNITS];
	GLint nr_groups, nr_counters;
};

FIXTURE_SETUP(monitor)
{
	GLuint groups[32];

	self->canvas = open_canvas(ETNAVIV);
	GL(glGetPerfMonitorGroupsAMD)(&self->nr_groups, ARRAY_SIZE(groups), groups);
	for (int i = 0; i < self->nr_groups; i++) {
		char name[32] = {};

		GL(glGetPerfMonitorGroupStringAMD)(groups[i], sizeof(name), NULL, name);
		if (strcmp(name, "LOAD"))
			continue;

		self->group = groups[i];
		GL(glGetPerfMonitorCountersAMD)(self->group, &self->nr_counters, NULL,
						GPUSIM_UNITS, self->counters);
	}
}

FIXTURE_TEARDOWN(monitor)
{
}

/* The groups are listed: Mesa's own nine, and LOAD if the kernel has the domain. */
TEST_F(monitor, units_are_listed_if_the_kernel_has_them)
{
	bool stock = strstr(read_text("/proc/cmdline"), "gpu_load.stock");

	EXPECT_EQ(self->nr_groups, stock ? 9 : 10);
	ASSERT_EQ(self->nr_counters, stock ? 0 : GPUSIM_UNITS);

	for (int unit = 0; unit < self->nr_counters; unit++) {
		char name[32] = {};

		GL(glGetPerfMonitorCounterStringAMD)(self->group, self->counters[unit],
						     sizeof(name), NULL, name);
		EXPECT_EQ(strncmp(name, "load-", 5), 0);
		EXPECT_EQ(strcasecmp(name + 5, unit_names[unit]), 0);
	}
}

/* One monitor spans ten seconds of drawing with pauses, and then five idle ones. */
TEST_F_TIMEOUT(monitor, long_query_covers_its_whole_time, 10000)
{
	struct gpusim_device_record before = model_device(0), after;
	struct {
		GLuint group, counter;
		__u64 percent;
	} results[GPUSIM_UNITS];
	long long start = now_ns(), elapsed;
	GLint bytes = 0;
	GLuint monitor;

	GL(glGenPerfMonitorsAMD)(1, &monitor);
	GL(glSelectPerfMonitorCountersAMD)(monitor, GL_TRUE, self->group, self->nr_counters,
					   self->counters);
	GL(glBeginPerfMonitorAMD)(monitor);
	while (now_ns() < start + 10 * SECOND) {
		canvas_draw(self->canvas, 20);
		canvas_submit(self->canvas);
		ASSERT_TRUE(canvas_wait(self->canvas, SECOND));
		sleep_ns(5 * MS);
	}
	sleep_ns(5 * SECOND);
	GL(glEndPerfMonitorAMD)(monitor);
	GL(glFinish)();
	elapsed = now_ns() - start;
	after = model_device(0);

	sleep_ns(10 * MS);
	GL(glGetPerfMonitorCounterDataAMD)(monitor, GL_PERFMON_RESULT_AMD, sizeof(results),
					   (GLuint *)results, &bytes);
	ASSERT_EQ(bytes, (GLint)sizeof(results));
	ASSERT_GT(after.unit_ns[SH] - before.unit_ns[SH], elapsed / 5);

	for (int unit = DE; unit <= TX; unit++) {
		int truth = 100 * (after.unit_ns[unit] - before.unit_ns[unit]) / elapsed;

		EXPECT_LE(abs((int)results[unit].percent - truth), 5)
			TH_LOG("%s is %d%% in the record", unit_names[unit], truth);
	}
}

static bool select_counter(GLuint monitor, const char *wanted)
{
	GLuint groups[32], counters[64];
	GLint nr_groups, nr_counters;
	char name[64];

	GL(glGetPerfMonitorGroupsAMD)(&nr_groups, ARRAY_SIZE(groups), groups);
	for (int i = 0; i < nr_groups; i++) {
		GL(glGetPerfMonitorCountersAMD)(groups[i], &nr_counters, NULL, ARRAY_SIZE(counters),
						counters);
		for (int j = 0; j < nr_counters; j++) {
			GL(glGetPerfMonitorCounterStringAMD)(groups[i], counters[j], sizeof(name),
							     NULL, name);
			if (strcmp(name, wanted))
				continue;

			GL(glSelectPerfMonitorCountersAMD)(monitor, GL_TRUE, groups[i], 1,
							   &counters[j]);
			return true;
		}
	}

	return false;
}

/* One of Mesa's own queries spans three jobs. The core runs at 0.8 cycles a nanosecond. */
TEST_F(monitor, cycles_add_up_across_flushes)
{
	struct {
		GLuint group, counter;
		__u64 cycles;
	} result = {};
	long long before, cycles;
	GLuint monitor;

	/* The counter must not start near 0, where its value and its difference are alike. */
	canvas_draw(self->canvas, 20);
	GL(glFinish)();
	before = model_device(0).busy_ns;

	GL(glGenPerfMonitorsAMD)(1, &monitor);
	ASSERT_TRUE(select_counter(monitor, "hi-total-cycles"));
	GL(glBeginPerfMonitorAMD)(monitor);
	for (int job = 0; job < 3; job++) {
		canvas_draw(self->canvas, 1);
		canvas_submit(self->canvas);
	}
	GL(glEndPerfMonitorAMD)(monitor);
	GL(glFinish)();
	sleep_ns(10 * MS);

	GL(glGetPerfMonitorCounterDataAMD)(monitor, GL_PERFMON_RESULT_AMD, sizeof(result),
					   (GLuint *)&result, NULL);
	cycles = (model_device(0).busy_ns - before) * 4 / 5;
	EXPECT_LE(llabs((long long)result.cycles - cycles), cycles / 20)
		TH_LOG("Mesa says %llu cycles for %lld", result.cycles, cycles);
}
