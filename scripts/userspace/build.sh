#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: build.sh stock|patched PROJECT
# Prints the path of a folder that has the project installed below usr/. Builds
# it the first time, from Debian's source and with trixie's compiler, and runs
# the tests that come with it. Debian builds the etnaviv and panfrost parts of
# Mesa and libdrm only for Arm, so the guest needs even the stock ones from here.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/lib/series.sh"

kind=$1 project=$2
packages=(gcc g++ ccache meson ninja-build pkgconf dash coreutils)
# -O0 builds soonest, and the models do not care how fast the CPU is.
meson=(meson setup build source --prefix=/usr --libdir=lib/x86_64-linux-gnu -Dauto_features=disabled
	-Dbuildtype=plain -Doptimization=0 -Db_ndebug=true)
targets=() tests=(true) install=(ninja -C build install)

case $project in
libdrm | mesa)
	packages+=(bison flex python3-{mako,packaging,pycparser,yaml} wayland-protocols
		lib{drm,expat1,glvnd-core,wayland,wayland-egl-backend}-dev zlib1g-dev)
	;;&
libdrm)
	configure=("${meson[@]}" -Detnaviv=enabled -Dinstall-test-programs=true)
	;;
mesa)
	# The build compiles panfrost's OpenCL C helpers with LLVM. The drivers do not link to it.
	packages+=(lib{clang-,clang-cpp,clc-,llvmspirvlib-}19-dev llvm-19-dev spirv-tools)
	configure=("${meson[@]}" "-Dgallium-drivers=etnaviv,panfrost" -Dvulkan-drivers= -Dplatforms=wayland
		-Dglx=disabled -Ddraw-use-llvm=false -Dvideo-codecs= -Dteflon=true
		-D{allow-kcmp,egl,expat,gbm,gles2,glvnd,llvm,shared-llvm,spirv-tools,xmlconfig,zlib}"=enabled")
	;;
nvtop)
	packages+=(cmake lib{drm,gtest,ncurses,systemd}-dev)
	configure=(cmake -G Ninja -B build -S source -DCMAKE_INSTALL_PREFIX=/usr -DCMAKE_BUILD_TYPE=Release
		-DBUILD_TESTING=ON)
	tests=(ctest --test-dir build --output-on-failure --no-tests=error)
	;;
mangohud)
	packages+=(glslang-tools python3-{mako,setuptools} nlohmann-json3-dev
		lib{cmocka,dbus-1,drm,gl,spdlog,wayland,x11,xkbcommon}-dev)
	configure=("${meson[@]}" -D{tests,use_system_spdlog,with_dbus,with_wayland,with_x11}"=enabled"
		-D{mangoplot,with_nvml,with_xnvctrl}"=disabled" -Dinclude_doc=false)
	tests=(meson test -C build --print-errorlogs)
	;;
igt)
	packages+=(bash bison flex grep sed lib{cairo2,drm,dw,glib2.0,kmod,pciaccess,proc2,udev,unwind}-dev)
	configure=("${meson[@]}" -D{tests,libunwind}"=enabled" -Dlibdrm_drivers= -Db_ndebug=false)
	# Only ours of its 400 tests. It finds the library as it does in the build's folder.
	targets=(tests/drm_usage_stats)
	install=(sh -c 'mkdir -p result/usr/lib/igt && cd build &&
		cp --parents tests/drm_usage_stats lib/libigt.so.0 ../result/usr/lib/igt')
	;;
*) die "there is no recipe for '$project'" ;;
esac

series=
# shellcheck disable=SC2016 # sed's
[[ $kind == stock ]] || series=$(userspace_patches "$project" | xargs -d '\n' sed -n '/^diff --git /,$p' -s)
result=$CACHE/userspace/$project-$(echo "${configure[*]} $series" | short_hash)

in_trixie() {
	logged "$CACHE/$project.log" bwrap --bind "$trixie" / --dev /dev --proc /proc --tmpfs /tmp \
		--die-with-parent --bind "$SCRATCH" /build --bind "$CCACHE_DIR" /ccache --chdir /build --clearenv \
		--setenv PATH /usr/bin --setenv HOME /tmp --setenv LC_ALL C.UTF-8 --setenv CCACHE_DIR /ccache \
		--setenv CC "ccache gcc" --setenv CXX "ccache g++" \
		--setenv NINJA_STATUS '  CC ' --setenv DESTDIR /build/result "$@"
}

lock "$result"
if [[ ! -d $result ]]; then
	make_scratch
	"$SCRIPTS/userspace/source.sh" "$project" "$SCRATCH/source" "--$kind"
	trixie=$("$SCRIPTS/guest/debian-root.sh" "${packages[@]}")
	mkdir -p "$CCACHE_DIR"

	say "Building the $kind $project, once. Mesa takes longest: up to 10 minutes on two cores"
	in_trixie "${configure[@]}"
	in_trixie ninja -C build -j"$JOBS" "${targets[@]}"
	in_trixie "${tests[@]}"
	in_trixie "${install[@]}"
	# The two folders can be on different file systems, and only a rename is all or nothing.
	rm -rf "$result.new"
	mv "$SCRATCH/result" "$result.new"
	mv "$result.new" "$result"
fi
echo "$result"
