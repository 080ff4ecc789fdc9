#!/usr/bin/env bats
# Deep frames: their files, their flattening by OpenEXR's rules, and their blur.
load common
load frames

LENS=(--focal 50 --fstop 0.05 --focus 2) # on 64 pixels, a radius of 22.2 (1 - 2 / Z)
POLE=29,0,6,64

# sample NAME R G A Z [ZBACK]: a layer for mkdeep.
sample() {
    mkexr R="$2" G="$3" B=0 A="$4" Z="$5" ZBack="${6:-$5}" >"$1"
}

# flattens_to R G A FILE...: in either order.
flattens_to() {
    local files
    for files in "${*:4}" "$(printf '%s\n' "${@:4}" | tac)"; do
        # shellcheck disable=SC2086 # a word for each file
        mkdeep $files >deep.exr
        near "$(exrvalue deep.exr R 3,3)" "$1" 1e-5
        near "$(exrvalue deep.exr G 3,3)" "$2" 1e-5
        near "$(exrvalue deep.exr A 3,3)" "$3" 1e-5
    done
}

@test "deep: samples are sorted, split and merged by OpenEXR's rules" {
    sample red 0.5 0 0.5 1
    sample green 0 1 1 2
    flattens_to 0.5 0.5 1 red green
    sample twin 0 0.5 0.5 1
    flattens_to 0.375 0.375 0.75 red twin
    sample solid 1 0 1 2
    flattens_to 0.5 0.5 1 solid green
    # Half of a volume of alpha 0.75 has an alpha of 0.5.
    sample fog 0.75 0 0.75 1 3
    flattens_to 0.5 0.5 1 fog green
    sample mist 0 0.75 0.75 2 4
    flattens_to 0.6875 0.25 0.9375 fog mist
    sample block 0 1 1 2 9
    flattens_to 0.5 0.5 1 fog block
}

@test "deep: a channel goes by its own alpha, and depth and ids are not mixed" {
    mkexr R=0.2 G=0.2 A=0.6 AR=0.2 Z=1 id:uint=7 >near.exr
    mkexr R=1 G=1 A=1 AR=1 Z=5 id:uint=9 >far.exr
    mkdeep far.exr near.exr >deep.exr
    near "$(exrvalue deep.exr R 3,3)" 1 1e-6
    near "$(exrvalue deep.exr G 3,3)" 0.6 1e-6
    near "$(exrvalue deep.exr Z 3,3)" 1 0
    near "$(exrvalue deep.exr id 3,3)" 7 0
}

hair() {
    mkexr R=0.25 G=0 B=0 A=0.25@40,0,24,64=0 Z=2 >hair.exr
    mkexr R=0 G=0@0,32,64,32=1 B=noise A=1 Z=4 >wall.exr
    mkdeep wall.exr hair.exr
}

@test "deep: frames survive files, pipes and sequences, and exrprobe describes them" {
    hair >in.1.exr
    cp in.1.exr in.2.exr
    copy in.#.exr -o - | copy --compression dwaa -o out.#.exr
    exrprobe --json --at 3,40 out.2.exr >report
    grep -F '"deep":{"samples":6656,"mean_per_pixel":1.625,"most_per_pixel":2,"empty_pixels":0,"volume_samples":0,"unsorted_pixels":2560' report
    grep -F '],[0.25,0,0,0.25,2]]' report
    exrdiff in.1.exr out.2.exr
}

@test "deep: OpenImageIO reads what is written, and its tiles and codecs are read" {
    needs oiiotool
    hair >in.exr
    for form in '--compression zips' '--compression rle' '--tile 23 17 --compression zips' '--tile 48 48 --compression none'; do
        # shellcheck disable=SC2086 # several words
        oiiotool in.exr $form -o theirs.exr
        copy theirs.exr -o ours.exr
        oiiotool in.exr ours.exr --fail 0 --diff
    done
}

@test "deep: other tools take the flattening, and so does dofscatter without blur" {
    hair >in.exr
    coc --ranges 1,2,3,4 --far-radius 0 in.exr | dofscatter -o flat.exr
    near "$(exrvalue flat.exr G 3,40)" 0.75 1e-6
    exrprobe flat.exr >report
    fails grep deep: report
    exrdiff --only color in.exr flat.exr
    tonemap in.exr -o a.png
    tonemap flat.exr -o b.png
    exrdiff a.png b.png
    coc "${LENS[@]}" in.exr | dofgather -o fast.exr
    near "$(exrvalue fast.exr G 52,32)" 0.53 0.05
}

@test "deep: each sample is blurred at its own depth" {
    hair | coc "${LENS[@]}" >in.exr
    for method in layered sorted; do
        dofscatter --method $method in.exr -o out.exr
        near "$(exrvalue out.exr R 39,9)" 0.25 0.002
        near "$(exrvalue out.exr R 40,9)" 0 0.002
        near "$(exrvalue out.exr G 15,32)" 0.396 0.01 # 0.75 of a little over half
        near "$(exrvalue out.exr G 15,26)" 0.147 0.01
        near "$(exrvalue out.exr A min)" 1 0.001
    done
}

@test "deep: a volume is blurred over its whole depth, and keeps its light" {
    mkexr R=0@32,32,1,1=100 G=0 B=0 A=0@32,32,1,1=0.01 Z=2 ZBack=4 >puff.exr
    mkdeep puff.exr | coc "${LENS[@]}" | dofscatter >out.exr
    read -r sum _ _ _ _ rms _ <<<"$(exrmoments R <out.exr)"
    near "$sum" 100 1
    near "$rms" 5.29 0.15 # the root of half the mean squared radius
}

@test "deep: --behind merges layers by depth, and the lens sees what they hide" {
    mkexr R=0@$POLE=1 G=0 B=0 A=0@$POLE=1 Z=1.2@0,32,64,32=9 >pole.exr
    mkexr R=0 G=0@31,10,2,2=1 B=1 A=1 Z=2 >wall.exr
    for name in pole wall; do mkdeep $name.exr | coc "${LENS[@]}" >$name.coc.exr; done
    mkdeep pole.exr wall.exr | coc "${LENS[@]}" | dofscatter -o merged.exr
    for order in 'pole wall' 'wall pole'; do
        dofscatter "${order% *}.coc.exr" --behind "${order#* }.coc.exr" -o out.exr
        exrdiff --only color merged.exr out.exr
    done
    near "$(exrvalue out.exr R 31,10)" 0.255 0.015
    near "$(exrvalue out.exr G 31,10)" 0.745 0.02
    near "$(exrvalue out.exr R 31,56)" 0 1e-4
}

@test "deep: --aov blurs deep channels, which still sum to the colour" {
    mkexr R=0.5 G=0.5 B=0.5 A=0@$POLE=0.5 Z=1.5 key.{R,G,B}=0.4 rim.{R,G,B}=0.1 >near.exr
    mkexr {R,G,B}=0.2@9,9,9,9=3 A=1 Z=4 key.{R,G,B}=0 rim.{R,G,B}=0.2@9,9,9,9=3 >far.exr
    mkdeep near.exr far.exr | coc "${LENS[@]}" | dofscatter --aov all -o out.exr
    for at in 27,12 31,40 20,20; do
        sum=$(awk "BEGIN { print $(exrvalue out.exr key.G $at) + $(exrvalue out.exr rim.G $at) }")
        near "$sum" "$(exrvalue out.exr G $at)" 1e-4
    done
    near "$(exrvalue out.exr key.G 31,40)" 0.2 0.01
}

@test "deep: damage and too many samples are refused from the sizes and counts" {
    mkexr --size 1x1 A=1 Z=1 >one.exr
    mkdeep one.exr >good.exr
    size=$(stat -c %s good.exr) # it ends with three sizes, one count and two values
    cp good.exr many.exr
    overwrite many.exr $((size - 20)) '\0\0\0\0\x10'
    refused 1 "over the limit of 1073741824" exrprobe many.exr
    cp good.exr deep.exr
    overwrite deep.exr $((size - 12)) '\x01\0\x01\0'
    refused 1 "limit of 65536 samples" exrprobe deep.exr
    cp good.exr wrong.exr
    overwrite wrong.exr $((size - 12)) '\x02'
    refused 1 "damaged deep samples" exrprobe wrong.exr
    head -c -3 good.exr >short.exr
    refused 1 "cut short" exrprobe short.exr
}

@test "deep: threads change nothing" {
    mkexr --size 203x150 R=noise@70,60,2,2=500 G=noise B=0 A=noise@0,0,50,50=0 Z=1.9@90,0,50,150=4 ZBack=3 >near.exr
    mkexr --size 203x150 R=noise G=noise B=1 A=1@150,0,53,150=0 Z=2.5 ZBack=0 >far.exr
    mkdeep near.exr far.exr | coc --focal 50 --fstop 0.15 --focus 2 >in.exr
    dofscatter --threads 1 in.exr >one.exr
    MALLOC_PERTURB_=200 dofscatter --threads 5 in.exr >five.exr
    cmp one.exr five.exr
}

@test "deep: lenstrace writes frames that flatten to its flat ones" {
    needs lenstrace
    trace=(lenstrace "$ROOT/tests/quality/fence.scene" --pinhole --size 48x27 --spp 16 --frames 7 --float)
    "${trace[@]}" --deep -o deep.exr
    "${trace[@]}" -o flat.exr
    exrprobe deep.exr | grep -E 'most per pixel: [2-9]'
    exrdiff --only color,direct --min-psnr 100 deep.exr flat.exr
    refused 2 "--deep writes no passes but" "${trace[@]}" --deep --passes normal
}
