#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: data-races.sh BUILD CONSOLE_LOG
# Lists the drivers' accesses in KCSAN's reports, by source line. Fails if the series
# wrote one of those lines. Prints TAP.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/check/tap.sh"

sim=$1 log=$2

# The innermost frame of each access, as "FUNCTION+OFFSET/SIZE MODULE".
accesses() {
	sed -nE '/(read|write).* to 0x[0-9a-f]+ of [0-9]+ bytes by /{n; s/.* ([^ ]+) \[([a-z_]+)\]$/\1 \2/p}' "$log" |
		sort -u
}

# source_lines FRAME MODULE: the access's FILE:LINE, and those of the calls that were inlined.
source_lines() {
	local function=${1%+*} offset=${1#*+} start file

	# The log has "_" where the file's name may have "-".
	file=$(find "$sim/modules" -name "*-${2//_/[-_]}.ko")
	# The frame is the return address of KCSAN's hook, so its call is the instruction before.
	start=$("${CROSS[arm64]}nm" "$file" | awk -v name="$function" '$3 == name { print $1 }')
	"${CROSS[arm64]}addr2line" -i -j .text -e "$file" \
		"$(printf %x $((16#$start + ${offset%/*} - 4)))" |
		sed -E 's,^.*/linux/((drivers|include|arch)/),\1,; s,^(.*/)?(etnaviv|panthor)/,drivers/gpu/drm/\2/,; s/ .*//'
}

the_series_has_none() {
	local frame module lines line owner races=0

	while read -r frame module; do
		owner=stock
		lines=$(source_lines "$frame" "$module")
		for line in $lines; do
			# The base's lines are blamed on the boundary, which git marks with "^".
			[[ $(git -C "$KERNEL" blame -s -L "${line#*:},+1" base.. -- "${line%:*}") == ^* ]] || owner=series
		done
		echo "# $owner: ${frame%+*} at ${lines//$'\n'/ from }"
		[[ $owner == stock ]] || races=$((races + 1))
	done < <(accesses)
	((races == 0))
}

check "KCSAN was on" grep -q 'kcsan: enabled early' "$log"
check "no data race is in the series' lines" the_series_has_none
end_checks
