#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs the KUnit suites through kunit.py, under UML. Prints its report.
. "$(dirname "$0")/../lib.sh"

"$SCRIPTS/queue/install-packages.sh" build
cd "$("$SCRIPTS/queue/tree.sh")"
say "Running KUnit; the first build takes about 2 minutes on two cores"
./tools/testing/kunit/kunit.py run --jobs "$JOBS" --timeout 900
