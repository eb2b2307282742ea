#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: debian-root.sh [--arch DEBIAN_ARCH] PACKAGE...
# Prints the path of a folder that holds those packages of Debian trixie and
# all that they need. They are unpacked; their install scripts do not run.
. "$(dirname "$0")/../lib.sh"

arch=amd64
[[ $1 != --arch ]] || { arch=$2 && shift 2; }
[[ $arch == amd64 ]] && suffix= || suffix=-$arch
root=$WORK/roots/$(printf '%s\n' "$@" | sort -u | short_hash)$suffix
state=$CACHE/downloads/guest$suffix

apt() {
	"$SCRIPTS/queue/private-apt.sh" "$state" trixie "$1" \
		-o APT::Architecture="$arch" -o APT::Architectures="$arch" "${@:2}"
}

[[ -d $root ]] || lock "$state"
if [[ ! -d $root ]]; then
	"$SCRIPTS/queue/install-packages.sh" roots
	make_scratch
	logged "$state/apt.log" apt apt-get update
	# apt itself would take such a name for a pattern, an option or a removal.
	apt apt-cache pkgnames >"$SCRATCH/known"
	for package; do
		grep -qxFe "$package" "$SCRATCH/known" || die "Debian trixie has no package ${package@Q} for $arch"
	done

	say "Downloading from Debian trixie for $arch: $*"
	logged "$state/apt.log" mmdebstrap --variant=extract --mode=chrootless --skip=check/chrootless \
		--arch="$arch" --include="$*" --aptopt="$state/apt.conf" trixie "$SCRATCH/root" "$state/sources.list"
	# The guest mounts its own /dev, and these links would come from an install script.
	rm -rf "$SCRATCH/root/dev"
	ln -sf usr/{bin,sbin,lib,lib64} "$SCRATCH/root/"
	mkdir -p "$WORK/roots"
	mv "$SCRATCH/root" "$root"
fi
echo "$root"
