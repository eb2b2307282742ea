# SPDX-License-Identifier: GPL-2.0
# make O=folder KERNEL=tree

SIM := ../../sim
include $(SIM)/programs.mk

all: $(addprefix $O/bin/,chaos $(basename $(wildcard *.c)) $(wildcard *.sh) ktap_helpers.sh)

vpath ktap_helpers.sh $(KERNEL)/tools/testing/selftests/kselftest

$O/bin/chaos: $(wildcard chaos/*.c) $(CLIENT) $(HEADERS)
	$(LINK)

# HAS_NAME for each of this kernel's panthor ioctls, which are no macros to test for.
$O/bin/test-panthor-allocations: private CFLAGS += $(shell \
	sed -n 's/^\tDRM_IOCTL_PANTHOR_\([A-Z_]*\) =$$/-DHAS_\1/p' $(KERNEL)/include/uapi/drm/panthor_drm.h)
