# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # boot.sh sets "sim", "root", "time" and "script"
# boot.sh's part for Arm. The root is an initramfs, because the host's delays in
# serving files would show on virtual time. GUEST_CPUS is the number of CPUs.

# prepare KERNEL_ARG...: sets "emulator" to the command, whose stdout is the console.
prepare() {
	local port=0 file most size memory

	# QEMU's default arm64 CPU has pointer authentication, which is slow to emulate.
	case $KERNEL_ARCH in
	arm64) emulator=(qemu-system-aarch64 -cpu "cortex-a53,cntfrq=1000000000") most=3072 ;;
	arm) emulator=(qemu-system-arm -cpu "cortex-a7,cntfrq=1000000000") most=2048 ;;
	esac

	# While the kernel unpacks the root, it holds it twice. The models reach only the lowest 4 GiB.
	archive "$root" >"$SCRATCH/initramfs"
	size=$(($(stat -c %s "$SCRATCH/initramfs") >> 20))
	memory=$((2 * size + 512))
	((memory <= most)) ||
		die "the guest's root has $size MiB, and CPU=$CPU can boot $(((most - 512) / 2)); name fewer PACKAGES"
	emulator+=(-machine "virt,highmem=off,dtb-randomness=off" -m $((memory > 2048 ? memory : 2048)) -smp "${GUEST_CPUS:-1}"
		-nodefaults -display none -no-reboot)
	# An instruction takes a nanosecond, and idle time is skipped.
	[[ $time == real ]] || emulator+=(-icount "shift=0,sleep=off")
	# This clock leaves out the models' own instructions.
	[[ $time == real || ${GUEST_CPUS:-1} != 1 ]] || set -- clocksource=gpusim "$@"

	# The board is QEMU's machine and our nodes. QEMU's root properties come last, and so win.
	logged "$SCRATCH/dump.log" "${emulator[@]}" -machine dumpdtb="${SCRATCH//,/,,}/machine.dtb"
	dtc -q -I dtb -O dts "$SCRATCH/machine.dtb" | sed 1d | cat "$sim/model/board.dts" - |
		dtc -q -o "$SCRATCH/board.dtb"

	# What the guest writes to these goes through a port into the host's file of the same name.
	emulator+=(-device virtio-serial-device)
	mkdir -p "$SCRATCH/ports/run"
	for file in stdout stderr status dmesg; do
		port=$((port + 1))
		ln -s /dev/vport0p$port "$SCRATCH/ports/run/$file"
		emulator+=(-chardev "file,id=$file,append=on,path=${root//,/,,}/run/$file"
			-device "virtserialport,chardev=$file,nr=$port")
	done

	archive "$SCRATCH/ports" >>"$SCRATCH/initramfs"
	emulator+=(-chardev "stdio,id=console,signal=off" -serial chardev:console
		-kernel "$sim/linux" -dtb "$SCRATCH/board.dtb" -initrd "$SCRATCH/initramfs"
		-append "console=ttyAMA0 SHELL_TTY=ttyAMA0 swiotlb=noforce rootfstype=ramfs $*")
}

# archive FOLDER: leaves out the manuals and translations, since unpacking takes time.
archive() (
	cd "$1" || return
	find . -regex './usr/share/\(doc\|man\|locale\)' -prune -o -print0 | sort -z |
		cpio --quiet -0o -H newc -R 0:0
)

# Every instruction takes time here, so the kernel's own checks notice a stuck guest.
# shellcheck disable=SC2034
read_clock() { clock=$SECONDS; }
