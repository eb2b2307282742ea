#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What "make demo" runs in the guest.
set -e

echo "Linux $(uname -r): the real etnaviv and panthor drivers, on simulated GPUs, with default settings"
echo
load-demo
echo
echo "Cores are timed. A unit that works for only part of a job is sampled, and scatters by about 5 points."

echo
echo "gpu-load, with clients at 60% and 20% on 3d0, 90% on npu2 and 40% on the Mali:"
echo
for work in "etnaviv --job-us 6000" "etnaviv --job-us 2000" "etnaviv --core 2 --job-us 9000" \
	"panthor --job-us 4000"; do
	# shellcheck disable=SC2086 # the words are options
	gpu-work $work --seconds 4 >/dev/null &
done
sleep 0.5
screenshot 1.5 gpu-load
wait
