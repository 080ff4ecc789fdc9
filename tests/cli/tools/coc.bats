#!/usr/bin/env bats
load ../common

# At 1920 pixels across, this lens gives a radius of 33.33 * (1/2 - 1/depth).
LENS=(--focal 50 --fstop 2 --focus 2)

# strip [MKEXR ARGUMENT]...: depths of 1, 2 and 4 at x = 0, 10 and 20, and sky from 30 on.
strip() {
    mkexr --size 1920x4 "$@" R=0.18 G=0.18 B=0.18 A=1 Z=1e10@0,0,10,4=1@10,0,10,4=2@20,0,10,4=4
}

# radii FILE EXPECTED...: at x = 0, 10, 20 and so on.
radii() {
    local file=$1 x=0 expected
    for expected in "${@:2}"; do
        near "$(exrvalue "$file" coc $x,1)" "$expected" 0.01
        x=$((x + 10))
    done
}

@test "the radius follows the thin lens, across the display window" {
    strip | coc "${LENS[@]}" -o out.exr
    radii out.exr -16.67 0 8.33 16.67
    mkexr --size 960x4 --data -20,-2,70,9 Y=1 Z=0@0,0,10,4=1e10@10,0,10,4=inf@20,0,10,4=4 | coc "${LENS[@]}" -o out.exr
    radii out.exr 8.33 8.33 4.17 8.33
    strip | coc --focal 50 --fstop 2 --focus inf --sensor 72 -o out.exr
    radii out.exr -16.67 -8.33 -4.17 0
    strip | coc --focal 50 --fstop 2 --focus 1 --formula textbook -o out.exr
    radii out.exr 0 17.54 26.32 35.09
}

@test "other channels pass through, and a second run replaces the radius" {
    strip extra:half=noise >in.exr
    coc --focal 50 --fstop 8 --focus 1 in.exr | coc "${LENS[@]}" -o out.exr
    radii out.exr -16.67 0
    [ "$(exrvalue out.exr extra sum)" = "$(exrvalue in.exr extra sum)" ]
}

@test "depth types and units" {
    mkexr --size 1920x4 Z=0@0,0,10,4=0.25 | coc "${LENS[@]}" --depth-type inverse -o out.exr
    radii out.exr 8.33 16.67
    mkexr --size 1920x4 Z=1@0,0,10,4=0.75 >buffer.exr
    coc "${LENS[@]}" --depth-type ndc --clip 1,inf buffer.exr -o out.exr
    radii out.exr 8.33 16.67
    coc "${LENS[@]}" --depth-type ndc --clip inf,1 buffer.exr -o out.exr
    radii out.exr -8.33 -16.67
    coc "${LENS[@]}" --depth-type remapped --clip 1,5 buffer.exr -o out.exr
    radii out.exr 8.33 16.67
    mkexr --size 1920x4 Z=400 | coc --focal 50 --fstop 2 --focus 200 --units cm -o out.exr
    radii out.exr 8.33
}

@test "a flat wall given as ray distance has one radius" {
    # Pixel 0 lies 959.5 pixels off the axis, and the film 2666.67 pixels behind the lens.
    mkexr --size 1920x3 Z=4@0,0,1,3=4.251051 | coc "${LENS[@]}" --depth-type distance -o out.exr
    near "$(exrvalue out.exr coc 0,1)" 8.3333 0.001
    near "$(exrvalue out.exr coc 960,1)" 8.3333 0.001
}

@test "--focus-at, --side and --max-radius" {
    strip >in.exr
    coc --focal 50 --fstop 2 --focus-at 25,2 in.exr -o out.exr
    radii out.exr -25 -8.33 0 8.33
    coc --focal 50 --fstop 2 --focus-at 900,2 in.exr -o out.exr
    radii out.exr -33.33 -16.67 -8.33 0
    coc "${LENS[@]}" --side far --max-radius 10 in.exr -o out.exr
    radii out.exr 0 0 8.33 10
    coc "${LENS[@]}" --side near in.exr -o out.exr
    radii out.exr -16.67 0 0 0
    refused 1 "outside the frame" coc --focal 50 --fstop 2 --focus-at 5,4 in.exr
}

@test "ranges need no lens, and either side may be off" {
    strip >in.exr
    coc --ranges 0.5,1.5,3,7 --near-radius 10 --far-radius 8 in.exr -o out.exr
    radii out.exr -5 0 2 8
    coc --ranges 0.5,1.5,3,7 --far-radius 8 in.exr -o out.exr
    radii out.exr 0 0 2 8
    coc --ranges 2,2,2,2 --near-radius 3 --far-radius 5 in.exr -o out.exr
    radii out.exr -3 0 5 5
}

@test "a weapon has its own near range" {
    mkexr --size 1920x4 Z=0.3@0,0,10,4=-0.3@30,0,10,4=-0.6 gun=0@10,0,10,4=1 >in.exr
    coc "${LENS[@]}" --weapon-range 0.1,0.5 --weapon-radius 6 --weapon-mask gun in.exr -o out.exr
    radii out.exr -3 -3 -94.44 0
    coc "${LENS[@]}" in.exr -o out.exr
    radii out.exr -94.44 -94.44
}

@test "a matte overrides depth" {
    strip hair=0@0,0,10,4=0.3@30,0,10,4=1 hair_depth=4 >in.exr
    coc "${LENS[@]}" --matte hair in.exr -o out.exr
    radii out.exr -16.67 0 8.33 0 16.67
    coc "${LENS[@]}" --matte hair --matte-depth hair_depth --matte-threshold 0.1 in.exr -o out.exr
    radii out.exr 8.33 0 8.33 8.33 16.67
    mkexr --size 1920x4 Y=0@30,0,10,4=1 >matte.exr
    coc "${LENS[@]}" --matte-file matte.exr --matte-depth 1 in.exr -o out.exr
    radii out.exr -16.67 0 8.33 -16.67 16.67
}

@test "depth that was antialiased against a sky of 0 makes no near silhouette" {
    mkexr --size 1920x4 Y=1 Z=0@10,0,1,4=0.4@11,0,20,4=4 >in.exr
    coc "${LENS[@]}" in.exr -o out.exr
    radii out.exr 16.67 8.33 8.33
    coc "${LENS[@]}" --depth-edges sharp in.exr -o out.exr
    radii out.exr 16.67 -66.67 8.33
}

@test "the preview is red near, green in focus and blue far" {
    strip | coc "${LENS[@]}" --preview -o color.exr
    mkexr --size 1920x4 Z=4@0,0,10,4=1@10,0,10,4=2 | coc "${LENS[@]}" --preview -o bare.exr
    for file in color.exr bare.exr; do
        for zone in R,G,0 G,B,10 B,R,20; do
            IFS=, read -r bright dim x <<<"$zone"
            awk -v a="$(exrvalue $file "$bright" "$x,0")" -v b="$(exrvalue $file "$dim" "$x,0")" 'BEGIN { exit !(a > 3 * b) }'
        done
    done
}

@test "keys are eased in inverse distance, and held beyond the ends" {
    for frame in 1 11 12 30; do strip >in.$frame.exr; done
    printf '\xef\xbb\xbf# frame focus f-stop focal\r\n14\t4 8 50\r\n\r\n10 1 2 - # start' >keys.txt
    coc --keys keys.txt in.#.exr -o out.#.exr
    radii out.1.exr 0 16.67
    radii out.11.exr -3.15
    radii out.12.exr -6.25
    radii out.30.exr -6.25 -2.08 0
    for bad in '1 2,5:line 1' '1 2 0:no f-stop' '1:has 1 word' '1 2\n1 3:two values' '# none:no keys'; do
        printf '%b\n' "${bad%:*}" >bad.txt
        refused 1 "${bad#*:}" coc --keys bad.txt in.1.exr
    done
}

@test "keys may come from a spreadsheet" {
    strip >in.4.exr
    coc --focal 85 --fstop 1.4 --focus 3.5 in.#.exr -o expected.#.exr
    for text in '4\t3.5\t\t85\n' 'frame,focus,fstop,focal\r\n4,3.5,,85\r\n,,,\r\n' '4, 3.5, , 85' '4\t\t3.5\t\t-\t\t85' \
        '\xef\xbb\xbf"Focal length (mm)","Frame #","Notes","Focus distance"\n"85 mm","4","slow, then fast","3,5"' \
        'sep=;\nFrame;Focus;F-stop;Lens\n4;3,5;f/1,4;85' 'Shot 12 pull,,,\n,frame,focus,focal\n,,m,mm\n,4,3.5,85' \
        'frame focus focal\n4 3.5 85' '# a, b; c\n4\t3.5  - 85'; do
        printf '%b' "$text" >keys.csv
        coc --keys keys.csv --fstop 1.4 in.#.exr -o out.#.exr
        exrdiff out.4.exr expected.4.exr
    done
    for bad in '4,#N/A,2:#N/A' '4;1,250:1,250' 'frame,fucos\n4,2:column 2' 'time,focus\n4,2:no column called frame'; do
        printf '%b\n' "${bad%:*}" >bad.csv
        refused 1 "${bad#*:}" coc --keys bad.csv in.4.exr
    done
}

@test "keys that miss the shot get a message, and a chunk beyond the last key does not" {
    for frame in 1 2 3; do strip >in.$frame.exr; done
    [[ $(coc --keys <(echo 1001 2 2 50) in.#.exr -o out.#.exr 2>&1) == *"from frame 1001 to 1001, but the shot from 1 to 3"* ]]
    [ -z "$(coc --keys <(echo 1 2 2 50) in.#.exr --frames 3 -o out.#.exr 2>&1)" ]
}

@test "depth that is no depth gets a message" {
    [[ $(mkexr Y=1 Z=0 | coc "${LENS[@]}" -o out.exr 2>&1) == *"is 0 everywhere"* ]]
    [ -z "$(mkexr Y=0 Z=0 | coc "${LENS[@]}" -o out.exr 2>&1)" ]
    mkexr VL.Combined.{R,G,B}=1 'VL.Denoising Depth.Z=4' mist=0.5 >in.exr
    refused 1 "adds up through mirrors" coc "${LENS[@]}" in.exr
    coc "${LENS[@]}" --depth 'Denoising Depth' in.exr -o out.exr
    refused 1 "stays within 0..1" coc "${LENS[@]}" --depth mist in.exr
}

@test "smoothed focus and aperture have no seam between chunks" {
    for frame in 1 2 3 4 5 6 7; do
        mkexr --size 1920x2 Y=$((frame < 3 ? 4 : 1)) Z=$((frame < 3 ? 1 : 4))@30,0,10,2=0 >in.$frame.exr
    done
    smoothed=(coc --focal 50 --fstop 2 --focus-at "0,0" --auto-aperture --metered-grey 1 --smooth 3 in.#.exr)
    "${smoothed[@]}" -o whole.#.exr
    "${smoothed[@]}" --frames 1-3 --preroll 3 -o chunk.#.exr
    "${smoothed[@]}" --frames 4-7 --preroll 3 -o chunk.#.exr
    for frame in 3 4 5; do cmp whole.$frame.exr chunk.$frame.exr; done
    near "$(exrvalue whole.2.exr coc 30,0)" 16.67 0.01
    near "$(exrvalue whole.4.exr coc 30,0)" 14.73 0.01 # halfway in both: f/2.83, focused at 1.6
    near "$(exrvalue whole.6.exr coc 30,0)" 8.33 0.01
    rm chunk.4.exr
    "${smoothed[@]}" --skip-existing -o chunk.#.exr
    cmp whole.4.exr chunk.4.exr
}

@test "the aperture opens a stop for each stop of darkness, as far as it can" {
    for case in 0.18:8.33 0.045:16.67 0:33.33 0.72:4.17; do
        mkexr --size 1920x4 "Y=${case%:*}" Z=0 | coc --focal 50 --fstop 4 --focus 2 --auto-aperture -o out.exr
        radii out.exr "${case#*:}"
    done
}

@test "lens values come from each renderer's header, and options override them" {
    strip --attribute nominalFocalLength=50 --attribute aperture=2 --attribute focus=2 >standard.exr
    coc standard.exr -o out.exr
    radii out.exr -16.67 0
    coc --fstop 4 standard.exr -o out.exr
    radii out.exr -8.33 0
    strip --attribute CameraFocalLength=1.388889 --attribute CameraFilmApertureHorizontal=1 >arnold.exr # 50 mm on 36
    refused 1 "Arnold's header gives no scene unit; give --units" coc --fstop 2 --focus 2 arnold.exr
    coc --fstop 2 --focus 2 --units m arnold.exr -o out.exr
    radii out.exr -16.67 0
    coc --focal 25 --fstop 2 --focus 2 --units m arnold.exr -o out.exr # the same angle, so half the pupil
    radii out.exr -8.33 0
    strip --attribute cameraFocalLength=50 --attribute cameraFNumber=2 --attribute cameraAperture=36 |
        coc --focus 2 --units m -o out.exr
    radii out.exr -16.67 0
    strip --attribute rs/camera/fov=39.59775 --attribute rs/camera/FStop=2 --attribute rs/camera/DOFFocusDistance=2 |
        coc --units m -o out.exr
    radii out.exr -16.67 0
    unreal=unreal/camera/FinalImage
    mkexr --size 1920x4 --attribute $unreal/focalLength=50 --attribute $unreal/fstop=2 --attribute $unreal/sensorWidth=36 \
        --attribute $unreal/focalDistance=200 FinalImageMovieRenderQueue_WorldDepth.R=400 | coc -o out.exr
    radii out.exr 8.33
}

@test "depth whose meaning is in doubt is not guessed" {
    mkexr --size 1920x4 --attribute nuke/version=15.0v1 depth.Z=0.25 | coc "${LENS[@]}" --units m -o out.exr
    radii out.exr 8.33
    mkexr --attribute nuke/version=15.0v1 depth.Z=40 >nuke.exr
    refused 1 --depth-type coc "${LENS[@]}" --units m nuke.exr
    mkexr VRayZDepth.R=0.25 >vray.exr
    refused 1 --depth-type coc "${LENS[@]}" vray.exr
}

@test "depth comes from another file" {
    mkexr --size 1920x4 R=1 G=1 B=1 >beauty.7.exr
    mkexr --size 1920x4 --data -5,-5,1930,20 R=4@0,0,10,4=1 G=4 B=4 >z.7.exr
    coc "${LENS[@]}" --depth-file z.#.exr beauty.#.exr -o out.#.exr
    radii out.7.exr -16.67 8.33
    mkexr --size 1920x4 --data 10,0,10,4 Z=1 >cropped.exr
    coc "${LENS[@]}" --depth-file cropped.exr beauty.7.exr -o out.exr
    radii out.exr 16.67 -16.67 16.67
    for size in 960x2 3840x8; do
        mkexr --size "$size" Z=1 >other.exr
        refused 1 "does not cover" coc "${LENS[@]}" --depth-file other.exr beauty.7.exr
    done
}

@test "each stereo view gets its own radius" {
    needs_shared
    for layout in single multi; do
        coc "${LENS[@]}" "$SHARED/exr/Beachball/${layout}part.0001.exr" >both.exr
        [ "$(exrprobe both.exr | grep -c ' coc: ')" = 2 ]
    done
    refused 1 "among right, left" coc "${LENS[@]}" --view middle both.exr
}

@test "what is missing or contradictory is named" {
    strip >in.exr
    mkexr R=1 G=1 B=1 A=1 >flat.exr
    mkexr a.Combined.{R,G,B}=1 b.Combined.{R,G,B}=1 {a,b}.Depth.Z=1 >layers.exr
    refused 1 "no depth channel among" coc "${LENS[@]}" flat.exr
    refused 1 "a.Combined, b.Combined" coc "${LENS[@]}" layers.exr
    refused 1 "give --fstop, --focus" coc --focal 50 in.exr
    refused 1 "cannot focus" coc --focal 50 --fstop 2 --focus 0.04 --formula textbook in.exr
    refused 1 'no channel "gun"' coc "${LENS[@]}" --weapon-range 0,1 --weapon-radius 2 --weapon-mask gun in.exr
    refused 2 "--fstop" coc --fstop 0 in.exr
    refused 2 contradict coc "${LENS[@]}" --focus-at 1,1 in.exr
    refused 2 "rising order" coc --ranges 1,3,2,4 --far-radius 1 in.exr
    refused 2 "--far-radius" coc --ranges 1,2,3,4 in.exr
    refused 2 "--clip" coc "${LENS[@]}" --depth-type ndc in.exr
    refused 2 "--matte" coc "${LENS[@]}" --matte-depth 2 in.exr
}

@test "--matte takes Cryptomatte names, and a matte can scale the radius" {
    # The id of "bunny" is the example in the Cryptomatte specification.
    mkexr --attribute 'cryptomatte/0/manifest={"bunny":"13851a76"}' Y=1 Z=4 \
        CryptoObject00.R=1@0,0,9,9=3.3600012625093844e-27 CryptoObject00.G=1@9,0,9,9=0.75 \
        CryptoObject00.B=3.3600012625093844e-27 CryptoObject00.A=0@9,0,9,9=0.25 >in.exr
    lens=(--focal 50 --fstop 0.05 --focus 2)
    coc "${lens[@]}" --matte bunny in.exr -o out.exr
    near "$(exrvalue out.exr coc 4,4)" 0 0.001
    near "$(exrvalue out.exr coc 12,4)" 11.11 0.01
    coc "${lens[@]}" --matte bunny --matte-scale 0.2 in.exr -o out.exr
    near "$(exrvalue out.exr coc 4,4)" 2.22 0.01
    near "$(exrvalue out.exr coc 12,4)" 8.89 0.01
    near "$(exrvalue out.exr coc 40,40)" 11.11 0.01
    refused 1 '"bunyn" is neither' coc "${lens[@]}" --matte bunny,bunyn in.exr
}

@test "--focus-at stays on fur wherever it falls, and ignores a stray hair" {
    hairs=$(for x in $(seq 8 3 40); do printf '@%d,0,1,64=2' "$x"; done)
    mkexr Y=1 Z="9$hairs@55,30,1,1=1" >in.exr
    for x in 20 21 22; do
        near "$(coc --focal 50 --fstop 1 --focus-at $x,30 in.exr | exrvalue - coc 8,0)" 0 0.0001
    done
    near "$(coc --focal 50 --fstop 1 --focus-at 55,30 in.exr | exrvalue - coc 0,0)" 0 0.0001
}
