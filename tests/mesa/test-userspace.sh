#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317 # check() calls the functions
# Usage: test-userspace.sh hud|mangohud|nvtop|nvtop_panthor|formats
# Holds the patched programs against the model's record. On the stock kernel
# they must still work. "formats" gives gpu-load's output to its real readers.
# shellcheck source=tests/mesa/helpers.sh
. /opt/bin/helpers.sh

# near SEEN EXPECTED POINTS
near() {
	awk -v seen="$1" -v expected="$2" -v points="$3" \
		'BEGIN { exit !(seen ~ /^[0-9.]+$/ && seen - expected <= points && expected - seen <= points) }' ||
		! echo "'$1' is not within $3 of $2"
}

mean() { awk '{ sum += $1 } END { if (NR) printf "%.1f\n", sum / NR }'; }

# true_load NAME SECONDS: in percent, between the two saved records.
true_load() {
	awk -v key="$1:" -v seconds="$2" '$1 == key { ns = $2 - ns } END { printf "%.1f\n", ns / seconds / 1e7 }' \
		truth.before truth.after
}

start_weston() {
	only_board default
	weston --backend=headless --renderer=gl --no-config --idle-time=0 --socket=wayland-0 >weston.log 2>&1 &
	weston=$!
	sleep 2
}

# draw SECONDS FOLDER COMMAND...: runs glmark2 under the command. Of the logs that it writes in the
# folder, "measured" gets the SECONDS between the two saved records.
draw() {
	local seconds="$1" logs="$2" glmark2 log

	mkdir "$logs"
	shift 2
	start_weston
	"$@" glmark2-es2-wayland --run-forever --size 1920x1080 --swap-mode fifo \
		--benchmark shading:shading=phong:duration=60 >glmark2.log 2>&1 &
	glmark2=$!
	sleep 4

	cp -r "$logs" earlier
	gpu-truth --units >truth.before
	sleep "$seconds"
	gpu-truth --units >truth.after
	mkdir measured
	for log in "$logs"/*; do
		[ ! -f "$log" ] || tail -n "+$(($(wc -l <"earlier/${log##*/}") + 1))" "$log" >"measured/${log##*/}"
	done

	check "glmark2 is still drawing" kill "$glmark2"
	kill "$weston"
	wait
	check "it draws on the GPU" has glmark2.log "GL_RENDERER: +Vivante"
}

test_hud() {
	local unit seen truth

	# The mean of 4,000 samples scatters by 0.8 points at most, a sixth of the bound.
	draw 40 hud env GALLIUM_HUD=load-pe,load-sh,load-tx,load-nn GALLIUM_HUD_DUMP_DIR=hud
	if is_stock; then
		check "Mesa says that it has no such query" has glmark2.log "unknown driver query 'load-pe'"
		return
	fi

	for unit in PE SH TX NN; do
		seen=$(mean <"measured/load_$(echo "$unit" | tr '[:upper:]' '[:lower:]')") truth=$(true_load "3d0-$unit" 40)
		echo "# HUD|$unit|$seen|$truth"
		check "the HUD's $unit is within 5 points of the record" near "$seen" "$truth" 5
	done
	check "the scene gives the PE work" near "$(true_load 3d0-PE 40)" 55 45
}

test_mangohud() {
	local seen truth

	draw 10 logs env MANGOHUD_CONFIG=fps_limit=12,autostart_log=1,log_interval=100,output_folder=/tmp/logs \
		mangohud --dlsym
	seen=$(cut -d , -f 4 measured/*.csv | mean)
	if is_stock; then
		check "MangoHud logs no load" near "$seen" 0 0
		return
	fi

	# MangoHud shows glmark2's share, and Weston has the rest.
	truth=$(true_load 3d0 10)
	echo "# MangoHud|$seen|$truth"
	check "MangoHud's load is within 5 points of the record" near "$seen" "$truth" 5
	check "that load is neither none nor full" near "$truth" 50 35
	check "MangoHud has the frequency" near "$(cut -d , -f 7 measured/*.csv | mean)" 800 0
}

# process_field PID FIELD
process_field() { tr % ' ' <screen | awk -v pid="$1" -v field="$2" '$1 == pid { print $field }'; }

device_bar() { sed -n 's/.*GPU\[[| ]*\([0-9]*\)%.*/\1/p' screen; }

test_nvtop() {
	local heavy light npu mib

	start_weston
	mib=$(awk '$1 == "drm-total-memory:" { print int($2 / ($3 == "MiB" ? 1 : 1024)); exit }' /proc/"$weston"/fdinfo/*)
	gpu-work etnaviv --job-us 4000 --seconds 5 >/dev/null &
	heavy=$!
	gpu-work etnaviv --job-us 2000 --seconds 5 >/dev/null &
	light=$!
	gpu-work etnaviv --core 2 --job-us 3000 --seconds 5 >/dev/null &
	npu=$!
	gpu-truth >truth.before
	screenshot 3.5 nvtop -p >screen
	kill "$weston"
	wait
	gpu-truth >truth.after

	check "nvtop names the GPU" has screen 'Device 0 \[Vivante GC7000 rev 6204\]'
	check "Weston has buffers" test "$mib" -gt 0
	check "nvtop shows their size" has screen "^ *$weston .* Graphic +[^ ]+ +${mib}MiB "
	if is_stock; then
		check "it shows no load" has screen 'GPU\[ +N/A\]'
		return
	fi

	check "it shows the frequency" has screen "GPU 800MHz"
	check "its load is the busiest core's" near "$(device_bar)" "$(true_load 3d0 5)" 2
	check "it shows the 40% client" near "$(process_field "$heavy" 5)" 40 1
	check "it shows the 20% client" near "$(process_field "$light" 5)" 20 1
	check "it shows the NPU's client" has screen "^ *$npu .* Compute +3[01]% "

	two-cores &
	heavy=$!
	screenshot 3.5 nvtop -p >screen
	wait
	check "a process on two cores has the busier one's load" has screen "^ *$heavy .* Both G\\+C +5[01]% "
	check "a child that shares its files is not listed" test "$(grep -c two-cores screen)" = 1

	# The system's clock, and with it etnaviv's, runs ahead of nvtop's raw one.
	adjtimex -q -f $((500 * 65536))
	gpu-work etnaviv --job-us 20000 --period-us 20000 --depth 4 --seconds 24 >/dev/null &
	heavy=$!
	sleep 1
	check "it shows a full load in each of 20 refreshes" \
		near "$(screenshot -n 20 2.5 nvtop -p | grep -c "^ *$heavy .*Graphic 100%")" 20 0
	kill "$heavy"
	wait
}

# watch_mali LABEL: takes nvtop's screen, and sets "truth" for the second before its last refresh.
watch_mali() {
	local nvtop

	screenshot 3.5 nvtop -p >screen &
	nvtop=$!
	sleep 2
	gpu-truth >truth.before
	sleep 1
	gpu-truth >truth.after
	wait "$nvtop"
	truth=$(true_load panthor 1)
	echo "# nvtop|$1|$(device_bar)|$truth"
	check "$1: the GPU is about 40% busy" near "$truth" 40 10
}

test_nvtop_panthor() {
	local truth

	only_board mali
	if ! is_stock; then
		while [ ! -e stop ]; do gpu-work panthor --seconds 0.04; done >/dev/null &
		watch_mali "clients that live for 40 ms"
		check "the device's bar includes them" near "$(device_bar)" "$truth" 2
		touch stop
		wait
	fi

	# With cycles and timestamps sampled, nvtop can make both of its own estimates.
	set_profiling 3
	gpu-work panthor --seconds 4 >/dev/null &
	watch_mali "one client"
	check "the device's bar has its load" near "$(device_bar)" "$truth" 2
	wait
	! is_stock || return 0

	for _ in 1 2 3; do gpu-work panthor --job-us 1333 --seconds 4 >/dev/null & done
	watch_mali "three clients that compete"
	check "the device's bar counts their time once" near "$(device_bar)" "$truth" 2
	wait
}

test_formats() {
	local name

	if is_stock; then
		gpu-load --count 1 >out 2>&1
		check "gpu-load works" test $? = 0
		check "it names what the kernel lacks" has out "etnaviv driver lacks the GPU load series"
		gpu-load record -o trace.json >out 2>&1
		check "and why it cannot record" has out "the kernel has no etnaviv_job_end"
		return
	fi

	name=$(printf 'Zo\303\253 "\\\n\033[2J')
	ln -s /opt/bin/gpu-work "$name"
	"./$name" etnaviv --seconds 2 >/dev/null &
	gpu-work panthor --seconds 2 >/dev/null &
	gpu-load --json --count 1 >report.json
	gpu-load --prometheus >gpu.prom
	wait
	gpu-load run --json -- "./$name" etnaviv --seconds 1 2>run.json >/dev/null

	for report in report.json run.json; do
		# shellcheck disable=SC2016 # jq expands it
		check "jq gets the process's name back from $report" jq -e --arg name "$name" \
			'.processes | any(.command == $name and .units.PE > 35)' "$report"
	done
	check "the metrics have both processes" test "$(grep -c ^gpu_client_busy_seconds gpu.prom)" = 2
	check "promtool finds no fault with them" sh -c 'promtool check metrics <gpu.prom'

	gpu-load --prometheus --by cgroup -o gpu.prom --interval 1 --count 2 &
	gpu-work etnaviv --seconds 0.5 >/dev/null
	wait
	check "the exporter has a histogram" has gpu.prom '^gpu_cgroup_job_delay_seconds_count.* [1-9]'
	check "promtool finds no fault with its file" sh -c 'promtool check metrics <gpu.prom'
}

cd /tmp || exit
"test_$1"
finish
