#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317 # check() calls the functions
# Usage: test-board-tools.sh default|mali
# What a board's owner does first: runs gpu-check, then watches glmark2 under
# Weston with gpu-load. Its figures are held against the model's record.
# shellcheck source=tests/mesa/helpers.sh
. /opt/bin/helpers.sh

core=3d0 renderer=Vivante
[ "$1" != mali ] || core=panthor renderer=Mali-G610

passes() { gpu-check >gpu-check.log 2>&1 || ! cat gpu-check.log; }

true_ns() { gpu-truth | awk -v core=$core '$1 == core ":" { print $2 }'; }

# holds JQ_CONDITION: of gpu-load's report.
holds() {
	jq -e --arg core "$core" --argjson truth "$truth" "
		def near(\$other): . > 0 and (. / \$other - 1 | fabs) < 0.02;
		(.engines[] | select(.engine == \$core)) as \$engine | $1" report ||
		! echo "the truth is $truth ns, and gpu-load says $(cat report)"
}

cd /tmp || exit
only_board "$1"
check "$1: gpu-check passes" passes
check "$1: it draws with Mesa" has gpu-check.log "^# GL: .* Mesa [0-9]"

weston --backend=headless --renderer=gl --no-config --idle-time=0 --socket=wayland-0 >weston.log 2>&1 &
weston=$!
check "$1: Weston draws on the GPU" soon has weston.log "GL renderer: $renderer"
soon test -S "$XDG_RUNTIME_DIR/wayland-0"
glmark2-es2-wayland --run-forever --benchmark build --size 800x600 --swap-mode fifo >glmark2.log 2>&1 &
glmark2=$!
check "$1: glmark2 draws on the GPU" soon has glmark2.log "GL_RENDERER: +$renderer"
sleep 1

truth=$(true_ns)
gpu-load --json --count 1 --interval 3 >report
truth=$(($(true_ns) - truth))
echo "# $1: gpu-load has $(jq --arg core $core '.engines[] | select(.engine == $core).busy_ns' report) ns of $truth ns"

# shellcheck disable=SC2016 # jq's variables
{
	check "$1: gpu-load has the device's time" holds '$engine.busy_ns | near($truth)'
	check "$1: its processes add up to it" holds '[.processes[].busy_ns] | add | near($engine.busy_ns)'
}
check "$1: they are Weston and glmark2" \
	holds "[.processes[] | select(.busy_ns > 0).pid] | sort == [$weston, $glmark2]"
check "$1: both are still running" kill $glmark2 $weston
wait
finish
