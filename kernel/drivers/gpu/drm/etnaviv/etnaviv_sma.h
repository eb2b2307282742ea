/* SPDX-License-Identifier: GPL-2.0 */

#ifndef __ETNAVIV_SMA_H__
#define __ETNAVIV_SMA_H__

#include <linux/compiler.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

#define ETNAVIV_SMA_WINDOW	100

/**
 * struct etnaviv_sma - simple moving averages of 32 one-bit signals
 * @samples: ring of the last samples, with one bit for each signal
 * @oldest: index of the sample that the next one replaces
 *
 * Samples arrive far more often than anybody reads an average, so adding one
 * is a single store and the reader does the sum.
 */
struct etnaviv_sma {
	u32 samples[ETNAVIV_SMA_WINDOW];
	unsigned int oldest;
};

/**
 * etnaviv_sma_init() - fill the window with idle samples
 * @sma: the averages
 */
static inline void etnaviv_sma_init(struct etnaviv_sma *sma)
{
	memset(sma, 0, sizeof(*sma));
}

/**
 * etnaviv_sma_add() - replace the oldest sample
 * @sma: the averages
 * @sample: a set bit for each signal that is busy
 */
static inline void etnaviv_sma_add(struct etnaviv_sma *sma, u32 sample)
{
	unsigned int i = sma->oldest;

	sma->samples[i] = sample;
	sma->oldest = i + 1 < ETNAVIV_SMA_WINDOW ? i + 1 : 0;
}

/**
 * etnaviv_sma_add_n() - add the same sample many times, in bounded time
 * @sma: the averages
 * @sample: as for etnaviv_sma_add(); 0 adds idle samples
 * @count: how many
 */
static inline void etnaviv_sma_add_n(struct etnaviv_sma *sma, u32 sample, u64 count)
{
	unsigned int n = min_t(u64, count, ETNAVIV_SMA_WINDOW);

	while (n--)
		etnaviv_sma_add(sma, sample);
}

/**
 * etnaviv_sma_read() - read the average of one signal
 * @sma: the averages
 * @signal: its bit number
 * @idle: read as if this many idle samples had been added first
 *
 * Stays within bounds if it races with a writer, so a sequence counter is
 * enough to protect it.
 *
 * Return: the share of busy samples in the window, in percent.
 */
static inline unsigned int etnaviv_sma_read(const struct etnaviv_sma *sma,
					    unsigned int signal, u64 idle)
{
	unsigned int i = min_t(u64, idle, ETNAVIV_SMA_WINDOW);
	unsigned int oldest = READ_ONCE(sma->oldest);
	unsigned int busy = 0;

	for (; i < ETNAVIV_SMA_WINDOW; i++)
		busy += (sma->samples[(oldest + i) % ETNAVIV_SMA_WINDOW] >> signal) & 1;

	return busy * 100 / ETNAVIV_SMA_WINDOW;
}

#endif /* __ETNAVIV_SMA_H__ */
