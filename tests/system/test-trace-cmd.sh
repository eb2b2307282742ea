#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Debian's unchanged trace-cmd must show each driver's job events as the kernel does.

# shellcheck source=tests/system/tap.sh
. /opt/bin/tap.sh

fields() { sed -n "s/.* $1_job_end: *//p"; }
# shellcheck disable=SC2317 # check() calls it
agrees() { cat report.txt && [ "$(grep -c 'status=finished .* process=gpu-work$' report.txt)" = 4 ] && diff kernel.txt report.txt; }

cd /tmp || exit
for driver in etnaviv panthor; do
	trace-cmd start -e "$driver:${driver}_job_end"
	gpu-work $driver --job-us 2000 --period-us 250000 --seconds 1 >/dev/null
	trace-cmd stop
	fields $driver </sys/kernel/tracing/trace >kernel.txt
	trace-cmd extract >/dev/null 2>&1
	# A kernel that names fences by address scrambles it in its own text only.
	trace-cmd report | fields $driver >report.txt
	sed -i 's/fence=[^:]* context=/context=/' kernel.txt report.txt
	check trace_cmd_shows_${driver}_job_end agrees
done
finish
