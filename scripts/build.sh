# shellcheck shell=bash
# Keeps app/target/lib up to date for ./lungo. Needs scripts/jdk.sh, and $root set to the repository.

# Lists the sources of the last good build, and is dated when that build began.
readonly STAMP=app/target/launcher.stamp

# Runs `find` with the given tests over all that goes into the jars.
find_sources() {
    exec find pom.xml .mvn ./*/pom.xml ./*/src \
        \( -path ./bench/src -o -path ./dist/src -o -path ./stress/src -o -path '*/src/test' \) -prune -o "$@"
}

# Every launch pays for this, so it is one process. A deleted file shows as a newer folder.
seems_built() {
    [[ -f ${root:?}/$STAMP && -d $root/app/target/lib &&
        -z $(cd "$root" && find_sources -newer "$STAMP" -print -quit) ]]
}

# The system releases the lock when its holder ends, however that happens. macOS has no flock command.
lock_descriptor_9() {
    if hash flock 2>/dev/null; then
        flock 9
    else
        perl -e 'flock(STDIN, 2) or exit 1' <&9
    fi
}

build() (
    cd "$root" || exit
    { mkdir -p app/target && : >>app/target/launcher.lock; } 2>/dev/null ||
        fail "$root needs a build, but cannot be written. Run ./lungo once as its owner."
    exec 9>>app/target/launcher.lock
    lock_descriptor_9 || fail "cannot lock $root/app/target/launcher.lock. Install flock, or build on a local disk."

    local next=$STAMP.next log=app/target/launcher.log
    find_sources -type f ! -name '.*' ! -name '*~' -print | sort >"$next"
    if cmp -s "$next" "$STAMP"; then
        # Another launch has just built, or only an editor's own files changed. Files dated in the future would
        # otherwise cause a build at every launch.
        if [[ -d app/target/lib && -z $(find_sources -type f ! -name '.*' ! -name '*~' -newer "$STAMP" ! -newer "$next" -print) ]]; then
            mv "$next" "$STAMP"
            exit 0
        fi
    else
        # Maven would keep a deleted resource in its jar.
        rm -rf ./*/target/classes
    fi

    need_maven
    echo "lungo: building, since the sources are new or have changed..." >&2
    rm -f "$STAMP"
    if ! mvn -q -B -Dmaven.test.skip=true -pl app -am package >"$log" 2>&1; then
        cat "$log" >&2
        fail "the build failed; Maven's output is above."
    fi
    mv "$next" "$STAMP"
)
