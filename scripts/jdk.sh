# shellcheck shell=bash
# Finds a JDK and Maven. Needs scripts/common.sh.

readonly LOWEST_JDK=25

# Reads the release file, which takes no time, where `java -version` would start a JVM.
use_jdk_if_fit() {
    local line
    [[ -n $1 && -x $1/bin/java && -x $1/bin/javac && -r $1/release ]] || return 1
    while IFS= read -r line || [[ -n $line ]]; do
        if [[ $line == JAVA_VERSION=* ]]; then
            line=${line#*\"}
            line=${line%%[!0-9]*}
            [[ ${line:-0} -ge $LOWEST_JDK ]] || return 1
            export JAVA_HOME=$1
            [[ $1 == /* ]] || JAVA_HOME=$PWD/$1
            return 0
        fi
    done <"$1/release"
    return 1
}

# Exports JAVA_HOME, or ends the script.
find_jdk() {
    local candidate java="" home=${HOME:-} IFS=:
    use_jdk_if_fit "${JAVA_HOME:-}" && return
    for candidate in $PATH; do
        [[ -x $candidate/java && ! $candidate/java -ef $java ]] || continue
        java=$candidate/java
        [[ ! -L $java ]] || java=$(exec readlink -f "$java" 2>/dev/null) || true
        use_jdk_if_fit "${java%/bin/java}" && return
    done
    for candidate in /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
        "${SDKMAN_DIR:-$home/.sdkman}"/candidates/java/* "$home"/.jdks/* "$home"/.asdf/installs/java/* \
        "$home"/.local/share/mise/installs/java/* "$home"/.gradle/jdks/* "${CONDA_PREFIX:-}"/lib/jvm \
        {,"$home"}/Library/Java/JavaVirtualMachines/*/Contents/Home \
        {/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/opt/openjdk*/libexec{,/openjdk.jdk/Contents/Home}; do
        use_jdk_if_fit "$candidate" && return
    done
    # A version manager's shim hides its JDK, so the last resort is to ask it.
    if hash java 2>/dev/null; then
        candidate=$(java -XshowSettings:properties -version 2>&1 </dev/null | sed -n 's/^ *java\.home = //p') || true
        use_jdk_if_fit "$candidate" && return
    fi
    fail "no JDK $LOWEST_JDK or later was found.
Install one (https://adoptium.net, 'brew install openjdk' or 'apt install openjdk-$LOWEST_JDK-jdk'), or point JAVA_HOME at it."
}

need_maven() {
    hash mvn 2>/dev/null || fail "Maven is needed to build Lungo, and 'mvn' is not on the PATH.
Install it ('apt install maven', 'brew install maven' or https://maven.apache.org/install.html)."
}
