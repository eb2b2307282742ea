#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: boot.sh BUILD real|virtual [SCRIPT [KERNEL_ARG...]]
# Boots what build.sh built for CPU, and runs SCRIPT or a shell. Fails if the script
# does, or if the kernel warns. The folder EXTRA_FILES appears as /opt/extra,
# the kernel's log is kept in CONSOLE_LOG, and the sed script IGNORE_IN_LOG
# deletes the warnings that do not count.
. "$(dirname "$0")/../lib.sh"
. "$SCRIPTS/guest/cpu.sh"
# shellcheck source=scripts/guest/uml.sh
. "$SCRIPTS/guest/$EMULATOR.sh"

FROZEN_SECONDS=${FROZEN_SECONDS:-300} GUEST_SECONDS=${GUEST_SECONDS:-3600}

# watch_guest PID: until it has ended, or has no more to do. Sets "trouble" if it is given up.
watch_guest() {
	local start=$SECONDS moved=$SECONDS clock last=''

	until timeout 2 tail -s0.1 -f --pid="$1" /dev/null >/dev/null; do
		# UML can hang as it ends its host processes.
		! grep -q 'reboot: Power down' "$SCRATCH/console" || return 0
		read_clock "$1"
		[[ $clock == "$last" ]] || last=$clock moved=$SECONDS
		((SECONDS - moved < FROZEN_SECONDS)) || trouble="is stuck: its clock has stood still for $FROZEN_SECONDS s.
Virtual time passes only while the guest is idle or reads the clock, so a long computation needs TIME=real"
		((SECONDS - start < GUEST_SECONDS)) || trouble="has not ended within GUEST_SECONDS=$GUEST_SECONDS"
		[[ ! $trouble ]] || return 0
	done
}

sim=$1 time=$2 script=${3:-}
shift $(($# < 3 ? $# : 3))
layers=$("$SCRIPTS/guest/rootfs.sh")
mapfile -t layers <<<"$layers"
make_scratch
root=$SCRATCH/root

# Linked files are shared with every later guest, so only /usr is linked.
mkdir -p "$root"/{dev,proc,root,run,sys,tmp,opt/busybox}
cp -al "${layers[0]}/usr" "$root/"
rsync -a --exclude=/usr "${layers[0]}/" "$root/"
for layer in "${layers[@]:1}"; do rsync -aI "$layer/" "$root/"; done
printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/tmp:/bin/sh >"$root/etc/passwd"
cp -r "$sim"/{bin,modules} "$root/opt/"
[[ ! ${EXTRA_FILES:-} ]] || cp -r "$EXTRA_FILES" "$root/opt/extra"
cp "$sim/init" "$root/"
install -D "$sim/mali_csffw.bin" "$root/lib/firmware/arm/mali/arch10.8/mali_csffw.bin"
ln -sf busybox "$root/usr/bin/sh"

trouble=
arguments=(log_buf_len=4M panic=-1 sysctl.kernel.panic_on_rcu_stall=1 SEED="$SEED" "$@")
[[ $STOCK == 0 ]] || arguments+=(gpu_load.stock)

if [[ $script ]]; then
	# As an editor on Windows may have saved it.
	LC_ALL=C sed '1s/^\xef\xbb\xbf//; s/\r$//' "$script" >"$root/run/script"
	touch "$root"/run/{stdout,stderr}
	prepare "${arguments[@]}"
	# Apart from us, because UML signals its whole process group as it exits.
	setsid "${emulator[@]}" </dev/null >"$SCRATCH/console" 2>&1 &
	guest=$!
	trap 'kill -KILL -- -$guest 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT
	tail -n+1 -s0.1 -f --pid=$guest "$root/run/stderr" >&2 &
	tail -n+1 -s0.1 -f --pid=$guest "$root/run/stdout" &
	watch_guest $guest
	kill -KILL -- -$guest 2>/dev/null || true
	wait 2>/dev/null
else
	prepare "${arguments[@]}" quiet
	"${emulator[@]}" || true
	cp "$root/run/dmesg" "$SCRATCH/console"
fi

log=${CONSOLE_LOG:-$AREA/console.log}
sed -i 's/\r$//' "$SCRATCH/console"
install -Dm644 "$SCRATCH/console" "$log"
sed -i "${IGNORE_IN_LOG:-}" "$SCRATCH/console"
if grep -E -m1 -A60 'WARNING:|BUG:|Kernel panic|INFO: (task|rcu|trying)|ODEBUG:|gpusim: unknown' "$SCRATCH/console" >&2; then
	die "the kernel warned; its whole log is in $log"
fi
[[ ! $trouble ]] || die "the guest $trouble. Its log is in $log"
if [[ ! -s $root/run/status ]]; then
	tail -n 20 "$SCRATCH/console" >&2
	die "the guest stopped early; its whole log is in $log"
fi
exit "$(<"$root/run/status")"
