#!/usr/bin/env bats
# What all tools promise, tried on each one that is built. A new tool that needs options gets a row in `tool`.
# shellcheck disable=SC2317 # each `check` is called through `each`

load common
load frames

# tool NAME ARGUMENT...: runs it with the options that it cannot do without.
tool() {
    case $1 in
    coc) "$@" --focal 50 --fstop 2 --focus 1 ;;
    deferred) "$@" --lights "$SHOT/sun.lights" --eye 0,0,0 --look-at 0,0,-1 --fov 50 ;;
    envmap) "$@" --roughness 0.5 ;;
    exrprobe) exrprobe --quiet -o - "${@:2}" ;;
    lenstrace) "$@" --size 32x16 --spp 1 ;;
    *) "$@" ;;
    esac
}

setup_file() {
    export SHOT=$BATS_FILE_TMPDIR
    echo 'directional direction 0 0 -1' >"$SHOT/sun.lights"
    for number in 1 2 3; do
        mkexr --size 32x16 --attribute owner=me R:half=noise G:half="0.$number" B:half=0.5 Z=2 coc=2@0,0,9,9=-3 \
            N.{X,Y}=0 N.Z=1 albedo.{R,G,B}=0.5 motion.X=0@0,0,1,1=0.5 motion.Y=0 other:uint=7 >"$SHOT/in.$number.exr"
    done
}

# each all|writer|filter FUNCTION: calls it with $name set, and $input to a sequence, in a folder of its own.
each() {
    local program
    for program in "$BUILD"/bin/*; do
        name=${program##*/} input=$SHOT/in.#.exr
        case $1:$name in
        filter:lenstrace | filter:exrdiff | writer:exrdiff) continue ;;
        esac
        [[ $name != lenstrace ]] || input=$ROOT/data/scenes/spheres.scene
        echo "$name"
        mkdir "$BATS_TEST_TMPDIR/$name"
        cd "$BATS_TEST_TMPDIR/$name" || return
        "$2"
    done
}

@test "help, version and wrong usage" {
    check() {
        [[ $("$name" --help) == "Usage: $name "*--threads*--max-memory*Examples:*"$name "* ]]
        [[ $("$name" --version) == "$name (postlens) "[0-9]* ]]
        [[ $("$name" --help=man) == ".TH $name 1"* ]]
        "$name" --help=completion | bash -n
        refused 2 "$name: unknown or ambiguous option --no-such" "$name" --no-such
        refused 2 "--threads: 0 is out of range" "$name" --threads 0
        refused 2 "--frames needs a value" "$name" --frames
    }
    each all check
}

@test "files, standard input and streams give the same frames, in silence" {
    check() {
        tool "$name" "$input" -o 'files.#.exr' 2>said
        cat "$SHOT"/in.?.exr | tool "$name" - 2>>said | copy --frames 1-3 -o 'stream.#.exr'
        cmp files.3.exr stream.3.exr
        [ ! -s said ]
    }
    each filter check
}

@test "channels and attributes pass through, and history gains a line" {
    check() {
        tool "$name" <"$SHOT/in.1.exr" >out.exr
        [ "$(exrvalue out.exr channels)" = "$(exrvalue "$SHOT/in.1.exr" channels)" ]
        [ "$(exrvalue out.exr other min) $(exrvalue out.exr @owner) $(exrvalue out.exr window)" = "7 me 0,0,32,16" ]
        [[ $name == exrprobe || $(exrvalue out.exr @postlens/history) == "$name"* ]]
        case $name in
        dof* | bokeh | motionblur | svgf | tonemap) refused 1 --again tool "$name" out.exr ;;
        esac
    }
    each filter check
}

@test "bad input and bad outputs are errors of one line" {
    check() {
        refused 1 "$name: standard input: is empty" tool "$name" </dev/null
        refused 1 "frame 4 is missing" tool "$name" "$input" --frames 3-4
        refused 1 "several frames" tool "$name" "$input" -o one.exr
        refused 1 "is also an input" tool "$name" "$SHOT/in.1.exr" -o "$SHOT/in.1.exr"
        [ -z "$(ls -A)" ]
    }
    each filter check
}

@test "chunks, --tee, --skip-existing, --dry-run, --progress and threads" {
    check() {
        tool "$name" "$input" --frames 1-3 --preroll 2 --threads 1 -o 'whole/#.exr' 2>/dev/null
        tool "$name" "$input" --frames 1-3 --preroll 2 --threads 3 --tee 'tee/#.exr' 2>/dev/null >/dev/null
        diff -r whole tee
        mv tee/2.exr .
        ln tee/1.exr kept.exr
        [[ $(tool "$name" "$input" --frames 1-2 --dry-run -o 'tee/#.exr') == *$'\n1 done\n2 missing' ]]
        tool "$name" "$input" --frames 1-3 --preroll 2 --skip-existing --progress -o 'tee/#.exr' 2>said
        cmp 2.exr tee/2.exr
        [[ kept.exr -ef tee/1.exr && $(<said) == *"Progress: 100%" ]]
    }
    each writer check
}

@test "a job too large for --max-memory is refused from the header" {
    mkexr --size 200x100 R=1 G=1 B=1 >"$SHOT/large.exr"
    check() {
        case $name in
        exrdiff) refused 2 "needs about" exrdiff --max-memory 100K "$SHOT"/large.exr{,} ;;
        lenstrace) refused 1 "needs about" lenstrace --max-memory 10M --size 4000x4000 "$input" ;;
        *) refused 1 "needs about" tool "$name" --max-memory 100K "$SHOT/large.exr" ;;
        esac
    }
    each all check
}

@test "frames never go to a terminal, which gets a bar instead" {
    needs script
    declare -f tool >tool.bash
    in_terminal() { SHELL=$BASH script --quiet --return --command ". ../tool.bash; tool $*" /dev/null </dev/null; }
    check() {
        [[ $(in_terminal "$name '$input'") == *"will not write a frame to a terminal"* ]]
    }
    each writer check
    [[ $(in_terminal "exrprobe '$SHOT/in.#.exr' -o out.#.exr") == *"100% 3/3, "*" fps, 0:00 left"* ]]
}

@test "threads come from the option, then each variable in turn, then the CPUs allowed" {
    threads() { env "$@" exrprobe --quiet --verbose "$SHOT/in.1.exr" 2>&1 | awk '$3 == "threads," { print $2 }'; }
    unset OMP_NUM_THREADS SLURM_CPUS_PER_TASK CUE_THREADS
    [ "$(threads OMP_NUM_THREADS=3 SLURM_CPUS_PER_TASK=4 CUE_THREADS=5)" = 3 ]
    [ "$(threads SLURM_CPUS_PER_TASK=4 CUE_THREADS=5)" = 4 ]
    [ "$(threads CUE_THREADS=5)" = 5 ]
    [ "$(threads)" = "$(nproc)" ]
    [[ $(OMP_NUM_THREADS=3 copy -v --threads 6 "$SHOT/in.1.exr" 2>&1) == *"6 threads"* ]]
}
