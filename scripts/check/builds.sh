#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: builds.sh each-patch|each-prefix|matrix|static|cross
# Compiles the two drivers as the build robots do, with W=1. Prints TAP.
# shellcheck disable=SC2317 # check() calls the functions
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/check/tap.sh"
. "$SCRIPTS/check/kbuild.sh"

"$SCRIPTS/queue/install-packages.sh" build cross gates
lock "$AREA/checks"
tree=$("$SCRIPTS/check/scratch-tree.sh")
base=$(git -C "$KERNEL" rev-parse base) tip=$(git -C "$KERNEL" rev-parse HEAD)
folders=(drivers/gpu/drm/{etnaviv,panthor}/)
cd "$tree"

# configure ARCH gcc|clang DRIVERS TESTS PM DEBUG_FS: sets "build" and "kbuild".
configure() {
	local tools=(ARCH="$1" CROSS_COMPILE="${CROSS[$1]}")

	[[ $2 == gcc ]] || tools=(ARCH="$1" LLVM=-19)
	build=$AREA/checks/$(IFS=-; echo "$*")
	# Stock has kernel-doc warnings, so "static" runs that tool and compares.
	kbuild=(make -s -C "$tree" O="$build" -j"$JOBS" "${tools[@]}" W=1 cmd_checkdoc=)
	printf 'CONFIG_%s\n' MMU=y MODULES=y KUNIT=y DRM=y ARCH_MULTI_V7=y ARCH_VIRT=y \
		DRM_{ETNAVIV,PANTHOR}="$3" DRM_{ETNAVIV,PANTHOR}_KUNIT_TEST="$4" \
		{PM,SUSPEND}="$5" DEBUG_FS="$6" | if [[ $1 == arm ]]; then cat; else grep -v ARCH_; fi |
		KERNEL_SOURCE=$tree "$SCRIPTS/guest/configure.sh" "$build" "${tools[@]}"
	logged "$build/prepare.log" "${kbuild[@]}" prepare
}

# On 32 bits, where a division or a signedness mistake shows.
each_patch() {
	local commit number=0 total

	configure arm gcc m m y y
	total=$(git rev-list --count "$base..$tip")
	for commit in $(git rev-list --reverse "$base..$tip"); do
		number=$((number + 1))
		git checkout -q "$commit"
		git diff --quiet "$commit^" "$commit" -- "${folders[@]}" && continue
		say "Commit $number of $total"
		logged "$build/configure.log" "${kbuild[@]}" KCONFIG_ALLCONFIG="$build/wanted.config" allnoconfig
		rm -f "$build"/drivers/gpu/drm/*/tests/*.mod
		check "$(git log -1 --format=%s)" compiles m
	done
}

# Each driver's KUnit suites, with the series cut off after each patch that changes them or it.
each_prefix() {
	local commit driver

	for commit in $(git rev-list --reverse "$base..$tip" -- "${folders[@]}"); do
		git checkout -q "$commit"
		driver=$(git diff --name-only "$commit^" "$commit" -- "${folders[@]}" | sed -n '1s|.*drm/\([a-z]*\)/.*|\1|p')
		git grep -q kunit_test_suite -- "drivers/gpu/drm/$driver" || continue
		say "$(git log -1 --format=%s)"
		check "$(git log -1 --format=%s)" suites_pass
	done
}

suites_pass() {
	# Kconfig knows a driver's test option only from the patch that adds it.
	cat "$ROOT"/kunit-configs/kunit{,-uml}.config | grep -v _KUNIT_TEST= >"$AREA/checks/kunit.config"
	sed -n 's/^config \(.*_KUNIT_TEST\)$/CONFIG_\1=y/p' "${folders[@]/%/Kconfig}" >>"$AREA/checks/kunit.config"
	logged "$AREA/checks/kunit.log" tools/testing/kunit/kunit.py run --jobs "$JOBS" \
		--kunitconfig "$AREA/checks/kunit.config" "drm_$driver*"
}

configuration() {
	say "Building for: $*"
	configure "$@"
	check "$1 $2, drivers=$3 tests=$4 PM=$5 DEBUG_FS=$6" compiles "$3"
}

# Every value meets both compilers or both word sizes.
matrix() {
	configuration arm gcc m m y y
	check "the tests link as modules" modules_link
	configuration arm64 clang y m y n
	configuration arm clang y y n y
	configuration arm gcc y y y y
	configuration arm64 gcc m n n n
	configuration arm64 gcc n n y y
}

# The warnings for the checked-out commit, without their line numbers.
static_warnings() {
	logged "$build/configure.log" "${kbuild[@]}" KCONFIG_ALLCONFIG="$build/wanted.config" allnoconfig
	{
		# Debian's sparse is older than this keyword, and Kbuild would skip it in silence.
		"${kbuild[@]}" C=2 CHECK="sparse -D__typeof_unqual__=__typeof__" "${folders[@]}"
		git ls-files "${folders[@]/%/*.[ch]}" | xargs scripts/kernel-doc -none -Wall
	} 2>&1 | sed -E 's/:[0-9]+(:[0-9]+)?//; s/on line [0-9]+//; s|^[^ ]*/linux/||; /: note: in included/d' |
		# It also trips over MODULE_LICENSE() and its kin, in any module.
		sed '/_test_module.c: error: bad constant expression/d' | sed "$FALSE_ALARMS" | sort -u
}

static() {
	configure arm gcc m m y y
	git checkout -q "$base"
	static_warnings >"$build/stock.warnings"
	git checkout -q "$tip"
	static_warnings >"$build/patched.warnings"
	comm -13 "$build"/{stock,patched}.warnings | tee "$build/new.warnings"
	check "no new warning" test ! -s "$build/new.warnings"

	echo 'int sparse_canary(int __user *p); int sparse_canary(int __user *p) { return *p; }' \
		>>drivers/gpu/drm/panthor/panthor_accounting.c
	check "sparse does look at the new code" grep -q noderef <<<"$("${kbuild[@]}" C=2 \
		CHECK="sparse -D__typeof_unqual__=__typeof__" drivers/gpu/drm/panthor/panthor_accounting.o 2>&1)"
}

case $1 in
each-patch) each_patch ;;
each-prefix) each_prefix ;;
matrix) matrix ;;
static) static ;;
cross)
	configuration arm64 gcc m m y y
	configuration arm gcc y y y y
	;;
*) die "there is no check '$1'" ;;
esac
end_checks
