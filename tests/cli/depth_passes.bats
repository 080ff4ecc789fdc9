#!/usr/bin/env bats
# What a flat frame's other depth passes add: the coverage of hair, and the depth behind glass.
load common

LENS=(--focal 500 --fstop 5 --focus 2) # on 64 pixels, a radius of 22.2 (1 - 2 / Z), through a narrow view

# hair PASS=VALUES: a red hair in focus covers a quarter of column 40, but depth hits it in three rows only.
hair() {
    mkexr R=0@0,0,16,64=1@40,0,1,64=0.25 G=1@0,0,16,64=0@40,0,1,64=0.75 B=0 \
        Z=4@0,0,16,64=2@40,20,1,1=2@40,30,1,1=2@40,40,1,1=2 "$1" | coc "${LENS[@]}"
}

@test "antialiased depth finds a hair that the depth missed" {
    for pass in Mist.Z=0.4@0,0,16,64=0.2@40,0,1,64=0.35 'Denoising Depth.Z=3.9@0,0,16,64=1.9@40,0,1,64=3.4'; do
        hair "$pass" >in.exr
        dofscatter --verbose in.exr -o out.exr 2>said
        grep "coverage from ${pass%%=*}" said
        for row in 24 30; do
            near "$(exrvalue out.exr R 40,$row)" 0.25 0.05
            near "$(exrvalue out.exr G 40,$row)" 0.75 0.05
        done
    done
    near "$(dofscatter --plain-depth in.exr | exrvalue - R 40,24)" 0 0.03
}

@test "a pass that does not follow the depth changes nothing" {
    for pass in Mist.Z=noise Mist.Z=0 Mist.Z=nan 'Denoising Depth.Z=noise'; do
        hair "$pass" >in.exr
        dofscatter --plain-depth in.exr -o plain.exr
        dofscatter in.exr -o out.exr
        exrdiff --only color plain.exr out.exr
    done
}

PANE=16,16,32,32
SKY=16,16,32,10

# A pane at 2 before a wall at 8. Through it are the sky and, lower down, something at 4.
pane() {
    mkexr Y=1 Z="8@$PANE=2${1:-}" "Denoising Depth.Z=7.9@$PANE=3.9@$SKY=1.9" \
        "Denoising Normal."{X,Y}=0 "Denoising Normal.Z=1@$SKY=0" TransCol.{R,G,B}=0@$PANE=1
}

@test "what flat glass shows is blurred at its own depth" {
    pane >in.exr
    coc "${LENS[@]}" --verbose in.exr -o out.exr 2>said
    grep 'glass and mirrors: 1 flat' said
    near "$(exrvalue out.exr coc 32,38)" 11.1 0.1
    near "$(exrvalue out.exr coc 16,38)" 11.1 0.1
    near "$(exrvalue out.exr coc 32,20)" 22.2 0.1
    near "$(exrvalue out.exr coc 8,38)" 16.7 0.1
    near "$(coc "${LENS[@]}" --plain-depth in.exr | exrvalue - coc 32,38)" 0 0
}

@test "curved glass keeps the depth of its surface" {
    pane "$(awk 'BEGIN { for (x = 16; x < 48; x++) printf "@%d,16,1,32=%.7f", x, 2 + (x - 32)^2 * 2e-5 }')" >in.exr
    near "$(coc "${LENS[@]}" in.exr | exrvalue - coc 32,38)" 0 0.01
}

@test "a frameless mirror in focus keeps its sharp outline" {
    mkexr Y=0.1@$PANE=1 Z=8@$PANE=2 "Denoising Depth.Z=7.9@$PANE=2.9" | coc "${LENS[@]}" --tee in.exr | dofscatter -o out.exr
    near "$(exrvalue in.exr coc 32,32)" 7.4 0.1
    near "$(exrvalue out.exr Y 16,32)" 1 0.02
    near "$(exrvalue out.exr Y 15,32)" 0.1 0.02
}
