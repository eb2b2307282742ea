#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# "make guest" and "make tools", as a user types them.
# shellcheck disable=SC2016 # the quoted scripts are for the guest

bats_require_minimum_version 1.5.0

setup() {
	unset CPU SEED GUEST PACKAGES CC OUT
	export LC_ALL=C.UTF-8
	cd "$BATS_TEST_DIRNAME/.." || return
	FOLDER="$BATS_TEST_TMPDIR/Zoë's files"
	mkdir "$FOLDER"
}

# in_guest COMMAND [VARIABLE=VALUE...]
in_guest() {
	echo "$1" >"$FOLDER/script"
	make -s guest RUN="$FOLDER/script" TIME=virtual "${@:2}"
}

@test "PACKAGES adds to the guest, and only for as long as it is given" {
	[[ $(in_guest 'hello; drmdevice >/dev/null && echo listed' PACKAGES=$'hello\tlibdrm-tests ') == \
		$'Hello, world!\nlisted' ]]
	[[ $(in_guest 'which hello weston || echo neither') == neither ]]
}

@test "a package that does not exist is named, whatever apt would make of it" {
	for name in no-such-pkg 'hel.*' hello- -y Zoë; do
		run ! in_guest true PACKAGES="hello $name"
		[[ $output == *"has no package '$name'"* ]]
	done
}

@test "a guest that does not exist is named" {
	run ! in_guest true GUEST=huge
	[[ $output == *"GUEST=huge is not known"* ]]
}

@test "gpu-truth has a line for each core, and agrees with gpu-work" {
	run --separate-stderr -0 in_guest \
		'gpu-work etnaviv --core 2 --units NN:40,TP --seconds 0.1 | head -n 1; gpu-truth; gpu-truth --units'
	truth=${lines[0]#truth-ns: }
	((truth / 1000000 == 40))
	[[ ${lines[*]:1:4} == "3d0: 0 ns 2d1: 0 ns npu2: $truth ns panthor: 0 ns" ]]
	[[ $output =~ npu2-NN:\ 160[0-9]{5}\ ns ]]
}

@test "an unknown opcode fails the guest" {
	run ! in_guest 'test-mali -t unknown_opcode_is_reported_and_kills_the_group'
	[[ $output == *"unknown Mali opcode 238"*"the kernel warned"* ]]
}

@test "a guest that stops before its script ends fails" {
	run ! in_guest 'poweroff -f'
	[[ $output == *"the guest stopped early"* ]]
}

@test "a script with a byte order mark and CRLF runs like a clean one" {
	printf '\xef\xbb\xbfif true; then\r\n\techo Zoë\r\nfi\r\n\r\nexit 0\r\n' >"$FOLDER/script"
	run --separate-stderr -0 make -s guest RUN="$FOLDER/script" TIME=virtual
	# shellcheck disable=SC2154 # bats sets it
	[[ $output == Zoë && $stderr != *"not found"* ]]
}

@test "the command ends although the reader of its output has gone" {
	echo 'echo one; sleep 1; echo two' >"$FOLDER/script"
	run --separate-stderr -0 timeout 120 sh -c 'make -s guest RUN="$0" TIME=virtual | head -n 1' "$FOLDER/script"
	[[ $output == one ]]
}

@test "a guest whose clock stands still fails" {
	FROZEN_SECONDS=5 run ! in_guest 'while :; do :; done'
	[[ $output == *"the guest is stuck"* ]]
}

@test "a guest that sleeps for ever is given up, and one that has powered down is ended" {
	GUEST_SECONDS=5 run ! in_guest 'sleep 1d' TIME=real
	[[ $output == *"has not ended within GUEST_SECONDS=5"* ]]
	GUEST_SECONDS=60 in_guest 'echo 0 >/run/status; echo reboot: Power down >/dev/kmsg; sleep 1d' TIME=real
}

@test "a guest with a task that stays blocked fails" {
	# The unbind waits for the job, and no signal can end that wait.
	echo 'gpu-work etnaviv --job-us 20000000 & sleep 1
		echo etnaviv >/sys/bus/platform/drivers/etnaviv/unbind' >"$FOLDER/script"
	run ! scripts/guest/boot.sh "$(scripts/guest/build.sh debug)" virtual "$FOLDER/script" PATIENCE=2
	[[ $output == *"has been blocked for over 2 s"* ]]
}

@test "the same SEED gives the same samples, and another gives others" {
	work='gpu-work etnaviv --units SH:50,TX:30,PE:70 --job-us 9000 --seconds 10 | grep etnaviv-busy'
	first=$(in_guest "$work" SEED=7)
	[[ $(in_guest "$work" SEED=7) == "$first" ]]
	[[ $(in_guest "$work" SEED=8) != "$first" ]]
}

@test "each Arm guest has its CPU, and keeps a script's output, errors and status apart" {
	for guest in arm64:aarch64/2 arm64-compat:aarch64/1 arm:armv7l/1; do
		# The fifth byte of an ELF file is 1 for 32 bits and 2 for 64.
		run --separate-stderr ! in_guest 'echo $(uname -m)/$(($(od -An -j4 -N1 -tu1 /opt/bin/gpu-work)))
			echo complaint >&2; exit 3' CPU="${guest%:*}"
		[[ $output == "${guest#*:}" && $stderr == *complaint*"Error 3"* ]]
	done

	run ! in_guest true CPU=mips
	[[ $output == *"CPU=mips is not known"* ]]
}

@test "UML can set a process's registers on a host that has more than it knows of" {
	gcc -o "$FOLDER/plain" tests/short-xstate.c
	run -1 "$FOLDER/plain"
	gcc -include sim/include/whole_xstate.h -o "$FOLDER/padded" tests/short-xstate.c
	"$FOLDER/padded"
}

@test "a filter that matches no test fails" {
	for filter in '-t no_such_test' '-t hang -t no_such_test' '-T no_such_test' '-r board.no_such_test'; do
		run ! in_guest "test-panthor-totals $filter"
		[[ $output == *"no_such_test matches no test"* ]]
	done
}

@test "the guest kernel can save a stack trace, as KASAN and lockdep do" {
	run -0 in_guest 'cat /proc/self/stack'
	[[ $output == *proc_pid_stack*handle_syscall* ]]
}

# bats test_tags=tools
@test "the tools cross-build for arm64 and armhf without a warning" {
	for target in aarch64-linux-gnu:AArch64 arm-linux-gnueabihf:ARM; do
		out=$FOLDER/${target#*:}
		[[ $(make -s tools CC="${target%:*}-gcc" CFLAGS="-O2 -Werror" OUT="$out") == \
			"$out/gpu-check"$'\n'"$out/gpu-load" ]]
		[[ $(readelf -h "$out"/gpu-{check,load} | grep -cE "Machine: +${target#*:}$") == 2 ]]
		[[ $(readelf -d "$out/gpu-load") == *"no dynamic section"* ]]
	done
}

# bats test_tags=tools
@test "CC may have options, and a compiler that does not exist is named" {
	make -s tools CC="gcc -g" OUT="$FOLDER"
	for program in gpu-check gpu-load; do
		[[ $("$FOLDER/$program" --help) == "usage: $program"* ]]
		run -2 "$FOLDER/$program" --frobnicate
	done
	[[ -s $FOLDER/gpu-load.1 ]]

	run ! make -s tools CC=no-such-gcc OUT="$FOLDER"
	[[ $output == *"CC=no-such-gcc is not a working C compiler"* ]]
}
