#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Shows the load that the kernel reports beside the true one.
. "$(dirname "$0")/../lib.sh"

# Debian's kernel spares us the building of one.
flavour=fast
[[ ${CPU:-}$LINUX$FOLLOWS ]] || export CPU=arm64 flavour=debian
TIME=${TIME:-virtual} RUN=$ROOT/sim/guest/demo.sh exec "$SCRIPTS/guest/guest.sh" $flavour
