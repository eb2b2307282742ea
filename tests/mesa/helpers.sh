# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What the full guest's tests share.

# shellcheck source=tests/system/tap.sh
. /opt/bin/tap.sh

# only_board mali|VIVANTE_BOARD: Mesa takes the first GPU that it finds.
only_board() {
	local vivante="$1" mali=none

	[ "$1" != mali ] || vivante=none mali=default
	# Lets the driver clean up after its last client.
	sleep 1
	echo "$vivante" >/sys/module/gpusim/parameters/vivante
	echo $mali >/sys/module/gpusim/parameters/mali
}

# set_profiling MASK
set_profiling() { echo "$1" >/sys/devices/platform/mali.3/profiling; }

# has FILE PATTERN: shows the file if no line matches.
has() { grep -qE "$2" "$1" || ! cat "$1"; }

# soon COMMAND...: on Arm, a program takes time to start.
soon() {
	for _ in $(seq 100); do
		! "$@" >/dev/null 2>&1 || return 0
		sleep 0.1
	done
	"$@"
}

is_stock() { grep -q gpu_load.stock /proc/cmdline; }
