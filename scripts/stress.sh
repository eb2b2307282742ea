#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: stress.sh [short]
# Abuses both drivers under KASAN, lockdep, debug objects and kmemleak, from SEED.
. "$(dirname "$0")/lib.sh"

seed=${SEED:-1}
[[ $seed =~ ^[0-9]{1,9}$ ]] || die "SEED=$seed is not a number"
make_scratch

# Two false alarms of the bases. With kmemleak, UML trips over RCU as it starts a
# second CPU, and 6.12's panthor objects to a reset while a group waits for a slot.
export IGNORE_IN_LOG='/smp: Bringing up secondary/,/smp: Brought up/d'
[[ $BASE != 6.12 ]] || IGNORE_IN_LOG+=';/WARNING: .* panthor_sched_pre_reset+/d'

# run FLAVOUR TIME COMMAND [KERNEL_ARG...]
run() {
	local sim

	sim=$("$SCRIPTS/build.sh" "$1")
	say "$3, on the $1 kernel"
	echo "$3" >"$SCRATCH/script"
	timeout 3600 "$SCRIPTS/boot.sh" "$sim" "$2" "$SCRATCH/script" "${@:4}"
}

if [[ ${1:-} == short ]]; then
	run debug virtual "stress.sh $seed 8" kmemleak=on
	exit
fi

run debug virtual "stress.sh $seed 60" kmemleak=on
# UML has had more than one CPU only since 6.19.
[[ $BASE == 6.12 ]] || run smp real "stress.sh $seed 240" kmemleak=on ncpus=2 seccomp=on
run fast virtual endurance
