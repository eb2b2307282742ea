#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: mesa-tests.sh short|long|scenes|tools|workloads
# Runs tests/mesa in the full guest, and prints TAP. "scenes" tries every scene of
# glmark2 in several ways. "tools" is for Arm, and "workloads" for arm64. It runs those
# of test-workloads.sh that WORKLOADS names, or all.
export GUEST=full
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/guest/cpu.sh"

# The scenes take long under KASAN, but a long-term base has no other kernel built.
[[ $1 == scenes && ! $FOLLOWS ]] && flavour=fast || flavour=$USUAL_FLAVOUR
sim=$("$SCRIPTS/guest/build.sh" "$flavour")
"$SCRIPTS/guest/rootfs.sh" >/dev/null
. "$SCRIPTS/check/guest-tests.sh"

# The host's time goes by the frame, and a large window has fewer frames in a minute.
window="--size 1920x1080"

case $STOCK-$1 in
1-*)
	start gpu-check test-gpu-check.sh
	;;
*-short)
	start gpu-check test-gpu-check.sh
	for board in mali default; do
		start "weston-$board" "GPUTOP=1 test-weston.sh $board 1 $window"
		start "terrain-$board" "SCENES=terrain test-weston.sh $board 0.5 --size 320x240"
		start "vsync-$board" "test-weston.sh $board 1 --size 800x600 --swap-mode fifo"
	done
	start libdrm test-libdrm
	start teflon "test-workloads.sh teflon"
	;;
*-tools)
	for board in mali default; do start "tools-$board" "test-board-tools.sh $board"; done
	;;
*-long)
	for board in mali default; do start "weston-$board" "GPUTOP=1 test-weston.sh $board 60 $window"; done
	# Mesa's own perfmon queries, which put sync points round every job.
	start weston-hud "GALLIUM_HUD=hi-total-cycles test-weston.sh default 2 $window"
	for board in gc2000 gc7000l; do start "weston-$board" "test-weston.sh $board 2 $window"; done
	;;
*-scenes)
	scenes="buffer build bump clear conditionals desktop effect2d function ideas jellyfish loop
		pulsar refract shading shadow terrain texture"
	for board in default mali; do
		for size in 320x240 800x600 1920x1080; do
			[[ $size == 800x600 ]] && gputop=1 || gputop=
			for mode in mailbox fifo; do
				start "scenes-$board-$size-$mode" \
					"SCENES='$scenes' GPUTOP=$gputop test-weston.sh $board 0.25 --size $size --swap-mode $mode"
			done
		done
	done
	# The Mali misses its bound for a client here, so only "make accuracy" asks for this.
	[[ ! ${LARGE_SCREEN:-} ]] || start scenes-mali-large-screen \
		"WESTON_OPTIONS='--width 1920 --height 1080' SCENES='$scenes' test-weston.sh mali 0.25 --size 800x600 --swap-mode fifo"
	;;
*-workloads)
	vulkan="mesa-vulkan-drivers vkmark vulkan-tools" x11="sway xwayland mesa-utils"
	declare -A needs=([vulkan_weston]=$vulkan [vulkan]=$vulkan [rusticl]="mesa-opencl-icd clpeak"
		[teflon]='' [gles_compute]='' [xwayland-default]=$x11 [xwayland-mali]=$x11)
	for name in ${WORKLOADS:-${!needs[*]}}; do
		PACKAGES=${needs[$name]} start "$name" "test-workloads.sh ${name/-/ }"
	done
	;;
*) die "there are no '$1' tests; use short, long, scenes, tools or workloads" ;;
esac
collect
