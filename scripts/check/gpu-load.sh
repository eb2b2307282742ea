#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs the tests of gpu-load that need no guest, and prints TAP.
. "$(dirname "$0")/../lib.sh"

"$SCRIPTS/queue/install-packages.sh" build test
"$SCRIPTS/queue/tree.sh" >/dev/null
cd "$ROOT/tests/gpu-load"
logged "$AREA/gpu-load-tests.log" make -j"$JOBS" O="$AREA/gpu-load-tests" KERNEL="$KERNEL"

# gpu-load leaves its model to the exit.
export ASAN_OPTIONS=detect_leaks=0
for source in test-*.c; do "$AREA/gpu-load-tests/${source%.c}"; done
