/* SPDX-License-Identifier: GPL-2.0 */

#ifndef __ETNAVIV_STATS_H__
#define __ETNAVIV_STATS_H__

struct attribute_group;
struct drm_file;
struct drm_printer;
struct etnaviv_gpu;
struct seq_file;

extern const struct attribute_group etnaviv_stats_group;

void etnaviv_stats_show_load(struct etnaviv_gpu *gpu, struct seq_file *m, const char *indent);
void etnaviv_stats_show_engines(struct drm_printer *p, struct drm_file *file);

#endif /* __ETNAVIV_STATS_H__ */
