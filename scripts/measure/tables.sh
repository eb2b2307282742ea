# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Turns measurements into tables, and writes them into the pages. A table with a
# measurement missing is an error.

# replace_block PAGE NAME FILE: between the page's comments "NAME" and "end".
replace_block() {
	[[ -s $3 ]] || die "nothing was measured for '$2'"
	[[ $(grep -x '<!-- .* -->' "$ROOT/$1") == *"<!-- $2 -->"$'\n<!-- end -->'* ]] ||
		die "$1 has no place for '$2'"
	# The pages describe one base.
	[[ ! $FOLLOWS$LINUX ]] || return 0
	sed -i -e "/^<!-- $2 -->/,/^<!-- end -->/{//!d}" -e "/^<!-- $2 -->/r $3" "$ROOT/$1"
}

# cell TABLE ROW COLUMN: from the row whose first cells are ROW.
cell() {
	awk -F' *[|] *' -v row="| $2 |" -v column="$3" '
		index($0, row) == 1 { print $(column + 1); found = 1; exit }
		END { exit !found }' "$1" || die "there is no row '$2'"
}

# worst_cell TABLE PATTERN COLUMN: the largest among the rows whose first cell starts like that.
worst_cell() {
	awk -F' *[|] *' -v row="^($2)" -v column="$3" '$2 ~ row { print $(column + 1) }' "$1" | sort -n | tail -n 1 | grep . ||
		die "there is no row '$2'"
}

# pivot KIND HEADING <LOG: from a test's lines "KIND|ROW|COLUMN|VALUE". HEADING names ROW's cells.
pivot() {
	sed 's/ | /\t/' | awk -F'|' -v kind=":$1\$" -v head="$2" '
		BEGIN { rule = head; gsub(/[^|]+/, " --- ", rule) }
		$1 !~ kind { next }
		!($2 in row) { order[++rows] = $2 }
		$2 == order[1] { head = head " " $3 " |"; rule = rule " ---: |" }
		{ row[$2] = row[$2] " " $4 " |" }
		END {
			print head "\n" rule
			for (i = 1; i <= rows; i++) print "| " order[i] " |" row[order[i]]
			exit !rows
		}' | sed 's/\t/ | /; s/[-+]0\.0%/0.0%/g' || die "nothing was measured for '$1'"
}

# scenes_table COUNT <LOG: the worst errors among the COUNT lines of figures that test-weston.sh prints.
scenes_table() {
	awk -F'|' -v count="$1" '
		function worst(row, column, error) {
			error = error < 0 ? -error : error
			if (error > most[row, column]) most[row, column] = error
		}
		function judge(row) {
			if (!(row in seen)) order[++rows] = seen[row] = row
			worst(row, 1, 100 * $3 / $4 - 100)
			worst(row, 2, 100 * ($5 + $7) / $3 - 100)
			worst(row, 3, $5 - $6)
			worst(row, 3, $7 - $8)
		}
		$1 == "# figures" {
			split($2, word, /,? /)
			gpu = word[1] == "mali" ? "panthor" : "etnaviv"
			screen = $2 ~ /large screen/ ? ", large screen" : ""
			if (!screen) judge(gpu " | any | either")
			judge(gpu " | " word[4] screen " | " (word[6] == "fifo" ? "on" : "off"))
			count -= $4 > 0
		}
		END {
			print "| GPU | window | vsync | the device | the clients\047 sum | a client, in points |"
			print "| --- | --- | --- | ---: | ---: | ---: |"
			for (i = 1; i <= rows; i++)
				printf "| %s | %.2f%% | %.2f%% | %.2f |\n", order[i], most[order[i], 1], most[order[i], 2], most[order[i], 3]
			exit count != 0
		}' || die "a scene did not run"
}

# workloads_table <LOG: the worst errors among the figures that test-workloads.sh prints.
workloads_table() {
	echo "| workload | the device, 10 µs | the device, 300 µs | a program, in points | NN or TP, in points |"
	echo "| --- | ---: | ---: | ---: | ---: |"
	awk -F'|' '
		function worst(column, error) {
			error = error < 0 ? -error : error
			if (error >= most[kind, column] + 0) most[kind, column] = error
		}
		$1 == "# workload" {
			kinds[kind = $2]
			worst($3, 100 * $5 / $6 - 100)
			for (i = 7; i < NF; i += 2) worst("program", $i - $(i + 1))
		}
		$1 == "# unit" { worst("unit", $2 - $3) }
		END {
			for (kind in kinds)
				printf "| %s | %.2f%% | %.2f%% | %.2f | %s |\n", kind, most[kind, 10], most[kind, 300],
					most[kind, "program"], ((kind, "unit") in most) ? sprintf("%.2f", most[kind, "unit"]) : ""
		}' | sort
}

# sampler_table SWEEP: from what bench/module/accuracy.c prints.
sampler_table() {
	awk '
		$1 == "rate" && NF == 6 { for (i = 4; i <= 6; i++) if ($i >= worst[$2, i]) worst[$2, i] = $i }
		$1 == "step" && NF == 4 { step[++steps] = $2 " | " $3 " | " $4 }
		END {
			print "| points | this series | fixed 10 ms period | EWMA of this series\047 samples |"
			print "| --- | ---: | ---: | ---: |"
			for (duty = 30; duty <= 50; duty += 20) {
				if (!((duty, 4) in worst)) exit 1
				printf "| worst RMS error at %d%% load |", duty
				for (i = 4; i <= 6; i++) printf " %.2f |", sqrt(worst[duty, i] / 1000)
				print ""
			}
			print "| reading after one busy sample from idle | " step[1] " |"
			print "| reading 1 s after full load ends | " step[2] " |"
			exit steps != 2
		}' "$1" || die "the sweep of the sampler is not complete"
}
