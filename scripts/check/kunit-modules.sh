#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: kunit-modules.sh FLAVOUR
# Runs the KUnit suites as modules, on a guest's kernel that has kunit-modules.config.
# Prints kunit.py's reports.
. "$(dirname "$0")/../lib.sh"

sim=$("$SCRIPTS/guest/build.sh" "$1")
make_scratch
cd "$KERNEL"

# Fails if this kernel lacks an option that "kunit.py run" would ask for.
logged "$SCRATCH/config.log" ./tools/testing/kunit/kunit.py config
# The one slow test only computes, which takes over ten minutes under KCSAN's hooks.
[[ $1 == races ]] && filter="'filter=speed>slow' filter_action=skip" || filter=
for driver in etnaviv panthor; do
	echo "dmesg -c >/dev/null && insmod /opt/extra/kunit.ko autorun=1 $filter &&
		insmod /opt/extra/$driver-tests.ko && dmesg" >"$SCRATCH/script"
	EXTRA_FILES=$sim/kunit "$SCRIPTS/guest/boot.sh" "$sim" real "$SCRATCH/script" >"$SCRATCH/log"
	./tools/testing/kunit/kunit.py parse "$SCRATCH/log"
done
