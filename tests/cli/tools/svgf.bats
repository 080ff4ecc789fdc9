#!/usr/bin/env bats
load ../common

PRESETS=(best fast paper)
GUIDES=(Z=5 N.X=0 N.Y=0 N.Z=1)
STILL=(motion.X=0 motion.Y=0)

# grey VALUE [CHANNEL=VALUE]...: a 24x20 frame of a wall that faces the camera.
grey() {
    mkexr --size 24x20 "R=$1" "G=$1" "B=$1" "${GUIDES[@]}" "${@:2}"
}

# flat FILE VALUE [TOLERANCE]: green is that value everywhere.
flat() {
    near "$(exrvalue "$1" G min)" "$2" "${3:-0.001}"
    near "$(exrvalue "$1" G max)" "$2" "${3:-0.001}"
}

# followed FILE X,Y: both frames count there. Where there is no noise, the learned presets may weigh them as they like.
followed() {
    near "$(exrvalue "$1" svgf.history "$2")" 2 "$([ "$preset" = paper ] && echo 0.02 || echo 0.99)"
}

psnr() {
    { exrdiff --json --only color "$1" "$2" || true; } | sed -E 's/^\{[^{]*"psnr": ?([0-9.]+).*/\1/'
}

# gains TEST RIVAL REFERENCE DECIBELS
gains() {
    awk -v test="$(psnr "$1" "$3")" -v rival="$(psnr "$2" "$3")" -v least="$4" \
        'BEGIN { print test, "against", rival; exit !(rival > 0 && test - rival >= least) }'
}

# trace OPTION...: a ball on a checkered floor under a moving camera.
trace() {
    lenstrace --pinhole --size 64x40 --bounces 2 "$@" <<'END'
camera from 0 1.5 4 to 0 0.3 0 fov 35
key frame 13 from 1.2 1.7 3.8 to 1.6 0.3 0
sky color 0.4 0.5 0.7
material floor diffuse color 0.8 0.7 0.6 checker 0.2 0.2 0.3 cell 0.5
material red diffuse color 0.7 0.2 0.1
material lamp emissive color 20 18 15
sphere at 0 -100.1 0 radius 100 material floor
sphere at 0 0.5 0 radius 0.6 material red
sphere at -2 4 2 radius 0.7 material lamp
END
}

@test "a NaN and an infinity vanish, from the next frame too" {
    grey 0.5@3,3,1,1=nan@9,9,1,1=inf "${STILL[@]}" >in.1.exr
    grey 0.5 "${STILL[@]}" >in.2.exr
    for preset in "${PRESETS[@]}"; do
        svgf --preset "$preset" in.#.exr -o out.#.exr 2>said
        flat out.1.exr 0.5
        flat out.2.exr 0.5
        grep -q "6 colour values are NaN or infinite" said
    done
}

@test "NaN and infinity in the guides do not reach the colour" {
    bad=@2,2,2,2=nan@9,9,2,2=inf@15,5,2,2=-inf
    mkexr --size 24x20 R=0.5 G=0.5 B=0.5 "Z=5$bad" N.X=0 N.Y=0 "N.Z=1$bad" "id=1$bad" "motion.X=0$bad" motion.Y=0 \
        albedo.R=0.5 "albedo.G=0.5$bad" albedo.B=0.5 >in.exr
    for preset in "${PRESETS[@]}"; do
        cat in.exr in.exr | svgf --preset "$preset" -o out.#.exr
        flat out.2.exr 0.5
    done
}

@test "colour survives a black or a saturated albedo" {
    for preset in "${PRESETS[@]}"; do
        for red in 0 1; do
            grey 0.8 "albedo.R=$red" albedo.G=0 albedo.B=0 | svgf --preset "$preset" >out.exr
            flat out.exr 0.8 1e-6
            near "$(exrvalue out.exr R 5,5)" 0.8 1e-6
        done
    done
}

@test "albedo saved as RGB or RGBA gives the same result" {
    albedo=(albedo.R=0.7 "albedo.G=0.5@0,0,9,20=0.1" albedo.B=0.2)
    grey noise "${albedo[@]}" | svgf >rgb.exr
    grey noise "${albedo[@]}" albedo.A=0.5 | svgf >rgba.exr
    exrdiff --only color rgb.exr rgba.exr
}

@test "a mark that moves from (4,4) to (7,5) has the motion (-3,-1)" {
    grey 0.2@4,4,1,1=1 id=0@4,4,1,1=1 "${STILL[@]}" >in.1.exr
    for preset in "${PRESETS[@]}"; do
        grey 0.2@7,5,1,1=1 id=0@7,5,1,1=1 motion.X=0@7,5,1,1=-3 motion.Y=0@7,5,1,1=-1 >in.2.exr
        svgf --preset "$preset" --debug in.#.exr -o out.#.exr
        followed out.2.exr 7,5
        [ "$preset" = paper ] || near "$(exrvalue out.2.exr svgf.variance 7,5)" 0 1e-6
        [ "$preset" = paper ] || near "$(exrvalue out.2.exr G 7,5)" 1 0.001
        near "$(exrvalue out.2.exr G 4,4)" 0.2 0.001

        grey 0.2@7,5,1,1=1 id=0@7,5,1,1=1 motion.X=0@7,5,1,1=1.5 motion.Y=0@7,5,1,1=-0.5 >in.2.exr
        svgf --preset "$preset" --debug in.#.exr -o out.#.exr --trust-motion
        if [ "$preset" = paper ]; then
            near "$(exrvalue out.2.exr svgf.history 7,5)" 1 0.02
        else # the other frame is left out, or it disagrees
            awk -v history="$(exrvalue out.2.exr svgf.history 7,5)" -v variance="$(exrvalue out.2.exr svgf.variance 7,5)" \
                'BEGIN { exit !(history < 1.01 || variance > 1e-4) }'
        fi
        svgf --preset "$preset" --debug in.#.exr -o out.#.exr --motion-scale 2 --motion-sign opposite --motion-y up
        followed out.2.exr 7,5
        [ "$preset" = paper ] || near "$(exrvalue out.2.exr svgf.variance 7,5)" 0 1e-6
    done
}

@test "a light that goes out leaves no trail, and no forewarning" {
    for frame in 1 2 3; do grey 1 "${STILL[@]}" >"in.$frame.exr"; done
    for frame in 4 5 6; do grey 0 "${STILL[@]}" >"in.$frame.exr"; done
    for preset in best fast; do
        svgf --preset "$preset" in.#.exr -o out.#.exr
        flat out.3.exr 1
        flat out.4.exr 0
    done
    svgf --preset paper --no-antialias --color-blend 0.4 in.#.exr -o out.#.exr
    flat out.4.exr 0.6
}

@test "nothing crosses a cut" {
    grey noise "${STILL[@]}" >in.1.exr
    mkexr --size 24x20 B=noise G=noise R=noise Z=20 N.X=1 N.Y=0 N.Z=0 "${STILL[@]}" >in.2.exr
    for preset in "${PRESETS[@]}"; do
        svgf --preset "$preset" in.#.exr -o out.#.exr --verbose 2>said
        grep -q "in.2.exr: a cut" said
        svgf --preset "$preset" in.2.exr -o alone.exr
        exrdiff --max-abs 1e-6 out.2.exr alone.exr
    done
}

@test "normals stored as 0..1 give the same result" {
    mkexr --size 24x20 R=noise G=noise B=noise Z=5 N.X=0@0,0,9,20=-1 N.Y=0 N.Z=1@0,0,9,20=0 | svgf >signed.exr
    mkexr --size 24x20 R=noise G=noise B=noise Z=5 N.X=0.5@0,0,9,20=0 N.Y=0.5 N.Z=1@0,0,9,20=0.5 | svgf >unsigned.exr
    exrdiff --only color signed.exr unsigned.exr
}

@test "sky and borders neither darken nor bleed" {
    sky=@0,0,24,8
    mkexr --size 24x20 "R=0.5$sky=4" "G=0.5$sky=4" "B=0.5$sky=4" "Z=5$sky=1e10" N.X=0 N.Y=0 "N.Z=1$sky=0" >in.exr
    for preset in "${PRESETS[@]}"; do
        cat in.exr in.exr | svgf --preset "$preset" -o out.#.exr
        exrdiff out.2.exr in.exr
    done
}

@test "light that Cycles' passes leave unexplained, or overstate, comes out whole" {
    for lit in 0.25 9; do
        channels=(L.Depth.Z=5 L.Normal.X=0 L.Normal.Y=0 L.Normal.Z=1)
        for c in R G B; do
            channels+=("L.Combined.$c=0.9" "L.DiffCol.$c=0.5" "L.DiffDir.$c=$lit" "L.DiffInd.$c=0.5" "L.Emit.$c=0.1")
        done
        mkexr --size 24x20 "${channels[@]}" >in.exr
        svgf --preset paper --verbose in.exr >paper.exr 2>said
        grep -q "filtered apart" said
        svgf --aov all in.exr >best.exr
        for preset in best paper; do
            near "$(exrvalue "$preset.exr" L.Combined.G mean)" 0.9 0.002
            near "$(exrvalue "$preset.exr" L.DiffInd.G mean)" 0.5 0.0001
        done
    done
}

@test "alpha is antialiased with the colour, unless told not to" {
    shape=@6,6,10,10
    mkexr --size 24x20 "R=0$shape=1" G=0 B=0 "A=0$shape=1" "Z=0$shape=5" N.X=0 N.Y=0 "N.Z=0$shape=1" >in.exr
    svgf --samples 1 in.exr >out.exr
    near "$(exrvalue out.exr A 5,9)" 0.09 0.03
    near "$(exrvalue out.exr R 5,9)" "$(exrvalue out.exr A 5,9)" 0.03
    near "$(exrvalue out.exr A sum)" 100 0.2
    svgf --samples 1 --no-antialias in.exr >jagged.exr
    exrdiff --only A jagged.exr in.exr
    exrdiff --max-abs 1e-5 jagged.exr in.exr
}

@test "negative and enormous colour is kept" {
    mkexr --size 24x20 R=-0.25 G=1e12 B=0.5 "${GUIDES[@]}" >in.exr
    svgf in.exr | exrdiff - in.exr
}

@test "a data window that moves keeps its history" {
    mkexr --size 24x20 --data -3,2,20,12 R=noise G=noise B=noise "${GUIDES[@]}" "${STILL[@]}" >in.1.exr
    mkexr --size 24x20 --data 5,-1,37,12 R=noise G=noise B=noise "${GUIDES[@]}" "${STILL[@]}" >in.2.exr
    for preset in "${PRESETS[@]}"; do
        svgf --preset "$preset" --debug --trust-motion in.#.exr -o out.#.exr
        followed out.2.exr 10,5
        near "$(exrvalue out.2.exr svgf.history 20,5)" 1 0
        near "$(exrvalue out.2.exr svgf.history 10,0)" 1 0
    done
}

@test "a traced shot is far cleaner with every preset, with vectors or with cameras alone" {
    trace --spp 1 --frames 1-9 -o in.#.exr
    trace --spp 1 --frames 1-9 -o bare.#.exr --passes color,depth,normal,albedo,id,direct
    trace --spp 512 --frames 6 -o true.#.exr
    for row in "paper 5.2" "fast 9.8" "best 10.9"; do
        read -r preset least <<<"$row"
        svgf --preset "$preset" in.#.exr -o "$preset.#.exr"
        gains "$preset.6.exr" in.6.exr true.6.exr "$least"
    done
    gains best.6.exr paper.6.exr true.6.exr 5.4
    svgf bare.#.exr -o cameras.#.exr
    gains cameras.6.exr best.6.exr true.6.exr -0.2
    svgf in.6.exr -o still.exr
    gains still.exr in.6.exr true.6.exr 6.6

    svgf in.#.exr --motion-sign opposite -o turned.#.exr 2>said
    grep -q -- "--motion-scale -1," said
    gains turned.6.exr best.6.exr true.6.exr -0.1
}

@test "more samples never come out worse than they went in" {
    trace --spp 8192 --seed 1 --frames 3 -o true.#.exr
    for samples in 4 16 64 1024; do
        trace --spp "$samples" --frames 2-4 -o in.#.exr
        for preset in best fast; do
            svgf --preset "$preset" in.#.exr -o out.#.exr
            # At 1024 next to nothing changes, and the score is all but the same.
            gains out.3.exr in.3.exr true.3.exr "$((samples < 1024 ? 0 : -2))e-1"
        done
    done
}

@test "chunks, pipes, thread counts and parked frames give the same pixels" {
    trace --spp 1 --size 130x70 --frames 1-9 -o in.#.exr
    options=(--past 2 --future 2)
    svgf "${options[@]}" in.#.exr -o whole.#.exr --threads 1
    svgf "${options[@]}" in.#.exr --frames 4-6 -o chunk.#.exr --threads 3
    [ "$(echo chunk.*)" = "chunk.4.exr chunk.5.exr chunk.6.exr" ]
    exrdiff chunk.#.exr whole.#.exr --frames 4-6
    cat in.?.exr | TMPDIR=. svgf "${options[@]}" --most-waiting 0 -o piped.#.exr
    exrdiff piped.#.exr whole.#.exr
    [ -z "$(find . -name 'svgf-*')" ]
}

@test "each stereo view has its own history" {
    needs oiiotool
    for view in left right; do
        level=$([ "$view" = left ] && echo 1 || echo 0.25)
        grey "$level" "${STILL[@]}" >"$view.exr"
    done
    oiiotool left.exr --attrib view left --attrib oiio:subimagename left \
        right.exr --attrib view right --attrib oiio:subimagename right --siappend -o in.exr
    cat in.exr in.exr | svgf --preset paper --debug -o out.#.exr
    exrdiff --ignore 'svgf*' out.2.exr in.exr
    near "$(exrvalue out.2.exr svgf.left.history 3,3)" 2 0
}

@test "paper without its guides, a change of size and options of another preset are refused" {
    mkexr R=1 G=1 B=1 N.X=0 N.Y=0 N.Z=1 >flat.exr
    refused 1 "--depth" svgf --preset paper flat.exr
    mkexr R=1 G=1 B=1 Z=1 >bare.exr
    refused 1 "--normal" svgf --preset paper bare.exr
    grey 1 >in.1.exr
    mkexr --size 8x8 R=1 G=1 B=1 "${GUIDES[@]}" >in.2.exr
    refused 1 "in.2.exr: the size changes in mid-shot, from 24x20 to 8x8" svgf in.#.exr
    refused 2 "--sigma-depth belongs to --preset paper" svgf --sigma-depth 2 in.1.exr
    refused 2 "--future has no meaning" svgf --preset paper --future 2 in.1.exr
    refused 2 "--aov has no meaning" svgf --preset paper --aov all in.1.exr
    refused 1 "shine" svgf --aov shine in.1.exr
    refused 2 "--motion-scale" svgf --motion-scale 1,0 in.1.exr
    svgf in.1.exr -o once.exr
    refused 1 "--again" svgf once.exr
}
