#!/usr/bin/env bats
load ../common

# shot OPTION...: in.1.exr to in.5.exr, of a ball under a moving camera.
shot() {
    lenstrace --pinhole --size 64x40 --bounces 2 --spp 4 --frames 1-5 -o in.#.exr "$@" <<'END'
render transparent
camera from 0 1.5 4 to 0 0.6 0 fov 35
key frame 13 from 1.2 1.7 3.8
sky color 0.4 0.5 0.7
material floor diffuse color 0.8 0.7 0.6 checker 0.2 0.2 0.3 cell 0.5
material lamp emissive color 20 18 15
box at 0 -0.1 0 size 4 0.1 4 material floor
sphere at 0 0.5 0 radius 0.6
sphere at -2 4 2 radius 0.7 material lamp
END
}

# sum_is_color FILE FORMULA: the formula is oiiotool's, over the frame labelled "in".
sum_is_color() {
    oiiotool "$1" --label in --ch "$2" -d float -o color.exr
    oiiotool "$1" --label in "${@:3}" --chnames R,G,B -d float -o sum.exr
    oiiotool color.exr --chnames R,G,B sum.exr --fail 0.004 --warn 1 --diff
}

psnr_of() {
    { exrdiff --json --only "$1" "$2" "$3" || true; } | sed -E 's/^\{[^{]*"psnr": ?([0-9.]+).*/\1/'
}

@test "light passes come out clean, still add up, and leave the colour as it is without them" {
    needs oiiotool
    shot --spp 1024 --frames 3 --seed 1
    mv in.3.exr true.exr
    shot
    for preset in best fast; do
        svgf --preset "$preset" --aov all in.#.exr -o all.#.exr 2>said
        [ ! -s said ]
        sum_is_color all.3.exr R,G,B --ch direct.R,direct.G,direct.B in --ch indirect.R,indirect.G,indirect.B --add
        awk -v after="$(psnr_of 'direct.*' all.3.exr true.exr)" -v before="$(psnr_of 'direct.*' in.3.exr true.exr)" \
            'BEGIN { print before, after; exit !(before > 0 && after > before + 3) }'
        near "$(exrvalue all.3.exr indirect.G min)" 0 0

        svgf --preset "$preset" in.#.exr -o plain.#.exr 2>said
        [ "$(grep -c "stay noisy.*--aov all" said)" = 1 ]
        exrdiff --only color plain.#.exr all.#.exr
        exrdiff --only 'direct.*' plain.#.exr in.#.exr
    done
    shot --passes color,depth,normal,albedo,id,motion,forward-motion
    svgf --preset fast in.#.exr | exrdiff --only color - all.#.exr
}

@test "Cycles' light and colour passes still multiply to the picture" {
    needs oiiotool
    shot
    for frame in 1 2 3; do
        oiiotool "in.$frame.exr" --label in --ch R,G,B --chnames L.Combined.R,L.Combined.G,L.Combined.B \
            in --ch albedo.R,albedo.G,albedo.B --chnames L.DiffCol.R,L.DiffCol.G,L.DiffCol.B --label tint --chappend \
            in --ch direct.R,direct.G,direct.B tint --div --chnames L.DiffDir.R,L.DiffDir.G,L.DiffDir.B --chappend \
            in --ch indirect.R,indirect.G,indirect.B tint --div --chnames L.DiffInd.R,L.DiffInd.G,L.DiffInd.B \
            --chappend -o "cycles.$frame.exr"
    done
    svgf --aov all cycles.#.exr -o out.#.exr
    sum_is_color out.2.exr L.Combined.R,L.Combined.G,L.Combined.B --ch L.DiffDir.R,L.DiffDir.G,L.DiffDir.B \
        in --ch L.DiffInd.R,L.DiffInd.G,L.DiffInd.B --add in --ch L.DiffCol.R,L.DiffCol.G,L.DiffCol.B --mul
    fails_to_match() { ! exrdiff --only 'L.DiffDir.*' out.2.exr cycles.2.exr; }
    fails_to_match
}

@test "a light group that other frames lack does not part the frames, or take another's light" {
    group() { echo "$1.R=$2" "$1.G=$2" "$1.B=$2"; }
    # shellcheck disable=SC2046
    {
        mkexr R=1 G=1 B=1 $(group key 0.75) $(group rim 0.25) >in.1.exr
        mkexr R=1 G=1 B=1 $(group fill 0.25) $(group key 0.75) >in.2.exr
    }
    svgf --aov all --debug in.#.exr -o out.#.exr
    near "$(exrvalue out.2.exr key.G mean)" 0.75 0.001
    near "$(exrvalue out.2.exr svgf.history mean)" 2 0.7
}

@test "each view layer is denoised in turn, and none twice" {
    channels=()
    for channel in {Near,Far}.Combined.{R,G,B}; do channels+=("$channel=noise"); done
    mkexr --size 40x40 "${channels[@]}" >in.exr
    svgf --layer Near in.exr >near.exr
    exrdiff --only 'Far.*' near.exr in.exr
    svgf --layer Far near.exr >both.exr
    svgf --layer Far in.exr | exrdiff --only 'Far.*' - both.exr
    exrdiff --only 'Near.*' near.exr both.exr
    refused 1 --again svgf --layer Near both.exr
    refused 1 --again svgf --layer Far both.exr
}

@test "solid alpha stays solid, and noisy alpha is denoised with the colour" {
    mkexr --size 48x48 R=noise G=noise B=noise A=1 | svgf >out.exr
    near "$(exrvalue out.exr A min)" 1 0
    shot --spp 1024 --frames 3 --seed 1
    mv in.3.exr true.exr
    shot
    svgf in.#.exr -o out.#.exr 2>said
    awk -v after="$(psnr_of A out.3.exr true.exr)" -v before="$(psnr_of A in.3.exr true.exr)" \
        'BEGIN { print before, after; exit !(before > 0 && after > before + 1) }'
    near "$(exrvalue out.3.exr A max)" 1 0
}

@test "passes that wait on disk, and any number of threads on a tall frame, give the same pixels" {
    shot --size 40x420 --spp 2
    svgf --aov all --threads 1 in.#.exr -o held.#.exr
    for threads in 2 5 40; do
        TMPDIR=. svgf --aov all --threads "$threads" --most-waiting 0 in.#.exr -o parked.#.exr
        exrdiff parked.#.exr held.#.exr
    done
    [ -z "$(find . -name 'svgf-*')" ]
}

@test "the memory that a refusal names is enough" {
    channels=()
    for channel in {,direct.,indirect.}{R,G,B} Z N.{X,Y,Z}; do channels+=("$channel=noise"); done
    mkexr --size 640x360 "${channels[@]}" >one.exr
    for frame in {1..13}; do ln -s one.exr "in.$frame.exr"; done
    for options in "" "--aov direct,indirect" "--preset fast" "--preset paper"; do
        read -ra options <<<"$options"
        svgf "${options[@]}" --threads 2 --max-memory 20M in.#.exr -o out.#.exr 2>said || true
        needed=$(sed -nE 's/.*needs about ([0-9]+) MB.*/\1/p' said)
        svgf "${options[@]}" --threads 2 --max-memory "$((needed + 1))000000" --frames 7 in.#.exr -o out.#.exr 2>said
    done
}
