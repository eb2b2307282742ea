# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153,SC2154 # it shares variables with lib.sh and its callers
# Fits the series to a kernel tree. That happens in $SCRATCH/fit, a repository with
# only the files that the series touches, so the tree itself is merely read.
. "$SCRIPTS/board/choose.sh"

declare -A original present
fit_git() { (without_git_settings && git -C "$SCRATCH/fit" "$@"); }
conflicts() { fit_git diff --name-only --diff-filter=U | sed 's/^/  /'; }
apply_exactly() { fit_git am -q --whitespace=nowarn <"$(mail_of "$1")" &>/dev/null || { fit_git am --quit && false; }; }

make_scratch
mkdir "$SCRATCH"/{fit,mails}
fit_git init -q

# add_blobs REPOSITORY: of the lines "HASH MODE PATH". They go by content, since that
# repository may use another kind of hash, or have to fetch them first.
add_blobs() {
	{
		printf 'commit refs/blobs\ncommitter - <-> 0 +0000\ndata 0\n'
		sed 's/ [0-9]* /&inline /' | git -C "$1" cat-file --batch=$'M %(rest)\ndata %(objectsize)'
	} | fit_git fast-import --quiet --force || die "git cannot read the files of $1"
	fit_git ls-tree -r refs/blobs | fit_git update-index --index-info
}

# snapshot FOLDER [COMMIT]: checks out a commit of the "paths" in FOLDER or its COMMIT, and prints it.
snapshot() {
	local path format='%(objectname) %(objectmode) %(path)'

	fit_git read-tree --reset -u "$(fit_git mktree </dev/null)"
	if [[ ${2:-} ]]; then
		git -C "$1" ls-tree --format="$format" "$2" -- "${paths[@]}" | add_blobs "$1"
	else
		for path in "${paths[@]}"; do [[ ! -f $1/$path ]] || echo "$path"; done | sort -u |
			(cd "$1" && xargs -rd '\n' cp -L --parents -t "$SCRATCH/fit")
		chmod -R u+w "$SCRATCH/fit/"*
		fit_git -c core.autocrlf="${autocrlf:-input}" -c core.safecrlf=false add -Af
		# The files that a sparse checkout leaves out.
		[[ ! -e $1/.git ]] || git -C "$1" ls-files -ts -- "${paths[@]}" |
			awk '$1 == "S" { print $3, $2, $5 }' | add_blobs "$1"
	fi
	fit_git checkout -qf "$(fit_git commit-tree -m Snapshot "$(fit_git write-tree)")"
	fit_git rev-parse HEAD
}

# revert_if_whole COMMIT: in the index, and only if all that it changed is there.
revert_if_whole() {
	local with without

	with=$(fit_git write-tree)
	fit_git revert -n "$1" &>/dev/null && without=$(fit_git write-tree) &&
		fit_git cherry-pick -n "$1" &>/dev/null && [[ $(fit_git write-tree) == "$with" ]] || without=$with
	fit_git read-tree --reset -u "$without"
	[[ $without != "$with" ]]
}

# find_present COMMIT: sets "present", and leaves those patches out of the index.
# Later patches hide earlier ones, so it goes backwards.
find_present() {
	local patch

	present=()
	fit_git checkout -qf "$1"
	for patch in $(printf '%s\n' "${series[@]}" | tac); do
		fit_git apply -R --index "$(mail_of "$patch")" 2>/dev/null ||
			{ [[ ${original[$patch]:-} ]] && revert_if_whole "${original[$patch]}"; } || continue
		present[$patch]="the tree has it"
	done
}

# unneeded PATCH: prints those of its notes "Skip-if: FILE has|lacks TEXT" that hold for the tree.
unneeded() {
	notes_of Skip-if "$(mail_of "$1")" | while read -r file verb text; do
		[[ $verb =~ ^(has|lacks)$ && $text ]] || die "patches/$1: write 'Skip-if: FILE has TEXT', or 'lacks'"
		if fit_git grep -qFe "$text" "$before" -- "$file"; then found=has; else found=lacks; fi
		[[ $found != "$verb" ]] || echo "the tree does not need it ($file $verb $text)"
	done
}

# A three-way merge needs the files that each patch was made on. Sets "original" to those commits.
replay_on_base() {
	"$SCRIPTS/queue/install-packages.sh" tree
	base=$("$SCRIPTS/queue/base.sh" --made-on) || die "a merge needs Linux $MADE_ON, on which the series was made; nothing was changed.
If Debian has dropped it, add KERNEL_ORG=https://cdn.kernel.org. Or give a tree of that release as LINUX="
	echo '* merge=lists' | install -D /dev/stdin "$SCRATCH/fit/.git/info/attributes"
	fit_git config merge.lists.driver "$(printf %q "${SCRIPTS//%/%%}/board/merge-lists.sh") %O %A %B"

	snapshot "$base" HEAD >/dev/null
	for patch in "${series[@]}"; do original[$patch]=$(! apply_exactly "$patch" || fit_git rev-parse HEAD); done
}

merge_patch() {
	[[ ${original[$1]} ]] || die "$1 fits neither $tree nor ${LINUX:-Linux $MADE_ON}; nothing was changed.
Give a tree that it does fit as LINUX=, to merge from."
	fit_git cherry-pick -n "${original[$1]}" &>/dev/null ||
		die "$1 conflicts with $tree; nothing was changed. Both change the same place in:
$(conflicts)
If you do not need that driver, run 'make unapply' if the tree has it, and choose the other with TOPICS=.
If the tree has an earlier release of the series, fetch its whole history, or start from a tree without it.
Otherwise resolve it by hand, with:
  make rebase BASE=$BASE LINUX=${tree@Q}"
	fit_git commit -q -C "${original[$1]}" >/dev/null
}

# Leaves the wanted patches as the commits from "before" to HEAD.
fit_series() {
	local patch reason report=()

	find_present "$before"
	fit_git checkout -qf "$before"
	for patch in "${wanted[@]}"; do
		reason=${present[$patch]:-$(unneeded "$patch")}
		if [[ $reason ]]; then
			report+=("Skipped, as $reason: $patch")
		elif apply_exactly "$patch"; then
			continue
		elif [[ ! ${original[$patch]+replayed} ]]; then
			say "$patch does not fit as it is. Merging, with ${LINUX:-Linux $MADE_ON} as the third side"
			replay_on_base
			fit_series
			return
		elif merge_patch "$patch"; then
			report+=("Merged, as the lines around it differ: $patch")
		else
			report+=("Skipped, as the tree has it: $patch")
		fi
	done
	! fit_git diff --quiet "${current:-$before}" HEAD || die "$tree already has the series; nothing was changed"
	for reason in "${report[@]}"; do say "$reason"; done
}
