# SPDX-License-Identifier: GPL-2.0
# make O=folder KERNEL=tree [CC=...]: the guest's tools, its init and the Mali's firmware image.
# make O=folder KERNEL=tree BUILD=folder KBUILD="ARCH=..." model: the module, for a kernel so built.

SIM := .
include programs.mk
vpath %.c tools

all: $(patsubst tools/%.c,$O/bin/%,$(wildcard tools/*.c)) $O/init $O/mali_csffw.bin

# For another CPU, VTERM is a folder that has that CPU's libvterm below usr/.
$O/bin/screenshot: private LIBRARIES := -idirafter $(VTERM)/usr/include \
	-L$(VTERM)/usr/lib/$(shell $(CC) -dumpmachine) -lvterm

$O/init: guest/init | $O/uapi
	install $< $@

$O/mali_csffw.bin: guest/mali-image.c | $O/uapi
	gcc $(CFLAGS) -o $O/mali-image $< && $O/mali-image >$@

# Kbuild cannot take a path with a space, so it gets a copy of the sources.
copy: | $O/uapi
	rsync -rc include model $O/

model: copy
	$(MAKE) -C $(BUILD) O=$(BUILD) $(KBUILD) M=$O/model W=1 modules

.PHONY: all copy model
