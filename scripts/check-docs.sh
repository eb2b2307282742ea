#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Puts the pages that the series touches through the kernel's own Sphinx build,
# ABI parser and reference check.
. "$(dirname "$0")/lib.sh"

"$SCRIPTS/install-packages.sh" build gates
lock "$AREA/checks"
cd "$("$SCRIPTS/scratch-tree.sh")"
# Debian's Python has the modules; another may come first in PATH.
PATH=/usr/bin:$PATH
ours='etnaviv|panthor'

# All of Documentation/gpu takes many minutes, so these pages get a book of their own.
book=Documentation/gpu-load
rm -rf "$book" "$AREA/checks/docs"
mkdir "$book"
cp Documentation/gpu/{etnaviv,panthor,drm-usage-stats}.rst "$book/"
printf '%s\n' Book ==== '' '.. toctree::' '' '   etnaviv' '   panthor' '   drm-usage-stats' '' \
	'.. kernel-abi:: testing' >"$book/index.rst"
log=$AREA/checks/docs.log
logged "$log" make O="$AREA/checks/docs" SPHINXDIRS=gpu-load htmldocs

grep -q 'random instant' "$AREA"/checks/docs/Documentation/output/gpu-load/etnaviv.html ||
	die "the etnaviv page lacks its kernel-doc text; see $log"
rm -r "$book"
{
	grep -E 'WARNING|ERROR|CRITICAL' "$log" || true
	tools/docs/documentation-file-ref-check 2>&1
} | grep -E "$ours" && die "the series' documentation draws the warnings above"
exit 0
