# SPDX-License-Identifier: GPL-2.0
# make O=folder KERNEL=tree LIBDRM=folder, where LIBDRM has libdrm's etnaviv library below usr/.

SIM := ../../sim
include $(SIM)/programs.mk

all: $(addprefix $O/bin/,gles-compute test-libdrm test-perf-monitor two-cores $(wildcard *.sh)) $O/lib/lying-kernel.so

# libdrm was built against the guest's C library, which is newer than the host's.
$O/bin/test-libdrm: test-libdrm.c $(CLIENT) $(HEADERS)
	$(CC) $(CFLAGS) -I../system -isystem "$$LIBDRM/usr/include/libdrm" -isystem "$$LIBDRM/usr/include" \
		-o $@ $< $(CLIENT) "$$LIBDRM/usr/lib/$$($(CC) -dumpmachine)/libdrm_etnaviv.so" \
		-lm -Wl,--allow-shlib-undefined

$O/bin/gles-compute $O/bin/test-perf-monitor: $O/bin/%: %.c ../../tools/gpu-check/canvas.c $(CLIENT) $(HEADERS)
	$(CC) $(CFLAGS) -I../system -I../../tools/gpu-check -o $@ $(filter %.c %.o,$^)

$O/lib/lying-kernel.so: lying-kernel.c | $O/uapi
	mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared -fPIC -o $@ $<
