# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # it shares variables with its callers
# Each "make apply" leaves a record: a numbered git bundle of the touched files before and after.

SERIES_NAME="the GPU load series for etnaviv and panthor"
remove_file() { rm -f "$tree/$1" && find "$tree/${1%/*}" -maxdepth 0 -type d -empty -delete; }
noted() { fit_git log -1 --format=%B "$1" | sed -n "s/^$2: //p"; }

# The records' numbers, which are their tags too, the newest first.
known=$(for file in "$records"/*.bundle; do basename "$file" .bundle; done | sort -rn)
for record in $known; do
	fit_git fetch -q --no-tags "$records/$record.bundle" "refs/tags/record:refs/tags/$record" ||
		die "$records/$record.bundle is damaged; nothing was changed"
	mapfile -t -O ${#paths[@]} paths < <(fit_git diff-tree -r --name-only "$record^" "$record")
done

# write_record FROM NOTE: of the change to HEAD. It goes ahead of that change, so that none is without one.
write_record() {
	fit_git tag record "$(fit_git commit-tree -p "$1" -m "make apply" -m "$2" 'HEAD^{tree}')"
	fit_git bundle create -q - record >"$records/part" && mv "$records/part" "$records/$((${known%%$'\n'*} + 1)).bundle"
}

# merged TREE FROM TO [OPTION]: prints TREE with the change from FROM to TO.
merged() {
	fit_git read-tree --reset -u "$1"
	fit_git cherry-pick -n "${@:4}" "$(fit_git commit-tree -m To -p "$(fit_git commit-tree -m From "$2^{tree}")" "$3^{tree}")" &>/dev/null ||
		die "the series' own lines have been edited since it was applied; nothing was changed:
$(conflicts)
Undo those edits, or keep them elsewhere, and try again."
	fit_git write-tree
}

is_whole_in() { fit_git read-tree --reset -u "$1" && revert_if_whole "$record"; }

# After a rebase, sets "last" and "below" around the newest run of commits by the series' authors
# that the user has committed. One that is on another branch or tag below is the kernel's own.
find_rebased() {
	email=$(tree_git var GIT_COMMITTER_IDENT | sed 's/.*<//; s/>.*//')
	tree_git log --ignore-missing --topo-order --format='%H <%ae> %ce' "$head" "^$(noted "$record" Before)" -- |
		grep -nFe "$(printf "<%s> ${email//%/%%}\n" "${!authors[@]}")" |
		awk -F '[: ]' 'NR == 1 { top = $1 } $1 == top + NR - 1 { print $2 }' >"$SCRATCH/run" || return
	read -r last <"$SCRATCH/run"
	below=$(tree_git for-each-ref --merged "$last^" --format='^%(objectname)' refs/{heads,remotes,tags} |
		tree_git rev-list --stdin "$last" "^$(tail -n 1 "$SCRATCH/run")^" | tail -n 1)^
}

# keep TREE: puts back into "clean" those of the record's changes that TREE has.
keep() {
	local without

	without=$(merged "$1" "$record" "$record^" -Xtheirs)
	without=$(merged "$clean" "$without" "$1")
	[[ $without == "$clean" ]] || say "Keeping the part of the series that has become the kernel's own, in:
$(fit_git diff --stat "$clean" "$without")"
	clean=$without
}

# After a reset into the series' commits, makes the record stand for those that are left, up to "last".
shorten_record() {
	local fork first

	fork=$(tree_git merge-base "$last" "$head" 2>/dev/null) && first=$(noted "$record" Before) &&
		[[ $fork != "$first" ]] && tree_git merge-base --is-ancestor "$first" "$fork" &&
		! tree_git log --format=%ae "$fork..$head" -- | grep -xFf <(printf '%s\n' "${!authors[@]}") >/dev/null || return
	last=$fork
	fit_git tag -f "$record" "$(fit_git log -1 --format=%B "$record" |
		fit_git commit-tree -p "$record^" "$(snapshot "$tree" "$last")^{tree}")" >/dev/null
}

# A kernel that is unpacked over the tree replaces the files that we changed, but not those that we added.
forget_if_overwritten() {
	local ours=${known%%$'\n'*} stock=${known##*$'\n'}^ now

	now=$(snapshot "$tree")
	# still_as COMMIT A|M: the files that we added or modified, and that are now as in that commit.
	still_as() { comm -23 <(fit_git diff --name-only --diff-filter="$2" "$stock" "$ours") <(fit_git diff --name-only "$1" "$now"); }
	[[ ! -d $records/new ]] && [[ $(still_as "$stock" M) && ! $(still_as "$ours" M) ]] || return 0

	say "A kernel has been unpacked over the series. Removing the files that the series had added"
	still_as "$ours" A | while read -r path; do remove_file "$path"; done
	rm -r "$records"
	known='' overwritten=1
}

# A clone has no records. Prints the ends of each run of our commits since the last revert. They were
# made together, and nobody has signed them off as upstream would. The series is no older than 2026.
unsigned_runs() {
	tree_git log --since=2026-01-01 --topo-order --no-merges --format='%H%x09%P%x09%ce%x09%ct%x09%ae%x09%s' \
		--invert-grep --grep='^Signed-off-by:' "$head" -- |
		awk -F '\t' -v authors=" ${!authors[*]} " -v name="$SERIES_NAME" '
			$6 == "Revert " name { over = 1 }
			over || !index(authors, " " $5 " ") && !index($6, name) { next }
			$1 != below || $3 != committer || time - $4 > 1 { top[++runs] = $1 }
			{ below = bottom[runs] = $2; committer = $3; time = $4 }
			# Unless a shallow clone has cut one short.
			END { for (i = 1; below && i <= runs; i++) print top[i], bottom[i] }'
}

# put_back_fixes PATCH...: into "clean", those that are fixes. With no record, any may be the kernel's own.
put_back_fixes() {
	local patch last count=0

	last=$(fit_git commit-tree -m Clean "$clean")
	for patch in "${series[@]}"; do
		[[ " $* " == *" $patch "* && $(notes_of Fixes "$(mail_of "$patch")") ]] || continue
		fit_git checkout -qf "$last"
		if ! fit_git apply -R --check "$(mail_of "$patch")" 2>/dev/null && ! apply_exactly "$patch"; then
			[[ ${original[$patch]+replayed} ]] || { replay_on_base && fit_git checkout -qf "$last"; }
			fit_git cherry-pick --keep-redundant-commits "${original[$patch]}" &>/dev/null ||
				{ say "This fix does not fit without the rest of the series, and goes too: $patch" && continue; }
		fi
		last=$(fit_git rev-parse HEAD) count=$((count + 1))
	done
	((count == 0)) || say "There is no record of 'make apply', so $count fixes stay, which may be the kernel's own"
	clean=$(fit_git rev-parse "$last^{tree}")
}

# A run that adds no file to a driver has only fixes. Sets "unrecorded" to the drivers that lose any.
take_out_unrecorded() {
	local runs top bottom patch subjects=''

	runs=$(unsigned_runs | while read -r top bottom; do
		[[ ! $(tree_git diff-tree -r --name-only --diff-filter=A "$bottom" "$top" -- drivers/gpu/drm/{etnaviv,panthor}) &&
			$(tree_git log -1 --format=%s "$top") != *"$SERIES_NAME" ]] || echo "$top $bottom"
	done)
	[[ $runs ]] || return 0
	mapfile -t -O ${#paths[@]} paths < <(tree_git diff-tree -r --name-only --no-commit-id --stdin <<<"$runs")
	current=$(snapshot "$tree" "$head") clean=$(fit_git write-tree)
	while read -r top bottom; do
		say "Taking out the series' commits ${bottom::12}..${top::12}"
		clean=$(merged "$clean" "$(snapshot "$tree" "$top")" "$(snapshot "$tree" "$bottom")")
		subjects+=$(tree_git log --format='Subject: %s' "$bottom..$top" --)$'\n'
	done <<<"$runs"
	unrecorded=$(fit_git diff "$clean" "$current" | touched_drivers -)

	# An earlier release's features can hide a fix's lines.
	find_present "$current"
	for patch in "${series[@]}"; do
		! git mailinfo /dev/null /dev/null <"$(mail_of "$patch")" | grep -xFf <(grep . <<<"$subjects") >/dev/null || present["$patch"]=1
	done
	put_back_fixes "${!present[@]}"
}

# Sets "current" to a snapshot of the tree, "clean" to its files without the records "undone",
# and "onto" to the commit below those, if nothing was committed or pushed since.
take_out() {
	local record last below side

	current=$(snapshot "$tree" "$head") onto=$head undone=()
	clean=$(fit_git write-tree)
	for record in $known; do
		last=${head:+$(noted "$record" After)} below=
		if [[ ! $last ]]; then
			# Only after a crash may a part of it be missing.
			[[ ${undone[*]} || -d $records/new ]] || is_whole_in "$clean" ||
				{ merged "$clean" "$record" "$record^" >/dev/null; die "$tree has lost a part of the series; nothing was changed.
Put that back and run this command again, or unpack the kernel into an empty folder"; }
		elif tree_git merge-base --is-ancestor "$last" "$head" 2>/dev/null; then
			[[ ! $(tree_git rev-list -1 -F --grep="$SERIES_NAME" "$last..$head") ]] || continue
		elif is_whole_in "$clean" || ! shorten_record; then
			is_whole_in "$clean" || is_whole_in "$current" || continue
			find_rebased || continue
		elif [[ $(tree_git rev-list -1 -F --grep="$SERIES_NAME" "$last..$head") ]] || ! is_whole_in "$clean"; then
			continue
		fi
		clean=$(merged "$clean" "$record" "$record^") undone+=("$record")
		[[ $last ]] || continue

		# The kernel may have taken some of the fixes, and brought them by a rebase or a merge.
		[[ ! $below ]] || keep "$(snapshot "$tree" "$below")"
		for side in $(tree_git rev-list --boundary --ancestry-path "$last..$head" | sed -n "/$last/d; s/^-//p" |
			xargs -r git -C "$tree" merge-base --independent); do
			side=$(merged "$clean" "$(snapshot "$tree" "$(tree_git merge-base "$side" "$last")")" "$(snapshot "$tree" "$side")" -Xours)
			keep "$side"
		done
		[[ $below || $last != "$onto" || $(tree_git branch -r --contains "$onto") ]] || onto=$(noted "$record" Before)
	done
}
