#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Takes the series to a whole tree of the kernel line OTHER_LINE: with "make apply",
# and with "make rebase" there and back, past a conflict. Then builds that kernel
# and runs the system tests on it. Prints TAP.
# shellcheck disable=SC2317 # check() calls the functions
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/lib/kernel-source.sh"
. "$SCRIPTS/check/tap.sh"

other=$WORK/bases/linux-$OTHER_LINE project=$AREA/other-project
conflicted=drivers/gpu/drm/etnaviv/etnaviv_drv.c
base=$("$SCRIPTS/queue/base.sh")
patched=$(git -C "$("$SCRIPTS/queue/tree.sh")" rev-parse 'refs/gpu-load/exported^{tree}')
lock "$other"
make_scratch
without_git_settings
export GIT_EDITOR=true

if [[ ! -d $other ]]; then
	"$SCRIPTS/queue/download-kernel.sh" "$OTHER_LINE" "$SUITE" "$SCRATCH/linux"
	git -C "$SCRATCH/linux" init -q
	git -C "$SCRATCH/linux" -c core.bigFileThreshold=1 -c core.compression=1 add -Af
	git -C "$SCRATCH/linux" -c gc.auto=0 commit -qm "Linux $OTHER_LINE"
	git -C "$SCRATCH/linux" tag release
	mv "$SCRATCH/linux" "$other"
fi
git -C "$other" reset -q --hard release

# A copy, since the exports rewrite the patches. Its path stays, and with it its builds.
mkdir -p "$project"
rsync -a --delete --exclude=.git "$ROOT/" "$project/"
cd "$project"
# shellcheck disable=SC2016 # the inner shell expands it
work=$(LINUX=$other bash -c '. scripts/lib.sh && echo "$KERNEL"')
LINUX=$other scripts/queue/tree.sh --base-only
git -C "$work" rebase --abort 2>/dev/null || true
git -C "$work" reset -q --hard refs/gpu-load/exported
git -C "$work" config gpu-load.queue stale

applies_and_unapplies() {
	make -s apply TREE="$other"
	git -C "$other" rev-parse 'HEAD^{tree}' >"$SCRATCH/applied"
	make -s unapply TREE="$other"
	git -C "$other" diff --exit-code release
}

# A rebase stops where the kernel has changed the next line. The patch still fits with less context.
finish_rebase() {
	while [[ $(git -C "$work" ls-files -u) ]]; do
		git -C "$work" read-tree --reset -u HEAD
		git -C "$work" show REBASE_HEAD | git -C "$work" apply --index -C2
		git -C "$work" rebase --continue >&2 || true
	done
}

rebase_gives_the_same() {
	make -s rebase LINUX="$other" || finish_rebase
	make -s export LINUX="$other"
	[[ $(git -C "$work" rev-parse 'HEAD^{tree}') == "$(<"$SCRATCH/applied")" ]]
}

# The base gets a change to a line that the series replaces. The series' side is
# taken, as a person would in an editor.
rebase_back_past_a_conflict() {
	git -C "$other" fetch -q "$base" HEAD
	git -C "$other" reset -q --hard FETCH_HEAD
	sed -i 's|drm_dev_unregister(drm);|& /* moved */|' "$other/$conflicted"
	git -C "$other" commit -qam Conflict
	if make -s rebase LINUX="$other" 2>"$SCRATCH/out"; then die "there was no conflict"; fi
	grep -qx "$conflicted" "$SCRATCH/out"

	sed -i '/^<<<<<<< /,/^=======$/d; /^>>>>>>> /d' "$work/$conflicted"
	git -C "$work" add -u
	git -C "$work" rebase --continue >&2 || finish_rebase
	make -s export LINUX="$other"
	[[ $(git -C "$work" rev-parse 'HEAD^{tree}') == "$patched" ]]
}

check "make apply and unapply on Linux $OTHER_LINE" applies_and_unapplies
check "make rebase gives the same kernel" rebase_gives_the_same
check "it builds, and passes the system tests" env LINUX="$other" scripts/check/system-tests.sh
check "make rebase back to Linux $KERNEL_LINE stops at a conflict, and then gives the series again" \
	rebase_back_past_a_conflict
end_checks
