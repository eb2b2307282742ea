# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# build.sh's part for Debian's own arm64 kernel, which needs only the drivers and the models built.
. "$SCRIPTS/guest/debian-kernel.sh"

[[ $KERNEL_ARCH == arm64 ]] || die "Debian's kernel is for CPU=arm64"
if [[ ! -d $build ]]; then
	lock "$downloads"
	release=$(newest_release) root=$build.part
	[[ $release ]] || die "$SUITE has no arm64 headers of Linux $KERNEL_LINE; add CPU=x86_64 to build a kernel"
	rm -rf "$root"
	make_root "$release"
	mv "$root" "$build"
fi
root=$build headers=$(cd "$build" && echo usr/src/linux-headers-*-arm64)

say "Building the drivers and the models for Debian's Linux ${headers#*headers-}"
rsync -rc --exclude=tests "$KERNEL"/drivers/gpu/drm/{etnaviv,panthor} "$sim/"
echo 'obj-m := model/ etnaviv/ panthor/' >"$sim/Kbuild"
logged "$build/modules.log" in_root --bind "$sim" /sim make -C "/$headers" -j"$JOBS" M=/sim CONFIG_DEBUG_INFO_BTF_MODULES= \
	KCFLAGS="-g0 -I/sim -include /sim/include/bus.h" CFLAGS_panthor_drv.o="-include /sim/include/asm/arch_timer.h" modules

mkdir -p "$sim/stock"
find "$build/usr/lib/modules" -regextype egrep \
	-regex '.*/(virtio_mmio|fixed|drm|gpu-sched|drm_(exec|gpuvm|(kms|shmem)_helper))\.ko\.xz' |
	while read -r module; do xz -dc "$module" >"$sim/stock/$(basename "$module" .xz)"; done
in_folder tests/system "$sim"/bin/{ktap_helpers,tap,tracers}.sh
folders=(sim) module_folders=("$sim"/{stock,model,etnaviv,panthor})
ln -sf "$(find "$build" -type f -name 'vmlinuz*')" "$sim/linux"
