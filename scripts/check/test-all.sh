#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: test-all.sh [--ci]
# "make test-all": what "make test" runs, then the wider checks, then the slow
# ones. With --ci, only the wider checks.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/check/steps.sh"

[[ $STOCK == 0 ]] || die "STOCK=1 has no series to check; 'make test STOCK=1' runs the system tests"
[[ ${STEP:-} == list ]] || "$SCRIPTS/queue/install-packages.sh" tree build test mail cross gates

# Debian drops old kernel versions, and base.sh then exits with 4. Other failures show in the steps.
others=
for other in $([[ $LINUX ]] || followers); do
	if [[ ${STEP:-} ]] || BASE=$other "$SCRIPTS/queue/base.sh" >/dev/null || (($? != 4)); then
		others+=" $other"
	else
		say "Skipping $other, which is no longer on offer"
		skipped=$((skipped + 1))
	fi
done
cd "$SCRIPTS/check"

# Under QEMU, these system tests take longer than all the others together.
slow_on_arm='etnaviv-load|delays|interruptions|monitors'

wider_steps() {
	step "System tests on arm64, the quick ones" env CPU=arm64 ./system-tests.sh "!$slow_on_arm"
	step "A review round by mail" env BASE="${FOLLOWS:-$BASE}" "${bats[@]}" "$ROOT"/tests/{mail,trailers}.bats
	step "The tools build" bats --tap --filter-tags tools "$ROOT/tests/guest.bats"
	step "The user space series apply" bats --tap "$ROOT/tests/userspace.bats"
	step "The exporter's unit and alerts" ./exporter.sh
	step "The benchmarks run" ../measure/bench.sh --try
	step "sparse and kernel-doc" ./builds.sh static
	step "Kernel documentation" ./docs.sh

	for other in $others; do
		step "$other: in step with $BASE" env BASE="$other" ./drift.sh
		step "$other: checkpatch" env BASE="$other" ./lint.sh patches
		step "$other: builds for arm64 and arm" env BASE="$other" ./builds.sh cross
	done
}

# CI has no time for these. docs/developing.md lists the ten kernels that the steps share.
slow_steps() {
	step "The core series alone: KUnit" env CORES=1 CPU=x86_64 ./kunit-modules.sh debug
	step "The core series alone: system tests" ./cores.sh
	step "Mesa and gpu-check" ./mesa-tests.sh short
	step "The guest's and the tools' commands" bats --tap --filter-tags '!tools' "$ROOT/tests/guest.bats"
	step "Onto a user's kernel, the harder cases" "${bats[@]}" --filter-tags slow "$ROOT/tests/board.bats"
	step "Chaos, briefly" ./chaos.sh checks 8
	step "System tests on arm64, the slow ones" env CPU=arm64 ./system-tests.sh "$slow_on_arm"
	step "System tests on arm" env CPU=arm ./system-tests.sh 'etnaviv|vivante|gpu-load'
	step "32-bit programs on arm64" env CPU=arm64-compat ./system-tests.sh 'vivante|mali|gpu-load|monitors'
	step "The tools with Debian Mesa on arm64" env CPU=arm64 ./mesa-tests.sh tools
	step "Teflon, Vulkan, compute and Xwayland on arm64" env CPU=arm64 ./mesa-tests.sh workloads
	step "Chaos with PREEMPT_RT, briefly" ./chaos.sh rt 20
	step "Each patch builds" ./builds.sh each-patch
	step "KUnit under QEMU, arm64 with PREEMPT_RT" env CPU=arm64 GUEST_CPUS=4 ./kunit-modules.sh races
	step "KUnit under QEMU, arm" env CPU=arm ./kunit-modules.sh fast
	step "The stock drivers have the faults" env STOCK=1 ./stock-faults.sh
	step "gpu-check on the stock kernel" env STOCK=1 ./mesa-tests.sh short
	step "Patched Mesa, nvtop, MangoHud and IGT" ./userspace-tests.sh
	step "The same on the stock kernel" env STOCK=1 ./userspace-tests.sh
	step "Other configurations and compilers" ./builds.sh matrix
	step "KUnit after each patch" ./builds.sh each-prefix
	step "Weston and glmark2 for a minute" ./mesa-tests.sh long
	step "Every scene of glmark2" ./mesa-tests.sh scenes

	if [[ ! $LINUX ]]; then
		step "The demo" ./debian-kernel.sh demo
		step "perf, bpftrace and a hist trigger" ./debian-kernel.sh tracers
		step "DKMS on Debian's arm64 kernel" ./dkms.sh
		step "Other kernel releases: apply and compile" ./releases.sh
		[[ ! $OTHER_LINE ]] || step "Linux $OTHER_LINE: apply, rebase and system tests" ./other-kernel.sh
	fi

	for other in $others; do
		step "$other: DKMS" env BASE="$other" ./dkms.sh
		step "$other: system tests" env BASE="$other" ./system-tests.sh
		step "$other: KUnit under UML" env BASE="$other" CPU=x86_64 ./kunit-modules.sh debug
		step "$other: Mesa and gpu-check" env BASE="$other" ./mesa-tests.sh short
		step "$other: every scene of glmark2" env BASE="$other" ./mesa-tests.sh scenes
		step "$other: chaos, briefly" env BASE="$other" ./chaos.sh checks 8
	done
}

if [[ ${1:-} == --ci ]]; then
	wider_steps
else
	keep_progress
	basic_steps
	wider_steps
	slow_steps
fi
finish
