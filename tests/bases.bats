#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What "make export" does to the series of the bases that name its patch files.
# shellcheck disable=SC2030,SC2031 # each test is meant to have its own variables

bats_require_minimum_version 1.5.0
load bases

SOURCE=drivers/gpu/drm

# Mainline gets the patches one, two and three. Each changes a file of its name in the middle.
# "lts" differs at the top of each file, and next to the change of "three", which it ports.
# "newer" is the same kernel as "lts", and borrows that port.
setup_file() {
	local name

	unset BASE STOCK LINUX
	export HOME=$BATS_FILE_TMPDIR/home GIT_CONFIG_NOSYSTEM=1 KERNEL_ORG=file://$BATS_FILE_TMPDIR/no-mirror
	export XDG_CACHE_HOME=$HOME/cache MY_LINUX=$HOME/linux PROJECT="$HOME/Zoë's project" MAINLINE LTS_FILES
	mkdir -p "$PROJECT/patches" "$MY_LINUX/$SOURCE"
	git config --global user.name Zoë
	git config --global user.email zoe@example.org
	cd "$PROJECT" || return
	cp -a "$BATS_TEST_DIRNAME"/../{Makefile,kunit-configs,scripts} .
	rm scripts/bases/[0-9]*
	: >series

	for name in one two three; do seq 20 >"$MY_LINUX/$SOURCE/$name"; done
	touch "$MY_LINUX/MAINTAINERS"
	echo .kunit >"$MY_LINUX/.gitignore"
	git init -q "$MY_LINUX"
	git -C "$MY_LINUX" add .
	git -C "$MY_LINUX" commit -qm Mainline
	git clone -q --bare "$MY_LINUX" "$XDG_CACHE_HOME/gpu-load/work/bases/mainline.git"
	MAINLINE=$(make -s tree)
	git -C "$MAINLINE" commit -q --allow-empty -m "The cover" -m "Topic: panthor"
	add_patch "$MAINLINE" one
	echo new >"$MAINLINE/new"
	git -C "$MAINLINE" add new
	add_patch "$MAINLINE" two
	make -s export

	sed -i 's/^1$/old/' "$MY_LINUX/$SOURCE"/*
	sed -i 's/^11$/old/' "$MY_LINUX/$SOURCE/three"
	git -C "$MY_LINUX" commit -qam Older
	add_base lts mainline
	add_patch "$MAINLINE" three
	make -s export
	add_patch "$(make -s tree BASE=lts)" three
	make -s export BASE=lts
	add_base newer mainline lts
	grep -x lts/panthor/0003-three.patch patches/newer/series
	LTS_FILES=$(files_of lts)
	cd / && cp -a "$HOME" "$HOME.saved"
}

# Work trees hold absolute paths, so each test starts in the same folder.
export BATS_NO_PARALLELIZE_WITHIN_FILE=true
setup() {
	rm -rf "$HOME" && cp -a "$HOME.saved" "$HOME" && cd "$PROJECT" || return
}

add_patch() {
	sed -i 's/^10$/ten/' "$1/$SOURCE/$2"
	git -C "$1" commit -qam "$2"
}

# rework TREE TODO_EDIT: an interactive rebase.
rework() { GIT_SEQUENCE_EDITOR="sed -i '$2'" git -C "$1" rebase -qi base; }

# amend TREE PATCH SED_SCRIPT
amend() {
	sed -i "$3" "$1/$SOURCE/$2"
	git -C "$1" commit -qam "fixup! $2"
	GIT_SEQUENCE_EDITOR=true git -C "$1" rebase -qi --autosquash base
}

files_of() { git -C "$(make -s tree BASE="$1")" rev-parse 'HEAD^{tree}'; }

both_have() {
	local base

	for base in lts newer; do
		[[ $(files_of $base) == "$1" ]]
		make -s export BASE=$base
	done
}

@test "a dropped patch stays in the other series, as one file" {
	rework "$MAINLINE" '/ one$/d'
	make -s export

	[[ $(find patches -name '*-one.patch') == patches/lts/panthor/0001-one.patch ]]
	grep -x panthor/0001-two.patch patches/lts/series
	BASE=lts scripts/check/drift.sh
	BASE=newer scripts/check/drift.sh
	both_have "$LTS_FILES"
}

@test "a new subject and a new topic name reach the other series" {
	rework "$MAINLINE" '/ one$/a x git commit -q --amend -m first'
	make -s export
	grep -x panthor/0001-first.patch patches/newer/series
	both_have "$LTS_FILES"

	rework "$MAINLINE" '/ The cover/a x git commit -q --amend --allow-empty -m Cover -m "Topic: mali"'
	make -s export
	grep -x mali/0001-first.patch patches/newer/series
	both_have "$LTS_FILES"
}

@test "an added patch leaves the other series as they were, and fails their drift check" {
	rework "$MAINLINE" '/ The cover/a x echo >>MAINTAINERS && git commit -qam zero'
	make -s export

	run -1 env BASE=newer scripts/check/drift.sh
	[[ $output == *"0001-zero.patch is new"* ]]
	both_have "$LTS_FILES"
}

@test "a change that applies reaches the other series" {
	amend "$MAINLINE" one s/ten/TEN/
	make -s export

	grep -x TEN "$(make -s tree BASE=newer)/$SOURCE/one"
	BASE=newer scripts/check/drift.sh
	both_have "$(files_of lts)"
}

@test "a change that does not apply is left for a port, and fails the drift check until then" {
	amend "$MAINLINE" one 's/^2$/two/'
	make -s export

	run -1 env BASE=lts scripts/check/drift.sh
	[[ $output == *"0001-one.patch is new or has changed"* ]]
	both_have "$LTS_FILES"
}

@test "a base that does not download keeps the old version of a changed patch" {
	rm -rf "$XDG_CACHE_HOME"/gpu-load/work/{bases/newer.git,*/newer}
	amend "$MAINLINE" one s/ten/TEN/
	make -s export

	grep -x newer/panthor/0001-one.patch patches/newer/series
	grep -x +ten patches/newer/panthor/0001-one.patch
}

@test "unexported work on another base can still be exported" {
	lts=$(make -s tree BASE=lts)
	amend "$lts" one s/ten/TEN/
	amend "$lts" three s/ten/Ten/
	amend "$MAINLINE" one s/ten/TEN/
	rework "$MAINLINE" '/ two$/d'
	make -s export
	make -s export BASE=lts

	grep -x panthor/0001-one.patch patches/lts/series
	grep -x +Ten patches/lts/panthor/0003-three.patch
	both_have "$(git -C "$lts" rev-parse 'HEAD^{tree}')"
}

@test "a port that its base drops stays in the series that borrowed it" {
	rework "$(make -s tree BASE=lts)" '/ three$/d'
	make -s export BASE=lts

	[[ $(files_of newer) == "$LTS_FILES" ]]
	BASE=newer scripts/check/drift.sh
}
