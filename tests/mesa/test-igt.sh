#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317 # check() calls the functions
# Runs the IGT test of userspace/igt on both drivers. It needs real time.
# shellcheck source=tests/mesa/helpers.sh
. /opt/bin/helpers.sh

igt=/usr/lib/igt/tests/drm_usage_stats

# expected DRIVER SUBTEST
expected() {
	case $(is_stock && echo stock)-$1-$2 in
	*-etnaviv-panthor-* | stock-*-sysfs-* | stock-*-fdinfo-idle) echo SKIP ;;
	stock-*-running | stock-*-queues | stock-*-destroy-group) echo FAIL ;;
	*) echo SUCCESS ;;
	esac
}

# ends_in RESULT DRIVER SUBTEST
ends_in() {
	IGT_FORCE_DRIVER=$2 $igt --run-subtest "$3" >igt.log 2>&1
	has igt.log "^Subtest $3: $1"
}

cd /tmp || exit
check "the test lists its subtests" test "$($igt --list-subtests | wc -l)" = 11
for driver in etnaviv panthor; do
	for subtest in $($igt --list-subtests); do
		result=$(expected $driver "$subtest")
		check "$driver: $subtest ends in $result" ends_in "$result" $driver "$subtest"
	done

	is_stock && continue
	gpu-work $driver --seconds 4 >/dev/null &
	check "$driver: sysfs-pace passes under load" ends_in SUCCESS $driver sysfs-pace
	check "$driver: sysfs-idle notices the load" ends_in FAIL $driver sysfs-idle
	wait
done
finish
