#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: build.sh FLAVOUR [--bench]
# Builds the guest's kernel, models and programs, and prints the folder that holds them. The
# flavour "debian" takes Debian's kernel, and own-kernel.sh has the others. --bench adds bench/gpubench.ko.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/guest/cpu.sh"

"$SCRIPTS/queue/install-packages.sh" build "${CPU_PACKAGES[@]}"
"$SCRIPTS/queue/tree.sh" >/dev/null

flavour=$1 option=${2:-}
if [[ $EMULATOR == uml ]]; then
	build=$AREA/build-$flavour sim=$AREA/sim-$flavour vterm=
else
	build=$AREA/build-$KERNEL_ARCH-$flavour sim=$AREA/sim-$CPU-$flavour
	vterm=$("$SCRIPTS/guest/debian-root.sh" --arch "$DEBIAN_ARCH" libvterm-dev)
fi
lock "$build"

# in_folder FOLDER MAKE_ARG...
in_folder() {
	logged "$sim/${1//\//-}.log" make -C "$ROOT/$1" -j"$JOBS" O="$sim" KERNEL="$KERNEL" "${@:2}"
}

in_folder sim copy

if [[ $flavour == debian ]]; then
	. "$SCRIPTS/guest/debian-modules.sh"
else
	. "$SCRIPTS/guest/own-kernel.sh"
fi
for folder in "${folders[@]}"; do in_folder "$folder" CC="$GUEST_CC" VTERM="$vterm"; done
in_folder tools O="$sim/bin" CC="$GUEST_CC" CFLAGS="-O2 -Werror" LDFLAGS= gpu-load

# Numbered in the order in which they can be loaded. Of two with one name, the later folder's wins.
rm -rf "$sim"/{modules,kunit}
mkdir "$sim"/{modules,kunit}
number=10
for module in virtio_mmio fixed drm gpu-sched drm_exec drm_gpuvm drm_{kms,shmem}_helper gpusim etnaviv panthor; do
	find "${module_folders[@]}" -name "$module.ko" -exec cp {} "$sim/modules/$number-$module.ko" \;
	number=$((number + 1))
done
find "${module_folders[@]}" \( -name kunit.ko -o -name '*-tests.ko' \) -exec cp {} "$sim/kunit/" \;
echo "$sim"
