#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Applies the series, or its TOPICS, to the kernel tree TREE, in place of any that it put there
# before: all of it, or nothing. A git tree gets commits, and any other tree just the changes.
. "$(dirname "$0")/../lib.sh"
[[ ${TREE:-} ]] || die "say where the kernel is: make apply TREE=/path/to/linux"
. "$SCRIPTS/board/change-tree.sh"

# The topics that the tree has stay. A record that names none stands for each driver that it touches.
for record in ${TOPICS:+"${undone[@]}"}; do
	TOPICS+=" $({ noted "$record" Topics | grep . || fit_git show "$record" | touched_drivers -; } | xargs)"
done
[[ ! ${TOPICS:-} ]] || TOPICS+=" $(xargs <<<"${unrecorded:-}")"
choose_patches
[[ ! ${TOPICS:-} ]] || say "Topics: $topics"

say "Applying the series for Linux $KERNEL_LINE to Linux $(kernel_version "$tree")"
fit_series
count=$(fit_git rev-list --count "$before..")
if [[ $head ]]; then
	[[ $before == "$root" ]] || squash Update
	new=$(import_commits)
	mkdir -p "$records"
	write_record "$before" "$(printf '%s\n' "Topics: ${asked[*]} $topics" "Before: $onto" "After: $new")"
	move_branch "$new"
else
	replace_files "Topics: ${asked[*]} $topics"
fi
say "Applied $count patches to $tree${undone[0]:+, in place of the earlier ones}"
