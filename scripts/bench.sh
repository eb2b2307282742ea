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

say "Measuring, for about three minutes; keep the machine quiet"
EXTRA_FILES=$SCRATCH/extra "$SCRIPTS/boot.sh" "$sim" real "$ROOT/bench/in-turn.sh" mem=3G \
	>"$AREA/bench.times"
echo 'bench-jobs wakeups; endurance -t million_etnaviv_jobs -t million_panthor_jobs 2>&1' \
	>"$SCRATCH/counts.sh"
"$SCRIPTS/boot.sh" "$sim" virtual "$SCRATCH/counts.sh" >"$SCRATCH/counts"

# ratio TITLE A B TARGET: A's time over B's in each round.
ratio() {
	paste <(sed -n "s/^$2 //p" "$AREA/bench.times") <(sed -n "s/^$3 //p" "$AREA/bench.times") |
		awk '{ print $1 / $2 }' | sort -g | awk -v title="$1" -v target="$4" '{ r[NR] = $1 } END {
			printf "%-52s %7.4f  %6.4f to %-6.4f  %s\n", title, r[int((NR + 1) / 2)],
				r[int((NR + 3) / 4)], r[NR + 1 - int((NR + 3) / 4)], target }'
}

printf '%-52s %7s  %-16s  %s\n' measure median quartiles target
for driver in etnaviv panthor; do
	ratio "$driver: empty jobs a second, over stock" "$driver-stock" "$driver-patched" ">= 0.98"
	ratio "$driver: job cost with 1,000 clients, over 10" "$driver-1000" "$driver-10" "<= 1.1"
	ratio "$driver: the accounting alone, over a stock job" "hooks-$driver" "$driver-stock" ""
done
ratio "sampler tick, over 19 separate averages" tick-patched tick-baseline "<= 0.33"
ratio "panthor credits and instructions, over stock" build-patched build-stock "<= 0.6"
echo "sampler wake-ups a second: $(head -n 1 "$SCRATCH/counts")"
sed -n 's/.*:million_\(.*\)_jobs:\(.* KiB after\)/\1: kernel memory around a million jobs: \2/p' \
	"$SCRATCH/counts"
