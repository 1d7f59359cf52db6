# shellcheck shell=bash
# Keeps an AOT cache of the loaded and linked classes, which about halves the JVM's share of a launch.
# Needs scripts/build.sh, and $root set to the repository.

# A cache holds for one build and one JDK.
aot_cache() {
    aot=${root:?}/app/target/launcher${JAVA_HOME//[^A-Za-z0-9]/-}.aot
    [[ $aot -nt $root/$STAMP && $aot -nt $JAVA_HOME/bin/java ]] || train "$@"
    [[ -s $aot && $aot -nt $root/$STAMP ]]
}

# Records a short chat with a tiny model under the given JVM options. A failure leaves an empty cache, so that
# later launches neither use it nor try again.
train() (
    local model=$root/fixtures/models/mixed-types/model.gguf scratch
    [[ -f $model ]] && scratch=$(mktemp -d "$root/app/target/training.XXXXXX" 2>/dev/null) || exit 0
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || exit 0
    LUNGO_HOME=$scratch "$JAVA_HOME/bin/java" "$@" -XX:AOTCacheOutput=cache.aot \
        --module dev.lungo.app/dev.lungo.app.Main run "$model" Hello --max-tokens 32 </dev/null &>/dev/null &&
        [[ -f cache.aot ]] || : >cache.aot
    mv -f cache.aot "$aot"
)
