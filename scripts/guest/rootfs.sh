#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Prints the folders that make up the guest's root, one a line and the lowest
# first. GUEST and CPU pick the guest, and PACKAGES adds to it.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/guest/cpu.sh"

packages=(busybox nvtop htop ncurses-base libc-bin trace-cmd jq)
# Debian builds gputop only for x86. It brings libdrm, without which nvtop finds no GPU.
[[ $CPU == x86_64 ]] && packages+=(intel-gpu-tools) || packages+=(libdrm2)
[[ $GUEST == light ]] || packages+=(weston glmark2-es2-wayland libegl-mesa0 libgles2)
# Debian builds Teflon for no other CPU. On x86 it comes with our build of Mesa.
[[ $GUEST == light || $CPU != arm64 ]] || packages+=(mesa-teflon-delegate)
[[ $GUEST != patched ]] || packages+=(mangohud libgl1)
read -rd '' -a extra <<<"${PACKAGES:-}" || true

"$SCRIPTS/guest/debian-root.sh" --arch "$DEBIAN_ARCH" "${packages[@]}" "${extra[@]}"
[[ $GUEST != light ]] || exit 0

# Debian's own libdrm and Mesa have the two drivers only on Arm.
if [[ $CPU == x86_64 ]]; then
	"$SCRIPTS/userspace/build.sh" stock libdrm
	if [[ $GUEST == patched ]]; then
		"$SCRIPTS/userspace/userspace.sh"
	else
		"$SCRIPTS/userspace/build.sh" stock mesa
	fi
fi
"$SCRIPTS/guest/mesa-clients.sh"
