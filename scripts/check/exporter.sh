#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # check() calls the function
# Gives the exporter's unit and alert rules to trixie's systemd and Prometheus, and prints TAP.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/check/tap.sh"

"$SCRIPTS/queue/install-packages.sh" mesa tools
trixie=$("$SCRIPTS/guest/debian-root.sh" systemd promtool)
make_scratch
make -s -C "$ROOT/tools" O="$SCRATCH/bin" gpu-load
mkdir -p "$trixie/usr/local"

in_trixie() {
	bwrap --bind "$trixie" / --dev /dev --proc /proc --tmpfs /tmp --tmpfs /run --ro-bind "$ROOT" /tmp/project \
		--ro-bind "$SCRATCH" /usr/local --chdir /tmp/project --clearenv --setenv PATH /usr/bin "$@" >&2
}

unit=tools/gpu-load/exporter/gpu-load-exporter.service
check "systemd takes the unit" in_trixie systemd-analyze verify --man=no --recursive-errors=no $unit
check "it finds the unit well confined" in_trixie systemd-analyze security --offline=yes --threshold=20 $unit
check "each alert fires when it should" in_trixie promtool test rules tests/gpu-load/alerts.yml
end_checks
