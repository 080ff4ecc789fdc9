#!/usr/bin/env bats
# Numbered files: patterns, frame lists, preroll and resuming.
# shellcheck disable=SC2016

load common
load frames

@test "every spelling of a pattern reads and writes" {
    shot in.%04d.exr 9 10
    for slot in '####' '@@@@' '%04d' '$F4'; do
        copy "in.$slot.exr" -o "out/$slot.exr"
        [ "$(echo out/*) $(reds "out/$slot.exr")" = "out/0009.exr out/0010.exr 9 10" ]
        rm -r out
    done
}

@test "negative and unpadded numbers, and gaps, come in order" {
    shot in.%d.exr 100 -10 0 9 -2 10
    copy 'in.####.exr' -o 'out.####.exr'
    [ "$(reds 'out.####.exr')" = "-10 -2 0 9 10 100" ]
    [ -e out.-002.exr ]
    [ "$(copy 'out.####.exr' --frames -10--2x8,9-10 -o - | reds)" = "-10 -2 9 10" ]
}

@test "versions, dots, spaces and other scripts in paths, and folders that do not exist yet" {
    mkdir 'плёнка v1.2'
    shot 'плёнка v1.2/場面 010_v003.beauty.%04d.exr' 1 2
    shot 'плёнка v1.2/場面 010_v004.beauty.%04d.exr' 3
    touch 'плёнка v1.2/場面 010_v003.beauty.0003.exr.tmp'
    copy 'плёнка v1.2/場面 010_v003.beauty.####.exr' -o 'new/été #2/v003.##.exr'
    [ "$(reds 'new/été #2/v003.##.exr')" = "1 2" ]
}

@test "a missing frame is named before any work is done" {
    shot in.%04d.exr 1 2 4
    refused 1 "in.0003.exr: frame 3 is missing" copy 'in.####.exr' --frames 1-4 -o 'out.#.exr'
    [ ! -e out.1.exr ]
    refused 1 "no frame on disk matches" copy 'other.####.exr'
    refused 2 "one name too many" copy in.*.exr
}

@test "preroll goes down the pipe, as far as there are frames, and reaches no file" {
    shot in.%d.exr 1 3 5 7 9 11
    [ "$(copy 'in.#.exr' --frames 3,5 --preroll 2 -o - | copy -o - | reds)" = "1 3 5 7 9" ]
    copy 'in.#.exr' --frames 3 --preroll 2 --tee 'tee.#.exr' -o - | copy -o - >redirected.exr
    [ "$(echo tee.*) $(reds redirected.exr)" = "tee.3.exr 3" ]
}

# Frame 1 is done, 2 is cut short, 3 has a flipped byte, 4 was made with other settings and 5 is missing.
spoiled_shot() {
    shot in.%d.exr 1 2 3 4 5
    dofgather 'in.#.exr' | tonemap -o "good/#.$1"
    cp -r good out
    truncate --size -9 "out/2.$1"
    overwrite "out/3.$1" $(($(stat --format=%s "out/3.$1") - 30)) '\xaa\x55'
    dofgather in.4.exr --blades 5 | tonemap -o "out/4.$1"
    rm "out/5.$1"
}

@test "--skip-existing leaves only whole frames of the same making alone" {
    for format in exr png; do
        spoiled_shot "$format"
        ln "out/1.$format" "kept.$format"
        dofgather 'in.#.exr' | tonemap --skip-existing -o "out/#.$format"
        diff -r good out
        [ "out/1.$format" -ef "kept.$format" ]
        rm -r good out
    done
}

@test "an edited key file is another setting" {
    shot in.%d.exr 1
    echo '1 1 2 50' >keys.txt
    coc --keys keys.txt 'in.#.exr' -o 'out.#.exr'
    echo '1 2 2 50' >keys.txt
    coc --keys keys.txt 'in.#.exr' --skip-existing -o 'out.#.exr'
    near "$(exrvalue out.1.exr coc max)" 0 1e-6
}

@test "--dry-run says what is wrong with each frame, and writes nothing" {
    spoiled_shot png
    cp -r out before
    shot in.%d.exr 6
    dofgather in.6.exr | tonemap -o before/6.png
    cp before/6.png out
    frame 60 >in.6.exr
    touch in.1.exr in.7.exr
    dofgather --dry-run 'in.#.exr' 2>warning | tonemap -o 'out/#.png' >states
    [ "$(tail -n +3 states | xargs)" = "1 done 2 damaged 3 damaged 4 different 5 missing 6 stale 7 bad-input" ]
    grep -q 'in.7.exr: is empty' warning
    diff -r before out
}

@test "--dry-run checks --tee, adds up the preroll of the stages, and needs files to check" {
    shot in.%d.exr 1 2
    stages() {
        coc 'in.#.exr' --focal 50 --fstop 2 --focus-at 1,1 --smooth 3 --tee 'coc.#.exr' "$@" |
            tonemap --auto-exposure --adaptation 4 -o 'out.#.png'
    }
    stages
    rm coc.2.exr
    [ "$(POSTLENS_SIMD=baseline stages --dry-run | xargs)" = "simd baseline preroll 7 1 done 2 missing" ]
    refused 2 "a dry run checks files" dofgather --dry-run 'in.#.exr'
}

@test "--progress counts up to 100 at the end of a pipe too" {
    shot in.%d.exr 1 2 3 4
    copy 'in.#.exr' -o - | copy --progress -o 'out.#.exr' 2>log
    [ "$(xargs <log)" = "Progress: 25% Progress: 50% Progress: 75% Progress: 99% Progress: 100%" ]
}
