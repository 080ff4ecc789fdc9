#!/usr/bin/env bats
# scripts/postlens-farm with GNU parallel. scripts/test-slurm tries it with Slurm.
# shellcheck disable=SC2016 # pipelines are quoted for another shell

load common
load frames

farm() {
    HOME=$PWD "$ROOT/scripts/postlens-farm" --jobs 2 "$@" # parallel keeps files in its home
}

# Focus and brightness both change from frame to frame.
changing_shot() {
    needs parallel
    for number in "$@"; do
        mkexr --size 32x16 R=noise G="${number#-}" B=0.5 Z="1${number#-}@0,0,9,16=0.2" >"in.$number.exr"
    done
}

@test "chunks equal a single run, with the preroll that the stages need" {
    changing_shot {-2..7}
    stages='coc in.#.exr --focal 200 --fstop 1 --focus-at 20,9 --smooth 2 | dofgather |
        tonemap --auto-exposure --adaptation 2'
    bash -c "$stages -o whole/#.exr"
    farm --chunk 3 --logs 'logs {} of $(it)' "$stages -o 'farm $/#.exr'" 2>said
    grep -q '10 of 10 frames to do, in 4 chunks with a preroll of 4' said
    diff -r whole 'farm $'
    farm --frames 3-4 --chunk 1 --preroll 0 "$stages -o some/#.exr"
    cmp whole/3.exr some/3.exr
    [[ $(farm --frames 3-4 "$stages -o some/#.exr" 2>&1) == "postlens-farm: all 2 frames are done" ]]
}

@test "denoised chunks show no seam" {
    needs parallel
    needs lenstrace
    lenstrace "$ROOT/data/scenes/spheres.scene" --size 48x27 --spp 1 --pinhole --frames 1-24 -o 'in.#.exr'
    svgf 'in.#.exr' -o 'whole/#.exr'
    farm --chunk 12 'svgf in.#.exr -o farm/#.exr'
    diff -r whole farm
}

@test "a resumed job computes only what is not done, in every stage" {
    changing_shot 1 2 3 4 5 6
    pipeline='exrprobe --quiet in.#.exr -o - | tonemap -v 2>>steps -o out/#.png'
    bash -c "$pipeline"
    cp -r out whole
    rm out/2.png steps
    truncate --size 50 out/3.png
    tonemap --exposure 1 in.6.exr -o out/6.png
    run farm --dry-run "$pipeline"
    [[ $status == 1 && ${lines[0]} == 2-3,6 ]]
    farm "$pipeline"
    diff -r whole out
    grep -q 'frames 2-3,6, try 1' farm-logs/*/chunk-1.log
    [ "$(grep -c 'tone map:' steps)" = 3 ]
    [[ $(farm "$pipeline" 2>&1) == *"all 6 frames are done" ]]
}

@test "a chunk that fails is tried again, on the job's instruction set" {
    changing_shot 1 2
    farm --simd baseline 'set -- {frames}; echo "$POSTLENS_SIMD" >>sets
        [[ $* == *--dry-run ]] || ! mkdir failed-once || exit 1
        tonemap "$@" in.#.exr -o out.#.png'
    grep -q 'frames 1-2, try 2' farm-logs/*/chunk-1.log
    [ "$(sort -u sets) $(echo out.*)" = "baseline out.1.png out.2.png" ]
}

@test "bad frames are reported with their causes, and the rest are made" {
    changing_shot 1 2 3 4 5
    truncate --size -20 in.2.exr
    : >in.4.exr
    run farm --retries 1 'exrprobe --quiet in.#.exr -o - | tonemap -o out.#.png'
    [[ $status == 1 && $output == *"in.2.exr: is cut short"*"2 of 5 frames failed: 2-4x2;"* ]]
    [ "$(echo out.*)" = "out.1.png out.3.png out.5.png" ]
}

@test "a wrong pipeline starts nothing" {
    shot in.%d.exr 1
    run farm 'dofgather in.#.exr | tonemap --operator none -o out.#.png'
    [[ $status == 1 && $output == *"'none' is not one of"*"nothing was started" ]]
    run farm 'dofgather in.#.exr'
    [[ $status == 1 && $output == *"end the pipeline with -o"* ]]
    refused 2 "give --frames to postlens-farm" farm 'tonemap --frames 1 in.#.exr -o out.#.png'
    refused 2 "one quoted argument" farm tonemap in.1.exr
    refused 2 "--chunk: '0'" farm --chunk 0 tonemap
    [ ! -e farm-logs ]
}
