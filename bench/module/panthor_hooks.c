// SPDX-License-Identifier: GPL-2.0

#include "bench.h"
#include "panthor/panthor_accounting.c"
#include "panthor/panthor_cs.c"

/* The same jobs as in build_stock(). */
void build_patched(u32 count)
{
	/* Called as the driver calls them, from another file. */
	typeof(panthor_cs_job_credits) *credits = panthor_cs_job_credits;
	typeof(panthor_cs_build_job) *build = panthor_cs_build_job;
	struct panthor_cs_job_params params = { .scratch_reg = 92 };
	struct panthor_cs_job_instrs instrs;

	OPTIMIZER_HIDE_VAR(credits);
	OPTIMIZER_HIDE_VAR(build);
	for (u32 i = 0; i < count; i++) {
		params.profile_mask = i * 4 / count;
		params.stream_size = credits(params.profile_mask);
		build(&params, &instrs);
	}
}

/* The dearest case: both counters, on a client that stays busy and so remembers 32 spans. */
void panthor_job_hooks(u32 count)
{
	struct panthor_account_group group = { panthor_account_create(24000000, 1000000000) };
	struct panthor_job_profiling_data slot;
	struct panthor_account_job job, long_job;

	if (!group.account)
		return;

	panthor_account_set_resident(&group, true, 0);
	panthor_account_job_begin(&group, &long_job, NULL, ktime_get());
	for (u32 i = 1; i <= count; i++) {
		panthor_account_job_begin(&group, &job, &slot, ktime_get());
		/* Longer spans would not fit in the time that has passed, and be ignored. */
		slot.cycles = (struct panthor_profiling_span){ 3 * i, 3 * i + 1 };
		slot.time = slot.cycles;
		panthor_account_job_end(&group, &job, &slot, ktime_get());
	}
	panthor_account_job_end(&group, &long_job, NULL, ktime_get());
	panthor_account_put(group.account);
}
