#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: base.sh [--newest|--made-on]
# Prints the path of a git repository whose HEAD is the base kernel. Downloads
# and imports the line's newest release the first time, and again with --newest.
# With --made-on, it is the very release on which the series was made.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/lib/kernel-source.sh"

# import SOURCE REPOSITORY: makes it the HEAD. The same source always gives the same commit.
import() {
	local git=(git --git-dir="$2" --work-tree="$1") version commit

	version=$(kernel_version "$1")
	say "Importing Linux $version into git (about a minute)"
	export GIT_{AUTHOR,COMMITTER}_DATE="@1700000000 +0000" GIT_INDEX_FILE=$SCRATCH/index
	# Stream into one pack; 90,000 loose objects take far longer.
	(cd "$1" && "${git[@]}" -c core.bigFileThreshold=1 -c core.compression=1 add -Af)
	commit=$("${git[@]}" commit-tree -m "Linux $version" "$("${git[@]}" write-tree)")
	# Work trees borrow their objects from here, so the log keeps every older release.
	"${git[@]}" config gc.reflogExpireUnreachable never
	"${git[@]}" config gc.reflogExpire never
	"${git[@]}" update-ref --create-reflog HEAD "$commit"
	"${git[@]}" config gpu-load.imported true
}

"$SCRIPTS/queue/move-out-of-cache.sh"
repository=$STATE/bases/$BASE.git release=$KERNEL_LINE
if [[ $LINUX ]]; then
	require_kernel_tree "$LINUX"
	if [[ -e $LINUX/.git ]]; then
		echo "$LINUX"
		exit
	fi
	repository=$STATE/bases/$(short_hash <<<"$LINUX").git
elif [[ ${1:-} == --made-on && $(git -C "$repository" log -1 --format=%s 2>/dev/null) != "Linux $MADE_ON" ]]; then
	repository=$STATE/bases/linux-$MADE_ON.git release=$MADE_ON
fi

lock "$repository"
if [[ ! -d $repository || ${1:-} == --newest && ! $LINUX ]]; then
	make_scratch
	[[ $LINUX ]] || "$SCRIPTS/queue/download-kernel.sh" "$release" "$SUITE" "$SCRATCH/source"
	without_git_settings
	if [[ -d $repository ]]; then
		import "$SCRATCH/source" "$repository"
	else
		rm -rf "$repository.part"
		git init -q --bare -b import "$repository.part"
		import "${LINUX:-$SCRATCH/source}" "$repository.part"
		mv "$repository.part" "$repository"
	fi
fi
echo "$repository"
