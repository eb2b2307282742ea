#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: install-packages.sh GROUP...
# Installs the Debian packages of each group that the machine lacks.
. "$(dirname "$0")/../lib.sh"

declare -A groups=(
	[git]="git"
	[tree]="git xz-utils python3"
	[build]="gcc libc6-dev make flex bison bc libelf-dev libssl-dev ccache rsync libvterm-dev device-tree-compiler"
	[test]="bats curl jq locales quilt shellcheck flake8 mypy mandoc perl python3-ply python3-git"
	[mail]="b4 git-email perl libmailtools-perl"
	[cross]="gcc-aarch64-linux-gnu gcc-arm-linux-gnueabihf"
	[roots]="mmdebstrap"
	[qemu]="qemu-system-arm cpio"
	[gates]="sparse clang-19 lld-19 llvm-19 python3-sphinx python3-yaml"
	[mesa]="bubblewrap dpkg-dev patch"
	[tools]="gcc libc6-dev make libegl-dev libgles-dev"
	[tools-arm64]="gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
	[tools-arm]="gcc-arm-linux-gnueabihf libc6-dev-armhf-cross"
	[sandbox]="bubblewrap"
	[plot]="gnuplot-nox"
)

wanted=() missing=()
for group; do
	read -ra packages <<<"${groups[$group]}"
	wanted+=("${packages[@]}")
done

if [[ ! -f /etc/debian_version ]]; then
	say "This is not Debian. You need your system's equivalents of: ${wanted[*]}"
	exit
fi

for package in "${wanted[@]}"; do
	[[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
		missing+=("$package")
done

as_root=(env DEBIAN_FRONTEND=noninteractive)
[[ $EUID == 0 ]] || as_root=(sudo "${as_root[@]}")

# Downloads find the mirror through the machine's package lists.
lists=(/var/lib/apt/lists/*_Packages*)
if ((${#missing[@]} || !${#lists[@]})); then
	say "Installing missing packages with apt-get: ${missing[*]}"
	logged "$CACHE/install.log" "${as_root[@]}" apt-get update
	((${#missing[@]} == 0)) || logged "$CACHE/install.log" "${as_root[@]}" \
		apt-get install -y --no-install-recommends "${missing[@]}"
fi
