#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# make apply and unapply lose no work, whatever happens during and between them.

bats_require_minimum_version 1.5.0
load toy

FIXTURES=$BATS_TEST_DIRNAME/first-release

# Writes the command "pause", which waits for resume() the first time that it runs.
make_pause() {
	install -D /dev/stdin "$BATS_TEST_TMPDIR/bin/pause" <<-EOF
		#!/bin/sh
		! mkdir '$BATS_TEST_TMPDIR/paused' 2>/dev/null || timeout --foreground 60 cat '$BATS_TEST_TMPDIR/resume'
	EOF
	mkfifo "$BATS_TEST_TMPDIR/resume"
	PATH=$BATS_TEST_TMPDIR/bin:$PATH
}

resume() { : <>"$BATS_TEST_TMPDIR/resume"; }

# pause_before PROGRAM TEXT: when it runs with that text in its arguments.
pause_before() {
	make_pause
	install /dev/stdin "$BATS_TEST_TMPDIR/bin/$1" <<-EOF
		#!/bin/sh
		case \$* in *'$2'*) pause ;; esac
		exec $(command -v "$1") "\$@"
	EOF
}

await() {
	for _ in {1..600}; do if "$@"; then return; else sleep 0.1; fi; done
	false
}

# start ARG...: runs make as a terminal would, up to the pause. Sets "job".
start() {
	setsid env --default-signal=INT make -sC "$PROJECT" "$@" &>"$HOME/out" 3>&- &
	job=$!
	await test -d "$BATS_TEST_TMPDIR/paused"
	sleep 0.1
}

# stable_takes PATCH...: on a new branch "stable".
stable_takes() {
	git checkout -qb stable "$(git rev-list --max-parents=0 HEAD)"
	git am -q "$@"
	git checkout -q main
}

@test "a commit that is made while apply runs stays" {
	pause_before git "bundle create"
	start apply
	echo mine >mine.c
	commit_all Mine
	resume
	wait "$job" || grep "changed meanwhile; nothing was changed" "$HOME/out"
	[[ -f mine.c && $(git log --format=%s) == *Mine* && ! $(git status --porcelain) ]]

	project apply
	project unapply
	[[ $(git log -1 --format=%s) == Mine ]]
}

@test "without git, an edit that is made while apply runs stays" {
	rm -rf .git
	pause_before git " am "
	start apply
	echo mine >>"$DRIVER/drv.c"
	resume
	wait "$job" || grep "changed meanwhile; nothing was changed" "$HOME/out"
	grep -x mine "$DRIVER/drv.c"
}

two_at_once() {
	pause_before git "bundle create"
	start apply TOPICS=etnaviv
	project apply TOPICS=panthor &>"$HOME/second" 3>&- &
	await grep -qE 'Waiting|Applied' "$HOME/second"
	resume
	wait "$job"
	wait $!
	same_as "$PATCHED"
	project unapply
	same_as "$STOCK_TREE"
}

@test "two applies at once both take effect in git" { two_at_once; }

@test "two applies at once both take effect without git" {
	rm -rf .git
	two_at_once
}

@test "a fix that a rebase brings from stable outlasts an upgrade and unapply" {
	project apply
	stable_takes "$PROJECT"/patches/etnaviv-fixes/*leak.patch
	git rebase -q stable
	cp -a "$TREE" "$HOME/copy"
	run -0 project unapply
	[[ $output == *"Keeping the part of the series"* ]]
	git diff --exit-code stable

	toy_series newer
	run -0 project apply TREE="$HOME/copy"
	[[ $output == *"Skipped, as the tree has it: etnaviv-fixes/0001-Fix-a-leak.patch"* ]]
	project unapply TREE="$HOME/copy"
	git -C "$HOME/copy" diff --exit-code stable
}

@test "so does one that comes after an upgrade of a branch with later commits" {
	toy_series old
	project apply
	sed -i 's/^line 40$/mine/' "$DRIVER/drv.c"
	commit_all Mine
	toy_series new
	project apply
	stable_takes "$PROJECT"/patches/etnaviv-security/*hole.patch
	git branch merging
	git rebase -q stable
	git checkout -q merging
	git merge -q --no-edit stable

	for branch in main merging; do
		git checkout -q $branch
		diff -r -x .git -I '^mine$\|^line 40$' "$PATCHED" .
		project unapply
		[[ $(git diff -U0 stable | grep '^[-+][a-z]') == $'-line 40\n+mine' ]]
	done
}

@test "so does one that only a tag names, seen from another work tree" {
	project apply
	stable_takes "$PROJECT"/patches/etnaviv-fixes/*race.patch
	git rebase -q stable
	git tag release stable
	git branch -qD stable
	git worktree add -q --detach "$HOME/linked"
	project unapply TREE="$HOME/linked"
	git -C "$HOME/linked" diff --exit-code release
}

@test "so does one in a release that is unpacked over a tree without git" {
	rm -rf .git
	project apply
	sed 's/^line 5$/secure/' "$STOCK_TREE/$DRIVER/drv.c" >"$DRIVER/drv.c"
	run -2 project unapply
	[[ $output == *"has lost a part of the series"* ]]
	grep -x secure "$DRIVER/drv.c"
}

@test "so does a whole topic that another committer took, with no branch left to tell" {
	project apply TOPICS=etnaviv-security
	GIT_COMMITTER_EMAIL=stable@example.org stable_takes "$PROJECT"/patches/etnaviv-security/*hole.patch
	git rebase -q stable
	git branch -qD stable
	run -2 project unapply
	[[ $output == *"lacks what 'make apply' put in"* ]]
	grep -x secure "$DRIVER/drv.c"
}

@test "so does a fix that a merge brings" {
	project apply
	stable_takes "$PROJECT"/patches/etnaviv-fixes/*race.patch
	git merge -q --no-edit stable
	project unapply
	git diff --exit-code stable
}

@test "unapply does not bring back a change of stable's that the user has undone" {
	project apply
	git checkout -qb stable HEAD~5
	sed -i 's/^line 50$/regression/' "$DRIVER/drv.c"
	commit_all Regression
	git rebase -q stable main
	git revert --no-edit stable
	project unapply
	same_as "$STOCK_TREE"
}

@test "records of other branches and earlier applies do not mislead unapply" {
	git branch other
	project apply TOPICS=etnaviv-fixes
	project apply
	git branch backup
	git commit -q --amend -m Reworded
	git checkout -q other
	project apply TOPICS=panthor

	for branch in main other backup; do
		git checkout -q $branch
		project unapply
		same_as "$STOCK_TREE"
	done
}

@test "in a fresh clone, an earlier release is upgraded or taken out, and the fixes stay" {
	toy_series old
	project apply
	toy_series new
	stable_takes "$PROJECT"/patches/etnaviv-*/*-Close*.patch "$PROJECT"/patches/etnaviv-*/*-Fix*.patch
	git clone -q . "$HOME/upgraded"
	git clone -q . "$HOME/reverted"

	project unapply TREE="$HOME/reverted"
	git -C "$HOME/reverted" diff --exit-code origin/stable
	[[ $(git -C "$HOME/reverted" rev-parse HEAD^) == "$(git rev-parse HEAD)" ]]

	TREE=$HOME/upgraded
	for _ in first again; do
		git -C "$TREE" reset -q --hard origin/main
		project apply TOPICS=panthor
		same_as "$PATCHED"
	done
	rm -r "$TREE/.git/gpu-load"
	project unapply
	git -C "$TREE" diff --exit-code origin/stable
}

@test "a patch that was dropped from the middle, or one driver's restored files, stop unapply" {
	project apply
	git rebase -q --onto HEAD~2 HEAD~1
	run -2 project unapply

	git reset -q --hard HEAD~4
	rm -rf .git
	project apply
	cp -r "$STOCK_TREE/$DRIVER" drivers/gpu/drm/
	run -2 project unapply
	[[ $output == *"has lost a part"* && -f $DRIVER/load.c ]]
}

@test "in a clone without history, unapply leaves the fixes" {
	git clone -q --depth 1 "file://$PATCHED" "$HOME/shallow"
	project apply TOPICS="etnaviv-security etnaviv-fixes"
	project unapply TREE="$HOME/shallow"
	same_as "$HOME/shallow"
}

@test "after a reset that drops the last patches, both commands go on" {
	for steps in unapply "apply unapply"; do
		project apply
		git reset -q --hard HEAD~2
		for step in $steps; do project "$step"; done
		[[ $(git log --format=%s) == Start ]]
	done
}

@test "after the tarball has been unpacked again, both commands go on" {
	rm -rf .git
	for steps in unapply "apply unapply"; do
		toy_series old
		project apply
		toy_series new
		project apply
		cp -r "$STOCK_TREE/." .
		for step in $steps; do project "$step"; done
		diff -r "$STOCK_TREE" .
	done
}

@test "a sparse clone without blobs, a SHA-256 repository and a linked driver get the series, and lose it" {
	git config uploadpack.allowFilter true
	git clone -q --filter=blob:none --sparse "file://$PWD" "$HOME/sparse"
	git -C "$HOME/sparse" sparse-checkout set "$DRIVER"
	cp -a "$STOCK_TREE" "$HOME/sha256"
	(cd "$HOME/sha256" && git init -q --object-format=sha256 && git add -A && git commit -qm Start)
	cp -a "$STOCK_TREE" "$HOME/linked"
	mv "$HOME/linked/$DRIVER" "$HOME/driver"
	ln -s "$HOME/driver" "$HOME/linked/$DRIVER"

	for TREE in "$HOME"/{sparse,sha256,linked}; do
		project patches OUT="$TREE.flat"
		project apply
		diff -r "$PATCHED/$DRIVER/" "$TREE/$DRIVER/"
		project unapply
		diff -r "$STOCK_TREE/$DRIVER/" "$TREE/$DRIVER/"
	done

	cd "$TREE" && commit_all Link
	run -2 project apply
	[[ $output == *"etnaviv is a link"*"make patches"* ]]
}

@test "patches are fitted to a checkout with Windows line ends" {
	git -c core.autocrlf=true clone -q . "$HOME/crlf"
	project patches OUT="$HOME/flat" TREE="$HOME/crlf"
	git am -q "$HOME"/flat/*.patch
	same_as "$PATCHED"
}

@test "Ctrl-C while git writes the files leaves a tree that both commands take" {
	make_pause
	git config filter.slow.smudge 'pause; cat'
	echo 'load.c filter=slow' >.git/info/attributes
	start apply
	kill -INT -- "-$job"
	resume
	wait "$job" || true
	git reset -q --hard
	[[ ! $(git status --porcelain) ]]
	project unapply
	same_as "$STOCK_TREE"
	project apply
}

@test "so does a full disk, after the advised git reset" {
	# shellcheck disable=SC2016 # the inner shell expands it
	run -0 unshare -rm sh -ec 'mount -t tmpfs -o size=32k none "$1"; git reset -q --hard
		if make -sC "$PROJECT" apply; then exit 1; fi
		make -sC "$PROJECT" apply 2>&1 | grep "then writes them"
		mount -o remount,size=1m "$1"; git reset -q --hard
		diff -r -x .git "$PATCHED" .
		make -sC "$PROJECT" unapply; diff -r -x .git "$STOCK_TREE" .
		make -sC "$PROJECT" apply' - "$DRIVER"
	[[ $output == *"'git reset --hard' then writes them"* ]]
}

@test "a folder that cannot be written stops apply before it changes anything" {
	chmod a-w drivers/gpu/drm/panthor
	for _ in git plain; do
		# As another user, in case the tests run as root.
		run -2 unshare --map-user=1 --map-group=1 make -sC "$PROJECT" apply
		[[ $output == *"panthor is not writable"* ]]
		same_as "$STOCK_TREE"
		rm -rf .git
	done
	chmod u+w drivers/gpu/drm/panthor
}

@test "a shallow clone and a detached work tree get the series, and lose it again" {
	git commit -q --allow-empty -m Second
	git clone -q --depth 1 "file://$PWD" "$HOME/shallow"
	git worktree add -q --detach "$HOME/linked"
	for TREE in "$HOME"/{shallow,linked}; do
		project apply
		same_as "$PATCHED"
		project unapply
		[[ $(git -C "$TREE" log -1 --format=%s) == Second && ! $(git -C "$TREE" status --porcelain) ]]
	done
}

# kill_between_renames COMMAND
kill_between_renames() {
	pause_before mv panthor/drv.c
	start "$1"
	kill -KILL -- "-$job"
	wait "$job" || true
	run -1 same_as "$PATCHED"
	run -1 same_as "$STOCK_TREE"
	[[ ! $(find drivers -name '*gpu-load*') ]]
}

@test "without git, an apply that is killed between two renames can be run again" {
	rm -rf .git
	kill_between_renames apply
	project apply
	same_as "$PATCHED"
	project unapply
	diff -r "$STOCK_TREE" .
}

@test "so can an unapply after an upgrade" {
	rm -rf .git
	toy_series old
	project apply
	toy_series new
	project apply
	kill_between_renames unapply
	project unapply
	diff -r "$STOCK_TREE" .
}

# first_release git|plain: the tree as the first release's "make apply" left it.
first_release() {
	git fetch -q "$FIXTURES/tree.bundle" main
	git reset -q --hard FETCH_HEAD
	if [[ $1 == git ]]; then
		install -D "$FIXTURES/git-record.bundle" .git/gpu-load/1.bundle
	else
		rm -rf .git
		install -D "$FIXTURES/plain-record.bundle" .gpu-load/1.bundle
	fi
	grep "old load" "$DRIVER/drv.c"
}

@test "what the first release applied is taken out, with git and without" {
	first_release git
	project unapply
	[[ $(git log --format=%s) == Start ]]
	same_as "$STOCK_TREE"

	first_release plain
	project unapply
	diff -r "$STOCK_TREE" .
}

@test "what the first release applied is upgraded, with git and without" {
	for kind in git plain; do
		first_release $kind
		run -0 project apply TOPICS=panthor
		[[ $output == *"Applied 5 patches"*"in place of the earlier ones" ]]
		same_as "$PATCHED"
		[[ $kind == plain || $(git rev-list --count HEAD) == 6 ]]
		project unapply
		same_as "$STOCK_TREE"
	done
}

@test "the first release's record spares stable's fix too, when git has pruned the old commits" {
	first_release git
	stable_takes "$PROJECT"/patches/etnaviv-security/*hole.patch
	git rebase -q stable
	rm .git/{ORIG,FETCH}_HEAD
	git reflog expire --expire=now --all
	git gc -q --prune=now
	project unapply
	git diff --exit-code stable
}

@test "an upgrade keeps later commits, and changes nothing if it conflicts" {
	toy_series old
	project apply
	toy_series new
	echo mine >"$DRIVER/a-new.c"
	run -2 project apply
	[[ $output == *"a-new.c: already exists"* && $(git log -1 --format=%s) == "Report the time" ]]
	git diff --exit-code HEAD

	mv "$DRIVER/a-new.c" mine.c
	commit_all Mine
	project apply
	[[ $(git log -7 --format='%s by %an') == "Update the"*"by Müller, Zoë"*Mine*"time by Toy"* ]]
	diff -r -x .git -x mine.c "$PATCHED" .
	project unapply
	diff -r -x .git -x mine.c "$STOCK_TREE" .
	[[ -f mine.c ]]
	run -2 project unapply
}

@test "a patch is skipped where a note says that the tree does not need it" {
	sed -i "s|^---$|&\nSkip-if: include/slab.h has new alloc(|" "$PROJECT"/patches/etnaviv-security/*hole.patch
	sed -i "s|^---$|&\nSkip-if: $DRIVER/racy.c lacks thread|" "$PROJECT"/patches/etnaviv-fixes/*race.patch
	rm -rf .git
	install -D /dev/stdin include/slab.h <<<"void *new alloc(void);"

	for command in "patches OUT=../flat" "dkms OUT=../debs" apply; do
		# shellcheck disable=SC2086 # the words are arguments
		run -0 project $command
		[[ $output == *"does not need it (include/slab.h has new alloc(): etnaviv-security/"* ]]
		[[ $output == *"does not need it ($DRIVER/racy.c lacks thread): etnaviv-fixes/"* ]]
	done
	run -1 grep -r 'secure$\|no race' "$DRIVER" "$HOME/flat"

	rm -r include
	echo thread >"$DRIVER/racy.c"
	project apply
	diff "$PATCHED/$DRIVER/drv.c" "$DRIVER/drv.c"

	sed -i 's/ lacks / wants /' "$PROJECT"/patches/etnaviv-fixes/*race.patch
	run -2 project apply
	[[ $output == *"race.patch: write 'Skip-if: FILE has TEXT'"* ]]
}

# picks VERSION SERIES tested|untested [ARG]
picks() {
	toy_kernel "$HOME/$1"
	printf 'VERSION = %s\nPATCHLEVEL = %s\nSUBLEVEL = 1\n' "${1%.*}" "${1#*.}" >"$HOME/$1/Makefile"
	said=$(project apply TREE="$HOME/$1" TOPICS=panthor "${@:4}" 2>&1)
	[[ $said == *"series for Linux $2 to Linux $1.1"* ]]
	if [[ $said == *"is not tested on Linux $1"* ]]; then [[ $3 == untested ]]; else [[ $3 == tested ]]; fi
}

@test "apply picks the series by the tree's version unless BASE is given, and says what is not tested" {
	for base in 6.12 6.18; do install -D "$PROJECT/series" "$PROJECT/patches/$base/series"; done
	picks 6.6 6.12 untested
	picks 6.12 6.12 tested
	picks 6.13 6.18 untested
	picks 6.18 6.18 tested
	picks 7.2 7.3 tested
	picks 7.3 7.3 tested
	picks 7.10 7.3 untested
	picks 7.4 6.12 untested BASE=6.12
}

@test "a patch may lack its last newline, and one that is cut short is named" {
	truncate -s -1 "$PROJECT"/patches/etnaviv-fixes/*race.patch
	project patches OUT="$HOME/flat" TREE=
	git am -q "$HOME"/flat/*.patch
	same_as "$PATCHED"
	git reset -q --hard HEAD~5
	project apply
	same_as "$PATCHED"

	sed -i '$d' "$PROJECT"/patches/etnaviv-fixes/*race.patch
	run -2 project patches OUT="$HOME/cut" TREE=
	[[ $output == *"race.patch is damaged"* && ! -e $HOME/cut ]]
}

@test "a patch whose mail header is damaged is named, and not left out" {
	sed -i '1s/^/Pasted here:\n\n/' "$PROJECT"/patches/etnaviv-fixes/*race.patch
	run -2 project apply
	[[ $output == *"race.patch lacks a From or a Subject line"* ]]
	same_as "$STOCK_TREE"
}
