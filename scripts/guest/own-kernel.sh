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
		say "Building the $flavour kernel for $CPU: about 1,000 files, and about 5 minutes on two cores"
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

# differs_only_in_the_drivers TREE: from the work tree's base. The series changes only comments in uapi.
differs_only_in_the_drivers() {
	git -C "$1" diff --quiet "$(git -C "$KERNEL" rev-parse base)" -- \
		':!Documentation' ':!MAINTAINERS' ':!include/uapi/drm' "${drivers[@]/#/:!}" 2>/dev/null
}

# Builds this tree's drivers for the kernel of the whole series, whose tree is given.
borrow_kernel() {
	STOCK=0 CORES=0 "$SCRIPTS/guest/build.sh" "$flavour" >/dev/null
	build=${1%/*}/${build##*/}
	say "Building the drivers of $KERNEL for that kernel"
	rsync -rc "${drivers[@]/#/$KERNEL/}" "$sim/drivers/"
	echo 'obj-m := etnaviv/ panthor/' >"$sim/drivers/Kbuild"
	logged "$sim/drivers.log" make -C "$build" -j"$JOBS" "${kbuild[@]}" M="$sim/drivers" modules
	module_folders=("$build"/{lib,drivers/gpu} "$sim/drivers")
}

whole=$(STOCK=0 CORES=0 "$SCRIPTS/queue/tree.sh")
if [[ $whole != "$KERNEL" ]] && differs_only_in_the_drivers "$whole" && differs_only_in_the_drivers "$KERNEL"; then
	borrow_kernel "$whole"
else
	build_kernel
fi
in_folder sim BUILD="$build" KBUILD="${kbuild[*]@Q}" model
[[ $option != --bench ]] || in_folder bench BUILD="$build" KBUILD="${kbuild[*]@Q}" module

folders=(sim tests/system bench) module_folders+=("$sim/model")
ln -sf "$build/$IMAGE" "$sim/linux"
ln -sf "$build/System.map" "$sim/"
