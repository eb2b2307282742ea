#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Prints how many of the lines that the series adds to the drivers are run by KUnit
# and the system tests, and writes that into docs/robustness.md. coverage.awk judges it.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/measure/tables.sh"

[[ $STOCK$CORES == 00 ]] || die "this measures the whole series; leave STOCK=1 and CORES=1 out"
sim=$("$SCRIPTS/guest/build.sh" coverage)
build=$AREA/build-coverage
make_scratch
cd "$SCRATCH"
mkdir extra
cp "$sim"/kunit/* "$ROOT/tests/system/known-failures.txt" extra/

# The files in debugfs claim to be empty, so tar needs copies.
cat >script <<-'EOF'
	set -e
	insmod /opt/extra/kunit.ko autorun=1
	for driver in etnaviv panthor; do
		insmod /opt/extra/$driver-tests.ko
		dmesg | grep -q "ok [0-9]* drm_$driver" || { echo "$driver's KUnit suites did not run" >&2; exit 1; }
		rmmod $driver-tests
	done
	if dmesg | grep 'not ok' >&2; then exit 1; fi
	for test in /opt/bin/test-etnaviv-* /opt/bin/test-panthor-*; do
		for board in vivante mali; do echo default >/sys/module/gpusim/parameters/$board; done
		$test $(awk -v name="${test##*/}" '$2 == name { print "-T", $3 }' /opt/extra/known-failures.txt) \
			>/tmp/log 2>&1 || { cat /tmp/log >&2; exit 1; }
	done
	cd /tmp
	find /sys/kernel/debug/gcov -name '*.gcda' | while read -r file; do cat "$file" >"${file##*/}"; done
	tar -c *.gcda
EOF
say "Running the tests"
EXTRA_FILES=$SCRATCH/extra "$SCRIPTS/guest/boot.sh" "$sim" virtual script | tar -xm
for data in *.gcda; do cp "$build"/drivers/gpu/drm/*/"${data%.gcda}.gcno" .; done

git -C "$KERNEL" diff-index -p -U0 base -- drivers/gpu/drm/{etnaviv,panthor} ':!*/tests/*' >series.diff
missed=$AREA/lines-never-run.txt
say "The lines that never ran are in $missed"
gcov --stdout ./*.gcda | awk -v missed="$missed" -f "$SCRIPTS/measure/coverage.awk" series.diff - | tee table
replace_block docs/robustness.md coverage table
