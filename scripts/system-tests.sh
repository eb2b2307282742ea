#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: system-tests.sh [FLAVOUR]
# Runs each program of tests/system in a guest of its own, and prints TAP.
. "$(dirname "$0")/lib.sh"

sim=$("$SCRIPTS/build.sh" "${1:-debug}")
"$SCRIPTS/rootfs.sh" >/dev/null
make_scratch

# run NAME COMMAND [KERNEL_ARG...]
run() {
	say "$1"
	echo "$2" >"$SCRATCH/$1"
	CONSOLE_LOG=$AREA/logs/$1.console timeout 1200 \
		"$SCRIPTS/boot.sh" "$sim" virtual "$SCRATCH/$1" "${@:3}" >"$SCRATCH/$1.out" 2>&1 ||
		grep -q '^not ok' "$SCRATCH/$1.out" || echo "not ok $1" >>"$SCRATCH/$1.out"
}

in_turn() {
	(($(jobs -pr | wc -l) < JOBS)) || wait -n
	"$@" &
}

for source in "$ROOT"/tests/system/test-*; do
	name=$(basename "$source" .c)
	in_turn run "$name" "$name"
done
in_turn run without-debugfs "test-etnaviv-time -t busy_percent_is_the_busiest_cores \
	-t four_jobs_at_once_cost_their_sum && test-etnaviv-perfmon -t load_works_on_every_kind_of_core" \
	debugfs=off
wait

cat "$SCRATCH"/*.out
! grep -q '^not ok' "$SCRATCH"/*.out
