#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Debian's unchanged monitors must show what the clients really use.

# shellcheck source=tests/system/tap.sh
. /opt/bin/tap.sh

# shows SCREEN PID VALUE FIELD [SLACK]: in the process's line, that field is within 1, or SLACK.
# shellcheck disable=SC2317 # check() calls it
shows() {
	echo "$1"
	echo "$1" | tr -c '[:alnum:].\n' ' ' | awk -v pid="$2" -v want="$3" -v field="$4" -v slack="${5:-1}" \
		'$1 == pid && $field >= want - slack && $field <= want + slack { found = 1 } END { exit !found }'
}

gpu-work etnaviv --job-us 6000 --seconds 20 >/dev/null &
heavy=$!
gpu-work etnaviv --job-us 2000 --seconds 20 >/dev/null &
light=$!
gpu-work panthor --job-us 4000 --queues 3 --seconds 20 >/dev/null &
mali=$!
sleep 1

echo "fields=PID GPU_PERCENT COMM" >/tmp/htoprc
screen=$(HTOPRC=/tmp/htoprc screenshot 3.5 htop -d 10)
check htop_shows_the_60_percent_client shows "$screen" $heavy 60 2
check htop_shows_the_20_percent_client shows "$screen" $light 20 2
check htop_shows_the_panthor_client shows "$screen" $mali 40 2

check nvtop_shows_the_panthor_client_without_profiling shows "$(screenshot 3.5 nvtop -p)" $mali 40 5

# Debian builds gputop only for x86.
if [ "$(uname -m)" = x86_64 ]; then
	screen=$(screenshot 2.5 gputop -d 1)
	check gputop_shows_the_60_percent_client shows "$screen" $heavy 60 4
	check gputop_shows_the_20_percent_client shows "$screen" $light 20 4
	check gputop_shows_the_panthor_client shows "$screen" $mali 40 4
fi

echo 3 >/sys/devices/platform/mali.3/profiling
check nvtop_shows_the_panthor_client_with_profiling shows "$(screenshot 3.5 nvtop -p)" $mali 40 5

wait

# Each would use 60% of the Mali, so they share all of it.
for _ in 1 2 3; do gpu-work panthor --job-us 6000 --seconds 5 >/dev/null & done
sleep 1
sum=$(HTOPRC=/tmp/htoprc screenshot 3.5 htop -d 10 | awk '$3 == "gpu-work" { sum += $2 } END { print sum }')
check htop_adds_three_panthor_clients_up_to_the_device shows "0 $sum" 0 100 2
wait

# nvtop drops a step that is larger than the time on its raw clock, which NTP does not steer.
adjtimex -q -f $((500 * 65536))
gpu-work panthor --job-us 20000 --period-us 20000 --depth 4 --seconds 64 >/dev/null &
mali=$!
sleep 1
full=$(screenshot -n 60 2.5 nvtop -p | grep -c "^ *$mali .*Graphic 100%")
check nvtop_shows_full_load_in_each_of_60_refreshes shows "$mali $full" $mali 60 2 0

wait
finish
