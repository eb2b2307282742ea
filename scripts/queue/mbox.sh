#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Writes each topic to OUT, and sends nothing. TOPIC/ has the topic's own patches
# for git send-email; TOPIC.mbox also has those that it needs, for b4 am. A name for
# several topics, such as "etnaviv", also gets one mbox with them all.
# docs/submitting.md says why "b4 prep" does not do this.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/lib/work-tree.sh"
. "$SCRIPTS/lib/topics.sh"

version=${V:-1} signoff=${SIGNOFF:-0}
[[ ${OUT:-} ]] || die "say where to write: make mbox OUT=folder"
[[ $version =~ ^[1-9][0-9]*$ ]] || die "V=$version is no version number; use V=2, V=3 and so on"
[[ $signoff == [01] ]] || die "SIGNOFF=$signoff is not known; use SIGNOFF=1 to sign the patches off"
[[ $STOCK == 0 ]] || die "STOCK=1 has no series to write"
out=$(user_path "$OUT")

"$SCRIPTS/queue/tree.sh" >/dev/null
cd "$KERNEL"
make_scratch

name=$(git log -1 --format=%an) email=$(git log -1 --format=%ae) trailer=()
if [[ $signoff == 1 ]]; then
	# As git sees it in the project, where the user may have set it for this work alone.
	if ! name=$(git -C "$ROOT" config user.name) || ! email=$(git -C "$ROOT" config user.email); then
		die "SIGNOFF=1 needs your identity; set git's user.name and user.email"
	fi
	[[ $name != *,* ]] || say "Signing off as '${name//,/}': b4 empties a trailer whose name has a comma"
	name=${name//,/}
	trailer=(--trailer "Signed-off-by: $name <$email>")
fi
export GIT_CONFIG_GLOBAL=/dev/null GIT_INDEX_FILE=$SCRATCH/.index GIT_COMMITTER_NAME=$name GIT_COMMITTER_EMAIL=$email

declare -A covers replayed
for commit in $(git rev-list --reverse base..); do
	topic=$(topic_of "$commit")
	if [[ $topic ]]; then
		add_topic "$topic" "$(field_of "$commit" Needs)"
		covers[$topic]=$commit
	else
		((${#all_topics[@]})) || die "$(git log -1 --format=%s "$commit") comes before the first cover letter"
		add_patch "$commit" "$(field_of "$commit" Also-in)"
	fi
done

# commit_for_mail COMMIT PARENT: prints the commit as it is to be mailed.
commit_for_mail() {
	local context date author address

	context=$(field_of "$1" Context)
	git read-tree "$2"
	git diff --binary -U"${context:-3}" "$1^" "$1" | git apply --cached ||
		die "$topic does not apply without the topics before it: $(git log -1 --format=%s "$1")"

	IFS=$'\t' read -r date author address < <(git log -1 --format=%aI%x09%an%x09%ae "$1")
	# Whoever is first to sign a patch off answers for it as its author.
	[[ $signoff == 0 || $(field_of "$1" Signed-off-by) ]] || author=$name address=$email
	git log -1 --format=%B "$1" | perl -0pe 's/^(Context|Skip-if|Also-in|Not-for): .*\n//mg; s/^---\n\s*\z//m' |
		git interpret-trailers "${trailer[@]}" | git stripspace |
		GIT_AUTHOR_DATE=$date GIT_AUTHOR_NAME=$author GIT_AUTHOR_EMAIL=$address \
			git commit-tree --no-gpg-sign -p "$2" "$(git write-tree)"
}

# replay START COMMIT...: sets "end" to the last of them, committed again on START.
replay() {
	local commit

	end=$1
	for commit in "${@:2}"; do
		[[ ${replayed[$end$commit]:-} ]] || replayed[$end$commit]=$(commit_for_mail "$commit" "$end")
		end=${replayed[$end$commit]}
	done
}

# titles TOPIC...: of those that still have a patch.
titles() {
	local each

	for each; do
		[[ ! $(patches_of "$each") ]] || git log -1 --format=" - %s" "${covers[$each]}"
	done | awk '!seen[$0]++'
}

# write_series NAME START COVER: from START to "end", as one thread in $SCRATCH/NAME/.
write_series() {
	local branch=sent/$1-v$version previous=sent/$1-v$((version - 1)) options
	local find=(scripts/get_maintainer.pl --nogit --nogit-fallback --nofixes --norolestats "$SCRATCH/.diff")

	git diff "$2" "$end" >"$SCRATCH/.diff"
	mapfile -t options < <("${find[@]}" --nor --nol | sed 's/^/--to=/' && "${find[@]}" --nom | sed 's/^/--cc=/')
	[[ ${options[*]} == --to=* ]] || die "get_maintainer.pl finds nobody to send $topic to"
	[[ $3 != '[RFC] '* ]] || options+=(--rfc)
	[[ $version == 1 ]] || options+=(-v "$version")
	# The commit of an imported tarball would mean nothing to a recipient.
	[[ ! $LINUX || ! -e $LINUX/.git ]] || options+=(--base=base)

	git update-ref "refs/heads/$branch" "$end"
	git update-ref "refs/gpu-load/base-of/$branch" "$2"
	if git show-ref -q "refs/heads/$previous"; then
		options+=(--range-diff="refs/gpu-load/base-of/$previous..$previous" --creation-factor=95)
	elif [[ $version != 1 ]]; then
		say "No range-diff for $1: version $((version - 1)) was not written from this work tree"
	fi

	git -c "branch.$branch.description=$(git stripspace <<<"${3#'[RFC] '}")" \
		format-patch -q --cover-letter --cover-from-description=subject \
		--thread=shallow --no-signature "${options[@]}" -o "$SCRATCH/$1" "$2..$branch"

	# git repeats a Message-Id within one second, and declares a cover letter's UTF-8 only sometimes.
	SERIES_ID=$1.v$version perl -0pi -e '
		my $body = s/\n\n(.*)//s && $1;
		s/^(Message-Id|In-Reply-To|References): <\K/$ENV{SERIES_ID}./gmi;
		s/^Subject: \[(PATCH[^]]*)\] \[RFC\]/Subject: [RFC $1]/m;
		$_ .= "\nMIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit"
			unless /^Content-Type:/m;
		$_ .= "\n\n$body";
	' "$SCRATCH/$1"/*.patch
	! grep -hP '^From (?![0-9a-f]{40} Mon )' "$SCRATCH/$1"/*.patch >&2 ||
		die "that line of $topic starts with 'From ', where b4 would split the mail; reword it"
}

# shellcheck disable=SC2046,SC2086 # the names have no spaces
write_topic() {
	local needed own cover start

	needed=$(with_needs ${needs_of[$topic]})
	own=$(patches_of "$topic" | grep -vxFf <(patches_of $needed)) || { say "Leaving out $topic, which has no patches" && return; }
	cover=$(git log -1 --format=%B "${covers[$topic]}" | sed -E '/^(Topic|Needs): /d')$'\n\n'
	replay "$base" $(patches_of $needed)
	start=$end
	replay "$start" $own

	if [[ $start == "$base" ]]; then
		write_series "$topic" "$base" "$cover"
		cat "$SCRATCH/$topic"/*.patch >"$SCRATCH/out/$topic.mbox"
	else
		write_series "$topic" "$start" "${cover}This applies on top of:"$'\n\n'"$(titles $needed)"
		write_series "$topic.whole" "$base" "${cover}The first patches here are those of:"$'\n\n'"$(titles $needed)"
		cat "$SCRATCH/$topic.whole"/*.patch >"$SCRATCH/out/$topic.mbox"
	fi
	mv "$SCRATCH/$topic" "$SCRATCH/out/"
	report+=("Wrote $out/$topic.mbox and $out/$topic/${needs_of[$topic]:+, which is to be sent after ${needs_of[$topic]}}")
}

# write_group TOPIC...: as the one mbox named by "topic".
# shellcheck disable=SC2046 # the names have no spaces
write_group() {
	replay "$base" $(patches_of $(with_needs "$@"))
	[[ $end != "$base" ]] || return 0
	write_series "$topic.whole" "$base" "drm/${topic%%-*}: every $topic series

This file is for applying these series at once. Each is sent on its own.

$(titles $(with_needs "$@"))"
	cat "$SCRATCH/$topic.whole"/*.patch >"$SCRATCH/out/$topic.mbox"
	report+=("Wrote $out/$topic.mbox, with all of: $*")
}

# members NAME: its topics. The security fixes come only by their own name.
members() { topics_named "$1" | awk -v name="$1" '$0 == name || !/-security$/'; }

mapfile -t names < <(awk -v RS='[ \t\r\n]+' NF <<<"${TOPICS:-}")
[[ ${names[*]} ]] || for topic in "${all_topics[@]}"; do
	[[ $topic != *-security ]] ||
		say "Leaving out $topic. Read Documentation/process/security-bugs.rst, then ask for it with TOPICS=$topic"
	names+=("${topic%-*}")
done
outputs=$(for topic in "${names[@]}"; do members "$topic" && echo "$topic"; done | awk '!seen[$0]++')
for topic in $outputs; do
	[[ ! -e $out/$topic && ! -e $out/$topic.mbox ]] ||
		die "$out already has $topic, which you may have edited; remove it or choose another OUT"
done

say "Preparing the patches for mail"
base=$(git rev-parse base) report=()
mkdir "$SCRATCH/out"
for topic in $outputs; do
	# shellcheck disable=SC2046 # the names have no spaces
	if [[ ${covers[$topic]:-} ]]; then write_topic; else write_group $(members "$topic"); fi
done

mkdir -p "$out"
find "$SCRATCH/out" -mindepth 1 -maxdepth 1 -exec mv -t "$out" {} +
for line in "${report[@]}"; do say "$line"; done
