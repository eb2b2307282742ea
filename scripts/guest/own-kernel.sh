# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# build.sh's part for a kernel that is built from the work tree.

instrumented=() module_flags=
case $EMULATOR-$flavour in
uml-debug) fragments=(debug kunit-modules) ;;
uml-smp) fragments=(debug smp) ;;
uml-fast) fragments=(fast) ;;
# With KUnit, a driver exports more functions, which would show in arm64's benchmarks.
qemu-fast) [[ $KERNEL_ARCH == arm64 ]] && fragments=() || fragments=(kunit-modules) ;;
qemu-races)
	fragments=(races kunit-modules)
	# KCSAN watches a few accesses at a time, so it is kept to the drivers. -g1 gives their lines.
	instrumented=(KCSAN_SANITIZE=n) module_flags=-g1
	for source in "$KERNEL"/drivers/gpu/drm/{etnaviv,panthor,scheduler}/*.c; do
		instrumented+=("KCSAN_SANITIZE_$(basename "$source" .c).o=y")
	done
	;;
uml-coverage)
	fragments=(fast kunit-modules coverage)
	for source in "$KERNEL"/drivers/gpu/drm/{etnaviv,panthor}/*.c; do
		instrumented+=("GCOV_PROFILE_$(basename "$source" .c).o=y")
	done
	;;
*) die "CPU=$CPU has no flavour '$flavour'" ;;
esac

# No line of the drivers knows about the models; see docs/simulators.md. The
# drivers' calls to them are resolved as the modules load.
target=(ARCH="$KERNEL_ARCH" CROSS_COMPILE="${CROSS[$KERNEL_ARCH]:-}")
kbuild=("${target[@]}" "${instrumented[@]}"
	CFLAGS_MODULE="-include $sim/include/bus.h $module_flags" KBUILD_MODPOST_WARN=1)
if [[ $EMULATOR == uml ]]; then
	kbuild+=(CFLAGS_panthor_drv.o="-DCONFIG_ARM_ARCH_TIMER -I$sim/include"
		CFLAGS_dma-fence-{array,chain}.o="-include $sim/include/prompt_irq_work.h"
		CFLAGS_registers.o="-include $sim/include/whole_xstate.h"
		CFLAGS_stacktrace.o="-include $sim/include/quick_unwind.h")
else
	kbuild+=(CFLAGS_panthor_drv.o="-include $sim/include/asm/arch_timer.h"
		CFLAGS_virtio_mmio.o="-include $sim/include/wakeful_ports.h")
fi

drivers=(drivers/gpu/drm/{etnaviv,panthor})

build_kernel() {
	local fragment

	if [[ -f $build/$IMAGE ]]; then
		say "Updating the $flavour kernel for $CPU"
	else
		say "Building the $flavour kernel for $CPU: about 1,000 files, and about 7 minutes on two cores"
	fi
	{
		for fragment in guest "${CPU_FRAGMENTS[@]}" "${fragments[@]}"; do
			cat "$ROOT/kunit-configs/$fragment.config"
		done | if [[ $STOCK == 0 ]]; then cat; else grep -v _KUNIT_TEST=; fi
		printf '%s\n' "${GUEST_OPTIONS[@]}"
	} | "$SCRIPTS/guest/configure.sh" "$build" "${target[@]}"
	logged "$build/build.log" make -C "$KERNEL" -j"$JOBS" O="$build" "${kbuild[@]}" "${IMAGE##*/}" modules
	module_folders=("$build"/{lib,drivers/gpu})
}

# outside_the_drivers TREE: prints what it has changed there. The series edits comments in the uapi headers.
outside_the_drivers() {
	local uapi=(include/uapi/drm/{etnaviv,panthor}_drm.h)

	git -C "$1" rev-parse base
	git -C "$1" diff base -- ':!Documentation' ':!MAINTAINERS' "${drivers[@]/#/:!}" "${uapi[@]/#/:!}"
	gcc -w -fpreprocessed -dD -E -P "${uapi[@]/#/$1/}"
}

# Sets "build" to the whole series' kernel, if that builds and differs only in the drivers.
borrow_kernel() {
	local whole

	[[ $STOCK$CORES != 00 ]] && whole=$(STOCK=0 CORES=0 "$SCRIPTS/queue/tree.sh") &&
		[[ $(outside_the_drivers "$whole") == "$(outside_the_drivers "$KERNEL")" ]] &&
		STOCK=0 CORES=0 "$SCRIPTS/guest/build.sh" "$flavour" >/dev/null && build=${whole%/*}/${build##*/}
}

build_drivers() {
	say "Building the drivers of $KERNEL for that kernel"
	rsync -rc --delete --exclude='*.mod.c' --include={'*/','*.[ch]',Makefile} --exclude='*' \
		"${drivers[@]/#/$KERNEL/}" "$sim/drivers/"
	echo 'obj-m := etnaviv/ panthor/' >"$sim/drivers/Kbuild"
	logged "$sim/drivers.log" make -C "$build" -j"$JOBS" "${kbuild[@]}" M="$sim/drivers" modules
	module_folders=("$build"/{lib,drivers/gpu} "$sim/drivers")
}

if borrow_kernel; then build_drivers; else build_kernel; fi
in_folder sim BUILD="$build" KBUILD="${kbuild[*]@Q}" model
[[ $option != --bench ]] || in_folder bench BUILD="$build" KBUILD="${kbuild[*]@Q}" module

folders=(sim tests/system bench) module_folders+=("$sim/model")
ln -sf "$build/$IMAGE" "$sim/linux"
ln -sf "$build/System.map" "$sim/"
