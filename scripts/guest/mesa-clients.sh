#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Builds the full guest's own programs, from tools/, sim/npu/ and tests/mesa/, and prints the
# path of a folder that has them below opt/.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/guest/cpu.sh"

"$SCRIPTS/queue/install-packages.sh" build tools "${CPU_PACKAGES[@]}"
"$SCRIPTS/queue/tree.sh" >/dev/null
if [[ $CPU == x86_64 ]]; then
	libdrm=$("$SCRIPTS/userspace/build.sh" stock libdrm)
else
	libdrm=$("$SCRIPTS/guest/debian-root.sh" --arch "$DEBIAN_ARCH" libdrm-dev)
fi
result=$AREA/mesa-clients-$DEBIAN_ARCH
lock "$result"

# Debian has no TensorFlow Lite, but Mesa's source has its headers.
if [[ ! -d $result.include ]]; then
	make_scratch
	"$SCRIPTS/userspace/source.sh" mesa "$SCRATCH/mesa"
	mv "$SCRATCH/mesa/include" "$result.include"
fi

logged "$result.log" make -C "$ROOT/sim/npu" O="$result/opt" KERNEL="$KERNEL" CC="$GUEST_CC" TFLITE="$result.include"
logged "$result.log" make -C "$ROOT/tools" O="$result/opt/bin" CC="$GUEST_CC" CFLAGS="-O2 -Werror" LDFLAGS= gpu-check
LIBDRM=$libdrm logged "$result.log" \
	make -C "$ROOT/tests/mesa" -j"$JOBS" O="$result/opt" KERNEL="$KERNEL" CC="$GUEST_CC"
echo "$result"
