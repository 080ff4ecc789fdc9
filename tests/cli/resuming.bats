#!/usr/bin/env bats
# What counts as done, which files may be written, and holes in a shot.
# shellcheck disable=SC2016 # pipelines are quoted for another shell

load common
load frames

LENS='--focal 50 --fstop 0.05 --focus 1'

# Two shots of the same size and date, and `now`, a copy of the first.
two_shots() {
    mkdir a b
    shot a/%d.exr 1 2 3 4 5
    for number in 1 2 3 4 5; do
        mkexr --size 16x8 R="$number" G=noise B=0.25 Z=4 coc=3 >"b/$number.exr"
    done
    touch -d 2020-01-01 a/* b/*
    cp -a a now
}

# undone PIPELINE: the frames that a dry run does not call done.
undone() {
    bash -o pipefail -c "${1/ / --dry-run }" | awk 'NR > 2 && $2 != "done" { print $1 }' | xargs
}

# after CHANGE PIPELINE FRAMES: the change undoes just these frames, and --skip-existing remakes them.
after() {
    rm -rf out fresh now
    cp -a a now
    bash -c "$2"
    [ -z "$(undone "$2")" ]
    bash -c "$1"
    [ "$(undone "$2")" = "$3" ]
    bash -c "$2 --skip-existing"
    bash -c "${2//out\//fresh/}"
    diff -r out fresh
}

@test "contents decide what is done, and dates never do" {
    two_shots
    for end in 'dofgather -o out/#.exr' 'tonemap -o out/#.png'; do
        after 'cp -p b/2.exr now' "coc $LENS now/#.exr | $end" 2
        after 'cp b/3.exr now; chmod -R g+w out; touch out/*' "coc $LENS now/#.exr | $end" 3
        after 'touch now/*; touch -d 2001-01-01 out/*' "coc $LENS now/#.exr | $end" ''
    done
    [ "$(undone "coc $LENS b/#.exr | tonemap -o out/#.png")" = "1 2 3 4 5" ]
    [ -z "$(undone "coc $LENS a/#.exr | tonemap -o out/#.png")" ]
}

@test "every stage's other inputs count" {
    two_shots
    after 'cp -p b/2.exr now' 'dofgather --coc-file now/#.exr a/#.exr -o out/#.exr' 2
    after 'cp -p b/3.exr now' "exrprobe --quiet a/#.exr -o - | coc $LENS --depth-file now/#.exr | tonemap -o out/#.png" 3
    after 'cp -p b/4.exr now' 'dofscatter --behind now/#.exr a/#.exr | tonemap -o out/#.png' 4
    after 'cp -p b/1.exr now' 'dofscatter --behind now/1.exr a/#.exr -o out/#.exr' '1 2 3 4 5'
}

@test "the neighbours that a stage looks at count, and add up along the pipe" {
    two_shots
    smooth='coc --focal 50 --fstop 2 --focus-at 1,1 --smooth 1 now/#.exr'
    after 'cp -p b/2.exr now' "$smooth -o out/#.exr" '2 3'
    after 'cp -p b/1.exr now' "$smooth | tonemap --auto-exposure --adaptation 2 -o out/#.png" '1 2 3 4'
}

@test "a chunk reads its own neighbours, by their place on disk, and says when a later stage lacks them" {
    for number in 1 3 5 7 9; do mkexr --size 16x8 Y="$number" Z="$number" >"in.$number.exr"; done
    smooth=(coc --focal 50 --fstop 2 --focus-at "1,1" --smooth 2 in.#.exr)
    "${smooth[@]}" -o whole/#.exr
    "${smooth[@]}" --frames 7 -o chunk/#.exr
    [ "$(echo chunk/*)" = chunk/7.exr ]
    cmp whole/7.exr chunk/7.exr
    [ "$("${smooth[@]}" --frames 7 | exrvalue - frames)" = 1 ]
    "${smooth[@]}" --frames 7 | tonemap --auto-exposure --adaptation 1 -o 7.png 2>said
    grep -q 'add 1 to the first stage' said
}

@test "what cannot be read twice is never done" {
    shot in.%d.exr 1
    keyed() { echo "1 $1 2 50" | coc --keys /dev/stdin in.#.exr --skip-existing -o out.#.exr; }
    keyed 1
    keyed 2
    near "$(exrvalue out.1.exr coc max)" 0 1e-6
}

@test "a changed pixel is damage under any codec, and a lossy codec is a setting" {
    shot in.%d.exr 1 2
    copy in.#.exr --compression none -o out.#.exr
    overwrite out.2.exr $(($(stat --format=%s out.2.exr) - 8)) '\x55'
    [ "$(undone 'exrprobe --quiet in.#.exr -o out.#.exr')" = 2 ]
    [ "$(undone 'exrprobe --quiet in.#.exr --compression pxr24 -o out.#.exr')" = "1 2" ]
}

@test "a frame written by 0.1.0 opens, keeps its steps, and is made again" {
    shot in.%d.exr 1
    frame 1 --attribute postlens/history=dofgather --attribute postlens/frame=1 >out.1.exr
    tonemap out.1.exr -o look.png
    refused 1 "already defocused, by dofgather" bokeh out.1.exr
    refused 1 "already defocused, by dofgather" bokeh < <(tonemap out.1.exr)
    [ "$(dofgather --dry-run in.#.exr -o out.#.exr | tail -n 1)" = "1 stale" ]
}

@test "no stage writes over what any stage reads or saves, under any name" {
    two_shots
    cp -a b kept
    ln -s b linked
    mkdir hard
    ln b/5.exr hard/1.exr
    echo '1 1 2 50' >keys.exr
    while IFS=: read -r message pipeline; do
        run bash -o pipefail -c "$pipeline"
        [[ $status == 1 && $output == *"$message"* ]] || { echo "$pipeline: $output" && false; }
        diff -r b kept
    done <<END
also an input:coc $LENS --depth-file b/#.exr a/#.exr | dofgather | tonemap -o linked/%d.exr
also an input:dofscatter --behind b/#.exr a/#.exr | tonemap -o hard/#.exr
also an input:dofgather b/#.exr --frames 1 | tonemap -o b/5.exr
also an input:coc --keys keys.exr a/1.exr | dofgather -o ./keys.exr
earlier stage saves:dofgather a/#.exr --tee new/#.exr | tonemap -o a/../new/@.exr
earlier stage saves:dofgather a/1.exr --tee one.exr | tonemap -o one.exr
two outputs:dofgather a/#.exr --tee both/#.exr -o both/%d.exr
input of a later stage:exrprobe --quiet a/#.exr --tee linked/#.exr -o - | coc $LENS | dofscatter --behind b/#.exr -o out/#.exr
input of a later stage:dofgather a/#.exr --tee b/#.exr | exrdiff - b/#.exr; [ \${PIPESTATUS[0]} = 0 ]
END
    for _ in first again; do
        dofgather a/#.exr --tee c/#.exr | cat | tonemap -o c/#.png
    done
}

@test "a hole is named, and a shot on twos or a few picked frames have none" {
    said() {
        rm -f in.*
        shot in.%d.exr "$@"
        copy in.#.exr 2>&1
    }
    [[ $(said 1 2 4 5) == *"frame 3 is missing"* ]]
    [[ $(said 1 3 5 11 13 17) == *"frames 7-9x2,15 are missing"* ]]
    [ -z "$(said 1 3 5 7)$(said 1 3 5 6)$(said 1 10 100)$(said 7)" ]
}

@test "neither exrdiff nor the farm script calls a shot with a hole complete" {
    shot in.%d.exr 1 2 4 5
    run exrdiff --heatmap heat.#.png --report report in.#.exr in.#.exr
    [[ $status == 1 && $output == *"both lack frame 3"* ]]
    exrdiff --frames 1-2,4-5 in.#.exr in.#.exr
    needs parallel
    for _ in first again; do
        HOME=$PWD run "$ROOT/scripts/postlens-farm" 'dofgather in.#.exr | tonemap -o out.#.png'
        [[ $status == 1 && $output == *"lacks frames 3; the other 4 are done" ]]
    done
    "$ROOT/scripts/postlens-farm" --frames 1-2,4-5 'dofgather in.#.exr | tonemap -o out.#.png'
}
