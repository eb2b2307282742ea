# SPDX-License-Identifier: GPL-2.0
# make O=folder [CC=...] [CFLAGS=...] [LDFLAGS=...] [PROGRAM]: a program for each gpu-* folder here.

$(if $O,,$(error usage: make O=folder))

CFLAGS ?= -O2
NAMES := $(patsubst %/,%,$(wildcard gpu-*/))
PROGRAMS := $(addprefix $O/,$(NAMES))

COPIES := $(addprefix $O/,gpu-load.1 gpu-load-exporter.service gpu-load.rules.yml)

all: $(NAMES) $(COPIES)
$(NAMES): %: $O/%

$O/gpu-check: LINKING := -ldl -lm
$O/gpu-load: LINKING := -static

VPATH := gpu-load gpu-load/exporter
$(COPIES): $O/%: %
	install -Dm644 $< $@

# Renamed, because a guest may be copying it.
.SECONDEXPANSION:
$(PROGRAMS): $$(wildcard $$(@F)/*.[ch] $$(@F)/*/*.[ch] common/*.[ch])
	mkdir -p $O
	$(CC) -std=gnu11 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(CFLAGS) \
		-Icommon -iquote $(@F) -o $@.new $(filter %.c,$^) $(LDFLAGS) $(LINKING)
	mv $@.new $@

.PHONY: all $(NAMES)
