# SPDX-License-Identifier: GPL-2.0
# make O=folder KERNEL=tree: the tests of gpu-load that need no GPU, under the sanitizers.

$(if $(and $O,$(KERNEL)),,$(error usage: make O=folder KERNEL=tree))

TOOL := ../../tools/gpu-load
SOURCES := $(wildcard $(TOOL)/*/*.c) $(wildcard ../../tools/common/*.c)
HEADERS := $(wildcard *.h $(TOOL)/*/*.h)
CFLAGS := -O1 -g -std=gnu11 -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers -Werror \
	-D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -fsanitize=address,undefined -fno-sanitize-recover=all \
	-iquote $(TOOL) -I../../tools/common -iquote ../system -isystem $(KERNEL)/tools/testing/selftests

all: $(patsubst %.c,$O/%,$(wildcard test-*.c))

$O/gpu-load.o: $(SOURCES) $(HEADERS)
	mkdir -p $O
	$(CC) $(CFLAGS) -r -o $@ $(SOURCES)

$O/test-%: test-%.c $O/gpu-load.o $(HEADERS)
	$(CC) $(CFLAGS) -o $@ $< $O/gpu-load.o

.PHONY: all
