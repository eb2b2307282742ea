# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # it shares variables with its callers
# Takes hold of the user's tree, and carries the commits of $SCRATCH/fit over to it.
. "$SCRIPTS/board/fit.sh"

# In a session of its own, so that Ctrl-C cannot stop git half way.
tree_git() { setsid -w git -C "$tree" -c core.hooksPath=/dev/null -c log.showSignature=false "$@" {held}<&-; }
UNWRITTEN="the branch of $tree has moved, but its files have not all followed.
Mend the cause and save any edit of your own; 'git reset --hard' then writes them"

# shellcheck disable=SC2034 # snapshot() must keep every byte
autocrlf=false
head='' home=$tree records=$tree/.gpu-load
[[ ! -e $tree/.git ]] || home=$(git -C "$tree" rev-parse --path-format=absolute --git-common-dir)
exec {held}<"$home"
flock -n $held || { say "Waiting for another command that changes $tree" && flock $held; }
if [[ -e $tree/.git ]]; then
	head=$(tree_git rev-parse -q --verify HEAD) || die "git cannot read a commit in $tree"
	git_dir=$(tree_git rev-parse --absolute-git-dir) dirty=$(tree_git status --porcelain -uno)
	for state in rebase-apply rebase-merge MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD; do
		[[ ! -e $git_dir/$state ]] || die "$tree is in the middle of a git operation ($state); finish or abort it first"
	done
	[[ ! $dirty || $(tree_git log -g -1 --format=%gs) != make\ * ]] || ! tree_git diff --cached --quiet 'HEAD@{1}' || die "$UNWRITTEN"
	[[ ! $dirty ]] || die "$tree has uncommitted changes; commit or stash them first:"$'\n'"$dirty"
	for records in "$records" "$git_dir/gpu-load" "$home/gpu-load"; do [[ ! -d $records ]] || break; done
	for folder in "$tree"/drivers/gpu/drm/{etnaviv,panthor}; do
		[[ ! -L $folder ]] || die "$folder is a link, and git cannot commit through one.
Commit a copy of the folder in its place, or write the patches with 'make patches TREE='"
	done
elif grep -q $'\r$' "$tree/Makefile"; then
	die "$tree has Windows line ends, with which a kernel does not build; unpack it again on Linux"
fi
. "$SCRIPTS/board/records.sh"
read_patches
[[ $head || ! $known ]] || forget_if_overwritten
take_out
[[ ${undone[*]} || ! $head ]] || take_out_unrecorded

# Sets "root" to a snapshot of "onto". If that is not the "clean" tree, the branch cannot go back.
root=$(snapshot "$tree" "$onto") before=$root
fit_git diff --quiet "$root" "$clean" || onto=$head root=$current before=$(fit_git commit-tree -m Clean "$clean")

# squash VERB: makes HEAD one commit with the net change. If it took the old patches out and put
# new ones in, a rebase would drop the fixes that the kernel has taken, and keep their removal.
squash() { fit_git checkout -q "$(fit_git commit-tree -p "$current" -m "$1 $SERIES_NAME" 'HEAD^{tree}')"; }

# Puts the commits from "root" to HEAD on top of "onto", as the user's, and prints the last.
import_commits() {
	[[ $(fit_git rev-parse HEAD) != "$root" ]] || { echo "$onto" && return; }
	me=$(tree_git var GIT_COMMITTER_IDENT 2>/dev/null) || die "git does not know who you are; set user.name and user.email first"
	fit_git update-ref refs/gpu-load/new HEAD
	fit_git fast-export --reference-excluded-parents "$root..refs/gpu-load/new" |
		me=$me perl -pe "s/^from $root\$/from $onto/;" -e 's/^(author|committer) .*<import\@example.invalid>.*/$1 $ENV{me}/' |
		tree_git fast-import --quiet --force
	tree_git rev-parse refs/gpu-load/new
	tree_git update-ref -d refs/gpu-load/new
}

require_room() {
	fit_git diff-tree -r --name-status "$current" HEAD | while read -r change path; do
		[[ $change != A || ! -e $tree/$path ]] || die "$tree/$path: already exists, and is not in git; nothing was changed"
		[[ ! -d $tree/${path%/*} || -w $tree/${path%/*} ]] || die "$tree/${path%/*} is not writable; nothing was changed"
	done
}

# move_branch COMMIT: in one step, which git refuses if the branch has moved. The files follow.
# In that order, 'git reset --hard' leaves nothing behind, whatever stops them.
move_branch() {
	require_room
	trap '' INT TERM HUP
	{ tree_git update-index --refresh && tree_git read-tree -nmu "$head" "$1" &&
		tree_git update-ref -m "make $(basename "$0" .sh)" HEAD "$1" "$head"; } >&2 ||
		die "$tree is in use, or has changed meanwhile; nothing was changed. Run this command again"
	tree_git read-tree -mu "$head" "$1" || die "$UNWRITTEN"
	[[ $(tree_git rev-parse HEAD) == "$1" ]] || die "a commit in $tree has overtaken this command; commit what is staged there"
	# A record of commits stays, as another branch may have them.
	for record in "${undone[@]}"; do [[ $(noted "$record" After) ]] || rm "$records/$record.bundle"; done
}

# replace_files NOTE: for a tree without git. Each file is written aside and then renamed, so
# after a crash it is either old or new, and the record takes out any such mixture.
replace_files() {
	local new=$records/new result

	require_room
	result=$(fit_git rev-parse HEAD)
	fit_git diff --quiet "$current" "$(snapshot "$tree")" || die "$tree has changed meanwhile; nothing was changed. Run this command again"
	fit_git checkout -q "$result"
	if ! { mkdir -p "$new" && fit_git archive HEAD | tar -xmC "$new" --no-same-{owner,permissions} &&
		write_record "$current" "$1"; }; then
		rm -rf "$new" "$records/part" && rmdir --ignore-fail-on-non-empty "$records"
		die "cannot write to $tree; nothing was changed"
	fi
	trap '' INT TERM HUP
	fit_git diff-tree -r --name-status "$current" HEAD | while read -r change path; do
		case $change in
		A) mkdir -p "$tree/$(dirname "$path")" && mv "$new/$path" "$tree/$path" ;;
		M) cp --attributes-only --preserve=mode,ownership "$tree/$path" "$new/$path" && mv -f "$new/$path" "$tree/$path" ;;
		D) remove_file "$path" ;;
		esac || die "$tree is only partly changed. Mend the cause, and run this command again"
	done
	rm -r "$new"
}
