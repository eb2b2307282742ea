# SPDX-License-Identifier: GPL-2.0
# Thin targets over scripts/. "make help" prints the lines that start with "##".

# The scripts read these from the environment. Passing them on unexpanded keeps
# a "$" in a path or a name as it is.
VARIABLES := BASE LINUX STOCK CORES TREE OUT V TOPICS SIGNOFF MBOX SLOPPY RUN TIME GUEST CPU PACKAGES SEED STEP \
	JOBS KERNEL_ORG
$(foreach v,$(VARIABLES),$(eval override $v := $$(value $v)))
export $(VARIABLES)

.NOTPARALLEL:

help:
	@sed -n 's/^## \?//p' Makefile

## Try it
##   make demo                       show the load that the kernel reports beside the true one
##   make guest [RUN=script]         boot the simulated GPUs, and give a shell or run a script;
##                                   takes TIME=virtual, GUEST=full|patched, CPU=arm64|arm, PACKAGES
demo:		; @scripts/guest/demo.sh
guest:		; @scripts/guest/guest.sh

##
## Put it on a board
##   make apply TREE=dir             apply the series, or its TOPICS, to your kernel tree
##   make unapply TREE=dir           take it out again
##   make patches OUT=dir            write a flat folder of patches for a distribution's build
##   make dkms OUT=dir               write Debian packages that rebuild the drivers
##   make tools [CC=...] [OUT=dir]   build gpu-load and gpu-check
##   make userspace                  build the patched Mesa, nvtop, MangoHud and IGT
apply:		; @scripts/board/apply.sh
unapply:	; @scripts/board/unapply.sh
patches:	; @scripts/board/patches.sh
dkms:		; @scripts/board/dkms.sh
tools:		; @scripts/guest/tools.sh
userspace:	; @scripts/userspace/userspace.sh

##
## Work on the series
##   make tree                       prepare a git tree with the series as commits, and print its path
##   make export                     write that tree's commits back to patches/, for every kernel
##   make rebase LINUX=dir           move the series to a newer kernel
##   make mbox OUT=dir [V=2]         write the mails, with SIGNOFF=1 signed off; it never sends them
##   make trailers MBOX=file         add the tags from reviewers' replies
##   make userspace-mbox OUT=dir     write the patches for Mesa, nvtop, MangoHud and IGT
tree:		; @scripts/queue/tree.sh
export:		; @scripts/queue/export.sh
rebase:		; @scripts/queue/rebase.sh
mbox:		; @scripts/queue/mbox.sh
trailers:	; @scripts/queue/trailers.sh
userspace-mbox:	; @scripts/userspace/userspace-mbox.sh

##
## Test and measure
##   make test                       run KUnit, the system tests, the scripts' tests and the linters
##   make test-all [STEP=name]       run every check, or one step; STEP=list names them
##   make stress [STEP=name]         run the chaos test for long, also with PREEMPT_RT and KCSAN
##   make bench                      measure what the series costs
##   make accuracy                   measure how far the reported load is from the true one
##   make coverage                   measure which lines of the series the tests reach
test:		; @scripts/check/test.sh
test-all:	; @scripts/check/test-all.sh
stress:		; @scripts/check/stress.sh
bench:		; @scripts/measure/bench.sh
accuracy:	; @scripts/measure/accuracy.sh
coverage:	; @scripts/measure/coverage.sh

##
## BASE picks the kernel version, LINUX=dir uses your own kernel tree instead, and STOCK=1
## leaves the series out. CORES=1 takes only etnaviv-core and panthor-core. SEED=number
## changes the tests' random choices.

# No target makes a file, though some have the name of a folder.
.PHONY: $(shell sed -n 's/^\([a-z-]*\):.*/\1/p' Makefile)
