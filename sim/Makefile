# SPDX-License-Identifier: GPL-2.0
# The guest's programs. scripts/build.sh runs this on a copy of sim/ and tests/.

CFLAGS := -O2 -g -std=gnu11 -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Werror -D_GNU_SOURCE -D__user= -Iinclude -Iclient -isystem uapi \
	-isystem $(KERNEL)/tools/testing/selftests -idirafter $(KERNEL)/include/uapi

LIBRARY := $(patsubst %.c,%.o,$(wildcard client/*.c))
HEADERS := $(wildcard include/*.h client/*.h system/*.h system/stress/*.h)
PROGRAMS := $(addprefix bin/,stress $(basename $(notdir $(wildcard tools/*.c system/*.c))))

vpath %.c tools system

all: $(PROGRAMS) mali_csffw.bin

# Static, because the guest's C library is not the host's.
LINK = $(CC) $(CFLAGS) -static -o $@.new $(filter %.c %.o,$^) -lm -lvterm && mv $@.new $@

bin/%: %.c $(LIBRARY) $(HEADERS)
	$(LINK)

bin/stress: $(wildcard system/stress/*.c) $(LIBRARY) $(HEADERS)
	$(LINK)

$(LIBRARY): $(HEADERS)

mali_csffw.bin: guest/mali-image.c
	$(CC) $(CFLAGS) -o mali-image $< && ./mali-image >$@

.DELETE_ON_ERROR:
