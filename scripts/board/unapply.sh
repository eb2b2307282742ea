#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Takes out of the kernel tree TREE what "make apply" put in: all of it, or nothing.
. "$(dirname "$0")/../lib.sh"
[[ ${TREE:-} ]] || die "say where the kernel is: make unapply TREE=/path/to/linux"
[[ ! ${TOPICS:-} ]] || die "make unapply takes out all that was applied, and no TOPICS"
. "$SCRIPTS/board/change-tree.sh"

# With no record, a lone patch could as well be the kernel's own.
take_out_features() {
	find_present "$current"
	((${#present[@]} == ${#series[@]})) ||
		die "$tree has no record of 'make apply', and ${#present[@]} of the series' ${#series[@]} patches; nothing was changed"
	clean=$(fit_git write-tree)
	# shellcheck disable=SC2046 # the names have no spaces
	put_back_fixes $(printf '%s\n' "${series[@]}" | grep -vxFf <(cat "$tree/.pc/applied-patches" 2>/dev/null))
	root=$current before=$(fit_git commit-tree -m Clean "$clean")
}

if [[ ${overwritten:-} ]]; then
	say "Took the series out of $tree"
	exit
elif [[ ! $known ]] && fit_git diff --quiet "$current" "$clean"; then
	take_out_features
elif [[ $head ]] && fit_git diff --quiet "$current" "$clean"; then
	die "this branch of $tree lacks what 'make apply' put in, or it was edited, squashed or committed by somebody else;
nothing was changed. To take out a whole series however it came, first move $records away"
fi
fit_git checkout -qf "$before"
if [[ $head ]]; then
	[[ $before == "$root" ]] || squash Revert
	new=$(import_commits)
	move_branch "$new"
	[[ $before == "$root" ]] || say "If you rebase this branch, drop the series' commits together with their revert"
else
	replace_files "Topics: "
	rm -r "$records"
fi
say "Took the series out of $tree"
