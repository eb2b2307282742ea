#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Measures what the series costs, patched beside stock in one run.
. "$(dirname "$0")/lib.sh"

module=$("$SCRIPTS/bench-module.sh")
sim=$AREA/sim-fast
stock=$(STOCK=1 "$SCRIPTS/build.sh" fast)
make_scratch
mkdir "$SCRATCH/extra"
cp "$module" "$stock"/modules/*-{etnaviv,panthor}.ko "$SCRATCH/extra/"

say "Measuring, for about twelve minutes; keep the machine quiet"
# One host CPU and seccomp halve what UML adds to a job, and steady it.
cpu=$(awk -F'[^0-9]+' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status)
EXTRA_FILES=$SCRATCH/extra taskset -c "$cpu" "$SCRIPTS/boot.sh" "$sim" real "$ROOT/bench/in-turn.sh" \
	mem=3G seccomp=auto >"$AREA/bench.times"
echo 'bench-jobs wakeups; endurance -t million_etnaviv_jobs -t million_panthor_jobs 2>&1' \
	>"$SCRATCH/counts.sh"
"$SCRIPTS/boot.sh" "$sim" virtual "$SCRATCH/counts.sh" >"$SCRATCH/counts"
echo 'bench-jobs wakeups' >"$SCRATCH/counts.sh"
STOCK=1 "$SCRIPTS/boot.sh" "$stock" virtual "$SCRATCH/counts.sh" >"$SCRATCH/stock-counts"

# ratio TITLE A B TARGET: A's time over B's in each round. The true median lies
# between the ranks that are a square root of the count from the middle, 19 times in 20.
ratio() {
	awk -v a="$2" -v b="$3" '$1 == a { A[++i] = $2 } $1 == b { B[++j] = $2 }
		END { for (n = 1; n in A && n in B; n++) print A[n] / B[n] }' "$AREA/bench.times" |
		sort -g | awk -v title="$1" -v target="$4" '
		function at(rank) { return (r[int(rank)] + r[int(rank + 0.5)]) / 2 }
		function around(ranks) { return sprintf("%.4f to %.4f", at(middle - ranks), at(middle + ranks)) }
		{ r[NR] = $1 }
		END {
			if (!NR) exit
			middle = (NR + 1) / 2
			printf "%-54s %.4f  %s  %s  %s\n", title, at(middle), around(sqrt(NR)), around(NR / 4), target
		}'
}

printf '%-54s %-6s  %-16s  %-16s  %s\n' measure median 'its 95% interval' quartiles target
for driver in etnaviv panthor; do
	ratio "$driver: empty jobs a second, over stock" "$driver-stock" "$driver-patched" ">= 0.98"
	[[ $driver == etnaviv ]] ||
		ratio "$driver: the same with profiling mask 3" profiled-stock profiled-patched ">= 0.98"
	ratio "$driver: job cost with 1,000 clients, over 10" "$driver-1000" "$driver-10" "<= 1.1"
	[[ $driver == etnaviv ]] ||
		ratio "$driver: the same for stock" stock-panthor-1000 stock-panthor-10 ""
	ratio "$driver: the hooks alone, over a stock job" "hooks-$driver" "$driver-stock" ""
done
ratio "sampler tick, over 19 separate averages" tick-patched tick-baseline "<= 0.33"
ratio "panthor credits and instructions, over stock" build-patched build-stock "<= 0.6"
paste <(head -n 1 "$SCRATCH/counts") "$SCRATCH/stock-counts" |
	awk '{ printf "sampler wake-ups a second: %.1f idle, %.1f busy\n", $1 - $3, $2 - $4 }'
for name in {etnaviv,panthor}-stock hooks-{etnaviv,panthor}; do
	sed -n "s/^$name //p" "$AREA/bench.times" | sort -n |
		awk -v name="$name" '{ t[NR] = $1 } END { printf "%s: %.0f ns a job\n", name, t[int((NR + 1) / 2)] / 1000 }'
done
sed -n 's/.*:million_\(.*\)_jobs:\(.* KiB after\)/\1: kernel memory around a million jobs: \2/p' \
	"$SCRATCH/counts"
