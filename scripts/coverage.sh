#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Prints the line coverage that KUnit and the etnaviv system tests give the
# driver files that the series creates. Fails below 95%.
. "$(dirname "$0")/lib.sh"

[[ $STOCK == 0 ]] || die "STOCK=1 has none of the files to measure"
sim=$("$SCRIPTS/build.sh" coverage)
build=$AREA/build-coverage
make_scratch
cd "$SCRATCH"
mkdir extra
cp "$build"/lib/kunit/kunit.ko "$build"/drivers/gpu/drm/*/tests/*-tests.ko extra/

# The files in debugfs claim to be empty, so tar needs copies.
cat >script <<-'EOF'
	set -e
	for module in kunit etnaviv-tests panthor-tests; do insmod /opt/extra/$module.ko; done
	! dmesg | grep 'not ok' >&2 || exit 1
	for test in load perfmon time; do test-etnaviv-$test >/tmp/log 2>&1 || { cat /tmp/log >&2; exit 1; }; done
	cd /tmp
	find /sys/kernel/debug/gcov -name '*.gcda' | while read -r file; do cat "$file" >"${file##*/}"; done
	tar -c *.gcda
EOF
say "Running the tests"
EXTRA_FILES=$SCRATCH/extra "$SCRIPTS/boot.sh" "$sim" virtual script | tar -xm
for data in *.gcda; do cp "$build"/drivers/gpu/drm/*/"${data%.gcda}.gcno" .; done

(cd "$ROOT/kernel" && printf '%s\n' drivers/gpu/drm/*/*.[ch]) >ours
gcov -n ./*.gcda | awk -F"['% :]+" '
	FILENAME == "ours" { ours[$0]; next }
	$1 == "File" { file = $2; sub(/.*\/linux\//, "", file) }
	$1 == "Lines" && file in ours {
		printf "%6.1f%% of %3d lines  %s\n", $3, $5, file
		lines += $5; covered += $3 * $5; file = ""
	}
	END { printf "%6.1f%% of %3d lines in all\n", covered / lines, lines; exit covered / lines < 95 }
' ours -
