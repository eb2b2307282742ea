# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Gives each test the project's scripts with a toy series of five patches, and a toy kernel
# in git. They take a fraction of the time that the real series does.

DRIVER=drivers/gpu/drm/etnaviv

toy_kernel() {
	mkdir -p "$1"/drivers/gpu/drm/{etnaviv,panthor}
	touch "$1"/{Kbuild,MAINTAINERS}
	printf 'VERSION = 7\nPATCHLEVEL = 3\nSUBLEVEL = 8\n' >"$1/Makefile"
	seq -f 'line %g' 60 | tee "$1/$DRIVER/drv.c" >"$1/drivers/gpu/drm/panthor/drv.c"
}

# toy_topic NAME [NEEDS]
toy_topic() {
	topic=$1
	install -D /dev/stdin "$PROJECT/patches/$topic/0000-cover-letter.patch" <<<"${2:+Needs: $2}"
	echo "# topic: $topic" >>"$PROJECT/series"
}

# toy_patch SUBJECT SED_SCRIPT [BODY]
toy_patch() {
	sed -i "$2" "drivers/gpu/drm/${topic%-*}/drv.c"
	git add -A
	git commit -qm "$1" ${3:+-m "$3"} --author="Toy <toy@example.org>" --date="@1700000000 +0000"
	git format-patch -1 --zero-commit --no-signature -o "$PROJECT/patches/$topic" | sed 's|.*/patches/||' >>"$PROJECT/series"
}

# toy_series WORD: the features differ by that word. Leaves the patched kernel in $PATCHED.
toy_series() (
	fixes='Fixes: 0123456789ab ("Start")'
	rm -rf "$PROJECT"/{patches,series} "$PATCHED"
	toy_kernel "$PATCHED"
	cd "$PATCHED" && commit_all Start
	toy_topic etnaviv-security
	toy_patch "Close a hole" 's/^line 5$/secure/' "$fixes"
	toy_topic etnaviv-fixes
	toy_patch "Fix a leak" 's/^line 15$/no leak/' "$fixes"
	toy_patch "Fix a race" 's/^line 25$/no race/' "$fixes"
	toy_topic etnaviv etnaviv-fixes
	echo "$1" >"$DRIVER/a-$1.c"
	printf '%99999s\n' 'too big for a small disk' >"$DRIVER/load.c"
	toy_patch "Report the load" "s/^no leak$/&, $1 load/"
	toy_topic panthor
	toy_patch "Report the time" "s/^line 5$/$1 time/"
)

commit_all() { git init -q && git add -A && git commit -qm "$1"; }

setup() {
	unset STOCK LINUX BASE TOPICS
	export HOME="$BATS_TEST_TMPDIR/Zoë's files" XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache GIT_CONFIG_NOSYSTEM=1
	export XDG_STATE_HOME=$BATS_TEST_TMPDIR/state
	export PROJECT=$HOME/project TREE="$HOME/my linux" STOCK_TREE=$HOME/stock PATCHED=$HOME/patched
	export KERNEL_ORG=file:///no-mirror
	mkdir -p "$PROJECT"
	printf '[user]\nname = Müller, Zoë\nemail = zoe@example.org\n[init]\ndefaultBranch = main\n' >"$HOME/.gitconfig"
	cp -a "$BATS_TEST_DIRNAME"/../{Makefile,kunit-configs,packaging,scripts} "$PROJECT/"
	toy_series new
	toy_kernel "$STOCK_TREE"
	toy_kernel "$TREE"
	cd "$TREE" && commit_all Start
}

project() { make -sC "$PROJECT" "$@"; }

# same_as FOLDER: the tree has the same files.
same_as() { diff -r -x .git -x .gpu-load "$1" "$TREE"; }
