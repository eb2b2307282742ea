#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: bench.sh [--try]
# Counts the instructions that the series costs on arm64, patched beside stock in one
# guest, and writes that into docs/cost.md. --try only shows that the benchmarks run,
# and prints TAP: it has fewer clients, and the patched modules stand in for the others.
# shellcheck disable=SC2317 # check() calls the functions
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/lib/kernel-source.sh"
. "$SCRIPTS/check/tap.sh"
. "$SCRIPTS/measure/tables.sh"
. "$SCRIPTS/measure/cost-tables.sh"

[[ $STOCK$CORES == 00 ]] || die "this compares the kernels by itself; leave STOCK=1 and CORES=1 out"
export CPU=arm64
sim=$("$SCRIPTS/guest/build.sh" fast)
if [[ ${1:-} == --try ]]; then
	stock=$sim cores=$sim many=20 rounds=1 flavour=debug
else
	stock=$(STOCK=1 "$SCRIPTS/guest/build.sh" fast)
	cores=$(CORES=1 "$SCRIPTS/guest/build.sh" fast) many=1000 rounds=5 flavour=fast
fi
uml=$(CPU=x86_64 "$SCRIPTS/guest/build.sh" $flavour)

make_scratch
cd "$SCRATCH"
install -Dt extra/stock "$stock"/modules/*-{etnaviv,panthor}.ko
install -Dt extra/cores "$cores"/modules/*-{etnaviv,panthor}.ko
cp "$ROOT/bench/count.sh" extra/

echo "/opt/extra/count.sh $many" >count
echo "echo gc600 >/sys/module/gpusim/parameters/vivante &&
	bench-monitors $rounds $many 10 few && sleep 5 && bench-monitors $rounds $many $many many" >refresh

count_into() {
	# A board's clock, since reading the models' own takes more instructions.
	EXTRA_FILES=extra CONSOLE_LOG=$AREA/logs/bench-$1.console \
		"$SCRIPTS/guest/boot.sh" "$sim" virtual count clocksource=arch_sys_counter >"$1"
}

monitors_table() {
	local clients

	printf '%s\n' "| a refresh beside 1,000 processes, of which | \`gpu-load\` against gputop |" "| --- | ---: |"
	for clients in "few:10" "many:all"; do
		awk -v size="${clients%:*}" -v title="${clients#*:} are clients" '
			{ time[$1] += $2 }
			END {
				if (!time["gpu-load-" size] || !time["gputop-" size]) exit 1
				printf "| %s | %.2f |\n", title, time["gpu-load-" size] / time["gputop-" size]
			}' monitors || die "a monitor was not measured"
	done
}

runs_agree() {
	local percent

	percent=$(spread first second)
	((10#${percent/./} <= 20)) || die "two runs differ by $percent%"
}

say "Counting instructions, in two guests"
count_into first &
count_into second
wait $!
# Debian has no gputop for Arm.
say "Timing gpu-load and gputop under User Mode Linux"
CPU=x86_64 "$SCRIPTS/guest/boot.sh" "$uml" real refresh mem=4G seccomp=auto >monitors

if [[ ${1:-} == --try ]]; then
	check "every count is there" cost_table first
	check "two runs agree within 0.2%" runs_agree
	check "both monitors were measured" monitors_table
	end_checks
	exit
fi

sampler=$(awk '{ n[$1] = $2 } END { printf "%.0f", n["etnaviv-patched-busy"] - n["etnaviv-stock-busy"] }' first)
((sampler > 10000)) || die "a busy etnaviv costs only $sampler more instructions a second, so its sampler did not run"
runs_agree

{
	echo "Linux $(kernel_version "$KERNEL") for arm64, built with gcc $("${CROSS[arm64]}gcc" -dumpversion)." \
		"The count of a job or a frame differed by up to $(spread first second)% in a second run."
	echo
	cost_table first
	echo
	echo "etnaviv's sampler takes $sampler instructions a second at full load."
	echo
	monitors_table
} | tee tables
{
	printf '%s\n' "| instructions on arm64, against stock | an empty job | a frame at 60 Hz |" "| --- | ---: | ---: |"
	for driver in etnaviv panthor; do
		echo "| $driver | $(cell tables "$driver | an empty job" 5) | $(cell tables "$driver | a frame" 5) |"
	done
} >headline
replace_block docs/cost.md cost tables
replace_block README.md cost headline
