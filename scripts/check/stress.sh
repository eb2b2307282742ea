#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make stress": the chaos test under each kind of check, then the endurance tests.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/check/steps.sh"

cd "$SCRIPTS/check"
step "Chaos under KASAN" ./chaos.sh checks 60
! $UML_HAS_SMP || step "Chaos on two CPUs" ./chaos.sh smp 240
step "Chaos with PREEMPT_RT" ./chaos.sh rt 240
step "Chaos under KCSAN" ./chaos.sh kcsan 240
step "Endurance" ./endurance.sh
finish
