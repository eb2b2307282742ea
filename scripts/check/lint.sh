#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: lint.sh [patches]
# Runs checkpatch --strict on the patches and on all other C, shellcheck on the
# scripts, and flake8 and mypy on the Python. Prints TAP.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/lib/series.sh"
. "$SCRIPTS/check/tap.sh"

"$SCRIPTS/queue/install-packages.sh" test
# One copy for every series: an older kernel's does not know the Assisted-by tag.
[[ ! $FOLLOWS ]] || leader=(env BASE="$FOLLOWS" LINUX=)
tools=$("${leader[@]}" "$SCRIPTS/queue/tree.sh")
cd "$tools"
# Debian's Python has the modules for the SPDX check; another may come first in PATH.
PATH=/usr/bin:$PATH

in_patches=(
	CAMELCASE # etnaviv's generated register headers have such names
	FILE_PATH_CHANGES # the drivers' entries in MAINTAINERS cover their whole folders
	UNKNOWN_COMMIT_ID # a base that comes from a tarball has no history
)
outside_the_kernel=(
	CAMELCASE # the same, and libvterm's, EGL's and GLES's
	COMPLEX_MACRO # command streams are lists, which take no parentheses
	PREFER_DEFINED_ATTRIBUTE_MACRO # those macros are the kernel's
)

# checkpatch OPTION... <FILES. The person who submits the patches adds the Signed-off-by.
# shellcheck disable=SC2317 # check() calls it
checkpatch() { xargs -d '\n' -n 10 -P "$JOBS" scripts/checkpatch.pl --strict --quiet --show-types --no-signoff "$@"; }

# A base that follows another shares some patches, which are checked there.
check "checkpatch on the patches" checkpatch "${in_patches[@]/#/--ignore=}" \
	< <(series_patches | while read -r patch; do [[ patches/$patch != "$QUEUE"/* ]] || echo "$ROOT/patches/$patch"; done)

if [[ ${1:-} != patches ]]; then
	check "checkpatch on the tools, simulators, tests and benchmarks" checkpatch "${outside_the_kernel[@]/#/--ignore=}" -f \
		< <(find "$ROOT"/{tools,sim,tests,bench} -name '*.[ch]' | sort)

	cd "$ROOT"
	check shellcheck shellcheck -x -P SCRIPTDIR -P scripts .ci/run scripts/{,*/}*.sh scripts/bases/* \
		sim/guest/{init,*.sh} tests/*.{bats,bash} tests/{mesa,system}/*.sh bench/*.sh packaging/{dkms.conf,kernel-hook,p*}
	check flake8 flake8 --max-line-length=100 scripts
	check mypy mypy --strict --ignore-missing-imports --cache-dir=/dev/null scripts/*/*.py
	check "the manual page" mandoc -T lint -W warning tools/*/*.1
fi
end_checks
