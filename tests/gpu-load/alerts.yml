# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules". Each rule gets one series that must fire, and one that must not.
rule_files: [../../tools/gpu-load/exporter/gpu-load.rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'gpu_engine_failed_jobs_total{engine="3d0"}', values: 0x25 1x5}
      - {series: 'gpu_engine_failed_jobs_total{engine="npu2"}', values: 4x30}
      - {series: 'gpu_engine_busy_seconds_total{engine="3d0"}', values: 0+59x30}
      - {series: 'gpu_engine_busy_seconds_total{engine="npu2"}', values: 0+50x30}
      - {series: 'gpu_cgroup_job_delay_seconds_count{cgroup="/late"}', values: 0+1000x30}
      - {series: 'gpu_cgroup_job_delay_seconds_bucket{cgroup="/late",le="0.016"}', values: 0+980x30}
      - {series: 'gpu_cgroup_job_delay_seconds_count{cgroup="/prompt"}', values: 0+1000x30}
      - {series: 'gpu_cgroup_job_delay_seconds_bucket{cgroup="/prompt",le="0.016"}', values: 0+995x30}
      - {series: 'node_textfile_mtime_seconds{file="/stale/gpu.prom"}', values: 60x30}
      - {series: 'node_textfile_mtime_seconds{file="/fresh/gpu.prom"}', values: 0+60x30}
    promql_expr_test:
      - expr: count by (alertname, engine, cgroup, file) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="GpuJobFailed",engine="3d0"}', value: 1}
          - {labels: '{alertname="GpuSaturated",engine="3d0"}', value: 1}
          - {labels: '{alertname="GpuJobsDelayed",cgroup="/late"}', value: 1}
          - {labels: '{alertname="GpuMetricsStale",file="/stale/gpu.prom"}', value: 1}
