# shellcheck shell=bash
# Loaded by every command-line test. Each test runs in an empty folder, with the built tools on PATH.
#
# Three helpers from tests/helpers/ make and read frames:
#   mkexr [--size WxH] [--data X,Y,W,H] [--attribute NAME=NUMBER|TEXT]... NAME[:half|:uint]=VALUE[@X,Y,W,H=VALUE]...
#       writes a frame to standard output; VALUE is a number, nan, inf, or noise. Channels are float by default.
#       --part NAME, among the channels, starts a part.
#   mkdeep FILE...      writes a deep frame; each file gives a sample, in that order, to the pixels where its A is not 0
#   exrvalue FILE CHANNEL X,Y|sum|min|max|mean     prints one number a frame; FILE is EXR or PNG, or -
#   exrvalue FILE @ATTRIBUTE|channels|window|frames

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${POSTLENS_BUILD:-$ROOT/build}
SHARED=$ROOT/../shared
PATH=$BUILD/bin:$BUILD/helpers:$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    set -o pipefail
}

needs_shared() {
    [ -d "$SHARED" ] || skip "the reference renders in ../shared are not here"
}

needs() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# near ACTUAL EXPECTED TOLERANCE
near() {
    if [[ $1 =~ ^-?[0-9.] ]] && awk -v a="$1" -v b="$2" -v t="$3" 'BEGIN { exit !(a - b <= t && b - a <= t) }'; then
        return
    fi
    echo "got '$1', expected $2 within $3" >&2
    return 1
}

# refused STATUS TEXT COMMAND...: the command exits with STATUS and one line of error that contains TEXT.
refused() {
    local expected=$1 text=$2 code=0 message
    shift 2
    message=$("$@" 2>&1 >/dev/null) || code=$?
    if [ "$code" -eq "$expected" ] && [[ $message == *"$text"* && $message != *$'\n'* ]]; then
        return
    fi
    echo "$*: status $code, said: $message" >&2
    return 1
}
