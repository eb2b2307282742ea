#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Installs the packages of "make dkms" beside Debian's own arm64 kernel and headers
# for this base, boots that kernel on the models, and removes them again. DKMS runs
# on the host's architecture, with Debian's cross compiler. Prints TAP.
# shellcheck disable=SC2317 # check() calls the functions
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/check/tap.sh"
. "$SCRIPTS/guest/debian-kernel.sh"

export CPU=arm64 GUEST=full
lock "$AREA/dkms"
make_scratch
root=$SCRATCH/root

set_up_root() {
	make_root "$release" dkms debianutils gzip tar xz-utils zstd util-linux openssl pahole libc-bin
	mkdir -p "$root"/{var/lib/dpkg,usr/local/bin,debs}
	touch "$root/var/lib/dpkg/status"
	ln -s /usr/bin/aarch64-linux-gnu-strip "$root/usr/local/bin/strip"
	in_root depmod "$release"
}

module_file() { in_root modinfo -k "$release" -F filename "$1"; }

# comes_from FOLDER: for both drivers, as modprobe would find them.
comes_from() { [[ $(module_file etnaviv) == */$1/* && $(module_file panthor) == */$1/* ]]; }

pass_gpu_check() {
	local driver

	cp -a "$sim" "$SCRATCH/sim"
	for driver in etnaviv panthor; do
		xz -dcf "$root$(module_file $driver)" >"$(echo "$SCRATCH"/sim/modules/*-$driver.ko)"
	done
	echo gpu-check >"$SCRATCH/script"
	"$SCRIPTS/guest/boot.sh" "$SCRATCH/sim" virtual "$SCRATCH/script" | tee "$SCRATCH/out" | sed 's/^/# /'
	[[ $(grep -c '^ok .* time grows under load:' "$SCRATCH/out") == 2 ]]
}

stock_modules() { (cd "$root/usr/lib/modules" && find . -name 'etnaviv.ko*' -o -name 'panthor.ko*' | sort | xargs -r sha256sum); }

writes_packages() {
	OUT=$root/debs "$SCRIPTS/board/dkms.sh" >/dev/null
	[[ $(echo "$root"/debs/*.deb) == */etnaviv-load-dkms_*/panthor-load-dkms_* ]]
}

installs() {
	writes_packages
	# As in any guest, the drivers' register accesses go to the models.
	in_root --ro-bind "$sim" /sim --setenv KCFLAGS "-include /sim/include/bus.h" \
		--setenv CFLAGS_panthor_drv.o "-include /sim/include/asm/arch_timer.h" --setenv KBUILD_EXTRA_SYMBOLS /sim/Module.symvers \
		bash -c 'dpkg --force-depends -i /debs/*.deb' >&2
	[[ $(in_root dkms status | grep -c "$release.*: installed") == 2 ]] ||
		die "$(cat /dev/null "$root"/var/lib/dkms/*/*/build/make.log)"
}

gives_reason() {
	local driver

	for driver in etnaviv panthor; do
		grep -q "$driver-load: .* keeps its stock driver, because $1" "$SCRATCH/out" || die "$(<"$SCRATCH/out")"
	done
}

# run_hooks RELEASE: as that kernel's package does. None may fail.
run_hooks() {
	in_root run-parts --exit-on-error --regex '^dkms' --arg="$1" /etc/kernel/postinst.d >"$SCRATCH/out" 2>&1 ||
		die "$(<"$SCRATCH/out")"
}

declines_what_does_not_compile() {
	local header=("$root"/usr/src/linux-headers-*-common/include/drm/gpu_scheduler.h)

	echo '#error A vendor has been here' >"${header[0]}"
	in_root sh -c 'dpkg --force-depends -i /debs/*.deb' >"$SCRATCH/out" 2>&1 || die "$(<"$SCRATCH/out")"
	gives_reason "DKMS failed"
	run_hooks "$release"
	gives_reason "DKMS failed"
	[[ $(stock_modules) == "$stock" ]]
}

# This version's own hook takes a declined kernel for a failure.
declines_with_bookworms_dkms() {
	SUITE=bookworm logged "$downloads/apt.log" apt_for amd64 apt-get update
	SUITE=bookworm unpack amd64 dkms sysvinit-utils
	[[ $(in_root dkms --version) == dkms-3.0.10 ]]
	declines "$KERNEL_LINE.999-arm64" "" "it may have fixes"
	removes
}

# declines RELEASE CONFIG_EDIT REASON: a new kernel arrives, whose hooks ask DKMS to build for it.
declines() {
	local modules=$root/usr/lib/modules/$1

	mkdir -p "$modules/build/include"
	sed "$2" "$root/usr/src/linux-headers-$release/.config" >"$modules/build/.config"
	run_hooks "$1"
	gives_reason "$3"
	[[ ! $(find "$modules" -name '*.ko*') ]]
	rm -r "$modules"
}

removes() {
	in_root dpkg --force-depends -r {etnaviv,panthor}-load-dkms >&2
	[[ $(stock_modules) == "$stock" && ! $(in_root dkms status) && ! $(find "$root/etc/kernel" -name '*-load') ]]
}

release=$(newest_release)
if [[ ! $release ]]; then
	check "make dkms writes a package for each driver" writes_packages
	skip "DKMS on Linux $KERNEL_LINE" "$SUITE has no arm64 headers of it"
	end_checks
	exit
fi
sim=$("$SCRIPTS/guest/build.sh" debian)
set_up_root
stock=$(stock_modules)

say "Building both drivers with DKMS"
check "the packages build against the headers of $release" installs
check "that kernel loads them in place of the stock modules" comes_from updates
check "they bind to the models, and pass gpu-check" pass_gpu_check
check "they decline another kernel line" declines "${KERNEL_LINE}0.1-arm64" "" "this package is made for"
check "they decline a newer stable release" declines "$KERNEL_LINE.999-arm64" "" "it may have fixes"
check "they decline one that is named as Ubuntu's are" \
	declines "$KERNEL_LINE.0-31-generic" '/^# Linux/s/ [0-9][0-9.]* / '"$KERNEL_LINE.999 /" "it may have fixes"
check "they decline a vendor's kernel" declines "$KERNEL_LINE.0-current-rockchip64" "" "it is not Debian's"
check "they decline a built-in driver" declines "$KERNEL_LINE.0-own" 's/=m$/=y/' "that is built in"
check "they decline a kernel without the driver" declines "$KERNEL_LINE.0-own" '/=m$/d' "it is built without"
check "removing them restores the stock modules" removes
check "that kernel loads the stock modules again" comes_from kernel
check "they decline headers that the drivers do not compile with" declines_what_does_not_compile
check "with dkms 3.0.10, a declined kernel still installs" declines_with_bookworms_dkms
end_checks
