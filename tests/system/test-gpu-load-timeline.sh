#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # jq expands them
# jq, a JSON reader that is not ours, holds a recording against the rules of the Trace Event
# format and against the models' record.

# shellcheck source=tests/system/tap.sh
. /opt/bin/tap.sh

definitions='
	def jobs: [.traceEvents[] | select(.ph == "X")];
	def jobs($name): jobs | map(select(.name == $name));
	def waits: [.traceEvents[] | select(.ph == "b" or .ph == "e")] | group_by(.id2.local);
	def names($kind): [.traceEvents[] | select(.ph == "M" and .name == $kind + "_name")];
	def near($wanted; $slack): . >= $wanted - $slack and . <= $wanted + $slack;'

# holds NAME FILTER
holds() { check "$1" jq -e --arg odd "$odd" --slurpfile truth truth "$definitions $2" trace.json; }

cd /tmp || exit
# This name would end its event early, and add a field to it.
odd=$(printf '\303\253"\\\n\033 tgid=1\n.')
for name in ui "$odd" mali; do ln -s /opt/bin/gpu-work "$name"; done

gpu-load record -o trace.json -- sh -c '
	./ui etnaviv --seconds 0.5 >ui.out &
	"./$0" etnaviv --job-us 15000 --period-us 100000 --seconds 0.5 >odd.out &
	./mali panthor --queues 3 --job-us 2000 --seconds 0.2 >mali.out
	wait' "$odd" 2>&1 | sed 's/^/# /'
sed -n 's/^truth-ns: //p' ui.out odd.out mali.out >truth

holds "each event has what its phase needs" '.traceEvents | length > 0 and all(
	(.name | type) == "string" and (.pid | type) == "number" and (.tid | type) == "number" and
	if .ph == "M" then .args | type == "object"
	elif .ph == "X" then .ts > 0 and .dur >= 0
	elif .ph == "b" or .ph == "e" then .ts > 0 and .cat and .id2.local and .id == null
	elif .ph == "C" then .ts > 0 and .args.MHz > 0
	else false end)'
holds "each engine has a track" \
	'["3d0", "2d1", "npu2", "panthor"] - (names("thread") | map(.args.name)) == []'
holds "each job is on a track that has a name" \
	'(jobs | map([.pid, .tid])) - (names("thread") | map([.pid, .tid])) == []'
holds "each job is there, under the name of its process" \
	'[jobs("ui", $odd, "mali") | length] == [50, 5, 60] and (jobs | length) == 115'
holds "the jobs of a track never overlap" \
	'jobs | map(select(.dur > 0)) | group_by(.tid) |
	 all(sort_by(.ts) | [.[:-1], .[1:]] | transpose | all(.[0].ts + .[0].dur < .[1].ts))'
holds "a Vivante core needs only one track" 'jobs("ui") + jobs($odd) | map(.tid) | unique | length == 1'
holds "the lengths add up to the true time" \
	'[[jobs("ui", $odd) | map(.dur) | add * 1000], $truth[:2]] | transpose | all(.[1] as $ns | .[0] | near($ns; $ns / 100))'
holds "the charges on the Mali do too" \
	'jobs("mali") | map(.args.charged_us) | add * 1000 | near($truth[2]; $truth[2] / 50)'
holds "each wait begins once and then ends once" \
	'waits | all(map(.ph) == ["b", "e"] and .[0].ts < .[1].ts and .[0].name == .[1].name)'
holds "each job that waited has its wait, which ends where it begins" \
	'[(jobs | map(select(.args.wait_us > 0) | .ts) | sort), (waits | map(.[1].ts) | sort)] |
	 (.[0] | length) > 50 and (transpose | all(.[0] - .[1] | near(0; 2.1)))'
holds "a frame waits behind the long job" 'jobs("ui") | map(.args.wait_us) | max | near(10000; 5100)'
holds "each job has a fence of its own" 'jobs | map(.args.fence | select(test("^[0-9]+:[0-9]+$"))) | unique | length == 115'
holds "no event was lost" '.otherData.lost_events == 0 and .metadata.lost_events == 0'
holds "the start is given by both clocks" \
	'(.metadata.start_time | sub("[.][0-9]{6}Z"; "Z") | fromdate | near(now - 5; 6)) and
	 ((jobs | map(.ts) | min) - .metadata.start_ts | near(100000; 100000))'

finish
