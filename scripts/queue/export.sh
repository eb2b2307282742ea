#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Writes the work tree's commits back to the project, and takes them to the other bases.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/lib/kernel-source.sh"
. "$SCRIPTS/lib/work-tree.sh"

refuse_to_overwrite_edits() {
	[[ $(git -C "$ROOT" status --porcelain -- kernel 2>/dev/null) ]] || return 0
	"$SCRIPTS/queue/render-queue.sh" refs/gpu-load/exported "$SCRATCH/old"
	diff -rq kernel "$SCRATCH/old/kernel" >&2 || diff -rq kernel "$SCRATCH/new/kernel" >/dev/null ||
		die "kernel/ has edits that this would overwrite. It is only a copy: make them in $KERNEL"
}

[[ $STOCK$CORES == 00 ]] || die "only the whole series can be exported; leave STOCK=1 and CORES=1 out"
"$SCRIPTS/queue/tree.sh" >/dev/null
git -C "$KERNEL" symbolic-ref -q HEAD >/dev/null ||
	die "$KERNEL is on no branch; finish or abort the rebase there first"
git -C "$KERNEL" merge-base --is-ancestor base HEAD ||
	die "the commits in $KERNEL are not on top of its base; run 'make rebase' again"
[[ ! $(git -C "$KERNEL" status --porcelain) ]] ||
	say "Uncommitted changes in $KERNEL stay there, and are not exported"

make_scratch
cd "$ROOT"
"$SCRIPTS/queue/render-queue.sh" HEAD "$SCRATCH/new"
[[ $FOLLOWS ]] || refuse_to_overwrite_edits

# From here on it takes a moment, and must not stop half way.
trap '' INT TERM
series_mails | sed 's|^|patches/|' | { grep "^$QUEUE/" || true; } | xargs -r -d '\n' rm -f
[[ $FOLLOWS ]] || rm -rf kernel
cp -r "$SCRATCH/new/." .
find patches -type d -empty -delete
[[ $LINUX ]] || sed -i "s/^MADE_ON=.*/MADE_ON=$(kernel_version "$KERNEL")/" "scripts/bases/$BASE.conf"
mark_in_step
say "Exported $(series_patches | wc -l) patches"
trap - INT TERM

status=0
for base in $(BASE=${FOLLOWS:-$BASE} followers); do env BASE="$base" LINUX= "$SCRIPTS/queue/follow.sh" || status=1; done
# Whoever moves the series to a tree of their own has not set out to keep the others.
[[ $LINUX ]] || exit $status
