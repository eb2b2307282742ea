#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Measures accuracy, and rewrites the tables and the plot of docs/accuracy.md, and
# the README's demo, captures and headline figures.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/measure/tables.sh"

[[ $STOCK$CORES == 00 ]] || die "this compares the series with stock by itself; leave STOCK=1 and CORES=1 out"
"$SCRIPTS/queue/install-packages.sh" plot
patched=$("$SCRIPTS/guest/build.sh" fast --bench)
stock=$(STOCK=1 "$SCRIPTS/guest/build.sh" fast)
make_scratch
mkdir "$SCRATCH/extra"
cp "$patched/bench/gpubench.ko" "$SCRATCH/extra/"
cd "$SCRATCH"

# in_guest BUILD COMMAND
in_guest() {
	echo "$2" >script
	EXTRA_FILES=$SCRATCH/extra "$SCRIPTS/guest/boot.sh" "$1" virtual script 2>&1
}

# publish NAME: the table in the file of that name.
publish() {
	replace_block docs/accuracy.md "$1" "$1"
	cat "$1"
}

# headline_row TITLE TABLE ROW COLUMN: the first figure in that cell, for each driver.
headline_row() {
	local etnaviv panthor

	etnaviv=$(cell "$2" "etnaviv | $3" "$4")
	panthor=$(cell "$2" "panthor | $3" "$4")
	echo "| $1 | ${etnaviv%,*} | ${panthor%,*} |"
}

say "Running lone jobs and competing clients under each delay"
in_guest "$patched" "test-etnaviv-delays && test-panthor-delays" >delays.log || { cat delays.log; die "a case fails"; }
pivot sweep "| GPU | interrupt delay |" <delays.log >lengths
publish lengths
pivot share "| clients |" <delays.log >shares
publish shares
pivot "turns" "| GPU | the clients' jobs |" <delays.log >turns
publish turns
pivot "waits" "| queues that wait for each other |" <delays.log >waits
publish waits

say "Running every scene of glmark2"
LARGE_SCREEN=1 "$SCRIPTS/check/mesa-tests.sh" scenes >scenes.log || true
# The table shows by how much a client misses its bound on the large screen.
! grep '^not ok' scenes.log | grep -v 'large screen: the time of ' || die "those checks fail"
# 17 scenes: on two GPUs in three windows with vsync on and off, and once on the large screen.
scenes_table $((17 * (2 * 3 * 2 + 1))) <scenes.log >weston
publish weston

say "Running Teflon, Vulkan, compute and Xwayland on arm64"
CPU=arm64 "$SCRIPTS/check/mesa-tests.sh" workloads >workloads.log || { grep -B1 '^not ok' workloads.log; die "those checks fail"; }
workloads_table <workloads.log >workloads
publish workloads

say "Running panthor's cases on the patched and on the stock kernel"
in_guest "$patched" test-panthor-totals >patched.log || { cat patched.log; die "a case fails"; }
in_guest "$stock" 'test-panthor-totals -T timer_frequency_of_zero' >stock.log || true
in_guest "$stock" 'test-panthor-totals -t timer_frequency_of_zero' >>stock.log || true
grep -q 'Kernel mode signal 8' stock.log && crash="divides by zero" || crash="did not finish"

awk -F'|' -v crash="$crash" '
	function seconds(ns) { return ns == -1 ? "no key" : sprintf("%.3f s", ns / 1e9) }
	BEGIN { print "| case | stock | patched | true |\n| --- | ---: | ---: | ---: |" }
	$1 !~ /:case$/ { next }
	FILENAME == "stock.log" { stock[$2] = seconds($3); next }
	!($2 in stock) { stock[$2] = $2 ~ /frequency reads 0/ ? crash : "did not finish" }
	{ printf "| %s | %s | %s | %s |\n", $2, stock[$2], seconds($3), seconds($4) }
' stock.log patched.log >panthor
publish panthor

say "Sweeping the sampler from 20 to 240 Hz"
in_guest "$patched" 'insmod /opt/extra/gpubench.ko && dmesg' | sed -n 's/.*bench: //p' >sweep
awk '$1 == "rate" { print $2, $3, sqrt($4 / 1000), sqrt($5 / 1000), sqrt($6 / 1000) }' sweep >rms
sampler_table sweep >sampler
publish sampler

gnuplot <<-'EOF' >plot.svg
	set terminal svg size 900,340 background "white" font "sans,12"
	set multiplot layout 1,2
	set logscale y; set yrange [0.5:64]; set xrange [20:240]; set grid
	set ytics (1, 2, 5, 10, 20, 50); set key top right font ",10"
	set xlabel "frames a second"; set ylabel "RMS error, points"
	do for [duty in "30 50"] {
		set title duty."% load"
		rows = "< grep '^".duty." ' rms"
		plot rows using 2:($4 < 0.5 ? 0.5 : $4) with lines lc "#d95f02" title "fixed 10 ms", \
		     rows using 2:5 with lines lc "#7570b3" title "EWMA", \
		     rows using 2:3 with lines lw 2 lc "#1b9e77" title "this series"
	}
EOF
[[ $FOLLOWS$LINUX ]] || cp plot.svg "$ROOT/docs/sampler-accuracy.svg"

say "Running the demo"
{
	echo '```'
	"$SCRIPTS/guest/demo.sh" | tail -n +3
	echo '```'
} >demo
replace_block README.md demo demo

say "Capturing gpu-load and nvtop"
GUEST=patched "$SCRIPTS/guest/rootfs.sh" >/dev/null
{
	echo '```'
	GUEST=patched in_guest "$patched" "$(<"$ROOT/sim/guest/captures.sh")"
	echo '```'
} >captures
replace_block README.md captures captures

{
	echo "| error of a process's time | etnaviv | panthor |"
	echo "| --- | ---: | ---: |"
	headline_row "lone 0.1 ms jobs, interrupts 10 to 700 µs late" lengths "10 to 700 µs" 3
	headline_row "turns at 60 Hz: 4 ms, then another's 50 µs, interrupts 10 µs late" turns "4 ms, then 50 µs" 3
	headline_row "turns at 60 Hz: 4 ms, then another's 0.9 ms, interrupts 300 µs late" turns "4 ms, then 0.9 ms" 4
	headline_row "turns at 60 Hz: 4 ms, then another's 0.25 ms, interrupts 300 µs late" turns "4 ms, then 0.25 ms" 4
	headline_row "turns without a pause: 3 ms and 1 ms, interrupts 10 to 700 µs late" turns "3 ms and 1 ms, unpaced" 6
	headline_row "Weston and glmark2, worst scene, in points" weston "any | either" 6
	echo "| Teflon on the NPU, in points | $(cell workloads Teflon 4) | |"
	echo "| Vulkan, worst scene, in points | | $(worst_cell workloads Vulkan 4) |"
	echo "| OpenCL and GLES compute, in points | | $(worst_cell workloads 'OpenCL|GLES' 4) |"
	echo "| sway and Xwayland, in points | $(worst_cell workloads 'sway.*3d0' 4) | $(worst_cell workloads 'sway.*panthor' 4) |"
	large=$(cell weston "panthor | 800x600, large screen" 6)
	rms=$(cell sampler "worst RMS error at 50% load" 2)
	echo
	echo "On a 1920x1080 screen, the Mali's worst scene is $large points off."
	echo "A unit's load never exceeds its core's. At the worst duty and frame rate, its RMS error is $rms points."
} >headline
replace_block README.md accuracy headline
