#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: guest.sh [FLAVOUR]
# Boots the kernel with the simulated GPUs, and gives a shell or runs RUN.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/guest/cpu.sh"

time=${TIME:-real} script=${RUN:+$(user_path "$RUN")}
[[ $time == real || $time == virtual ]] || die "TIME=$time is not known; use TIME=virtual or TIME=real"
[[ ! $script || -r $script && ! -d $script ]] || die "RUN=$RUN is not a readable file"
[[ $script || $time == real ]] || die "a shell needs real time; use TIME=virtual together with RUN="

# First, so that a wrong name in PACKAGES does not cost a kernel build.
"$SCRIPTS/queue/install-packages.sh" tree
"$SCRIPTS/guest/rootfs.sh" >/dev/null
sim=$("$SCRIPTS/guest/build.sh" "${1:-$USUAL_FLAVOUR}")
export GUEST_SECONDS=${GUEST_SECONDS:-86400}
exec "$SCRIPTS/guest/boot.sh" "$sim" "$time" "$script"
