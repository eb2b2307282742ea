# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Gives each test a copy of the project and a small kernel tree of its own, both
# below a path with a space and an accent.

# Once for each file: the parts of the base that the series and its scripts use.
setup_file() {
	local project=$BATS_TEST_DIRNAME/.. base

	base=$("$project/scripts/queue/base.sh")
	export SMALL_BASE=$BATS_FILE_TMPDIR/base
	mkdir "$SMALL_BASE"
	git -C "$base" archive HEAD .git{attributes,ignore} COPYING CREDITS Kbuild MAINTAINERS Makefile README \
		Documentation/gpu/{drivers,drm-usage-stats}.rst Documentation/gpu/pan\*.rst \
		Documentation/ABI/testing/sysfs-driver-pan\* drivers/gpu/drm/{etnaviv,panthor} \
		include/uapi/drm scripts/get_maintainer.pl arch/Kconfig {fs,init,ipc,kernel,lib}/Makefile |
		tar -x -C "$SMALL_BASE"
}

setup() {
	local home="$BATS_TEST_TMPDIR/Zoë's files"

	unset STOCK LINUX
	# shellcheck source=scripts/bases/mainline.conf
	. "$BATS_TEST_DIRNAME/../scripts/bases/${BASE:-mainline}.conf"
	export HOME=$home XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache GIT_CONFIG_NOSYSTEM=1
	export XDG_STATE_HOME=$BATS_TEST_TMPDIR/state
	export PROJECT=$home/project MY_LINUX="$home/my linux"
	# No test downloads a base.
	export KERNEL_ORG=file://$BATS_TEST_TMPDIR/no-mirror
	mkdir -p "$PROJECT"
	git config --global user.name "Müller, Zoë"
	git config --global user.email zoe@example.org
	git config --global init.defaultBranch main

	cp -a "$BATS_TEST_DIRNAME"/../{.gitattributes,Makefile,MAINTAINERS.snippet,series} \
		"$BATS_TEST_DIRNAME"/../{kernel,kunit-configs,packaging,patches,scripts} "$PROJECT/"
	cp -a "$SMALL_BASE" "$MY_LINUX"
	commit_all "$PROJECT"
	commit_all "$MY_LINUX"
	# In place of the download, for three-way merges.
	git clone -q --bare "$MY_LINUX" "$XDG_STATE_HOME/gpu-load/bases/${BASE:-mainline}.git"
	ln -s "${BASE:-mainline}.git" "$XDG_STATE_HOME/gpu-load/bases/linux-$MADE_ON.git"
	cd "$PROJECT" || return
}

commit_all() {
	git init -q "$1"
	git -C "$1" add -Af
	git -C "$1" commit -qm "${2:-Start}"
}

# The hash of a folder's files, whether or not they are committed.
content_of() {
	local store

	store=$(mktemp -d -p "$BATS_TEST_TMPDIR")
	git init -q --bare "$store"
	(cd "$1" && git -c core.autocrlf=false --git-dir="$store" --work-tree=. add -Af -- . ':!.pc' ':!.kunit' ':!.gpu-load' &&
		git --git-dir="$store" write-tree)
}

# quilt_in TREE ARG...
quilt_in() {
	(cd "$1" && QUILT_PATCHES=$PROJECT/patches QUILT_SERIES=$PROJECT/$SERIES quilt --quiltrc - "${@:2}")
}

# refuses TEXT COMMAND...: the command fails, says TEXT and leaves the kernel tree alone.
refuses() {
	local before head output

	before=$(content_of "$MY_LINUX") head=$(git -C "$MY_LINUX" rev-parse HEAD 2>&1 || true)
	if output=$("${@:2}" 2>&1); then
		echo "it did not fail: $output"
		return 1
	fi
	echo "$output"
	[[ $output == *"$1"* ]]
	[[ $(content_of "$MY_LINUX") == "$before" ]]
	[[ $(git -C "$MY_LINUX" rev-parse HEAD 2>&1) == "$head" ]]
}

# Changes a line of the base that the series changes too.
make_conflict() {
	sed -i 's/drm_dev_unregister(drm);/& \/* moved *\//' \
		"$MY_LINUX/drivers/gpu/drm/etnaviv/etnaviv_drv.c"
	commit_all "$MY_LINUX" "Conflict"
}
