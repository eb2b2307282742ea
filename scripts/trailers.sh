#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Adds the trailers that reviewers gave in the saved thread MBOX to the patches.
# b4 finds them. "b4 trailers -u" is not used, because it rewrites a commit
# without the notes below its "---".
. "$(dirname "$0")/lib.sh"

[[ ${MBOX:-} ]] || die "say where the thread is: make trailers MBOX=file"
thread=$(user_path "$MBOX")
[[ -f $thread ]] || die "$thread is not a file"

"$SCRIPTS/install-packages.sh" mail
"$SCRIPTS/tree.sh" >/dev/null
has_only_exported_work || die "$KERNEL has work that is not exported; run 'make export' first"
make_scratch
cd "$SCRATCH"

subject_of() { git mailinfo /dev/null /dev/null <"$1" | sed -n 's/^Subject: //p'; }

declare -A patches
while read -r patch; do
	patches[$(subject_of "$ROOT/patches/$patch")]=$ROOT/patches/$patch
done < <(series_patches)

sed 's/\r$//' "$thread" >thread.mbox
b4 --offline-mode --no-stdin am --no-cover --apply-cover-trailers -m thread.mbox -o - \
	>collected.mbox 2>b4.log || true
[[ -s collected.mbox ]] ||
	die "b4 finds no patch in $thread; it must hold the patches as well as the replies
$(tail -n 3 b4.log)"
grep -A3 -E '^NOTE: some trailers|^ *! ' b4.log >&2 || true

mkdir mails
git mailsplit -omails collected.mbox >/dev/null
added=0
for mail in mails/*; do
	subject=$(subject_of "$mail")
	patch=${patches[$subject]:-}
	git mailinfo body /dev/null <"$mail" >/dev/null
	while read -r trailer; do
		if [[ ! $patch ]]; then
			say "No patch is called \"$subject\" any more; left out $trailer"
		elif ! grep -qxF "$trailer" "$patch"; then
			git interpret-trailers --in-place --trailer "$trailer" "$patch"
			echo "${patch#"$ROOT/"}: $trailer"
			added=$((added + 1))
		fi
	done < <(grep -E '^(Reviewed|Acked|Tested|Reported|Suggested)-by: ' body)
done
say "Added $added trailers"
