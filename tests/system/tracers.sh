#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317 # check() calls the functions
# Debian's perf, bpftrace and a hist trigger each add up a client's job events to its fdinfo.

# shellcheck source=tests/system/tap.sh
. /opt/bin/tap.sh

by_perf() {
	perf record -q -o perf.data -a -e "$driver:$event" -- sh work
	perf script -i perf.data | awk '/ process=gpu-work$/ && sub(/.* charged=/, "") { ns += $1 } END { printf "%.0f\n", ns }'
}

by_bpftrace() {
	bpftrace -q -c '/bin/sh work' -e "tracepoint:$driver:$event /args.process == \"gpu-work\"/ { @ns = sum(args.charged); }" |
		sed -n 's/^@ns: //p'
}

by_hist() {
	local folder="/sys/kernel/tracing/events/$driver/$event"

	echo hist:keys=process:values=charged >"$folder/trigger"
	sh work
	sed -n 's/.* gpu-work .* charged: *//p' "$folder/hist"
}

adds_up() {
	local traced counted

	rm -f fdinfo
	traced=$("by_$1")
	counted=$(awk '/^drm-engine-/ { ns += $2 } END { printf "%.0f\n", ns }' fdinfo)
	echo "$1 has '$traced' ns, and fdinfo $counted"
	[ "$counted" -gt 190000000 ] && [ "$traced" = "$counted" ]
}

cd /tmp || exit
for driver in etnaviv panthor; do
	event=${driver}_job_end
	echo "gpu-work $driver --job-us 2000 --seconds 1 >fdinfo; sleep 0.1" >work
	for tool in perf bpftrace hist; do check "$driver: $tool adds up to fdinfo" adds_up $tool; done
done
finish
