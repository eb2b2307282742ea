# SPDX-License-Identifier: GPL-2.0
# Prometheus rules for the metrics of gpu-load-exporter.service.
groups:
  - name: gpu-load
    rules:
      - alert: GpuJobFailed
        expr: increase(gpu_engine_failed_jobs_total[10m]) > 0
        annotations:
          summary: A job hung or faulted on {{ $labels.engine }} of {{ $labels.instance }}.

      - alert: GpuSaturated
        expr: rate(gpu_engine_busy_seconds_total[5m]) > 0.95
        for: 15m
        annotations:
          summary: The engine {{ $labels.engine }} of {{ $labels.instance }} has no time to spare.

      - alert: GpuJobsDelayed
        expr: >
          rate(gpu_cgroup_job_delay_seconds_bucket{le="0.016"}[5m])
          / ignoring(le) rate(gpu_cgroup_job_delay_seconds_count[5m]) < 0.99
        for: 10m
        annotations:
          summary: Over 1% of the jobs of {{ $labels.cgroup }} are delayed by more than 16 ms.

      - alert: GpuMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?gpu.prom"} > 300
        annotations:
          summary: gpu-load has stopped writing its metrics on {{ $labels.instance }}.
