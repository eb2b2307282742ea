#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Writes the series, or its TOPICS, to OUT as one flat folder for a distribution's
# build. With TREE, the patches are first fitted to that kernel.
. "$(dirname "$0")/../lib.sh"
[[ ${OUT:-} ]] || die "say where to write: make patches OUT=folder"
. "$SCRIPTS/board/fit.sh"

out=$(user_path "$OUT")
[[ ! -e $out || -d $out && ! $(ls -A "$out") ]] ||
	die "$out is in the way: a build would take old patches in it too. Remove it, or choose another OUT"
read_patches
choose_patches
mkdir "$SCRATCH/out"
cd "$SCRATCH/out"

if [[ ${TREE:-} ]]; then
	# The files, not a commit: a build system often leaves its own patches uncommitted.
	before=$(snapshot "$tree")
	made_for="the Linux $(kernel_version "$tree") that was given as TREE. Make them again when that changes."
	fit_series
	fit_git format-patch -q -N --zero-commit --no-signature -o "$SCRATCH/out" "$before"
else
	made_for="exactly Linux $MADE_ON. For any other kernel, make them with TREE=its-source."
	for i in "${!wanted[@]}"; do
		cp "$(mail_of "${wanted[i]}")" "$(printf %04d $((i + 1)))-$(basename "$(unnumbered "${wanted[i]}")")"
	done
fi

# Armbian and Buildroot sort these among other patches, and they have to come last. For the same
# reason there is no series file: Buildroot would apply nothing else from its folder.
for patch in *.patch; do mv "$patch" "zzzz-$patch"; done
patches=(*.patch)
# Yocto refuses a patch without this line.
sed -i '/^X-Overrides: /d; 0,/^---$/s//---\nUpstream-Status: Pending\n/' "${patches[@]}"

cp "$ROOT/kunit-configs/board.config" gpu-load.cfg

echo "These patches are for $made_for" >README
{
	sed 's/^/# /' README
	# shellcheck disable=SC2016 # BitBake expands it
	echo 'FILESEXTRAPATHS:prepend := "${THISDIR}:"'
	printf 'SRC_URI:append = " file://%s"\n' "${patches[@]}" gpu-load.cfg
} >gpu-load.inc

mkdir -p "$out"
cp ./* "$out/"
say "Wrote ${#patches[@]} patches to $out"
say "They are for $made_for"
