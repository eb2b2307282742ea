#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The series of userspace/ apply to Debian's sources, and make userspace-mbox writes them out.

bats_require_minimum_version 1.5.0

setup() {
	PROJECT="$BATS_TEST_TMPDIR/Zoë's project" FOLDER="$BATS_TEST_TMPDIR/to post"
	mkdir "$PROJECT"
	cp -a "$BATS_TEST_DIRNAME"/../{Makefile,scripts,userspace} "$PROJECT/"
	cd "$PROJECT" || return
}

@test "each mbox gives with git am what the series gives with quilt" {
	make -s userspace-mbox OUT="$FOLDER"
	for project in igt mangohud mesa nvtop; do
		[[ $(grep -c '^Subject: ' "$FOLDER/$project.mbox") == $(wc -l <"userspace/$project/series") ]]
	done
	[[ -s $FOLDER/mesa/merge-request.md && -s $FOLDER/nvtop/merge-request.md ]]
	[[ -s $FOLDER/mangohud/README.md && ! -e $FOLDER/mangohud/merge-request.md ]]
	grep -q '^Generated-by: ' "$FOLDER/mesa.mbox"

	scripts/userspace/source.sh nvtop by-mail
	cp -a by-mail by-quilt
	(cd by-quilt && rm -r .pc && QUILT_PATCHES=../userspace/nvtop quilt --quiltrc - push -aq --fuzz=0)
	(cd by-mail && git init -q && git add -Af && export GIT_{AUTHOR,COMMITTER}_{NAME=Zoë,EMAIL=zoe@example.org} &&
		git commit -qm Base && git am -q "$FOLDER/nvtop.mbox")
	diff -r -x .git -x .pc by-mail by-quilt

	run ! make -s userspace-mbox OUT="$FOLDER"
	[[ $output == *"already has igt"* ]]
}

@test "a patch that does not apply, or is not there, is named" {
	sed -i 's/^-    bool needGpuRate = true;/-    bool needGpuRate = 1;/' userspace/nvtop/0002-*.patch
	run ! scripts/userspace/build.sh patched nvtop
	[[ $output == *"userspace/nvtop/0002-"*"does not apply to Debian's nvtop 3."* ]]

	echo lost.patch >>userspace/nvtop/series
	run ! scripts/userspace/build.sh patched nvtop
	[[ $output == *"userspace/nvtop/series names lost.patch, which is not there"* ]]
}
