# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Prints the results of the guest's test scripts, through kselftest's helpers.

# shellcheck source=/dev/null
. /opt/bin/ktap_helpers.sh

# check NAME COMMAND...: shows what the command printed, as comments, only if it fails.
check() {
	local name="$1" output

	shift
	if output=$("$@" 2>&1); then
		ktap_test_pass "$name"
	else
		[ -z "$output" ] || echo "$output" | sed 's/^/# /'
		ktap_test_fail "$name"
	fi
}

finish() {
	ktap_set_plan $((KTAP_TESTNO - 1))
	ktap_finished
}
