# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Takes the driver's figures for some programs beside the model's record, and compares them.
# The files are in the current folder. "programs" has lines of NAME PID, and "spaces" lines
# of a model's address space and the NAME that owns it. Any other space is the last program's.

# follow NAME PID: the spaces that have worked so far belong to the programs before it.
follow() {
	touch programs spaces ended
	gpu-truth --clients | awk -v owner="$(awk 'END { print $1 }' programs)" '
		FILENAME == "spaces" { known[$1] }
		FILENAME == "ended" { old[$0] }
		owner && !($0 in old) && sub(/.*-client/, "", $1) && !($1 in known) { known[$1]; print $1, owner }' spaces ended - >new
	cat new >>spaces
	echo "$1 $2" >>programs
}

# run NAME COMMAND...: starts a program, and follows it.
run() {
	local name="$1"

	shift
	follow "$name" 0
	"$@" >"$name.log" 2>&1 &
	sed -i "\$s/0\$/$!/" programs
}

# The last program has ended, and so have its jobs. The next one may get its address space.
forget() {
	sed -i '$d' programs
	gpu-truth --clients >ended
}

# snapshot CORE: one line for each figure of that core, in ns or in samples.
snapshot() {
	# shellcheck disable=SC2046 # the words are patterns
	{ gpu-truth --clients && gpu-truth --units | grep -e -; } | awk -v core="$1" '
		FILENAME == "programs" { last = name[$2] = $1; next }
		FILENAME == "spaces" { owner[core "-client" $1] = $2; next }
		FILENAME ~ /busy_ns/ { sum["device"] = $1; next }
		FILENAME ~ /fdinfo/ {
			split(FILENAME, part, "/")
			if ($1 == "drm-client-id:" && !($2 in file)) file[$2] = first = FILENAME
			if (FILENAME != first) next
			if ($1 == "drm-engine-" core ":") sum[name[part[3]]] += $2
			if ($1 == "etnaviv-samples-" core ":") sum["samples"] += $2
			if (sub("etnaviv-busy-" core "-", "samples-", $1)) sum[substr($1, 1, length($1) - 1)] += $2
			next
		}
		$1 == core ":" { sum["true-device"] = $2; next }
		$1 ~ core "-client" { sum["true-" ($1 in owner ? owner[$1] : last)] += $2; next }
		sub(core "-", "true-", $1) { sum[substr($1, 1, length($1) - 1)] = $2 }
		END { for (figure in sum) printf "%s %.0f\n", figure, sum[figure] }
	' programs spaces - /sys/devices/platform/*/engine/"$1"/busy_ns $(sed 's|.* \(.*\)|/proc/\1/fdinfo/*|' programs)
}

# percent FIGURE: its share of the "seconds" between the snapshots "before" and "after".
# shellcheck disable=SC2154 # the caller sets it
percent() {
	awk -v name="$1" -v seconds="$seconds" '
		$1 == name { ns += FILENAME == "after" ? $2 : -$2 }
		END { printf "%.3f\n", ns / seconds / 1e7 }' before after
}

# unit_percent UNIT: the device's share, times that of the samples which found the unit busy.
unit_percent() {
	awk -v busy="samples-$1" -v percent="$(percent device)" '
		{ count[$1] += FILENAME == "after" ? $2 : -$2 }
		END { printf "%.3f\n", percent * count[busy] / count["samples"] }' before after
}

# near SEEN TRUE PERCENT POINTS: within either bound.
near() {
	awk -v seen="$1" -v truth="$2" -v percent="$3" -v points="$4" 'BEGIN {
		print seen "%, and the truth is " truth "%"
		error = seen > truth ? seen - truth : truth - seen
		exit !(error < truth * percent / 100 || error < points)
	}'
}
