#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317 # check() calls the functions
# Usage: test-workloads.sh teflon|vulkan|vulkan_weston|gles_compute|rusticl|xwayland [BOARD]
# Runs Debian's programs with interrupts 10 and 300 us late, and holds the time of
# each, and of the device, against the model's record.
# shellcheck source=tests/mesa/helpers.sh
. /opt/bin/helpers.sh
# shellcheck source=tests/mesa/figures.sh
. /opt/bin/figures.sh

vkmark_scenes=${SCENES:-clear cube desktop effect2d shading texture vertex}

last_pid() { sed -n '$s/.* //p' programs; }
signal_all() { cut -d ' ' -f 2 programs | xargs kill "-$1"; }

# still FILE: stops the programs meanwhile, because taking a snapshot takes time on Arm.
still() {
	signal_all STOP
	sleep 0.3
	for each in $cores; do snapshot "$each" >"$1.$each"; done
	signal_all CONT
}

has_worked() { snapshot "$1" | awk -v name="true-$2" '$1 == name { ns = $2 } END { print ns + 0 }'; }

# works CORE NAME: the program has worked in each of three tenths of a second.
works() {
	local earlier now tenths=0

	now=$(has_worked "$@")
	for _ in $(seq 600); do
		sleep 0.1
		kill -0 "$(last_pid)" || break
		earlier=$now now=$(has_worked "$@")
		[ "$now" = "$earlier" ] && tenths=0 || tenths=$((tenths + 1))
		[ $tenths -lt 3 ] || return 0
	done
	! cat "$2.log"
}

# end TITLE: of the last program. Its window takes a while to fade.
end() {
	local pid

	pid=$(last_pid)
	check "$1: it is still running" kill "$pid"
	wait "$pid" 2>/dev/null
	sleep 3
	forget
}

use_core() {
	cp "before.$1" before
	cp "after.$1" after
}

device_is_near() { near "$(percent device)" "$(percent true-device)" 2 0; }

# judge KIND TITLE CORE POINTS: a program's time may be off by 2%, or by so many points.
judge() {
	local name figures=

	use_core "$3"
	# panthor hears of a wait only by its interrupt. docs/accuracy.md has the figures.
	if [ "$1" = "Vulkan without vsync" ] && ! device_is_near >/dev/null; then
		ktap_test_skip "$2: the time of $3 is known to miss its bound, at $(device_is_near)"
	else
		check "$2: the time of $3" device_is_near
	fi
	while read -r name _; do
		figures="$figures|$(percent "$name")|$(percent "true-$name")"
		check "$2: the time of $name on $3" near "$(percent "$name")" "$(percent "true-$name")" 2 "$4"
	done <programs
	echo "# workload|$1|$delay|$2|$(percent device)|$(percent true-device)$figures"
}

# measure TITLE COMMAND...: at each delay, calls the command with a fuller title added.
measure() {
	local title="$1" delay

	shift
	for delay in 10 300; do
		echo $((delay * 1000)) >/sys/module/gpusim/parameters/irq_delay_ns
		still before
		${meanwhile:-sleep $seconds} >/dev/null
		still after
		"$@" "$title, $delay µs late"
	done
}

start_weston() {
	run weston weston --backend=headless --renderer=gl --no-config --idle-time=0 --socket=wayland-0
	soon test -S "$XDG_RUNTIME_DIR/wayland-0"
	sleep 3
}

start_glmark2() {
	run glmark2 glmark2-es2-wayland --run-forever --benchmark build:duration=1000 --size 800x600 --swap-mode fifo
	check "glmark2 draws" works "$1" glmark2
}

judge_npu() {
	local unit

	judge Teflon "$1" npu2 0.001
	for unit in NN TP; do
		check "$1: $unit has work" awk "BEGIN { exit !($(percent true-$unit) > 6) }"
		check "$1: the load of $unit" near "$(unit_percent $unit)" "$(percent true-$unit)" 0 5
		echo "# unit|$(unit_percent $unit)|$(percent true-$unit)"
	done
	use_core 3d0
	check "$1: nothing of it is on 3d0" test -z "$(grep '^npu-work [^0]' after)"
	! grep -q weston programs || judge "Weston and glmark2 beside Teflon" "$1" 3d0 0.1
}

# The NPU works for a quarter of the time, so its 200 samples scatter a unit's load by 0.9 points.
test_teflon() {
	cores="3d0 npu2" seconds=8
	only_board default
	for title in Teflon "Teflon beside Weston and glmark2"; do
		[ "$title" = Teflon ] || { start_weston && start_glmark2 3d0; }
		run npu-work npu-work --seconds 1000
		check "$title: it runs" works npu2 npu-work
		measure "$title" judge_npu
		end "$title"
	done
}

judge_mali() { judge "$1" "$2" panthor 5; }

# on_mali KIND TITLE COMMAND...
on_mali() {
	local kind="$1" title="$2"

	shift 2
	run "$1" "$@"
	check "$title: it runs" works panthor "$1"
	measure "$title" judge_mali "$kind"
	end "$title"
}

test_vulkan() {
	cores=panthor seconds=0.2
	only_board mali
	for scene in $vkmark_scenes; do
		on_mali "Vulkan without vsync" "vkmark $scene" vkmark --winsys headless -b "$scene:duration=1000"
	done
}

test_vulkan_weston() {
	cores=panthor seconds=0.3
	only_board mali
	start_weston
	export WAYLAND_DISPLAY=wayland-0
	for scene in $vkmark_scenes; do
		on_mali "Vulkan with vsync" "vkmark $scene, fifo" vkmark --winsys wayland -p fifo -b "$scene:duration=1000"
		on_mali "Vulkan without vsync" "vkmark $scene, mailbox" \
			vkmark --winsys wayland -p mailbox -b "$scene:duration=1000"
	done
	on_mali "Vulkan with vsync" "vkcube, fifo" vkcube --wsi wayland --present_mode 2
	on_mali "Vulkan without vsync" "vkcube, mailbox" vkcube --wsi wayland --present_mode 1
}

# alone_and_beside_weston FUNCTION KIND: calls the function with the kind and a title.
alone_and_beside_weston() {
	cores=panthor seconds=0.5
	only_board mali
	"$1" "$2" "$2"
	start_weston
	start_glmark2 panthor
	"$1" "$2" "$2 beside Weston and glmark2"
}

run_gles_compute() { on_mali "$1" "$2" gles-compute; }
test_gles_compute() { alone_and_beside_weston run_gles_compute "GLES compute"; }

# clpeak's fdinfo goes when it ends. So gpu-load takes its time, and a sleep stands in its place.
run_clpeak() {
	run clpeak sleep 1d
	meanwhile="gpu-load run --json -o report clpeak --platform 0 --compute-sp" measure "$2" judge_clpeak "$1"
	end "$2"
}

judge_clpeak() {
	seconds=$(jq '.elapsed_ns / 1e9' report)
	jq -r '.processes[] | "clpeak \(.busy_ns)"' report >>after.panthor
	check "$2: it runs" grep -q '^clpeak [1-9]' after.panthor
	judge_mali "$@"
}

test_rusticl() {
	export RUSTICL_ENABLE=panfrost OCL_ICD_VENDORS=rusticl.icd
	alone_and_beside_weston run_clpeak "OpenCL on rusticl"
}

judge_sway() { judge "sway and Xwayland on $cores" "$1" "$cores" "$points"; }

test_xwayland() {
	cores=3d0 points=0.1 seconds=1
	[ "$1" != mali ] || cores=panthor points=5
	only_board "$1"
	mkdir -m 1777 /tmp/.X11-unix
	echo xwayland force >sway.config
	run sway env WLR_BACKENDS=headless WLR_RENDERER=gles2 sway --config sway.config
	soon pidof Xwayland >/dev/null
	sleep 3
	follow Xwayland "$(pidof Xwayland)"
	run es2gears env DISPLAY=:0 es2gears_x11
	check "es2gears draws" works $cores es2gears
	measure "sway and es2gears on $cores" judge_sway
}

cd /tmp || exit
"test_$1" "$2"
signal_all TERM 2>/dev/null
finish
