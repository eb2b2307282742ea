# SPDX-License-Identifier: GPL-2.0
# make O=folder KERNEL=tree TFLITE=folder, where TFLITE has the headers below tensorflow/.

SIM := ..
include $(SIM)/programs.mk

all: $O/bin/npu-work

# Not static, because it loads Teflon.
$O/bin/npu-work: npu-work.c network.c $(CLIENT) $(HEADERS)
	$(CC) $(CFLAGS) -isystem $(TFLITE) -o $@ $(filter %.c %.o,$^) -lm
