#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Measures accuracy, and rewrites the tables and the plot of docs/accuracy.md.
. "$(dirname "$0")/lib.sh"

"$SCRIPTS/install-packages.sh" plot
module=$("$SCRIPTS/bench-module.sh")
patched=$AREA/sim-fast
stock=$(STOCK=1 "$SCRIPTS/build.sh" fast)
make_scratch
mkdir "$SCRATCH/extra"
cp "$module" "$SCRATCH/extra/"
cd "$SCRATCH"

# in_guest BUILD COMMAND
in_guest() {
	echo "$2" >script
	EXTRA_FILES=$SCRATCH/extra "$SCRIPTS/boot.sh" "$1" virtual script 2>&1
}

# replace_block NAME <TEXT: between the page's two comments of that name.
replace_block() {
	cat >block
	sed -i -e "/^<!-- $1 -->/,/^<!-- end -->/{//!d}" -e "/^<!-- $1 -->/r block" "$ROOT/docs/accuracy.md"
	cat block
}

say "Running panthor's cases on the patched and on the stock kernel"
in_guest "$patched" test-panthor-totals >patched.log || { cat patched.log; die "a case fails"; }
in_guest "$stock" 'test-panthor-totals -T timer_frequency_of_zero' >stock.log || true
in_guest "$stock" 'test-panthor-totals -t timer_frequency_of_zero' >>stock.log || true
in_guest "$stock" 'test-panthor-system -t unprofiled_job_has_the_stock_words' >/dev/null ||
	die "the stock kernel writes other words for mask 0 than the tests expect"
grep -q 'Kernel mode signal 8' stock.log && missing="divides by zero" || missing="did not finish"

awk -F'|' -v missing="$missing" '
	function seconds(ns) { return ns == -1 ? "no key" : sprintf("%.3f s", ns / 1e9) }
	BEGIN { print "| case | stock | patched | true |\n| --- | ---: | ---: | ---: |" }
	$1 !~ /:case$/ { next }
	FILENAME == "stock.log" { stock[$2] = seconds($3); next }
	{ printf "| %s | %s | %s | %s |\n", $2, $2 in stock ? stock[$2] : missing, seconds($3), seconds($4) }
' stock.log patched.log | replace_block panthor

say "Sweeping the sampler from 20 to 240 Hz"
in_guest "$patched" 'insmod /opt/extra/gpubench.ko && dmesg' | sed -n 's/.*bench: //p' >sweep
awk '$1 == "rate" { print $2, $3, sqrt($4 / 1000), sqrt($5 / 1000), sqrt($6 / 1000) }' sweep >rms
{
	echo "| points | this series | fixed 10 ms period | EWMA of this series' samples |"
	echo "| --- | ---: | ---: | ---: |"
	for duty in 30 50; do
		awk -v duty=$duty '$1 == duty { for (i = 3; i <= 5; i++) if ($i > worst[i]) worst[i] = $i }
			END { printf "| worst RMS error at %d%% load | %.2f | %.2f | %.2f |\n", duty,
				worst[3], worst[4], worst[5] }' rms
	done
	awk '$1 == "step" { print "| reading " (n++ ? "1 s after full load ends" : \
		"after one busy sample from idle") " | " $2 " | " $2 " | " $3 " |" }' sweep
} | replace_block sampler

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
cp plot.svg "$ROOT/docs/sampler-accuracy.svg"
