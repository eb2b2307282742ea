# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # the caller sets "sim"
# Runs tests in guests of their own, on virtual time and JOBS at once, from the
# build in "sim".

. "$SCRIPTS/check/tap.sh"
. "$SCRIPTS/guest/cpu.sh"
make_scratch

# A guest that warns, stops early or prints no whole TAP gets a failure of its own.
run_in_guest() {
	local out=$SCRATCH/$1.out status=0 bad

	say "$1"
	echo "$2" >"$SCRATCH/$1"
	echo "# $1: CPU=$CPU SEED=$SEED" >"$out"
	CONSOLE_LOG=$AREA/logs/$CPU/$1.console \
		"$SCRIPTS/guest/boot.sh" "$sim" "${GUEST_TIME:-virtual}" "$SCRATCH/$1" "${@:3}" >>"$out" 2>&1 || status=$?
	read -r _ bad _ < <(tally "$out")
	((status + bad == 0)) || grep -q '^not ok' "$out" || printf '%s\n' "not ok $1" 1..1 >>"$out"
}

# [GUEST_TIME=real] start NAME COMMAND [KERNEL_ARG...]
start() {
	(($(jobs -pr | wc -l) < JOBS)) || wait -n
	run_in_guest "$@" &
}

# listed_in FILE: its lines of TIME PROGRAM TEST PATTERN. One that starts with CPU=NAME is for that guest alone.
listed_in() { sed "s/^CPU=$CPU //; /^CPU=/d; /^#/d; /^\$/d" "$1"; }

# fails_as_listed TIME PROGRAM TEST PATTERN: the test fails in a guest of its own, and
# PATTERN is in its output or in the kernel's log.
fails_as_listed() {
	local -x CONSOLE_LOG=$AREA/logs/$CPU/$3.console
	local out=$SCRATCH/$3.failure

	echo "$2 -t $3" >"$SCRATCH/$3"
	rm -f "$CONSOLE_LOG"
	if timeout 300 "$SCRIPTS/guest/boot.sh" "$sim" "$1" "$SCRATCH/$3" >"$out" 2>&1; then
		die "$3 passes now, but is listed as failing"
	fi
	grep -qE -e "$4" "$out" "$CONSOLE_LOG" || die "$(<"$out")
$3 fails without '$4'"
}

# Prints the tests' TAP, and fails if one of them did.
collect() {
	local bad

	wait
	cat /dev/null "$SCRATCH"/*.out | tee "$SCRATCH/all"
	read -r _ bad _ < <(tally "$SCRATCH/all")
	((bad == 0))
}
