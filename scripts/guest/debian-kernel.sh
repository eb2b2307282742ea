# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # the caller sets "root"
# Debian's own arm64 kernel for this base, in a root folder that can build modules for it.

downloads=$CACHE/downloads/arm64-$BASE

# apt_for ARCH TOOL ARG...
apt_for() {
	"$SCRIPTS/queue/private-apt.sh" "$downloads/$SUITE-$1" "$SUITE" "$2" \
		-o APT::Architecture="$1" -o APT::Architectures="$1" "${@:3}"
}

# unpack ARCH PACKAGE...
unpack() {
	local package

	(cd "$downloads" && apt_for "$1" apt-get -qq download "${@:2}" >&2)
	for package in "${@:2}"; do
		dpkg-deb --fsys-tarfile "$(printf '%s\n' "$downloads/${package}_"*.deb | sort -V | tail -n 1)" |
			tar -x --keep-directory-symlink -C "$root"
	done
}

# Prints the newest release of which the suite has headers, such as 7.3.8+deb13-arm64, or nothing.
newest_release() {
	logged "$downloads/apt.log" apt_for arm64 apt-get update
	apt_for arm64 apt-cache pkgnames "linux-headers-$KERNEL_LINE." |
		sed -n 's/^linux-headers-\([^-]*-arm64\)$/\1/p' | sort -V | tail -n 1
}

# make_root RELEASE PACKAGE...
make_root() {
	local packages tools

	"$SCRIPTS/queue/install-packages.sh" sandbox
	logged "$downloads/apt.log" apt_for amd64 apt-get update
	packages=$(apt_for arm64 apt-cache depends linux-{image,headers}-"$1" | sed -n 's/^ *Depends: //p')
	tools=$("$SCRIPTS/guest/debian-root.sh" "$(grep -om1 'gcc-[0-9]*' <<<"$packages")-aarch64-linux-gnu" \
		make bash dash coreutils diffutils findutils grep sed gawk libelf1t64 libdw1t64 "${@:2}")

	say "Downloading Debian's Linux $1"
	cp -al "$tools" "$root"
	ln -s gawk "$root/usr/bin/awk"
	# shellcheck disable=SC2046 # the words are packages
	unpack arm64 linux-{image,headers}-"$1" $(grep -E "^linux-(base|binary|modules|headers)-$KERNEL_LINE" <<<"$packages")
	unpack amd64 "$(grep '^linux-kbuild-' <<<"$packages")"
}

# in_root [BWRAP_OPTION...] COMMAND...
in_root() {
	bwrap --unshare-user --uid 0 --gid 0 --bind "$root" / --dev /dev --proc /proc --tmpfs /tmp --die-with-parent \
		--clearenv --setenv PATH /usr/local/bin:/usr/sbin:/usr/bin "$@"
}
