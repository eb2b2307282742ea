# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # boot.sh sets "sim", "root", "time" and "script"
# boot.sh's part for User Mode Linux, which uses the host's folder as its root.

# prepare KERNEL_ARG...: sets "emulator" to the command, whose stdout is the console.
prepare() {
	dtc -q -o "$SCRATCH/board.dtb" "$sim/model/board.dts"
	emulator=("$sim/linux" mem=1G rootfstype=hostfs rootflags="$root" rw init=/init
		dtb="$SCRATCH/board.dtb" uml_dir="$SCRATCH" con=null SHELL_TTY=tty0)
	# With many tasks in synchronize_rcu(), RCU's thread would retry until a worker has woken
	# them. No virtual time passes meanwhile, so no tick would ever let that worker run.
	emulator+=(rcutree.rcu_normal_wake_from_gp=0 "$@")
	[[ $script ]] && emulator+=("con0=null,fd:1") || emulator+=("con0=fd:0,fd:1")
	[[ $time == virtual ]] || return 0

	emulator+=(time-travel=inf-cpu)
	# Mesa makes many system calls, which seccomp makes cheaper than ptrace.
	[[ $GUEST == light ]] || emulator+=(seccomp=auto)
	# The guest's host processes take turns, which is far quicker on one CPU. Each guest claims its own.
	for ((cpu = 0; cpu < $(nproc --all); cpu++)); do
		exec {claim}>"$WORK/cpu$cpu.lock"
		if taskset -c $cpu true 2>/dev/null && flock -n "$claim"; then
			emulator=(taskset -c "$cpu" "${emulator[@]}")
			break
		fi
	done
}

# read_clock PID: sets "clock" to virtual time. Nothing in the guest can notice if that stands still.
# shellcheck disable=SC2034
read_clock() {
	local address

	clock=$SECONDS
	[[ $time == virtual ]] || return 0
	address=$(sed -n 's/ . time_travel_time$//p' "$sim/System.map")
	# A host may let only an ancestor open a process's memory, so this shell does it.
	{ clock=$(dd bs=1 skip=$((16#$address)) count=8 status=none | od -An); } 2>/dev/null <"/proc/$1/mem" || clock=$SECONDS
}
