#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs in the guest. The series changes only the two modules, so one kernel can
# take the patched and the stock ones in turn. Prints "NAME PICOSECONDS" lines.
set -e

model=/sys/module/gpusim/parameters
echo 0 >$model/pickup_ns
echo 0 >$model/irq_delay_ns

load_drivers() {
	sleep 0.1
	echo none >$model/vivante
	echo none >$model/mali
	rmmod panthor etnaviv
	insmod "$1"/*-etnaviv.ko
	insmod "$1"/*-panthor.ko
	echo default >$model/vivante
	echo default >$model/mali
}

measure() {
	load_drivers "$2"
	for driver in etnaviv panthor; do
		time=$(bench-jobs $driver 1)
		echo "$driver-$1 $time"
	done
}

insmod /opt/extra/gpubench.ko rounds=21
dmesg | sed -n 's/.*bench: //p'

# Whichever goes second finds the caches warmer, so they take turns at that too.
for round in $(seq 21); do
	[ $((round % 2)) = 0 ] || measure stock /opt/extra
	measure patched /opt/modules
	[ $((round % 2)) = 1 ] || measure stock /opt/extra
done

load_drivers /opt/modules
# Cores with MMUv2 have room for only 512 clients.
echo gc600 >$model/vivante
for round in $(seq 5); do
	for driver in etnaviv panthor; do
		for clients in 10 1000; do
			time=$(bench-jobs $driver $clients)
			echo "$driver-$clients $time"
			sleep 1
		done
	done
done
