# SPDX-License-Identifier: GPL-2.0
# make O=folder KERNEL=tree: the guest's benchmark programs.
# make O=folder KERNEL=tree BUILD=folder KBUILD="ARCH=..." module: the module, for a kernel so built.

SIM := ../sim
include $(SIM)/programs.mk

all: $O/bin/bench-jobs $O/bin/bench-monitors

# Kbuild cannot take a path with a space, so it gets a copy of the sources.
module:
	rsync -rc module/ $O/bench/
	$(MAKE) -C $(BUILD) O=$(BUILD) $(KBUILD) M=$O/bench modules

.PHONY: all module
