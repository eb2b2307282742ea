#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# "make trailers" puts each tag on the patches that it was given to, or says why not.
# shellcheck disable=SC2030,SC2031 # each test is meant to have its own variables

bats_require_minimum_version 1.5.0
load helpers
load mail

# The first test writes the mails for all.
export BATS_NO_PARALLELIZE_WITHIN_FILE=true

REVIEWER="Test Reviewer <reviewer@example.org>"

# Puts the threads of both drivers into the one mailbox INBOX.
post() {
	own_series
	INBOX="$HOME/in box" SENT=$BATS_FILE_TMPDIR/v1
	[[ -d $SENT ]] || make -s mbox OUT="$SENT"
	cat "$SENT"/{etnaviv,panthor}/*.patch >"$INBOX"
}

# answer TOPIC NUMBER TEXT
answer() { reply "$SENT/$1/$2"-* "$3" >>"$INBOX"; }

# The patches that have gained the line, as TOPIC/NUMBER.
tagged_with() { git diff --name-only -S"$1" | sed -E 's|patches/(.*/....)-.*|\1|' | xargs; }

all_of() { grep -o "^$1/...." series | xargs; }

@test "a tag for one topic's cover letter reaches that topic alone, from an mbox, a t.mbox.gz or a maildir" {
	post
	answer panthor 0000 "Tested-by: $REVIEWER"
	answer etnaviv 0002 "Acked-by: $REVIEWER"
	gzip <"$INBOX" >"$HOME/t.mbox.gz"
	mkdir -p "$HOME/Mail dir"/{cur,new,tmp}
	git mailsplit -o"$HOME/Mail dir/cur" "$INBOX"

	sed -E 's/^(Subject: .*\] [^ ]*) /\1\n /' "$INBOX" | sed '1s/^/\xef\xbb\xbf/; s/$/\r/' >"$HOME/from Windows"

	for mailbox in "$INBOX" "$HOME/t.mbox.gz" "$HOME/Mail dir" "$HOME/from Windows"; do
		make -s trailers MBOX="$mailbox"
		[[ $(tagged_with "Tested-by: $REVIEWER") == "$(all_of panthor)" ]]
		[[ $(tagged_with "Acked-by: $REVIEWER") == etnaviv/0002 ]]
		git checkout -q patches
	done
}

@test "a series that was sent as a reply to another gets none of its tags" {
	post
	parent=$(sed -n '0,/^Message-I[dD]: /s/^Message-I[dD]: //p' "$SENT"/etnaviv/0000-*)
	sed -i "s|^Subject: .PATCH 0/.* drm/panthor|In-Reply-To: $parent\n&|" "$INBOX"
	[[ $(grep -cF "In-Reply-To: $parent" "$INBOX") == 5 ]]
	answer etnaviv 0000 "Tested-by: $REVIEWER"

	make -s trailers MBOX="$INBOX"
	[[ $(tagged_with "Tested-by: $REVIEWER") == "$(all_of etnaviv)" ]]
}

@test "Fixes, Link, Closes and Cc: stable are taken from a reply to a reply, and quoted tags are not" {
	post
	tags=('Fixes: 0123456789ab ("drm/x: an example")' "Link: https://example.org/1" "Closes: https://example.org/2"
		"Cc: stable@vger.kernel.org # 6.12")
	reply "$SENT"/etnaviv/0003-* "Why?" | tee "$HOME/question" >>"$INBOX"
	reply "$HOME/question" "$(printf '%s\n' "> Acked-by: $REVIEWER" "" "${tags[@]}")" >>"$INBOX"

	make -s trailers MBOX="$INBOX"
	for tag in "${tags[@]}"; do [[ $(tagged_with "$tag") == etnaviv/0003 ]]; done
	[[ $(git diff --numstat | cut -f1,2) == $'4\t0' ]]
}

@test "a tag that cannot be placed is reported, and changes nothing" {
	post
	answer panthor 0001 "Nacked-by: $REVIEWER"
	answer panthor 0002 "Signed-off-by: $REVIEWER"
	answer panthor 0003 "Fixes: the other thing"
	answer panthor 0004 $'Acked-by: Test \e[2J <reviewer@example.org>'
	answer panthor 0000 "Cc: stable@vger.kernel.org"
	answer panthor-fixes 0001 "Tested-by: $REVIEWER"
	answer etnaviv 0001 "Reviewed-by: $REVIEWER"
	sed -i 's/change 1 of etnaviv/an older title/' "$INBOX"

	run -0 make -s trailers MBOX="$INBOX"
	[[ $output == *Nacked-by*"an objection"*Signed-off-by*"not of a kind"*"Fixes: the other"*"or in a form"* ]]
	[[ $output == *"control characters"*"Cc: stable"*"answers a cover letter"* && $output != *$'\e'* ]]
	[[ $output == *Tested-by*"not in the mailbox"*Reviewed-by*"no patch is called"* ]]
	git diff --exit-code
}

@test "a tag with a limit, another commit's tag, and what only looks like a tag are reported" {
	post
	answer panthor 0000 "Reviewed-by: $REVIEWER # patches 1-3"
	answer panthor 0001 "Acked-by: $REVIEWER"$'\n[for the first hunk]'
	answer panthor 0002 $'Like this one:\n\n    Fixes: 0123456789ab ("drm/x: an example")'
	answer panthor 0003 "Tested-by:$REVIEWER"
	answer panthor 0004 $'NAK\n-- \nNacked-by: '"$REVIEWER"

	run -0 make -s trailers MBOX="$INBOX"
	[[ $output == *"patches 1-3"*"with a limit"*"first hunk"*"with a limit"*Fixes:*"another commit"* ]]
	[[ $output == *'"Tested-by:Test'*'"NAK"'*'"Nacked-by: '* ]]
	git diff --exit-code
}

@test "a tag with a [note] is reported wherever the note stands, and the other tags are taken" {
	post
	answer panthor 0001 "Tested-by: $REVIEWER [RK3588]"$'\n'"Acked-by: $REVIEWER"
	answer panthor 0002 "Tested-by: $REVIEWER # RK3588"$'\n  [only with GL]'
	answer panthor 0003 "Tested-by: $REVIEWER (RK3588)"
	answer panthor 0000 "Tested-by: $REVIEWER [RK3588]"

	for sloppy in 0 1; do
		run -0 make -s trailers MBOX="$INBOX" SLOPPY=$sloppy
		[[ $output == *'[RK3588]" in'*"a note"*'GL]" in'*"a note"*'(RK3588)" in'*'[RK3588]" in'* ]]
		[[ $(git diff -U0 | grep '^[-+][^-+]') == "+Acked-by: $REVIEWER" ]]
	done
}

@test "tags are read as mail programs write them, and reach a patch that was saved on Windows once" {
	post
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' patches/panthor/0001-*
	commit_all "$PROJECT"
	zoe="Zoë Müller <zoe@example.net>" fixes='Fixes: 0123456789ab ("drm/x: fix foo() for #2 and more")'
	# sent_as SED: a reply's headers, changed.
	sent_as() { sed "$1; s/^Date: .*/Date: yesterday/" >>"$INBOX"; }

	reply "$SENT"/panthor/0001-* "$(printf 'Acked-by: %s\r\n' "$zoe" | iconv -t latin1 | base64)" |
		sent_as 's/^From: .*/From: =?iso-8859-1?q?M=FCller=2C_Zo=EB?= <zm@example.com>\
Content-Type: text\/plain; charset=iso-8859-1\nContent-Transfer-Encoding: base64/'
	reply "$SENT"/panthor/0002-* $'Acked-by:\xc2\xa0Zoë Müller\n<zoe@example.net> \n\n'"${fixes/ and/$'\n'and}" |
		sent_as 's/^From: .*/From: zoe+lists@example.net/'
	reply "$SENT"/panthor/0003-* "<p>Acked-by: $REVIEWER</p>" | sent_as 's/^From: .*/&\nContent-Type: text\/html/'
	reply "$SENT"/panthor/0004-* "Acked-by: $zoe" | sent_as 's/^From: .*/From: "Reviewer, Test" <reviewer@example.org>/'

	run -0 make -s trailers MBOX="$INBOX"
	[[ $output == *"Could not read"*" 3/4"*" 4/4"*"somebody else"*"Added 3 trailers" ]]
	[[ $(tagged_with "Acked-by: $zoe") == "panthor/0001 panthor/0002" && $(tagged_with "$fixes") == panthor/0002 ]]
	make -s trailers MBOX="$INBOX" 2>&1 | grep "Added 0 trailers"
	git -C "$(make -s tree)" log -1 --format=%B ':/change 1 of panthor,' | grep -B1 -x -- --- | grep -x "Acked-by: $zoe"
}

@test "a tag for a cover letter says so when some patches are not in the mailbox" {
	post
	cat "$SENT"/panthor/000[0-2]-* >"$INBOX"
	answer panthor 0000 "Tested-by: $REVIEWER"

	make -s trailers MBOX="$INBOX" 2>&1 | grep "reaches only the 2 of 4 patches"
	[[ $(tagged_with Tested-by) == "panthor/0001 panthor/0002" ]]
}

@test "a reply needs no Re:, and two mails with one Message-Id are refused" {
	post
	reply "$SENT"/panthor/0003-* "Acked-by: $REVIEWER" | sed 's/^Subject: Re: /Subject: /' >>"$INBOX"
	make -s trailers MBOX="$INBOX"
	[[ $(tagged_with "Acked-by: $REVIEWER") == panthor/0003 ]]

	sed -i -E 's/<[a-z]+\.v1\.cover\.[0-9]+/<cover.same/' "$INBOX"
	refuses "two different mails have the Message-Id" make -s trailers MBOX="$INBOX"
}

@test "a tag in somebody else's name, or for another version of a patch, needs SLOPPY=1" {
	post
	answer panthor 0001 "Tested-by: Zoë Tester <tester@example.net>"
	answer panthor 0003 "Acked-by: $REVIEWER"
	sed -i 's|^+/. panthor 3|+/* an older 3|' "$INBOX"

	run -0 make -s trailers MBOX="$INBOX"
	[[ $output == *"somebody else sent it; SLOPPY=1"*"another version"* ]]
	git diff --exit-code

	make -s trailers MBOX="$INBOX" SLOPPY=1
	[[ $(tagged_with "Tested-by: Zoë Tester") == panthor/0001 && $(tagged_with Acked-by) == panthor/0003 ]]
}

@test "a damaged archive, or a folder that is no maildir, is named" {
	post
	gzip <"$INBOX" | head -c 1000 >"$HOME/t.mbox.gz"
	refuses "t.mbox.gz is damaged" make -s trailers MBOX="$HOME/t.mbox.gz"
	refuses "is not a file or a maildir" make -s trailers MBOX=patches
}
