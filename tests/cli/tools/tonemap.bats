#!/usr/bin/env bats
load ../common

grey() {
    mkexr --size 8x8 "${@:2}" "R=$1" "G=$1" "B=$1"
}

# codes FILE X,Y [CHANNELS]: an 8-bit pixel's values.
codes() {
    local channel
    for channel in ${3:-R G B}; do
        exrvalue "$1" "$channel" "$2"
    done | awk '{ printf "%s%.0f", (NR > 1 ? " " : ""), $1 * 255 }'
}

# chunk FILE TYPE COUNT: the first bytes of a PNG chunk.
chunk() {
    local offset
    offset=$(grep -abo -m1 "$2" "$1" | head -1 | cut -d: -f1)
    od -An -tu1 -j $((offset + 4)) -N "$3" "$1" | xargs
}

# recipe WORD: the manual's text block that holds the word.
recipe() {
    awk -v word="$1" '/^```text/ { block = ""; next } /^```/ { if (index(block, word)) { printf "%s", block; exit } }
        { block = block $0 "\n" }' "$ROOT/docs/tonemap.md"
}

@test "middle grey has its published value under every operator, and aces2 is the default" {
    grey 0.18 >grey.exr
    for pair in srgb=0.4614 aces1=0.3560 aces2=0.3492 neutral=0.4100 agx=0.5 reinhard=0.4269 hable=0.3934; do
        near "$(tonemap --operator "${pair%=*}" grey.exr | exrvalue - G 3,3)" "${pair#*=}" 0.0002
    done
    near "$(tonemap grey.exr | exrvalue - G 3,3)" 0.3492 0.0002
    tonemap --operator srgb grey.exr -o grey.png
    [ "$(codes grey.png 3,3)" = "118 118 118" ]
    tonemap --operator srgb --bits 16 grey.exr -o deep.png
    near "$(exrvalue deep.png G 3,3)" 0.461356 0.00002
    near "$(grey 4 | tonemap --operator reinhard --white 4 | exrvalue - G 0,0)" 1 0.00001
}

@test "the ACES transforms match OpenColorIO's pictures" {
    needs_shared
    for case in "aces1 --operator aces1" "aces2 --operator aces2" "aces2-from-acescg --input-space ACEScg"; do
        read -r name option value <<<"$case"
        tonemap "$option" "$value" "$SHARED/tonemap/chart.exr" -o ours.exr
        printf 'LUT_1D_SIZE 2\n0 0 0\n1 1 1\n' >clip.cube
        tonemap --lut clip.cube "$SHARED/tonemap/$name.exr" -o theirs.exr
        exrdiff --max-abs 0.001 --min-psnr 80 ours.exr theirs.exr
    done
}

@test "a PNG has straight alpha, and a stream is flattened over black" {
    grey 0.25 A=0.5 >half.exr
    tonemap --operator srgb half.exr -o half.png
    [ "$(codes half.png 1,1 'R G B A')" = "188 188 188 128" ]
    near "$(tonemap --operator srgb half.exr | exrvalue - R 1,1)" 0.3677 0.0002
    tonemap --operator srgb --format png half.exr >stream.png
    [[ $(exrvalue stream.png channels) != *A* ]]
    [ "$(codes stream.png 1,1)" = "137 137 137" ]
    tonemap --operator srgb --format png --background none half.exr >kept.png
    [ "$(codes kept.png 1,1 A)" = 128 ]
    tonemap --operator srgb --background 0.5,0,1 half.exr -o over.png
    [ "$(codes over.png 1,1)" = "188 137 225" ]
    grey 0 A=0 | tonemap --exposure -3 --background white -o white.png
    [ "$(codes white.png 1,1)" = "255 255 255" ]
}

@test "glow at alpha 0 survives in EXR and in PNG" {
    mkexr --size 8x8 R=0.5 G=0.18 B=0 A=0 >glow.exr
    tonemap --operator srgb glow.exr -o out.exr
    near "$(exrvalue out.exr R 1,1)" 0.7354 0.0002
    near "$(exrvalue out.exr A max)" 0 0
    tonemap --operator srgb glow.exr -o out.png
    [ "$(codes out.png 1,1 'R G B A')" = "255 160 0 188" ]
}

@test "black and white stay exact under dither, and a flat grey keeps its mean" {
    mkexr --size 96x64 R=0 G=0.18 B=1 | tonemap --operator srgb --dither -o out.png
    near "$(exrvalue out.png R max)" 0 0
    near "$(exrvalue out.png B min)" 1 0
    near "$(exrvalue out.png G mean)" 0.46136 0.0001
    near "$(exrvalue out.png G min)" 0.4588 0.0001
}

@test "a lone Y is grey, and a frame without colour lists what it has" {
    mkexr --size 8x8 Y=0.18 >y.exr
    tonemap --operator srgb y.exr -o y.png
    [ "$(codes y.png 0,0)" = "118 118 118" ]
    near "$(tonemap --operator srgb y.exr | exrvalue - Y 0,0)" 0.4614 0.0002
    mkexr Z=1 mask=1 >none.exr
    refused 1 "mask" tonemap none.exr -o none.png
    [ ! -e none.png ]
}

@test "a PNG shows the display window, and an EXR keeps its windows and other channels" {
    mkexr --size 20x10 --data -3,4,10,20 R=1 G=1 B=1 A=1 Z=7.5 >in.exr
    tonemap --operator srgb in.exr -o out.png
    [ "$(chunk out.png IHDR 8)" = "0 0 0 20 0 0 0 10" ]
    near "$(exrvalue out.png A sum)" 42 0
    [ "$(codes out.png 6,4 'R A')" = "255 255" ]
    tonemap in.exr -o out.exr
    [ "$(exrvalue out.exr window)" = "$(exrvalue in.exr window)" ]
    near "$(exrvalue out.exr Z mean)" 7.5 0
}

@test "tone mapping twice is an error that says so" {
    grey 0.18 | tonemap >once.exr
    refused 1 "already tone mapped" tonemap once.exr
    near "$(tonemap --again --operator srgb once.exr | exrvalue - R 0,0)" 0.6255 0.0003
    grey 0.18 --attribute colorInteropID=g24_rec709_display >foreign.exr
    refused 1 "already tone mapped" tonemap foreign.exr
}

@test "each display has its curve and its tags" {
    grey 0.18 >grey.exr
    for case in "srgb 0.4614 1 13" "rec1886 0.4894 1 1" "p3 0.4614 12 13" "pq 0.3480 9 16"; do
        read -r display value primaries transfer <<<"$case"
        tonemap --operator srgb --display "$display" grey.exr -o out.png
        near "$(exrvalue out.png G 0,0)" "$value" 0.002
        [ "$(chunk out.png cICP 4)" = "$primaries $transfer 0 1" ]
    done
    [ "$(chunk out.png IHDR 9)" = "0 0 0 8 0 0 0 8 16" ]
    [ "$(tonemap --display p3 grey.exr | exrvalue - @colorInteropID)" = srgb_p3d65_display ]
}

@test "the input space comes from the header unless it is named" {
    mkexr --attribute 'arnold/color_space=ACES - ACEScg' R=0.4 G=0.2 B=0.1 >cg.exr
    near "$(tonemap --operator srgb cg.exr | exrvalue - R 0,0)" 0.7668 0.0003
    near "$(tonemap --operator srgb --input-space Rec.709 cg.exr | exrvalue - R 0,0)" 0.6652 0.0003
    mkexr --attribute arnold/color_space=ACEScct R=0.4 G=0.2 B=0.1 >log.exr
    refused 1 "--input-space" tonemap log.exr
}

@test "both eyes of a stereo frame are mapped from the input's space" {
    needs exrmultiview
    mkexr --attribute colorInteropID=lin_ap1_scene R=0.4 G=0.2 B=0.1 >flat.exr
    exrmultiview left flat.exr right flat.exr stereo.exr
    tonemap --operator srgb stereo.exr -o out.exr
    near "$(exrvalue out.exr R 0,0)" 0.7668 0.0003
    near "$(exrvalue out.exr right.R 0,0)" 0.7668 0.0003
}

@test "exposure comes from stops, a camera or the header's camera" {
    near "$(grey 0.045 | tonemap --operator srgb --exposure 2 | exrvalue - G 0,0)" 0.4614 0.0002
    # 120 x 4^2 x 50 / 200 = 480 candelas saturate the sensor.
    grey 86.4 --attribute aperture=4 --attribute expTime=0.02 --attribute isoSpeed=200 >lit.exr
    near "$(tonemap --operator srgb --camera-exposure lit.exr | exrvalue - G 0,0)" 0.4614 0.0002
    near "$(tonemap --operator srgb --fstop 8 --shutter 1/25 --iso 400 lit.exr | exrvalue - G 0,0)" 0.4614 0.0002
    grey 1 >plain.exr
    refused 1 "give --shutter" tonemap --fstop 2 plain.exr
}

@test "white balance makes a lamp's colour neutral" {
    # CIE illuminant A, in Rec.709 at a luminance of 0.18.
    mkexr R=0.3322 G=0.1487 B=0.0420 | tonemap --operator srgb --white-balance 2856 -o out.exr
    for channel in R G B; do
        near "$(exrvalue out.exr $channel 0,0)" 0.4614 0.003
    done
}

@test "automatic exposure ignores lamps and black, and eases into a change" {
    mkexr --size 20x20 Y=5@0,0,3,3=60000@0,10,20,10=0 >lamp.exr
    near "$(tonemap --operator srgb --auto-exposure lamp.exr | exrvalue - Y 9,5)" 0.4614 0.001
    for frame in 1 2 3 4 5; do grey $((frame > 1 ? 2 : 1)) >"in.$frame.exr"; done
    tonemap --operator srgb --auto-exposure --adaptation 2 'in.#.exr' -o 'out.#.exr'
    near "$(exrvalue out.2.exr G 0,0)" 0.5548 0.002 # 4/7 of a stop over
    near "$(exrvalue out.3.exr G 0,0)" 0.5086 0.002
    near "$(exrvalue out.4.exr G 0,0)" 0.4614 0.002
}

@test "chunks and resumed jobs match the whole shot under automatic exposure" {
    for frame in 1 2 3 4 5 6; do grey $((frame * frame)) coc=0 >"in.$frame.exr"; done
    automatic=(tonemap --auto-exposure --adaptation 3 --bits 16)
    "${automatic[@]}" 'in.#.exr' -o 'whole.#.png'
    "${automatic[@]}" --frames 5-6 'in.#.exr' -o 'files.#.png'
    dofgather --frames 5-6 --preroll 3 'in.#.exr' | "${automatic[@]}" -o 'piped.#.png'
    [ ! -e files.4.png ]
    [ ! -e piped.4.png ]
    cmp whole.5.png files.5.png
    near "$(exrvalue piped.5.png G 0,0)" "$(exrvalue whole.5.png G 0,0)" 0
    rm whole.5.png
    "${automatic[@]}" --skip-existing 'in.#.exr' -o 'whole.#.png'
    cmp whole.5.png files.5.png
}

@test "--layer shows depth, normals, ids, mattes and light passes" {
    mkexr --size 8x1 R=1 G=1 B=1 Z=1@1,0,1,1=10@2,0,1,1=100@3,0,1,1=1e10 N.X=0.5 N.Y=-1 N.Z=1 \
        id:uint=0@1,0,2,1=7@3,0,1,1=8 mask=0.4 key.R=0.18 key.G=0.18 key.B=0.18 >in.exr
    for name in Z depth; do
        tonemap --layer $name in.exr -o z.png
        [ "$(for x in 0 1 2 3; do codes z.png $x,0 R; echo; done | xargs)" = "255 140 26 0" ]
    done
    tonemap --layer Z --range 0,100 in.exr -o z.png
    [ "$(codes z.png 1,0 R)" = 232 ]
    tonemap --layer N in.exr -o n.png
    [ "$(codes n.png 0,0)" = "191 0 255" ]
    tonemap --layer id in.exr -o id.png
    [ "$(codes id.png 0,0)" = "0 0 0" ]
    [ "$(codes id.png 1,0)" = "$(codes id.png 2,0)" ]
    [ "$(codes id.png 1,0)" != "$(codes id.png 3,0)" ]
    tonemap --layer mask --range 0,2 in.exr -o mask.exr
    near "$(exrvalue mask.exr R 0,0)" 0.2 0.001
    near "$(exrvalue mask.exr mask 0,0)" 0.4 0.000001
    tonemap --layer key --operator srgb in.exr -o key.png
    [ "$(codes key.png 0,0)" = "118 118 118" ]
    refused 1 "among" tonemap --layer nothing in.exr
}

@test "a LUT is the whole transform, or a look after an operator" {
    printf 'LUT_1D_SIZE 2\n1 1 1\n0 0 0\n' >invert.cube
    grey 0.18 >grey.exr
    near "$(tonemap --lut invert.cube --exposure 1 grey.exr | exrvalue - R 0,0)" 0.64 0.0001
    near "$(tonemap --lut invert.cube --operator srgb grey.exr | exrvalue - R 0,0)" 0.5386 0.0002
    printf 'LUT_3D_SIZE 2\n0 0 0\n' >short.cube
    refused 1 "short.cube: its sizes call for 8 rows" tonemap --lut short.cube grey.exr
    refused 1 "absent.cube: cannot read" tonemap --lut absent.cube grey.exr
}

@test "the bytes do not depend on the thread count" {
    mkexr --size 400x250 R=noise G=noise B=noise A=noise >in.exr
    for format in png exr; do
        tonemap --auto-exposure --threads 1 in.exr -o one.$format
        tonemap --auto-exposure --threads 3 in.exr -o three.$format
        cmp one.$format three.$format
    done
}

@test "options that make no sense are refused" {
    refused 2 "--white needs" tonemap --white 4
    refused 2 "8 bits" tonemap --display pq --bits 8 -o x.png
    refused 2 "no known linear space" tonemap --input-space acescct
    refused 2 "no time" tonemap --shutter 1/0
    refused 2 "no colour" tonemap --background 1,2
    refused 2 "one or the other" tonemap --auto-exposure --fstop 2
}

@test "the manual's ffmpeg recipe keeps the frames, the rate, the tags and the colours" {
    needs ffmpeg
    for frame in 1 2 3; do mkexr --size 33x17 R=0.5 G=0.2 B=0.05 A=0.5 >shot.000$frame.exr; done
    bash -o pipefail -c "$(recipe ffmpeg)" 2>/dev/null
    facts=$(ffprobe -v error -show_streams daily.mov)
    for fact in nb_frames=3 r_frame_rate=24/1 color_range=tv color_{space,transfer,primaries}=bt709; do
        grep -qx "$fact" <<<"$facts"
    done
    ffmpeg -v error -i daily.mov -frames:v 1 -vf scale=flags=accurate_rnd+full_chroma_int back.png
    tonemap --display rec1886 --background black shot.0001.exr -o direct.png
    for channel in R G B; do
        near "$(exrvalue back.png $channel 8,8)" "$(exrvalue direct.png $channel 8,8)" 0.01
    done
}

@test "the manual's OpenColorIO recipe bakes the view that aces2 computes" {
    needs ociobakelut
    export OCIO=ocio://studio-config-v4.0.0_aces-v2.0_ocio-v2.5
    ociobakelut --iconfig "$OCIO" --inputspace ACEScg --outputspace ACEScct --format resolve_cube --stdout &>/dev/null ||
        skip "ociobakelut is older than OpenColorIO 2.5, and has no ACES 2 config"
    mkexr --size 4x4 R=0.5@0,0,1,1=0.01 G=0.2@0,0,1,1=0.01 B=0.05@0,0,1,1=0.02 >shot.exr
    bash -e -c "$(recipe ociobakelut)"
    tonemap shot.exr -o direct.png
    exrdiff --max-abs 0.008 shot.png direct.png
}

@test "agx gives the same light on every display, from a signal with a 2.2 power" {
    grey 0.003 >dark.exr
    signal() {
        tonemap --operator agx --display "$1" dark.exr | exrvalue - G 0,0
    }
    srgb=$(signal srgb)
    near "$(signal rec1886)" "$(awk -v signal="$srgb" 'BEGIN { print signal ^ (2.2 / 2.4) }')" 1e-4
    near "$(signal p3)" "$srgb" 1e-4
}
