#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Writes each topic to OUT as a threaded series, ready for git send-email and
# b4. It sends nothing.
. "$(dirname "$0")/lib.sh"

version=${V:-1} signoff=${SIGNOFF:-0}
[[ ${OUT:-} ]] || die "say where to write: make mbox OUT=folder"
[[ $version =~ ^[1-9][0-9]*$ ]] || die "V=$version is no version number; use V=2, V=3 and so on"
[[ $signoff == [01] ]] || die "SIGNOFF=$signoff is not known; use SIGNOFF=1 to sign the patches off"
[[ $STOCK == 0 ]] || die "STOCK=1 has no series to write"
out=$(user_path "$OUT")

"$SCRIPTS/tree.sh" >/dev/null
cd "$KERNEL"
make_scratch

declare -A covers
all_topics=()
while read -r commit; do
	topic=$(topic_of "$commit")
	[[ ! $topic ]] || { covers[$topic]=$commit; all_topics+=("$topic"); }
done < <(git rev-list --reverse base..)

read -ra topics <<<"${TOPICS:-}"
if [[ ! ${TOPICS:-} ]]; then
	for topic in "${all_topics[@]}"; do
		if [[ $topic == *-security ]]; then
			say "Leaving out $topic. Read Documentation/process/security-bugs.rst, then ask for it with TOPICS=$topic"
		else
			topics+=("$topic")
		fi
	done
fi
for topic in "${topics[@]}"; do
	[[ ${covers[$topic]:-} ]] || die "there is no topic '$topic'; there are: ${all_topics[*]}"
	[[ ! -e $out/$topic && ! -e $out/$topic.mbox ]] ||
		die "$out already has $topic, which you may have edited; remove it or choose another OUT"
done

if [[ $signoff == 1 ]]; then
	# As git sees it in the project, where the user may have set it for this work alone.
	if ! name=$(git -C "$ROOT" config user.name) || ! email=$(git -C "$ROOT" config user.email); then
		die "SIGNOFF=1 needs your identity; set git's user.name and user.email"
	fi
	if [[ $name == *,* ]]; then
		name=${name//,/}
		say "Signing off as '$name': b4 takes a comma in a name for a second address, and fails"
	fi
else
	name=$(git log -1 --format=%an) email=$(git log -1 --format=%ae)
fi
export GIT_CONFIG_GLOBAL=/dev/null GIT_COMMITTER_NAME=$name GIT_COMMITTER_EMAIL=$email

# commit_topic TOPIC: puts the topic alone on the base, and prints its last commit.
commit_topic() {
	local -x GIT_INDEX_FILE=$SCRATCH/index GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE
	local head commit trailer=()

	head=$(git rev-parse base)
	git read-tree "$head"
	[[ $signoff == 0 ]] || trailer=(--trailer "Signed-off-by: $name <$email>")

	for commit in $(git rev-list --reverse "${covers[$1]}.."); do
		[[ ! $(topic_of "$commit") ]] || break
		git diff --binary "$commit^" "$commit" | git apply --cached ||
			die "$1 does not apply on its own: $(git log -1 --format=%s "$commit")"

		{ read -r GIT_AUTHOR_NAME; read -r GIT_AUTHOR_EMAIL; read -r GIT_AUTHOR_DATE; } \
			< <(git log -1 --format=%an%n%ae%n%aI "$commit")
		# Whoever signs generated patches off also answers for them as their author.
		[[ $signoff == 0 ]] || GIT_AUTHOR_NAME=$name GIT_AUTHOR_EMAIL=$email
		head=$(git log -1 --format=%B "$commit" | git interpret-trailers "${trailer[@]}" |
			git stripspace | git commit-tree --no-gpg-sign -p "$head" "$(git write-tree)")
	done
	echo "$head"
}

# recipients TOPIC BRANCH: as options for git format-patch, one on a line.
recipients() {
	local find=(scripts/get_maintainer.pl --nogit --nogit-fallback --nofixes --norolestats)

	git diff base "$2" >"$SCRATCH/diff"
	"${find[@]}" --nor --nol "$SCRATCH/diff" | sed 's/^/--to=/'
	[[ $1 == *-security ]] || "${find[@]}" --nom "$SCRATCH/diff" | sed 's/^/--cc=/'
}

write_topic() {
	local topic=$1 branch=sent/$1-v$version previous=sent/$1-v$((version - 1)) options mails

	git update-ref "refs/heads/$branch" "$(commit_topic "$topic")"
	git update-ref "refs/gpu-load/base-of/$branch" base
	mapfile -t options < <(recipients "$topic" "$branch")
	[[ $version == 1 ]] || options+=(-v "$version")

	# The commit of an imported tarball would mean nothing to a recipient.
	[[ ! $LINUX || ! -e $LINUX/.git ]] || options+=(--base=base)

	if git show-ref -q "refs/heads/$previous"; then
		options+=(--range-diff="refs/gpu-load/base-of/$previous..$previous" --creation-factor=95)
	elif [[ $version != 1 ]]; then
		say "No range-diff for $topic: version $((version - 1)) was not written from this work tree"
	fi

	git -c "branch.$branch.description=$(git log -1 --format=%B "${covers[$topic]}" |
		sed '/^Topic: /d')" format-patch -q --cover-letter --cover-from-description=subject \
		--thread=shallow --no-signature "${options[@]}" -o "$SCRATCH/$topic" "base..$branch"

	# b4 cannot read a folded From or Subject, and git declares a cover letter's UTF-8 only sometimes.
	mails=("$SCRATCH/$topic"/*.patch)
	perl -0pi -e '
		s/^(From: .*(?:\n .*)+)/$1 =~ s{\n}{}gr/me;
		s/^(Subject: .*(?:\n .*)+)/$1 =~ s{\n}{}gr/me;
		s/^Subject: \[(PATCH[^]]*)\] \[RFC\]/Subject: [RFC $1]/m;
		s/\n\n/\nMIME-Version: 1.0\nContent-Type: text\/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n\n/
			unless (split /\n\n/)[0] =~ /^Content-Type:/m;
	' "${mails[@]}"

	cat "${mails[@]}" >"$SCRATCH/$topic.mbox"
	[[ $(grep -c '^From ' "$SCRATCH/$topic.mbox") == "${#mails[@]}" ]] ||
		die "a line of $topic starts with 'From ', where b4 would split the mail; reword it"
}

for topic in "${topics[@]}"; do write_topic "$topic"; done
mkdir -p "$out"
for topic in "${topics[@]}"; do
	mv "$SCRATCH/$topic" "$SCRATCH/$topic.mbox" "$out/"
	say "Wrote $out/$topic.mbox and $out/$topic/"
done
