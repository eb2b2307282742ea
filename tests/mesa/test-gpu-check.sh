#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317 # check() calls the functions
# gpu-check passes on a kernel that tells the truth, and on no other.
# shellcheck source=tests/mesa/helpers.sh
. /opt/bin/helpers.sh

# exits STATUS COMMAND...: with a last line to match. The output is kept in /tmp/out.
exits() {
	local wanted="$1" last='^[1-9][0-9]* passed, 0 failed(, [0-9]+ skipped)?$'

	shift
	[ "$wanted" = 0 ] || last='^[0-9]+ passed, [1-9][0-9]* failed(, [0-9]+ skipped)?$'
	"$@" >/tmp/out 2>&1
	[ $? = "$wanted" ] && tail -n 1 /tmp/out | grep -qE "$last" || ! cat /tmp/out
}

# fails_with PATTERN COMMAND...
fails_with() {
	local pattern="$1"

	shift
	exits 1 "$@" && has /tmp/out "^not ok [0-9]+ $pattern"
}

# caught LIE PATTERN: see lying-kernel.c.
caught() {
	check "a kernel that lies ($1) is caught" \
		fails_with "$2" env LD_PRELOAD=/opt/lib/lying-kernel.so LIE="$1" gpu-check
}

counts_its_skips() { tail -n 1 /tmp/out | grep -E ", $(grep -c '# SKIP' /tmp/out) skipped$"; }

as_nobody() { su nobody -c "$*"; }

on_the_stock_kernel() {
	check "it fails, for lack of the clients' time" \
		fails_with "fdinfo has .*no drm-engine.*lacks the GPU load series" gpu-check
	check "on both GPUs" test "$(grep -c '^not ok .*no drm-engine' /tmp/out)" = 2
	check "and for lack of gpu_busy_percent" has /tmp/out '^not ok .*sysfs has no gpu_busy_percent'

	# Stock 6.12 has no such file.
	set_profiling 3 2>/dev/null || return
	check "it finds that stock panthor adds a job's time in one step" \
		fails_with "time never outruns" gpu-check /dev/dri/renderD129
}

on_the_default_board() {
	check "a closed render node is named" fails_with ".*renderD128: Permission denied" as_nobody gpu-check
	chmod 666 /dev/dri/renderD*
	check "it passes on both GPUs without root" exits 0 as_nobody gpu-check
	for line in "Kernel: Linux $(uname -r)" "GPU: Vivante GC7000" "GPU: Mali-G610" "GL: .* Mesa [0-9]+\."; do
		check "it reports '$line'" has /tmp/out "^# $line"
	done
	check "it says why it skips debugfs" has /tmp/out "front end.*# SKIP .*takes root"
	check "its last line counts the skips" counts_its_skips
	check "it says why it knows nothing of the cycle counters" has /tmp/out "^# Cycle counters: unknown"

	set_profiling 1
	check "it passes as root, with profiling on" exits 0 gpu-check
	check "and then skips nothing" test "$(grep -c SKIP /tmp/out)" = 0
	check "and finds the cycle counters trusted" has /tmp/out "^# Cycle counters of 3d0: trusted$"

	check "a missing node is named" fails_with ".*/dev/dri/Zoë s\?: No such file" gpu-check "/dev/dri/Zoë s
"
	check "another device is refused" fails_with ".*/dev/null: not an etnaviv" gpu-check /dev/null
}

on_other_boards() {
	only_board none
	check "with no GPU it says so" fails_with ".*no GPU in /dev/dri" gpu-check
	touch /dev/galcore
	check "a vendor's driver is named" sh -c 'gpu-check | grep "galcore, runs in place of etnaviv"'
	rm /dev/galcore

	only_board dead-core
	check "without a 3D core it fails" fails_with ".*none could be drawn on" gpu-check

	only_board gc2000
	check "it passes on the gc2000" exits 0 gpu-check

	only_board gc7000l
	echo dead >/sys/module/gpusim/parameters/cycle_counters
	check "it passes on the gc7000l, with dead cycle counters" exits 0 gpu-check
	check "and says so" has /tmp/out "^# Cycle counters of 3d0: distrusted"
	echo free-running >/sys/module/gpusim/parameters/cycle_counters

	mount -t tmpfs tmpfs /sys/devices/platform/etnaviv/engine
	check "it passes on a kernel without the engines' files" exits 0 gpu-check
	check "and skips five checks for that" test "$(grep -c 'SKIP sysfs has no engine' /tmp/out)" = 5
	check "which its last line counts" counts_its_skips
	umount /sys/devices/platform/etnaviv/engine

	echo on >/sys/devices/platform/vivante.0/power/control
	check "it passes on a GPU that never suspends" exits 0 gpu-check
	check "and says so" has /tmp/out "suspends while.*# SKIP it does not suspend"
}

against_lies() {
	only_board default
	caught high "time grows under load"
	check "also where jobs queue up" has /tmp/out "^not ok .* jobs that queue up"
	caught low "time grows under load"
	caught creeps "time stands still"
	check "also by the halving" has /tmp/out "^not ok .* time halves"
	caught jitters "time never runs backwards"
	check "also by the wall clock" has /tmp/out "^not ok .* time never outruns"
	caught shared "two clients"
	check "also when they compete" has /tmp/out "^not ok .* clients that compete"
	caught stuck "gpu_busy_percent agrees"
	check "also when idle" has /tmp/out "^not ok .* gpu_busy_percent falls"
	check "also in the total" has /tmp/out "^not ok .* the device's total"
	check "also in the count of jobs" has /tmp/out "^not ok .* each job is counted"
	check "also in that of failed jobs" has /tmp/out "^not ok .* no job has failed"
	check "also in the frequency" has /tmp/out "^not ok .* freq_hz is the clock's"
	check "also while the GPU sleeps" has /tmp/out "^not ok .* freq_hz is 0"
	check "also in the client's samples" has /tmp/out "^not ok .* the client's samples"
	check "also in debugfs" has /tmp/out "^not ok .* the front end"
	check "also for the other units" has /tmp/out "^not ok .* the units that draw"
	caught wakes "the GPU suspends"

	only_board mali
	set_profiling 3
	caught stuck "cycles fit"
}

if grep -q gpu_load.stock /proc/cmdline; then
	on_the_stock_kernel
else
	on_the_default_board
	on_other_boards
	against_lies
fi
finish
