#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# make apply, unapply and patches, on trees and with settings as users have them.
# shellcheck disable=SC2030,SC2031 # each test is meant to have its own variables

bats_require_minimum_version 1.5.0
load helpers

ETNAVIV=drivers/gpu/drm/etnaviv

# Makes MY_LINUX an unpacked tarball, inside a build system's own repository.
without_git() {
	rm -rf "$MY_LINUX/.git"
	git init -q "$HOME"
}

# Other releases and vendors have other lines round the series' own: in code, and in lists.
make_drift() {
	sed -i 's|^#include "etnaviv_drv.h"$|& /* vendor */|' "$MY_LINUX/$ETNAVIV/etnaviv_gpu.h"
	sed -i 's|^\tetnaviv_iommu.o \\$|&\n\tvendor.o \\|; s|^\tetnaviv_perfmon.o \\$|\tvendor_too.o \\\n&|' \
		"$MY_LINUX/$ETNAVIV/Makefile"
	sed -i 's|^\t/\* Map registers: \*/$|& /* vendor */|' "$MY_LINUX/$ETNAVIV/etnaviv_gpu.c"
}

# What the series makes of the base, by quilt.
patched_content() {
	local copy

	copy=$(mktemp -d -p "$BATS_TEST_TMPDIR")
	cp -a "$SMALL_BASE/." "$copy"
	quilt_in "$copy" push -aq --fuzz=0 >/dev/null
	content_of "$copy"
}

@test "apply refuses a folder that is no kernel tree" {
	refuses "is not a Linux kernel tree" make -s apply TREE="$MY_LINUX/drivers"
	refuses "is not a folder" make -s apply TREE="$HOME/nowhere"
	refuses "make apply TREE=" make -s apply
}

@test "apply refuses a dirty tree" {
	echo mine >>"$MY_LINUX/README"
	refuses "uncommitted changes" make -s apply TREE="$MY_LINUX"
}

@test "apply names the patch and the file of a conflict" {
	make_conflict
	refuses "unplug-the-DRM-device-at-unbind.patch conflicts" make -s apply TREE="$MY_LINUX"
	without_git
	refuses "etnaviv/etnaviv_drv.c"$'\n'"If you do not need that driver" make -s apply TREE="$MY_LINUX"
	make -s apply TREE="$MY_LINUX" TOPICS=panthor
}

@test "apply keeps an untracked file that is in its way" {
	echo mine >"$MY_LINUX/drivers/gpu/drm/etnaviv/etnaviv_sma.h"
	refuses "etnaviv_sma.h: already exists" make -s apply TREE="$MY_LINUX"
}

@test "apply refuses a tree that has the series" {
	make -s apply TREE="$MY_LINUX"
	refuses "already has the series" make -s apply TREE="$MY_LINUX"
}

# bats test_tags=slow
@test "TOPICS gives one driver with all its fixes, and the rest can follow" {
	start=$(git -C "$MY_LINUX" rev-parse HEAD)
	refuses "there is no topic 'mali'" make -s apply TREE="$MY_LINUX" TOPICS=mali

	make -s apply TREE="$MY_LINUX" TOPICS=etnaviv
	git -C "$MY_LINUX" diff --quiet "$start" -- drivers/gpu/drm/panthor
	[[ $(git -C "$MY_LINUX" rev-list --count "$start..") == $(grep -cE '^([0-9.]+/)?etnaviv-' "$SERIES") ]]

	make -s apply TREE="$MY_LINUX"
	[[ $(content_of "$MY_LINUX") == $(patched_content) ]]
	make -s unapply TREE="$MY_LINUX"
	[[ $(git -C "$MY_LINUX" rev-parse HEAD) == "$start" && ! $(git -C "$MY_LINUX" status --porcelain) ]]
}

# bats test_tags=slow
@test "drift in context is merged, in a git tree and in a tarball, and unapply restores every byte" {
	make_drift
	commit_all "$MY_LINUX" Drift
	cp -a "$MY_LINUX" "$HOME/before"

	for _ in git tarball; do
		run -0 make -s apply TREE="$MY_LINUX"
		[[ $output == *"Merged, as the lines around it differ"* ]]
		[[ $(cat "$MY_LINUX/$ETNAVIV"/{*.[ch],Makefile} | grep -cE 'vendor.*\.o|/\* vendor \*/') == 4 ]]
		cp -a "$MY_LINUX" "$HOME/copy"
		sed -i '/vendor.*\.o/d; s| /\* vendor \*/||' "$HOME/copy/$ETNAVIV"/{*.[ch],Makefile}
		[[ $(content_of "$HOME/copy") == $(patched_content) ]]
		rm -rf "$HOME/copy"

		refuses "already has the series" make -s apply TREE="$MY_LINUX"
		make -s unapply TREE="$MY_LINUX"
		diff -r -x .git "$MY_LINUX" "$HOME/before"
		without_git
	done
}

# bats test_tags=slow
@test "a change of code right beside the series' own is a conflict, and so is a conditional" {
	sed -i 's|^#include "etnaviv_perfmon.h"$|#ifdef VENDOR\n&\n#endif|' "$MY_LINUX/$ETNAVIV/etnaviv_drv.c"
	commit_all "$MY_LINUX" Conditional
	refuses "$ETNAVIV/etnaviv_drv.c" make -s apply TREE="$MY_LINUX"

	git -C "$MY_LINUX" reset -q --hard HEAD^
	sed -i 's|^\tmutex_init(&gpu->sched_lock);$|\tif (vendor)|' "$MY_LINUX/$ETNAVIV/etnaviv_gpu.c"
	without_git
	refuses "$ETNAVIV/etnaviv_gpu.c" make -s apply TREE="$MY_LINUX"
}

@test "a patch that the tree has is skipped, and unapply leaves it there" {
	without_git
	patch -s -d "$MY_LINUX" -p1 --no-backup-if-mismatch <patches/etnaviv-fixes-buffers/0006-*
	before=$(content_of "$MY_LINUX")
	refuses "has no record of 'make apply', and 1 of" make -s unapply TREE="$MY_LINUX"

	run -0 make -s apply TREE="$MY_LINUX"
	[[ $output == *"Skipped, as the tree has it: etnaviv-fixes-buffers/0006-"* ]]
	[[ $(content_of "$MY_LINUX") == $(patched_content) ]]
	make -s unapply TREE="$MY_LINUX"
	[[ $(content_of "$MY_LINUX") == "$before" ]]
}

# bats test_tags=slow
@test "a merge starts from the release that the series was made on, or says how to get that" {
	bases=$XDG_STATE_HOME/gpu-load/bases
	rm "$bases/linux-$MADE_ON.git"
	cp -a "$MY_LINUX" "$HOME/linux-$MADE_ON"
	make_drift
	commit_all "$MY_LINUX" "Linux $KERNEL_LINE.999"
	git -C "$MY_LINUX" push -q "$bases/${BASE:-mainline}.git" HEAD
	refuses "a merge needs Linux $MADE_ON" make -s apply TREE="$MY_LINUX" TOPICS=etnaviv

	folder=${KERNEL_ORG#file://}/pub/linux/kernel/v${KERNEL_LINE%.*}.x
	mkdir -p "$folder"
	tar -C "$HOME" --exclude=.git -cJf "$folder/linux-$MADE_ON.tar.xz" "linux-$MADE_ON"
	(cd "$folder" && touch "linux-$KERNEL_LINE.999.tar.xz" && sha256sum linux-* >sha256sums.asc)
	make -s apply TREE="$MY_LINUX" TOPICS=etnaviv
}

# bats test_tags=slow
@test "a further #include and a second device table do not stop the series" {
	sed -i 's|^#include <linux/thermal.h>$|&\n\n#include <vendor.h>|' "$MY_LINUX/$ETNAVIV/etnaviv_gpu.c"
	sed -i 's|^MODULE_DEVICE_TABLE(of, dt_match);$|&\n\nstatic const struct acpi_device_id vendor[] = {\n\t{}\n};|' \
		"$MY_LINUX/drivers/gpu/drm/panthor/panthor_drv.c"
	without_git
	make -s apply TREE="$MY_LINUX"
	[[ $(cat "$MY_LINUX"/drivers/gpu/drm/*/*.c | grep -c '<vendor.h>\| vendor\[\]') == 2 ]]
	sed -i '/<vendor.h>/,+1d; / vendor\[\]/,+3d' "$MY_LINUX"/drivers/gpu/drm/*/*.c
	[[ $(content_of "$MY_LINUX") == $(patched_content) ]]
}

# bats test_tags=slow
@test "without a record or a history, unapply leaves the fixes" {
	without_git
	make -s apply TREE="$MY_LINUX"
	rm -r "$MY_LINUX/.gpu-load"
	make -s unapply TREE="$MY_LINUX"
	cp -a "$SMALL_BASE" "$HOME/fixed"
	grep '^[^#]' "$SERIES" | while read -r patch; do
		! grep -q '^Fixes:' "patches/$patch" || patch -s -d "$HOME/fixed" -p1 --no-backup-if-mismatch <"patches/$patch"
	done
	diff -r "$MY_LINUX" "$HOME/fixed"
}

# bats test_tags=slow
@test "unapply reverts a branch that was amended or pushed, and spares the kernel's own fix" {
	git -C "$MY_LINUX" am -q "$PROJECT"/patches/etnaviv-fixes-buffers/0006-*
	before=$(content_of "$MY_LINUX")
	make -s apply TREE="$MY_LINUX"
	git -C "$MY_LINUX" branch pushed
	git -C "$MY_LINUX" update-ref refs/remotes/origin/pushed HEAD
	git -C "$MY_LINUX" commit -q --amend -m Reworded

	for branch in main pushed; do
		git -C "$MY_LINUX" checkout -q $branch
		make -s unapply TREE="$MY_LINUX"
		[[ $(content_of "$MY_LINUX") == "$before" && $(git -C "$MY_LINUX" log -1 --format=%s) == Revert* ]]
	done
}

# bats test_tags=slow
@test "a tarball keeps its modes, and all of its files on a full disk" {
	without_git
	chmod 750 "$MY_LINUX/$ETNAVIV/etnaviv_gpu.c"
	make -s apply TREE="$MY_LINUX" TOPICS=etnaviv-fixes
	[[ $(stat -c %a "$MY_LINUX/$ETNAVIV/etnaviv_gpu.c") == 750 ]]

	mkdir "$HOME/disk"
	# There is room for the record, and for only some of the files.
	# shellcheck disable=SC2016 # the inner shell expands it
	run -0 unshare -rm sh -ec 'mount -t tmpfs -o size=$(($(du -sk "$1" | cut -f1) + 900))k none "$2"
		cp -r "$1/." "$2"; if make -s apply TREE="$2"; then exit 1; fi; diff -r "$1" "$2"' - "$SMALL_BASE" "$HOME/disk"
	[[ $output == *"No space left"*"nothing was changed"* ]]
}

# bats test_tags=slow
@test "unapply keeps edits of other lines, and refuses edits of its own" {
	cp -a "$SMALL_BASE" "$HOME/expected"
	echo '/* mine */' >>"$HOME/expected/$ETNAVIV/etnaviv_gpu.c"

	for kind in git tarball; do
		make -s apply TREE="$MY_LINUX"
		sed -i 's/etnaviv_sampler_init(gpu);/& mine();/' "$MY_LINUX/$ETNAVIV/etnaviv_gpu.c"
		[[ $kind == tarball ]] || commit_all "$MY_LINUX" Mine
		refuses "edited since it was applied; nothing was changed:"$'\n'"  $ETNAVIV/etnaviv_gpu.c" \
			make -s unapply TREE="$MY_LINUX"

		sed -i 's/ mine();//' "$MY_LINUX/$ETNAVIV/etnaviv_gpu.c"
		[[ $kind == tarball ]] || { echo '/* mine */' >>"$MY_LINUX/$ETNAVIV/etnaviv_gpu.c" && commit_all "$MY_LINUX" More; }
		make -s unapply TREE="$MY_LINUX"
		diff -r -x .git "$MY_LINUX" "$HOME/expected"
		[[ $kind == tarball || $(git -C "$MY_LINUX" log -2 --format=%s) == Revert*More ]]
		without_git
	done
}

# bats test_tags=slow
@test "unapply takes out a whole series that quilt has put in" {
	without_git
	quilt_in "$MY_LINUX" push -aq
	make -s unapply TREE="$MY_LINUX"
	diff -r -x .pc "$MY_LINUX" "$SMALL_BASE"
}

@test "patch and git am both take the flat folder, in name order" {
	make -s patches OUT="$HOME/flat folder"
	cd "$HOME/flat folder"
	[[ $(grep -l '^Upstream-Status: ' -- *.patch) == "$(ls -- *.patch)" ]]
	[[ $(grep '^CONFIG' gpu-load.cfg) == *HIGH_RES_TIMERS=y*FTRACE=y* && $(<README) == *"exactly Linux $MADE_ON."*TREE=* ]]

	cp -a "$SMALL_BASE" "$HOME/plain"
	for patch in *.patch; do patch -s -d "$HOME/plain" -p1 --fuzz=0 --no-backup-if-mismatch <"$patch"; done
	git -C "$MY_LINUX" am -q "$PWD"/*.patch
	[[ $(content_of "$HOME/plain") == $(patched_content) && $(content_of "$MY_LINUX") == $(patched_content) ]]
	refuses "is in the way" make -s -C "$PROJECT" patches OUT="$PWD"
}

@test "Yocto finds the flat folder's files, and Buildroot and Armbian take it after other patches" {
	folder=$HOME/meta-mine/recipes-kernel/linux/gpu-load
	make -s patches OUT="$folder"
	cd "$folder"

	# With ":=", BitBake expands THISDIR to the folder of the file that it is reading, also in an
	# included one. It then looks for each file:// entry in the folders of FILESEXTRAPATHS.
	search=$(sed -n 's/^FILESEXTRAPATHS:prepend := "\(.*\):"$/\1/p' gpu-load.inc)
	search=${search/\$\{THISDIR\}/$folder}
	found=$(sed -n 's|^SRC_URI:append = " file://\(.*\)"$|\1|p' gpu-load.inc | (cd "$search" && xargs ls -U))
	[[ $found == "$(ls -- *.patch)"$'\n'gpu-load.cfg ]]

	# Buildroot applies only what a series file names. Without one, both go by the bytes of the names.
	[[ ! -e series ]]
	others=(0200-mine.patch general-fix.patch wifi-4003-fix.patch zzz-late.patch)
	touch "${others[@]}"
	[[ $(LC_ALL=C ls -- *.patch) == "$(printf '%s\n' "${others[@]}")"* ]]
}

@test "the flat folder can be for one driver, and fitted to a tree" {
	# Uncommitted, as a build system leaves its own patches.
	make_drift
	before=$(content_of "$MY_LINUX")
	make -s patches OUT="$HOME/flat" TOPICS=etnaviv TREE="$MY_LINUX"
	[[ $(content_of "$MY_LINUX") == "$before" ]]

	run -1 grep -il '^Subject.*panthor' "$HOME"/flat/*
	for patch in "$HOME"/flat/*.patch; do patch -s -d "$MY_LINUX" -p1 --fuzz=0 <"$patch"; done
	grep -q etnaviv_sampler_init "$MY_LINUX/$ETNAVIV/etnaviv_gpu.c"
}

# bats test_tags=slow
@test "a series and patches as an editor saves them give the same tree" {
	expected=$(patched_content) subjects=$(git -C "$(make -s tree LINUX="$MY_LINUX")" log --format=%s base..)
	sed -i -E 's/^[^#].*1-.*/  & -p1  # first/; s/^[^#].*2-.*/&\t# second\n\n/' "$SERIES"
	find patches -name '*.patch' -exec sed -i -E '0,/^Subject/s/^(Subject: [^ ]* [^ ]*) /\1\n /' {} +
	find patches series -type f -exec sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' {} +

	tree=$(make -s tree LINUX="$MY_LINUX")
	[[ $(content_of "$tree") == "$expected" && $(git -C "$tree" log --format=%s base..) == "$subjects" ]]
	make -s apply TREE="$MY_LINUX"
	[[ $(content_of "$MY_LINUX") == "$expected" ]]
}

@test "what a series file cannot mean is named" {
	cp "$SERIES" "$HOME/series"
	echo "panthor/0001.patch -p0" >>"$SERIES"
	refuses "of $SERIES has more than a file name and -p1" make -s apply TREE="$MY_LINUX"
	{ cat "$HOME/series"; printf lost.patch; } >"$SERIES"
	refuses "names lost.patch, which is not in patches/" make -s apply TREE="$MY_LINUX"
}

# bats test_tags=slow
@test "a user's git settings and hooks change nothing, from a fresh clone on" {
	expected=$(patched_content) start=$(git -C "$MY_LINUX" rev-parse HEAD)
	mkdir "$HOME/hooks"
	for hook in applypatch-msg pre-applypatch pre-commit commit-msg post-merge pre-rebase; do
		ln -s /bin/false "$HOME/hooks/$hook"
	done
	for setting in diff.noprefix=true am.keepcr=true commit.gpgsign=true gpg.program=false core.autocrlf=true \
		core.hooksPath="$HOME/hooks" apply.whitespace=error format.signoff=true color.ui=always; do
		git config --global "${setting%%=*}" "${setting#*=}"
	done

	git clone -q "file://$PROJECT" "$HOME/fresh clone"
	git clone -q "$MY_LINUX" "$HOME/crlf linux"
	cd "$HOME/fresh clone"
	[[ $(content_of "$(make -s tree)") == "$expected" ]]
	make -s export
	diff -r . "$PROJECT" -x .git

	make -s apply TREE="$HOME/crlf linux"
	[[ $(git -C "$HOME/crlf linux" rev-parse 'HEAD^{tree}') == "$expected" ]]
	make -s unapply TREE="$HOME/crlf linux"
	[[ $(git -C "$HOME/crlf linux" rev-parse HEAD) == "$start" && ! $(git -C "$HOME/crlf linux" status -s) ]]
}
