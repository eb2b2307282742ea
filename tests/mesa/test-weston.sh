#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317 # check() calls the functions
# Usage: test-weston.sh BOARD SECONDS [GLMARK2_OPTION...]
# Runs Weston with glmark2 as its client, and holds the time of each, and of the
# device, against the model's record. BOARD is a Vivante board or mali. Each of
# the SCENES runs for SECONDS. With GPUTOP=1, gputop runs too. WESTON_OPTIONS go to Weston.
# shellcheck source=tests/mesa/helpers.sh
. /opt/bin/helpers.sh
# shellcheck source=tests/mesa/figures.sh
. /opt/bin/figures.sh

board=$1 seconds=$2
shift 2
core=3d0 renderer=Vivante
[ "$board" != mali ] || core=panthor renderer=Mali-G610

# shown PID: gputop's percentage for a process.
shown() {
	tr -c '[:alnum:].%\n' ' ' <gputop.screen | awk -v pid="$1" '
		$1 == pid { for (i = 2; i <= NF; i++) if ($i ~ /%$/) percent += $i }
		END { print percent + 0 }'
}

judge_client() {
	local title="$1" name="$2" pid="$3" points=0.1

	[ $core != panthor ] || points=5
	# With an interval below a second, gputop shows 0% for every process.
	[ -z "$GPUTOP" ] || [ "${seconds%.*}" = 0 ] ||
		check "$title: gputop shows $name" near "$(shown "$pid")" "$(percent "$name")" 2 0.5
	# MMUv1 has one address space for all clients.
	[ "$board" = gc2000 ] ||
		check "$title: the time of $name" near "$(percent "$name")" "$(percent "true-$name")" 2 $points
}

# run_scene SCENE GLMARK2_OPTION...
run_scene() {
	local title="$board, $*${GPUTOP:+, gputop}${WESTON_OPTIONS:+, large screen}" gputop=

	run glmark2 glmark2-es2-wayland --run-forever --benchmark "$@"
	glmark2=$!
	sleep 0.1
	if [ -n "$GPUTOP" ]; then
		screenshot "$(echo "$seconds" | awk '{ print $1 + 0.05 }')" gputop -d "$seconds" >gputop.screen &
		gputop=$!
	fi
	snapshot $core >before
	sleep "$seconds"
	snapshot $core >after
	[ -z "$gputop" ] || wait "$gputop"

	check "$title: glmark2 is still drawing" kill $glmark2
	wait $glmark2 2>/dev/null
	# Its last jobs, and the fading of its window, are no part of the next scene.
	sleep 3
	forget
	check "$title: glmark2 draws on the GPU" has glmark2.log "GL_RENDERER: +$renderer"
	[ -z "$GALLIUM_HUD" ] || check "$title: Mesa knows the HUD's query" test -z "$(grep gallium_hud glmark2.log)"

	echo "# figures|$title$(for name in device weston glmark2; do printf '|%s|%s' "$(percent $name)" "$(percent true-$name)"; done)"
	check "$title: the device's time" near "$(percent device)" "$(percent true-device)" 2 0
	check "$title: the clients add up to it" \
		near "$(echo "$(percent weston) $(percent glmark2)" | awk '{ print $1 + $2 }')" "$(percent device)" 2 0
	judge_client "$title" weston "$weston"
	judge_client "$title" glmark2 $glmark2
}

cd /tmp || exit
only_board "$board"
# shellcheck disable=SC2086 # the words are options
run weston weston --backend=headless --renderer=gl --no-config --idle-time=0 --socket=wayland-0 $WESTON_OPTIONS
weston=$!
sleep 2
check "$board: Weston draws on the GPU" has weston.log "GL renderer: $renderer"

for scene in ${SCENES:-build}; do run_scene "$scene" "$@"; done

check "$board: Weston is still running" kill $weston
wait
finish
