#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs the programs that userspace/ patches in the guest, under KASAN and lockdep, and prints TAP.
export GUEST=patched PACKAGES="jq promtool"
. "$(dirname "$0")/../lib.sh"

sim=$("$SCRIPTS/guest/build.sh" debug)
"$SCRIPTS/guest/rootfs.sh" >/dev/null
. "$SCRIPTS/check/guest-tests.sh"

for program in hud mangohud nvtop nvtop_panthor formats; do start $program "test-userspace.sh $program"; done
GUEST_TIME=real start igt test-igt.sh
if [[ $STOCK == 0 ]]; then
	start perf-monitor test-perf-monitor
else
	start perf-monitor "test-perf-monitor -T long_query_covers_its_whole_time"
fi
collect
