#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: source.sh PROJECT DIR [--patched]
# Unpacks Debian's source package as DIR, with Debian's own patches: Mesa from
# trixie-backports, and the others from trixie.
# --patched adds the series of userspace/PROJECT.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/lib/series.sh"

project=$1 package=$1 dir=$2 suite=trixie
[[ $project != igt ]] || package=intel-gpu-tools
[[ $package != mesa ]] || suite=trixie-backports
state=$CACHE/downloads/sources-$suite log=$CACHE/$package.log
apt=(env ARCHIVE_TYPE=deb-src "$SCRIPTS/queue/private-apt.sh" "$state" "$suite" apt-get)

"$SCRIPTS/queue/install-packages.sh" tree mesa
lock "$state"
if [[ ! -d $state/$package ]]; then
	say "Downloading the source of Debian's $package"
	rm -rf "$state/partial"
	mkdir -p "$state/partial"
	logged "$log" "${apt[@]}" update
	(cd "$state/partial" && logged "$log" "${apt[@]}" source --download-only --only-source "$package")
	mv "$state/partial" "$state/$package"
fi
logged "$log" dpkg-source --no-check --no-copy -x "$state/$package"/*.dsc "$dir"
[[ ${3:-} == --patched ]] || exit 0

patches=$(userspace_patches "$project")
while read -r patch; do
	read_mail "$patch" | patch -d "$dir" -p1 --fuzz=0 --force --silent --no-backup-if-mismatch >&2 ||
		die "${patch#"$ROOT/"} does not apply to Debian's $package $(dpkg-parsechangelog -l "$dir/debian/changelog" -S Version)"
done <<<"$patches"
