#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Prints the path of the guest's /usr, made of Debian's unchanged packages.
. "$(dirname "$0")/lib.sh"

root=$WORK/rootfs-1
lock "$root"
if [[ ! -d $root ]]; then
	make_scratch
	state=$CACHE/downloads/guest
	apt=("$SCRIPTS/private-apt.sh" "$state" trixie apt-get)

	say "Downloading busybox, gputop, nvtop and htop for the guest"
	logged "$state/apt.log" "${apt[@]}" update
	logged "$state/apt.log" "${apt[@]}" autoclean
	logged "$state/apt.log" "${apt[@]}" install -y --download-only --no-install-recommends \
		busybox intel-gpu-tools nvtop htop ncurses-base libc-bin
	for package in "$state"/archives/*.deb; do dpkg-deb -x "$package" "$SCRATCH/root"; done
	mv "$SCRATCH/root" "$root"
fi
echo "$root/usr"
