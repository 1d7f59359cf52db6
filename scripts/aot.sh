# shellcheck shell=bash
# Keeps an AOT cache of the loaded and linked classes, which about halves the JVM's share of a launch.
# Needs $aot, the cache's file; $jars, their folder; $stamp, a file as new as the jars; and $training_model.

# A cache holds for one build, one JDK and one folder.
aot_cache() {
    if ! [[ ${aot:?} -nt ${stamp:?} && $aot -nt $JAVA_HOME/bin/java ]] || ! trained_here; then
        [[ ! -w ${aot%/*} ]] || train "$@"
    fi
    [[ -s $aot && $aot -nt $stamp ]] && trained_here
}

# Every launch pays for this, so it uses only builtins. Like the JVM, it accepts another path to the same folder.
trained_here() {
    local folder
    IFS= read -r -d '' folder 2>/dev/null <"$aot.folder" && [[ $folder -ef ${jars:?} ]]
}

# Records a short chat with a tiny model under the given JVM options. A failure leaves an empty cache, so that
# later launches neither use it nor try again.
train() (
    local model=${training_model:?} scratch
    [[ -f $model ]] && scratch=$(mktemp -d "${aot%/*}/training.XXXXXX" 2>/dev/null) || exit 0
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || exit 0
    LUNGO_HOME=$scratch "$JAVA_HOME/bin/java" "$@" -XX:AOTCacheOutput=cache.aot \
        --module dev.lungo.app/dev.lungo.app.Main run "$model" Hello --max-tokens 32 </dev/null &>/dev/null &&
        [[ -f cache.aot ]] || : >cache.aot
    # The folder is named last, so that a concurrent launch never takes the old cache for the new one.
    mv -f cache.aot "$aot" && printf '%s\0' "$jars" >folder && mv -f folder "$aot.folder"
)
