#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Usage: reload-rounds.sh SEED SECONDS
# Runs chaos twice, reloads the drivers after each run while a reader polls their
# files, and with kmemleak=on then searches for leaks. Prints TAP.
set -e
# shellcheck source=tests/system/tap.sh
. /opt/bin/tap.sh

model=/sys/module/gpusim/parameters
echo 0 >/sys/kernel/debug/failslab/verbose
echo N >/sys/kernel/debug/failslab/ignore-gfp-wait
[ ! -f /sys/module/suspend/parameters/pm_test_delay ] ||
	echo 0 >/sys/module/suspend/parameters/pm_test_delay

poll_files() {
	while [ -f /tmp/poll ]; do
		cat /sys/devices/platform/*/gpu_busy_percent /sys/devices/platform/*/profiling \
			/sys/kernel/debug/dri/*/load >/dev/null 2>&1 || true
		sleep 0.001
	done
}

usual_delay=$(cat $model/irq_delay_ns)
for round in 1 2; do
	chaos $(($1 * 2 + round)) $(($2 / 2))
	echo "$usual_delay" >$model/irq_delay_ns
	# Long enough for a job that still hangs to be killed.
	sleep 12
	touch /tmp/poll
	poll_files &
	sleep 0.1
	echo none >$model/vivante
	echo none >$model/mali
	rmmod panthor etnaviv
	insmod /opt/modules/*-etnaviv.ko
	insmod /opt/modules/*-panthor.ko
	echo default >$model/vivante
	echo default >$model/mali
	rm /tmp/poll
	wait
	ktap_test_pass chaos_and_reload
done

grep -q kmemleak=on /proc/cmdline || finish

# kmemleak reports only what two scans some seconds apart both found.
for _ in 1 2 3; do
	sleep 6
	echo scan >/sys/kernel/debug/kmemleak
done
cat /sys/kernel/debug/kmemleak >/tmp/leaks
check no_leak diff /dev/null /tmp/leaks
finish
