#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: debian-kernel.sh demo|tracers
# Runs the drivers on Debian's own arm64 kernel, which has perf events, BPF and hist triggers. Prints TAP.
# shellcheck disable=SC2317 # check() calls the functions
export CPU=arm64
. "$(dirname "$0")/../lib.sh"

sim=$("$SCRIPTS/guest/build.sh" debian)
. "$SCRIPTS/check/guest-tests.sh"

shows_the_load() {
	CPU='' "$SCRIPTS/guest/demo.sh" >"$SCRATCH/demo"
	grep -E '^steady, 60 Hz .* 75% .* 75%$' "$SCRATCH/demo" >&2
}

case $1 in
demo)
	check "make demo shows the load" shows_the_load
	end_checks
	;;
tracers)
	PACKAGES="linux-perf bpftrace" start tracers tracers.sh
	collect
	;;
*) die "there is no '$1' check; use demo or tracers" ;;
esac
