#!/usr/bin/env bats
# --behind and --aov. The checks that all defocus methods share are in defocus.bats.

load ../common

LEFT=0,0,32,64
SQUARE=24,24,16,16

# calculate EXPRESSION FILE X,Y CHANNEL...: the expression, with the channels' values as v[1], v[2], ...
calculate() {
    local expression=$1 file=$2 at=$3 values=() channel
    for channel in "${@:4}"; do values+=("$(exrvalue "$file" "$channel" "$at")"); done
    awk -v list="${values[*]}" "BEGIN { split(list, v); print $expression }"
}

@test "dofscatter: a layer behind shows through the blurred edge of a foreground" {
    mkexr R=0@$LEFT=1 G=0 B=0 A=0@$LEFT=1 coc=-8 >front.exr
    mkexr R=0 G=0@28,0,2,64=1 B=0.5 A=1 coc=0 >back.exr
    for method in layered sorted; do
        dofscatter --method $method --behind back.exr front.exr -o out.exr
        cover=$(exrvalue out.exr R 28,32)
        near "$cover" 0.77 0.01
        near "$(calculate "v[1] + v[2]" out.exr 28,32 R G)" 1 0.001
        near "$(exrvalue out.exr G 30,32)" 0 0
        near "$(exrvalue out.exr A min)" 1 0.001
    done
}

@test "dofscatter: layers behind are ordered by depth, however they are given" {
    mkexr R=0 G=0 B=0 A=0 coc=0 >front.exr
    mkexr R=0 G=0@$LEFT=1 B=0 A=0@$LEFT=1 coc=2 >middle.exr
    mkexr R=0 G=0 B=1 A=1 coc=5 >far.exr
    dofscatter --behind far.exr --behind middle.exr front.exr -o out.exr
    near "$(exrvalue out.exr G 8,32)" 1 0.001
    near "$(exrvalue out.exr B 56,32)" 1 0.001
}

@test "dofscatter: behind an opaque frame, a clean plate replaces the guess" {
    mkexr R=0@29,0,6,64=1 G=0 B=1@29,0,6,64=0 coc=0@29,0,6,64=-16 >frame.exr
    mkexr R=0 G=0@31,30,2,2=1 B=1 coc=0 >plate.exr
    near "$(dofscatter frame.exr | exrvalue - G max)" 0 0
    dofscatter --behind plate.exr frame.exr -o out.exr
    near "$(calculate "v[1] + v[2]" out.exr 31,30 R G)" 1 0.02
}

@test "dofscatter: frames behind pair by number, and must match" {
    for frame in 1 2; do
        mkexr R=0 G=0 B=0 A=0 coc=0 >front.$frame.exr
        mkexr R=$frame G=0 B=0 A=1 coc=3 >back.$frame.exr
    done
    dofscatter --behind 'back.#.exr' 'front.#.exr' -o 'out.#.exr'
    near "$(exrvalue out.2.exr R mean)" 2 0.001
    mkexr --size 32x32 R=1 G=1 B=1 coc=1 >small.exr
    refused 1 "display window" dofscatter --behind small.exr front.1.exr
    mkexr R=1 G=1 B=1 >flat.exr
    refused 1 "flat.exr: no coc" dofscatter --behind flat.exr front.1.exr
    refused 1 "also an input" dofscatter --behind back.1.exr front.1.exr -o back.1.exr
}

@test "dofscatter: blurred light passes still sum to the picture" {
    light() { echo "$1R=$2" "$1G=$2" "$1B=$2"; }
    # shellcheck disable=SC2046 # one word for each channel
    mkexr $(light "" 0.3@$SQUARE=0.9@40,24,1,16=0.5@50,10,1,1=400.2) coc=14@$SQUARE=-5 \
        $(light diffuse. 0.2@$SQUARE=0.1@40,24,1,16=0.15) $(light specular. 0.1@$SQUARE=0.8@40,24,1,16=0.35@50,10,1,1=400) >in.exr
    for layers in diffuse,specular all; do
        dofscatter --aov $layers in.exr -o out.exr 2>log
        [ ! -s log ]
        for at in 40,30 43,30 22,22 50,20 32,32; do
            near "$(calculate "v[1] - v[2] - v[3]" out.exr $at G diffuse.G specular.G)" 0 0.0001
        done
    done
    near "$(exrvalue out.exr specular.G 50,20)" 0.75 0.05
    cat in.exr in.exr | dofscatter --aov diffuse 2>log >/dev/null
    [ "$(grep -c 'specular.* stay sharp' log)" -eq 1 ]
    refused 1 "no layer sheen" dofscatter --aov sheen in.exr
}

@test "dofscatter: Cycles' light and colour passes still multiply to the picture" {
    channels=()
    for letter in R G B; do
        channels+=("View.Combined.$letter=0.4@$LEFT=0.9" "View.DiffCol.$letter=0.1@$LEFT=0.9"
            "View.DiffDir.$letter=3@$LEFT=0.25" "View.DiffInd.$letter=1@$LEFT=0.75")
    done
    mkexr "${channels[@]}" coc=6 | dofscatter --aov DiffDir -o out.exr
    near "$(calculate "v[1] - v[2] * (v[3] + v[4])" out.exr 32,32 View.{Combined,DiffCol,DiffDir,DiffInd}.R)" 0 0.0001
    near "$(exrvalue out.exr View.DiffCol.R 32,32)" 0.46 0.01
}

@test "dofscatter: Cryptomatte keeps its ids, and ranks their blurred coverage" {
    mkexr --size 200x64 R=0@$LEFT=1 G=0@180,0,20,64=1 B=0 coc=4 \
        CryptoObject00.R=-2.5e20@$LEFT=0.375@180,0,20,64=12 CryptoObject00.G=1 CryptoObject00.B=0 CryptoObject00.A=0 |
        dofscatter --aov CryptoObject -o out.exr
    near "$(exrvalue out.exr CryptoObject00.R 30,9)" 0.375 0
    near "$(exrvalue out.exr CryptoObject00.B 30,9)" -2.5e20 1e14
    near "$(exrvalue out.exr CryptoObject00.B 33,9)" 0.375 0
    near "$(exrvalue out.exr CryptoObject00.B 178,9)" 12 0
    near "$(calculate "v[1] - v[2]" out.exr 33,9 R CryptoObject00.A)" 0 0.0001
    near "$(calculate "v[1] - v[2]" out.exr 178,9 G CryptoObject00.A)" 0 0.0001
    near "$(calculate "v[1] + v[2]" out.exr 31,9 CryptoObject00.{G,A})" 1 0.0001
}

@test "dofscatter: the result does not depend on the thread count" {
    coc --fstop 1 "$ROOT/data/sample.exr" >in.exr
    dofscatter --threads 1 --blades 5 in.exr >one.exr
    dofscatter --threads 3 --blades 5 in.exr >three.exr
    cmp one.exr three.exr
}
