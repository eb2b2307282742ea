// SPDX-License-Identifier: GPL-2.0

#include <linux/random.h>

#include "etnaviv_gpu.h"
#include "etnaviv_sampler.h"
#include "state_hi.xml.h"

static void arm_timer(struct etnaviv_sampler *sampler)
{
	if (!sampler->paused)
		hrtimer_start(&sampler->timer, sampler->load.due, HRTIMER_MODE_ABS);
}

static enum hrtimer_restart take_sample(struct hrtimer *timer)
{
	struct etnaviv_gpu *gpu = container_of(timer, struct etnaviv_gpu, sampler.timer);
	struct etnaviv_sampler *sampler = &gpu->sampler;
	unsigned long flags;

	write_seqlock_irqsave(&sampler->lock, flags);
	/* An outstanding job holds a runtime PM reference, so the clocks are on. */
	if (sampler->load.running && !sampler->paused) {
		etnaviv_load_sample(&sampler->load, gpu_read(gpu, VIVS_HI_IDLE_STATE),
				    gpu->idle_mask, ktime_get());
		/* Not HRTIMER_RESTART: a new job may have armed the timer since it fired. */
		arm_timer(sampler);
	}
	write_sequnlock_irqrestore(&sampler->lock, flags);

	return HRTIMER_NORESTART;
}

void etnaviv_sampler_init(struct etnaviv_gpu *gpu)
{
	struct etnaviv_sampler *sampler = &gpu->sampler;

	seqlock_init(&sampler->lock);
	hrtimer_setup(&sampler->timer, take_sample, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	etnaviv_load_init(&sampler->load, get_random_u32(), ktime_get());
}

/* Call with the GPU awake, before the job can complete. */
void etnaviv_sampler_job_queued(struct etnaviv_gpu *gpu, u32 seqno, ktime_t now)
{
	struct etnaviv_sampler *sampler = &gpu->sampler;
	unsigned long flags;

	write_seqlock_irqsave(&sampler->lock, flags);
	sampler->last_seqno = seqno;
	if (!sampler->load.running) {
		etnaviv_load_start(&sampler->load, now);
		arm_timer(sampler);
	}
	write_sequnlock_irqrestore(&sampler->lock, flags);
}

/* Call before the job's runtime PM reference is dropped. */
void etnaviv_sampler_job_done(struct etnaviv_gpu *gpu, u32 seqno, ktime_t now)
{
	struct etnaviv_sampler *sampler = &gpu->sampler;
	unsigned long flags;

	write_seqlock_irqsave(&sampler->lock, flags);
	if (sampler->load.running && seqno == sampler->last_seqno) {
		etnaviv_load_stop(&sampler->load, now);
		/* A callback that is already waiting for the lock will do nothing. */
		hrtimer_try_to_cancel(&sampler->timer);
	}
	write_sequnlock_irqrestore(&sampler->lock, flags);
}

/* For when the outstanding jobs will never complete. No job may be queued meanwhile. */
void etnaviv_sampler_stop(struct etnaviv_gpu *gpu)
{
	etnaviv_sampler_job_done(gpu, gpu->sampler.last_seqno, ktime_get());
	hrtimer_cancel(&gpu->sampler.timer);
}

/* No register is read while paused, even with a job outstanding. */
void etnaviv_sampler_pause(struct etnaviv_gpu *gpu, bool paused)
{
	struct etnaviv_sampler *sampler = &gpu->sampler;
	unsigned long flags;

	write_seqlock_irqsave(&sampler->lock, flags);
	sampler->paused = paused;
	if (sampler->load.running)
		arm_timer(sampler);
	write_sequnlock_irqrestore(&sampler->lock, flags);
}

unsigned int etnaviv_sampler_percent(struct etnaviv_gpu *gpu, unsigned int unit)
{
	struct etnaviv_sampler *sampler = &gpu->sampler;
	unsigned int seq, percent;

	do {
		seq = read_seqbegin(&sampler->lock);
		percent = etnaviv_load_percent(&sampler->load, unit, ktime_get());
	} while (read_seqretry(&sampler->lock, seq));

	return percent;
}
