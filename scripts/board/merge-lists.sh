#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: merge-lists.sh ORIGINAL TREE'S SERIES'
# A git merge driver. git takes changes on neighbouring lines for a conflict, and in code
# it is right to. This settles three kinds:
# - The series only adds or removes an #include or a makefile's object. The order of those
#   means nothing outside a conditional.
# - The tree only adds declarations, or whole functions. Its statements might need an order.
# - The tree has the lines that the series changes, and their neighbours, one tab deeper
#   or shallower, as when a scoped_guard() has replaced a lock and an unlock.

git merge-file --diff3 -L tree -L base -L series "$2" "$1" "$3" && exit

# shellcheck disable=SC2016 # Perl's
perl -MList::Util=min,max -0pi -e '
	sub settle_list {
		my ($tree, $base, $series) = map { [split /^/] } @_;
		my $without = sub { my %drop = map { $_ => 1 } @{$_[1]}; grep { !$drop{$_} } @{$_[0]} };
		my $code = sub { join "", grep { !/^(#include [<"].*|\t\w+\.o \\)$/ } @{$_[0]} };

		return if $code->($base) ne $code->($series);
		return if grep { /^\s*(#\s*(if|el|endif)|ifn?(eq|def)|else|endif)/ } @$tree;
		my @kept = $without->($tree, [$without->($base, $series)]);
		my @added = $without->([$without->($series, $base)], $tree);
		return join "", @added && $added[0] eq $series->[0] ? (@added, @kept) : (@kept, @added);
	}
	sub only_declares {
		my $code = $_[0] =~ s{/\*.*?\*/|//[^\n]*|"(\\.|[^"\n])*"|^#(include|define) .*?(?<!\\)$}{}gmsr;

		1 while $code =~ s/\([^()]*\)/@/g;
		1 while $code =~ s/\{[^{}]*\}/;/g;
		$code =~ s/^\t(?!return|goto|else)(\w+ +)+\**\w+(\[\w*\])?;$//gm;
		return $code =~ /\A(\s*^\w[^{}();:#\/]*;+)*\s*\z/m;
	}
	sub settle_beside {
		my ($tree, $base, $series) = @_;
		my ($above, $below) = $tree =~ /\A(.*)^\Q$base\E(.*)/ms or return;
		my %ours = map { $_ => 1 } $series =~ /^\s*(.*\w{3}.*)/gm;

		($above, $below) = ($tree, "") if $base eq "";
		return if $base eq "" && !only_declares($series);
		# The tree may have a part of the patch already.
		return if grep { $ours{$_} } "$above$below" =~ /^\s*(.*\w{3}.*)/gm;
		return if !only_declares($above) || !only_declares($below);
		return "$above$series$below";
	}
	sub settle_indented {
		my ($tree, $base, $series) = ($_[0], map { [split /^/] } @_[1, 2]);
		my ($head, $tail, $shorter) = (0, 0, min(scalar @$base, scalar @$series));

		$head++ while $head < $shorter && $base->[$head] eq $series->[$head];
		$tail++ while $head + $tail < $shorter && $base->[-1 - $tail] eq $series->[-1 - $tail];
		# The change needs the same neighbour on each side: a line, or the edge of the conflict.
		my ($start, $end) = ($head ? "^" : "\\A", $tail ? "" : "\\z");
		@$_ = @$_[max($head - 1, 0) .. $#$_ - max($tail - 1, 0)] for $base, $series;
		# A lone line may have moved under an "if" without braces.
		return if grep(/\S/, @$base) < ($head ? 2 : 1);

		for my $move (sub { $_[0] =~ s/^\t//mgr }, sub { $_[0] =~ s/^(?=.)/\t/mgr }) {
			my ($old, $new) = map { $move->(join "", @$_) } $base, $series;
			my @places = $tree =~ /$start\Q$old\E$end/mg;

			return $tree =~ s/$start\Q$old\E$end/$new/mr if @places == 1;
		}
		return;
	}
	s{^<{7} tree\n(.*?)^\|{7} base\n(.*?)^={7}\n(.*?)^>{7} series\n}{
		my ($conflict, @sides) = ($&, $1, $2, $3);
		settle_list(@sides) // settle_beside(@sides) // settle_indented(@sides) // $conflict
	}gmse' "$2" && ! grep -qx '<<<<<<< tree' "$2"
