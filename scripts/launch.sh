# shellcheck shell=bash
# Starts the command line, for ./lungo and for the archive's launcher. Needs scripts/common.sh and scripts/aot.sh,
# $JAVA_HOME, and $jars set to the folder that holds lib and server-lib.

# Generated kernels need Linux on x86-64 with AVX2. Elsewhere the Vector API is used, and the JVM warns about it.
needs_vector_api() {
    local argument previous="" line
    for argument; do
        [[ $argument != --isa=vector && "$previous $argument" != "--isa vector" ]] || return 0
        previous=$argument
    done
    [[ $command != doctor && $OSTYPE == linux* && $HOSTTYPE == x86_64 && -r /proc/cpuinfo ]] || return 0
    while read -r line; do
        if [[ $line == flags* ]]; then
            [[ "$line " != *" avx2 "* || "$line " != *" fma "* || "$line " != *" f16c "* ]]
            return
        fi
    done </proc/cpuinfo
}

launch() {
    for command in "$@" ""; do
        [[ $command == -* ]] || break
    done

    [[ ${jars:?} != *:* ]] || fail "Java cannot load modules from $jars, because of the colon. Move or rename the folder."
    # Unless told otherwise, Open MPI binds each of two ranks to a single core, however many the machine has.
    if [[ ${OMPI_COMM_WORLD_SIZE:-} == 2 && -z ${OMPI_MCA_hwloc_base_binding_policy:-}${OMPI_MCA_rmaps_base_mapping_policy:-} ]] &&
        cpus=$(taskset -pc "$PPID" 2>/dev/null); then
        taskset -pc "${cpus##* }" $$ >/dev/null || true
    fi

    lib=$jars/lib
    native=dev.lungo.runtime,dev.lungo.cpu,dev.lungo.cuda
    for jar in "$lib"/jline-terminal-ffm-*.jar; do
        [[ ! -f $jar ]] || native+=,org.jline.terminal.ffm
    done
    modules=$native
    if [[ $command == serve ]]; then
        lib+=:$jars/server-lib
        native+=,io.netty.common
        modules+=,io.vertx.web,com.fasterxml.jackson.core,micrometer.core,jdk.unsupported
    fi
    options=(
        --module-path "$lib" --add-modules "$modules" --enable-native-access="$native"
        -Dstdin.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8
        # The JVM's own warnings would land among the results.
        -Xlog:all=off:stdout -Xlog:all=warning:stderr
        # Lets the login in HTTPS_PROXY reach the proxy.
        -Djdk.http.auth.tunneling.disabledSchemes=
    )

    # Weights and caches live outside the heap, so it starts small, and no collector thread competes with the kernels.
    chosen="${LUNGO_JAVA_OPTS:-} ${JDK_JAVA_OPTIONS:-} ${JAVA_TOOL_OPTIONS:-} ${_JAVA_OPTIONS:-}"
    collector='-XX:[+-]Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon)GC|(^| )@|OptionsFile'
    heap='-Xm[nsx]|HeapSize|RAM|(^| )@|OptionsFile'
    [[ $chosen =~ $collector ]] || options+=(-XX:+UseSerialGC)
    [[ $chosen =~ $heap ]] || options+=(-Xms64m)

    # The JVM refuses a cache under other modules and under many options, and then starts slower than with none.
    if needs_vector_api "$@"; then
        options+=(--add-modules jdk.incubator.vector)
    elif [[ -z ${chosen// /} && $command != serve ]]; then
        # Cached machine code would tie the cache to this CPU, and an image may run on another.
        portable=(-XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-AOTStubCaching)
        if aot_cache "${options[@]}" "${portable[@]}"; then
            options+=("${portable[@]}" -XX:AOTCache="${aot:?}" -Xlog:aot=off:stderr)
        fi
    fi

    set -f
    # shellcheck disable=SC2086 # LUNGO_JAVA_OPTS is split into words on purpose.
    exec "$JAVA_HOME/bin/java" "${options[@]}" ${LUNGO_JAVA_OPTS:-} --module dev.lungo.app/dev.lungo.app.Main "$@"
}
