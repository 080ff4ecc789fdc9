#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2317 # the conditions are awk's, and each calls the checks
# Known answers that every defocus method must give. A method is one line of this table.
load common

# size:   tolerance of a point's RMS radius, as a fraction
# level:  near the middle of a point's blur, to 2%. A true disc has 4.97; the classic methods draw peaks
# ramp:   tolerance across a blurred foreground's edge
# reach:  radii from a highlight beyond which it leaves no trace
# blades: whether it draws any polygon
#    size  level ramp  reach blades command
METHODS=(
    '0.01  4.97  0.01  1.2   yes    dofscatter'
    '0.01  4.97  0.01  1.2   yes    dofscatter --method sorted'
    '0.01  5.14  0.02  1.7   yes    dofgather'
    '0.06  6.65  0.04  1.8   no     dofgather --method separable'
    '0.09  7.91  0.25  2.5   no     dofgather --method blend'
    '0.03  5.68  0.05  1.7   no     dofgather --method sat'
    '0.02  9.95  0.07  9     no     dofgather --method diffusion'
    '0.01  4.97  0.02  1.7   yes    bokeh'
    '0.10  7.29  0.06  2     no     bokeh --method hexagon'
)

# each CHECK: runs it for every method, with the table's columns as variables.
each() {
    local line
    for line in "${METHODS[@]}"; do
        read -r size level ramp reach blades command <<<"$line"
        read -ra blur <<<"$command"
        echo "$command"
        "$1"
    done
}

# measure CHANNEL [BOX] <FRAME: sets sum and rms.
measure() {
    read -r sum _ _ _ _ rms _ <<<"$(exrmoments "$@")"
}

product() {
    awk -v a="$1" -v b="$2" 'BEGIN { print a * b }'
}

# holds CONDITION <LINES: an awk condition is true of every line, and there are some.
holds() {
    awk "!($1) || \$1 ~ /n/ { print \"line \" NR \": \" \$0; bad = 1 } END { exit bad || !NR }"
}

@test "a radius of 0 changes nothing" {
    mkexr --size 37x21 R=noise G:half=noise B=noise@3,3,1,1=1e30 A=noise@5,5,1,1=1.5 coc=0 >in.exr
    for channel in R G B A; do exrmoments "$channel" <in.exr; done >expected
    check() {
        "${blur[@]}" in.exr >out.exr
        for channel in R G B A; do exrmoments "$channel" <out.exr; done | cmp - expected
    }
    each check
}

@test "what is in focus stays as it is, in a frame that has blur elsewhere" {
    mkexr --size 160x40 R=noise G=noise B=noise coc=0@100,0,30,40=-6@130,0,30,40=9 >in.exr
    check() {
        "${blur[@]}" in.exr >out.exr
        for channel in R G B; do
            exrmoments "$channel" 0,0,48,40 <out.exr | paste - <(exrmoments "$channel" 0,0,48,40 <in.exr) |
                holds '($1 - $8)^2 < 1e-6 && ($2 - $9)^2 + ($3 - $10)^2 + ($4 - $11)^2 + ($6 - $13)^2 < 1e-9'
            exrmoments "$channel" 135,10,20,20 <out.exr | holds '$3 - $2 < 0.4'
        done
    }
    each check
}

@test "a point grows without a jump as its radius sweeps through focus" {
    for radius in $(seq -2 0.1 2); do mkexr --size 32x32 Y=0@16,16,1,1=100 coc="$radius"; done >in.exr
    check() {
        "${blur[@]}" <in.exr | exrmoments Y | awk 'NR > 1 { print $1, $3 - peak, $6^2 - rms^2 } { peak = $3; rms = $6 }' |
            holds '($1 - 100)^2 < 0.1 && $2^2 < 17^2 && $3^2 < 0.55^2'
    }
    each check
}

@test "a point's size follows its radius, near and far, small and large" {
    radii=(-40 -13 -5 3 4.5 6 6.6 7.3 11 17 18.5 29 47)
    for radius in "${radii[@]}"; do mkexr --size 200x200 Y=0@101,98,1,1=100 coc="$radius"; done >in.exr
    check() {
        "${blur[@]}" <in.exr | exrmoments Y | paste - <(printf '%s\n' "${radii[@]}") |
            holds '($1 - 100)^2 < 1 && ($4 - 101)^2 + ($5 - 98)^2 < 0.01 && (sqrt(2 * $6^2 / $8^2) - 1)^2 < (0.04 + '"$size"')^2'
    }
    each check
}

@test "a point becomes a disc of the same energy" {
    mkexr --size 96x96 Y=0@47,48,1,1=1000 coc=8 >in.exr
    check() {
        "${blur[@]}" in.exr >out.exr
        measure Y <out.exr
        near "$sum" 1000 1
        near "$rms" 5.66 "$(product 5.66 "$size")"
        near "$(exrvalue out.exr Y 49,49)" "$level" "$(product "$level" 0.02)"
    }
    each check
    for quality in low high; do
        dofgather --quality $quality in.exr >out.exr
        measure Y <out.exr
        near "$rms" 5.66 0.06
    done
}

@test "a blurred background never leaks over what is sharp" {
    for radius in 8 40; do
        mkexr --size 96x48 R=1@48,0,48,48=0 G=0@48,0,48,48=1 B=0 coc=0@48,0,48,48=$radius
    done >halves.exr
    for corner in 13 30 45 61; do
        square=$corner,$corner,5,5
        mkexr --size 96x96 R=0@$square=1 G=1@$square=0 B=0 coc=40@$square=0
    done >squares.exr
    check() {
        "${blur[@]}" <halves.exr | exrmoments G 0,0,48,48 | holds '$3 < 1e-5'
        # Green is whole outside each square, and absent inside.
        "${blur[@]}" <squares.exr | exrmoments G | holds '($1 - (96 * 96 - 25))^2 < 0.01'
    }
    each check
}

@test "a blurred foreground fades smoothly over what is sharp" {
    mkexr --size 128x16 Y=1@64,0,64,16=0 coc=-8@64,0,64,16=0 >in.exr
    check() {
        "${blur[@]}" in.exr >out.exr
        for expected in 59:0.804 63:0.5 67:0.196 72:0; do
            measure Y "${expected%:*},8,2,1" <out.exr
            near "$(product "$sum" 0.5)" "${expected#*:}" "$ramp"
        done
    }
    each check
}

@test "a flat picture stays flat under any radii, at any size" {
    for frame in 1x1 2x67 67x1 33x17 131x75; do
        mkexr --size $frame R=1 G=1 B=1 A=1 coc=noise@3,0,9,50=-7@20,9,40,3=33@50,20,30,30=-60@90,0,1,70=2.2 >>in.exr
        mkexr --size $frame R=1 G=1 B=1 A=1 coc=-300@1,1,20,20=900 >>huge.exr
    done
    check() {
        "${blur[@]}" <in.exr >out.exr
        [[ $command == *sorted ]] || "${blur[@]}" <huge.exr >>out.exr # its time grows with the radius squared
        exrmoments G <out.exr | holds '$2 > 0.9995 && $3 < 1.0005'
        exrmoments A <out.exr | holds '$2 > 0.9995 && $3 <= 1'
    }
    each check
}

@test "a cutout keeps its alpha, whatever lies behind it, and its window grows" {
    square=28,28,8,8
    for behind in -30 0 4 50; do
        mkexr --size 64x64 R=0@$square=1 G=0 B=0 A=0@$square=1 coc=$behind@$square=4
    done >in.exr
    mkexr --size 64x64 --data $square R=1 G=0 B=0 A=1 Z=5 coc=4 >>in.exr
    check() {
        "${blur[@]}" <in.exr >out.exr
        exrmoments A <out.exr | tee alpha | holds '($1 - 64)^2 < 0.01 && $3 < 1.0001 && $6 > 4'
        exrmoments R <out.exr | paste - alpha | holds '($1 - $8)^2 < 1e-6 && ($6 - $13)^2 < 1e-6'
    }
    each check
}

@test "a highlight leaves no streak in a dim field" {
    mkexr --size 192x192 Y=0.01@20,20,1,1=60000 coc=8 >in.exr
    check() {
        "${blur[@]}" in.exr >out.exr
        start=$(awk -v reach="$reach" 'BEGIN { print int(21 + 8 * reach) }')
        for box in "$start,0,$((192 - start)),192" "0,$start,192,$((192 - start))"; do
            exrmoments Y "$box" <out.exr | holds '$2 > 0.00999 && $3 < 0.01001'
        done
    }
    each check
}

@test "NaN and infinity neither spread nor darken, and are counted once" {
    mkexr --size 48x32 R=0.5@9,9,1,1=nan@0,20,48,1=nan G=0.5@30,12,1,1=inf B=0.5 coc=6@40,3,1,1=nan >in.exr
    check() {
        "${blur[@]}" in.exr >out.exr 2>said
        for channel in R G; do exrmoments "$channel" <out.exr; done | holds '$2 > 0.4999 && $3 < 0.5001'
        [ "$(wc -l <said)" -eq 1 ]
        grep -q ' 51 NaN' said
    }
    each check
}

@test "a triangle is upside down on the two sides of focus, or the method says that it cannot draw one" {
    for radius in 12 -12; do mkexr --size 64x64 Y=0@32,32,1,1=1000 coc=$radius; done >in.exr
    check() {
        "${blur[@]}" --blades 3 <in.exr >out.exr 2>said
        if [ "$blades" = no ]; then
            grep -q 'cannot draw' said
        else
            # Behind focus a flat side faces right, so the tail is on the left: a skew of -0.57.
            [ ! -s said ]
            exrmoments Y <out.exr | holds '($7 + (NR == 1 ? 0.57 : -0.57))^2 < 0.12^2'
        fi
    }
    each check
}

@test "squeeze narrows the blur, wide pixels heighten it, and a fringe parts the colours" {
    point=0@64,64,1,1=1000
    mkexr --size 128x128 R=$point G=$point B=$point coc=16 >in.exr
    mkexr --size 128x128 --attribute pixelAspectRatio=2 Y=$point coc=8 >wide.exr
    check() {
        "${blur[@]}" --squeeze 2 in.exr >out.exr
        measure G <out.exr
        near "$rms" 8.94 "$(product 13 "$size")"
        "${blur[@]}" wide.exr >out.exr
        measure Y <out.exr
        near "$rms" 8.94 "$(product 13 "$size")"
        "${blur[@]}" --fringe 0.25 in.exr >out.exr
        measure R <out.exr
        near "$rms" 14.14 "$(product 20 "$size")"
        measure B <out.exr
        near "$rms" 8.49 "$(product 12 "$size")"
    }
    each check
}

@test "threads change nothing, and instruction sets next to nothing" {
    mkexr --size 203x150 R=noise@70,60,2,2=500 G=noise B=0.2 coc=19@0,0,60,150=-5.5@50,30,9,90=-23@90,50,50,40=0@150,0,30,99=3 >in.exr
    check() {
        "${blur[@]}" --threads 1 in.exr >one.exr
        MALLOC_PERTURB_=200 "${blur[@]}" --threads 5 in.exr >five.exr
        cmp one.exr five.exr
        POSTLENS_SIMD=baseline "${blur[@]}" in.exr | exrmoments R | paste - <(exrmoments R <one.exr) |
            holds '($1 / $8 - 1)^2 < 1e-8 && ($3 / $10 - 1)^2 < 1e-6 && ($6 - $13)^2 < 1e-4'
    }
    each check
}
