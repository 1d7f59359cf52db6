# shellcheck shell=bash
# What every script needs. They are all written for the bash 3.2 that macOS ships.

fail() {
    printf 'lungo: %s\n' "$1" >&2
    exit 1
}

# The JVM decodes arguments and file names by the locale, and no option overrides that. A locale that is named but
# not installed counts as ASCII, so each is put to the test.
use_utf8() {
    local locale two_bytes=$'\303\251'
    for locale in C.UTF-8 en_US.UTF-8 "${LC_ALL:-}"; do
        { export LC_ALL=$locale; } 2>/dev/null
        [[ ${#two_bytes} != 1 ]] || break
    done
}
