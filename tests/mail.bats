#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A review round with the real git send-email and b4. Mail goes to a file.
# shellcheck disable=SC2030,SC2031 # each test is meant to have its own variables

bats_require_minimum_version 1.5.0
load helpers
load mail

all_topics() { sed -n 's|^# topic: \(.*/\)\?||p' series; }

patch_ids() { cat "$@" | git patch-id --stable | cut -d' ' -f1; }

# The notes of a mail: from its first "---" to its diffstat.
notes_of() { sed -n '/^diff --git/q; /^---$/,$p' "$1" | sed '1d; /^---$/,$d; /^ /,$d'; }

@test "what arrives gives quilt's tree through b4 am and b4 shazam, with LF or CRLF, and has the notes" {
	make -s mbox LINUX="$MY_LINUX" SIGNOFF=1 OUT="$HOME/v1 mails" TOPICS="$(all_topics)"
	quilted=$(new_tree quilted) by_am=$(new_tree am) by_shazam=$(new_tree shazam) by_crlf=$(new_tree crlf)
	quilt_in "$quilted" push -aq --fuzz=0
	# Makes b4 fail if it tries to search for a series' prerequisites.
	git config --global b4.searchmask 'nowhere:%s'
	# Series that stand alone change lines near each other.
	git config --global am.threeWay true

	for topic in $(all_topics); do
		# As a maintainer does, this leaves out the first patches if another series has brought them.
		mails=("$HOME/v1 mails/$topic"/*.patch)
		first=$((${#mails[@]} - $(grep -c "^$topic/" series)))
		range=$first-$((${#mails[@]} - 1))
		send "$HOME/v1 mails/$topic" "$HOME/$topic.inbox"
		# A three-way merge needs the series' own version of each file.
		take "$HOME/v1 mails/$topic.mbox" "$(new_tree "$topic")"
		for tree in "$by_am" "$by_shazam" "$by_crlf"; do git -C "$tree" fetch -q "$HOME/$topic"; done
		take "$HOME/$topic.inbox" "$by_am" -P "$range"
		(cd "$by_shazam" && b4_offline shazam -P "$range" -m - <"$HOME/$topic.inbox")

		sed 's/$/\r/' "${mails[@]}" >"$HOME/saved.mbox"
		take "$HOME/saved.mbox" "$by_crlf" -P "$range"

		for patch in $(grep "^$topic/" series | xargs); do
			diff <(notes_of "patches/$patch" | grep -vE '^(Context|Skip-if|Also-in|Not-for): ' | git stripspace) \
				<(notes_of "${mails[first]}" | git stripspace)
			first=$((first + 1))
		done
	done

	for tree in "$by_am" "$by_shazam" "$by_crlf"; do
		[[ $(git -C "$tree" rev-parse 'HEAD^{tree}') == $(content_of "$quilted") ]]
		[[ $(git -C "$tree" log --format=%an origin/main.. | sort -u) == "Müller Zoë" ]]
		[[ $(git -C "$tree" log --format='%(trailers:key=Signed-off-by,separator=%x2C)' origin/main.. |
			sort -u) == "Signed-off-by: Müller Zoë <zoe@example.org>" ]]
	done
}

@test "each topic's mbox applies alone, is addressed and has its cover letter" {
	make -s mbox LINUX="$MY_LINUX" OUT=out
	run -1 grep -rE '^(Signed-off-by|Topic|Needs|Context|Skip-if|Also-in|Not-for):|BLURB' out
	[[ ! $(grep -hi '^Message-Id: ' out/*.mbox | sort | uniq -d) ]]

	for topic in $(all_topics | grep -v -- -security); do
		tree=$(new_tree "$topic")
		take "out/$topic.mbox" "$tree"
		[[ $(git -C "$tree" rev-list --count origin/main..) == $(patch_ids "out/$topic.mbox" | wc -l) ]]
		[[ $(patch_ids "out/$topic.mbox") == *"$(patch_ids "out/$topic"/*.patch)" ]]

		cover=out/$topic/0000-cover-letter.patch
		# Whatever needs another series is a request for comments.
		prefix=$(sed -n 's/^Needs: .*/RFC /p' "patches/$topic"/0000-*)
		grep -qE "^Subject: \[${prefix}PATCH 0+/([1-9]|1[0-5])\] drm/${topic%%-*}: " "$cover"
		grep -q dri-devel@lists.freedesktop.org "$cover"
		grep -q '^Generated content' "$cover"
	done
	grep -q '^To: Lucas Stach' out/etnaviv-core/0001-*
	grep -q '^To: Boris Brezillon' out/panthor-core/0001-*
}

@test "a driver's mbox has all its series, and gives what make apply gives" {
	make -s mbox LINUX="$MY_LINUX" OUT=out TOPICS="etnaviv etnaviv-security panthor"
	by_mail=$(new_tree mail)
	for name in etnaviv-security etnaviv panthor; do take out/$name.mbox "$by_mail"; done

	make -s apply TREE="$MY_LINUX"
	[[ $(content_of "$by_mail") == $(content_of "$MY_LINUX") ]]
}

@test "a folder has its own patches, and an mbox also those that they need" {
	own_series
	make -s mbox OUT=out TOPICS="panthor-fixes panthor panthor" 2>&1 | grep 'to be sent after panthor-fixes'

	[[ $(patch_ids out/*/*.patch | wc -l) == 8 ]]
	[[ $(patch_ids out/panthor.mbox) == $(patch_ids out/panthor{-fixes,}/*.patch) ]]
	[[ ! $(grep -hi '^Message-Id: ' out/panthor.mbox out/*/*.patch | sort | uniq -d) ]]
	grep -A2 '^This applies on top of' out/panthor/0000-* | grep 'the panthor-fixes topic'
	grep -q '^The first patches here' out/panthor.mbox
}

@test "b4 takes long subjects and a long name with a comma" {
	own_series
	git config --global user.name "José Ángel García Martínez, de la Peña"
	make -s mbox OUT=out SIGNOFF=1 TOPICS=panthor
	b4_offline am -m out/panthor.mbox -o - | git -C "$(new_tree long)" am -q
	[[ $(git -C "$HOME/long" log --format=%an origin/main.. | uniq -c) == *" 8 José Ángel García Martínez de la Peña" ]]
}

@test "b4.sh runs the machine's b4 from 0.14 on, and trixie's in place of an older one" {
	mkdir bin
	# shellcheck disable=SC2016 # the mock expands it
	printf '#!/bin/sh\necho "$MOCK_VERSION"\n' >bin/b4
	chmod +x bin/b4
	PATH=$PWD/bin:$PATH

	[[ $(MOCK_VERSION=0.100.0 b4_offline --version) == 0.100.0 ]]
	[[ $(MOCK_VERSION=0.9.0 b4_offline --version) == 0.14.* ]]
}

@test "a patch is dropped for the original, and a topic without patches is left out" {
	own_series
	tree=$(make -s tree)
	GIT_SEQUENCE_EDITOR="sed -i '/change . of panthor-fixes/d; /change 2 of etnaviv/d'" \
		git -C "$tree" rebase -qi base
	run -0 make -s export mbox OUT=out

	[[ $output == *"Leaving out panthor-fixes, which has no patches"* && ! -e out/panthor-fixes.mbox ]]
	[[ $(patch_ids out/etnaviv.mbox | wc -l) == 3 && $(patch_ids out/panthor.mbox | wc -l) == 4 ]]
	run -1 grep -r 'panthor-fixes topic' out
}

@test "an original in place of our patch keeps its author" {
	own_series
	tree=$(make -s tree) other="Zoë Other <other@example.net>"
	GIT_SEQUENCE_EDITOR="sed -i '/change 2 of etnaviv/s/.*/break/'" git -C "$tree" rebase -qi base
	sed "s/^From: .*/From: $other/; s/^Assisted-by: .*/Signed-off-by: $other/" patches/etnaviv/0002-* | git -C "$tree" am -q
	git -C "$tree" rebase --continue
	make -s export mbox OUT=out SIGNOFF=1 TOPICS=etnaviv

	send out/etnaviv "$HOME/inbox"
	take "$HOME/inbox" "$(new_tree applied)"
	[[ $(git -C "$HOME/applied" log -3 --format=%an | xargs) == "Müller Zoë Müller Zoë Zoë Other" ]]
	[[ $(git -C "$HOME/applied" log -1 --format=%b HEAD~2) == *"by: $other"$'\nSigned-off-by: Müller Zoë'* ]]
}

@test "the security topic comes only when asked for, and goes to the list too" {
	make -s mbox LINUX="$MY_LINUX" OUT=out 2>&1 | grep security-bugs.rst
	[[ ! -e out/etnaviv-security ]]
	make -s mbox LINUX="$MY_LINUX" OUT=out TOPICS=etnaviv-security
	sed '/^$/q' out/etnaviv-security/0001-* | grep dri-devel@lists.freedesktop.org
	take out/etnaviv-security.mbox "$(new_tree alone)"
}

@test "a reply's trailer and an edit reach v2, with the notes, a changelog and a range-diff" {
	own_series
	export SIGNOFF=1 TOPICS=panthor
	make -s mbox OUT=v1
	send v1/panthor "$HOME/thread"
	trailer="Reviewed-by: Test Reviewer <reviewer@example.org>"
	reply v1/panthor/0001-* "$trailer" >>"$HOME/thread"

	make -s trailers MBOX="$HOME/thread"
	make -s trailers MBOX="$HOME/thread"
	[[ $(git diff -U0 | grep '^[-+][^-+]') == "+$trailer" ]]

	tree=$(make -s tree)
	echo '/* after review */' >>"$tree/drivers/gpu/drm/panthor/panthor_4.h"
	git -C "$tree" commit -qa --amend -m "[RFC] $(git -C "$tree" log -1 --format=%B)" -m 'v2: add a comment'
	make -s export mbox V=2 OUT=v2

	grep -q '^Subject: \[PATCH v2 0/4' v2/panthor/v2-0000-*
	grep -q '^Subject: \[RFC PATCH v2 4/4\] drm/panthor: ' v2/panthor/v2-0004-*
	for cover in v2/panthor/v2-0000-* v2/panthor.mbox; do
		sed -n '/^Range-diff against v1:/,/^From /p' "$cover" | grep -F '++/* after review */'
	done
	[[ $(notes_of v2/panthor/v2-0001-*) == "$NOTE" ]]
	[[ $(notes_of v2/panthor/v2-0004-*) == "$NOTE"$'\n\nv2: add a comment' ]]

	applied=$(new_tree v2)
	take v2/panthor.mbox "$applied"
	git -C "$applied" log --format=%B | grep -x "$trailer"
	run -1 grep -E 'v2: add a comment|Upstream:' <(git -C "$applied" log --format=%B)
	grep -q 'after review' "$applied/drivers/gpu/drm/panthor/panthor_4.h"
}

@test "a topic that lacks its Needs line, names no earlier topic or would split in b4 is refused" {
	own_series
	cover=patches/panthor/0000-cover-letter.patch
	tree=$(make -s tree)
	echo '/* more */' >>"$tree/drivers/gpu/drm/panthor/panthor-fixes_1.h"
	git -C "$tree" commit -qam "drm/panthor: build on a fix"
	make -s export
	commit_all "$PROJECT"
	sed -i '/^Needs: /d' $cover
	refuses "panthor does not apply without the topics before it: drm/panthor: build on a fix" make -s mbox OUT=out
	make -s mbox OUT=other TOPICS=etnaviv
	sed -i 's/^Topic: /Needs: panthor\n&/' $cover
	refuses "panthor needs 'panthor', which is no topic before it" make -s mbox OUT=out
	git checkout -q patches
	sed -i 's/^Why/From here/' patches/panthor/0002-*
	refuses "starts with 'From '" make -s mbox OUT=out
	[[ ! -e out ]]
}

@test "bad input to mbox and trailers names its cause and loses nothing" {
	own_series
	refuses "make mbox OUT=" make -s mbox
	refuses "is no version number" make -s mbox OUT=out V=two
	refuses "there is no topic 'i915'" make -s mbox OUT=out TOPICS=i915
	refuses "has no patch" make -s trailers MBOX=series

	make -s mbox OUT=out
	echo mine >>out/panthor/0000-cover-letter.patch
	refuses "already has" make -s mbox OUT=out
	grep -qx mine out/panthor/0000-cover-letter.patch

	git config --global --unset user.name
	refuses "needs your identity" make -s mbox OUT=other SIGNOFF=1
}

@test "a name with shell and format characters stays text" {
	# shellcheck disable=SC2016
	name='Ann $(touch pwned) `id` %s & "Q" Ørsted'
	own_series
	git config --global user.name "$name"
	make -s mbox OUT=out SIGNOFF=1 TOPICS=etnaviv

	grep -qxF "Signed-off-by: $name <zoe@example.org>" out/etnaviv/0001-*
	[[ ! $(find "$BATS_TEST_TMPDIR" -name pwned) ]]
}
