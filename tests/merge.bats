#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The merge of a patch with a tree that has the same code at another depth.

bats_require_minimum_version 1.5.0

LOCKED='\tlock();\n\tfor_each(job) {\n\t\tmove(job);\n%b\t\tsignal(job);\n\t}\n\tunlock();\n'
GUARDED='\tscoped_guard(lock) {\n\t\tfor_each(job) {\n\t\t\tmove(job);\n%b\t\t\tsignal(job);\n\t\t}\n\t}\n'

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# write FILE FORMAT [LINES]
write() {
	# shellcheck disable=SC2059 # that is the format
	printf "{\n$2}\n" "${@:3}" >"$1"
}

merge() { "$BATS_TEST_DIRNAME/../scripts/board/merge-lists.sh" base tree series; }

@test "an added line takes the depth of the tree's code" {
	write base "$GUARDED"
	write series "$GUARDED" '\t\t\tcount(job);\n'
	write tree "$LOCKED"
	merge
	write expected "$LOCKED" '\t\tcount(job);\n'
	diff tree expected
}

@test "so does a changed line, in a tree that is deeper" {
	write base "$LOCKED" '\t\tcount(job);\n'
	write series "$LOCKED" '\t\tcount(job,\n\t\t      status);\n'
	write tree "$GUARDED" '\t\t\tcount(job);\n'
	merge
	write expected "$GUARDED" '\t\t\tcount(job,\n\t\t\t      status);\n'
	diff tree expected
}

@test "it is a conflict if the tree has a line of its own there, or the place twice" {
	write base "$GUARDED"
	write series "$GUARDED" '\t\t\tcount(job);\n'
	write tree "$LOCKED" '\t\tfree(job);\n'
	run -1 merge
	write tree "$LOCKED" '\t\tsignal(job);\n\t\tmove(job);\n'
	run -1 merge
}

@test "it is a conflict if the tree has put one of the neighbours under a condition" {
	write base '\tmove(job);\n\tsignal(job);\n'
	write series '\tmove(job);\n\tcount(job);\n\tsignal(job);\n'
	write tree '\tmove(job);\n\tif (last)\n\t\tsignal(job);\n'
	run -1 merge
	write tree '\tif (first)\n\t\tmove(job);\n\tsignal(job);\n'
	run -1 merge
}

@test "declarations and functions that the tree adds above, below or at the series' place stay" {
	printf 'int a;\nstatic OPS(ops, NULL);\nint z;\n' >base
	sed 's/NULL/idle/' base >series
	sed 's|^static.*|struct id ids[] = {\n\t{ "}" },\n};\n&\n/* Ours. */\nint odd(void)\n{\n\treturn 1;\n}|' base >tree
	sed 's/NULL/idle/' tree >expected
	merge
	diff tree expected

	write base '\tint first;\n'
	write series '\tint first;\n\tu64 time;\n'
	write tree '\tint first;\n\tstruct clk *bus;\n'
	merge
	write expected '\tint first;\n\tstruct clk *bus;\n\tu64 time;\n'
	diff tree expected
}

@test "it is a conflict if the tree adds a statement or a condition beside ours, or has our line" {
	write base '\tmove(job);\n'
	write series '\tmove(job, now);\n'
	for lines in '\tlock(job);\n' '\tif (odd)\n' '\treturn odd;\n' 'again:\n' '#ifdef ODD\n' '\t/*\n'; do
		write tree '%b\tmove(job);\n' "$lines"
		run -1 merge
	done

	write base '\tint first;\n'
	write series '\tint first;\n\tu64 time;\n'
	write tree '\tint first;\n\tint more;\n\tu64 time;\n'
	run -1 merge
}
