# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# build.sh's part for a kernel that is built from the work tree.

instrumented=() module_flags=
case $EMULATOR-$flavour in
uml-debug) fragments=(debug) ;;
uml-smp) fragments=(debug smp) ;;
uml-fast) fragments=(fast) ;;
qemu-fast) fragments=() ;;
qemu-races)
	fragments=(races)
	# KCSAN watches a few accesses at a time, so it is kept to the drivers. -g1 gives their lines.
	instrumented=(KCSAN_SANITIZE=n) module_flags=-g1
	for source in "$KERNEL"/drivers/gpu/drm/{etnaviv,panthor,scheduler}/*.c; do
		instrumented+=("KCSAN_SANITIZE_$(basename "$source" .c).o=y")
	done
	;;
uml-coverage)
	fragments=(fast coverage)
	for source in "$KERNEL"/drivers/gpu/drm/{etnaviv,panthor}/*.c; do
		instrumented+=("GCOV_PROFILE_$(basename "$source" .c).o=y")
	done
	;;
*) die "CPU=$CPU has no flavour '$flavour'" ;;
esac

# No line of the drivers knows about the models; see docs/simulators.md. The
# drivers' calls to them are resolved as the modules load.
target=(ARCH="$KERNEL_ARCH" CROSS_COMPILE="${CROSS[$KERNEL_ARCH]:-}")
kbuild=(O="$build" "${target[@]}" "${instrumented[@]}"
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

if [[ -f $build/$IMAGE ]]; then
	say "Updating the $flavour kernel for $CPU"
else
	say "Building the $flavour kernel for $CPU: about 1,000 files, and about 10 minutes on two cores"
fi
{
	for fragment in guest "${CPU_FRAGMENTS[@]}" "${fragments[@]}"; do
		cat "$ROOT/kunit-configs/$fragment.config"
	done
	printf '%s\n' "${GUEST_OPTIONS[@]}"
} | "$SCRIPTS/guest/configure.sh" "$build" "${target[@]}"
logged "$build/build.log" make -C "$KERNEL" -j"$JOBS" "${kbuild[@]}" "${IMAGE##*/}" modules
in_folder sim KBUILD="${kbuild[*]@Q}" model
[[ $option != --bench ]] || in_folder bench KBUILD="${kbuild[*]@Q}" module

folders=(sim tests/system bench) module_folders=("$build/drivers/gpu" "$sim/model")
ln -sf "$build/$IMAGE" "$sim/linux"
ln -sf "$build/System.map" "$sim/"
