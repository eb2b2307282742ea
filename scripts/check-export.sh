#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Fails if what "make export" writes has drifted from the patches, or the 6.12
# series from mainline's.
. "$(dirname "$0")/lib.sh"

# Of the files that both series create, only wiring may differ.
may_differ='/etnaviv_sampler\.c$|_test_module\.c$|/tests/Makefile$'

check_in_step_with_mainline() {
	local patch subject copy status=0

	while read -r patch; do
		subject=$(git mailinfo /dev/null /dev/null <"patches/$patch" | sed -n 's/^Subject: //p')
		grep -qxF -e "$patch" -e "# port of $patch $(patch_id "patches/$patch")" "$SERIES" ||
			grep -qxF "Skips: $subject" patches/6.12/*/0000-cover-letter.patch ||
			{ echo "$patch is new or has changed since it was ported"; status=1; }
	done < <(SERIES=series series_patches)

	while read -r copy; do
		git -C "$KERNEL" show "refs/gpu-load/exported:${copy#kernel/}" | cmp -s - "$copy" ||
			{ echo "${copy#kernel/} differs between the bases"; status=1; }
	done < <(find kernel -type f | grep -vE "$may_differ")

	((status == 0)) || die "the 6.12 series has drifted from mainline's; see docs/developing.md"
}

"$SCRIPTS/tree.sh" >/dev/null
make_scratch
cd "$ROOT"

"$SCRIPTS/render-queue.sh" refs/gpu-load/exported "$SCRATCH"
paths=("$SERIES")
if [[ $BASE == mainline ]]; then
	paths+=(kernel MAINTAINERS.snippet)
else
	check_in_step_with_mainline
fi
# Line numbers in the patches follow the base's exact version, so they are not compared.
for path in "${paths[@]}"; do
	diff -ru "$path" "$SCRATCH/$path" || die "$path does not match the patches; run 'make export'"
done
