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

@test "dofscatter: view layers of one file blur and composite in one command" {
    lens=(--focal 50 --fstop 0.1 --focus 2)
    front=("R=0@$LEFT=1" G=0 B=0 "A=0@$LEFT=1") back=(R=0 "G=0@28,0,2,64=1" B=0.5 A=1)
    mkexr "${front[@]}" Z=1 | coc "${lens[@]}" >front.exr
    mkexr "${back[@]}" Z=3 | coc "${lens[@]}" >back.exr
    dofscatter --behind back.exr front.exr -o want.exr
    mkexr "${front[@]/#/char.Combined.}" char.Depth.Z=1 "${back[@]/#/bg.Combined.}" bg.Depth.Z=3 >both.exr
    coc "${lens[@]}" --layer char,bg both.exr --tee both.coc.exr | dofscatter --layer char,bg -o listed.exr
    dofscatter --layer char --behind both.coc.exr both.coc.exr -o behind.exr
    for file in listed.exr behind.exr; do
        for channel in R G; do
            near "$(exrvalue $file char.Combined.$channel 30,32)" "$(exrvalue want.exr $channel 30,32)" 1e-6
        done
    done
}

@test "dofscatter: a plate may have overscan, but no tool may have blurred it" {
    mkexr R=0@29,0,6,64=1 G=0 B=1@29,0,6,64=0 coc=0@29,0,6,64=-16 >frame.exr
    mkexr --data -2,-2,68,68 R=0 G=0@31,30,2,2=1 B=1 coc=0@0,0,1,1=2 >plate.exr
    dofscatter --behind plate.exr frame.exr -o out.exr
    near "$(exrvalue out.exr G max)" 0.76 0.02
    [ "$(exrvalue out.exr window)" = "$(exrvalue frame.exr window)" ]
    for tool in dofscatter dofgather bokeh; do
        $tool plate.exr -o blurred.exr
        refused 1 "already defocused, by $tool" dofscatter --behind blurred.exr frame.exr
    done
}

@test "dofscatter: --aov all finds light groups under any name, and leaves other layers" {
    mkexr {R,G,B}=0.6@$SQUARE=0.9 key.{R,G,B}=0.5@$SQUARE=0.1 rim.{R,G,B}=0.1@$SQUARE=0.8 mask.{R,G,B}=0@30,30,2,2=0.5 \
        coc=6 | dofscatter --aov all -o out.exr
    near "$(calculate "v[1] - v[2] - v[3]" out.exr 23,30 G key.G rim.G)" 0 0.0001
    near "$(exrvalue out.exr rim.G 23,30)" 0.41 0.02
    near "$(exrvalue out.exr mask.G 30,30)" 0.5 0
}

@test "dofscatter: light passes never go negative, and still sum" {
    edge=40,24,1,16
    mkexr {R,G,B}=0.2@$SQUARE=1@$edge=0.6 coc=12@$SQUARE=0 \
        diffuse.{R,G,B}=0.2@$SQUARE=0@$edge=0 specular.{R,G,B}=0@$SQUARE=1@$edge=0.6 | dofscatter --aov all -o out.exr
    for pass in diffuse specular; do near "$(exrvalue out.exr $pass.G min)" 0 0; done
    near "$(calculate "v[1] - v[2] - v[3]" out.exr 40,30 G diffuse.G specular.G)" 0 0.0001
}

@test "dofscatter: only alpha is capped at 1" {
    near "$(mkexr Y=0.5 coc=4 v.{X,Y,Z,W}=7 | dofscatter --aov v | exrvalue - v.W mean)" 7 0.001
}

@test "dofscatter: the manifests of layers behind are merged" {
    layer() {
        mkexr --attribute "cryptomatte/0/manifest={\"$1\":\"$2\"}" Y=1 A="$3" coc=2 Crypto00.{R,G}=1 Crypto00.{B,A}=0
    }
    layer far 3f800001 1 >back.exr
    layer near 3f800000 0.5 | dofscatter --aov all --behind back.exr -o out.exr
    [ "$(exrvalue out.exr @cryptomatte/0/manifest)" = '{"near":"3f800000","far":"3f800001"}' ]
}

@test "the sorted method keeps a flat picture flat where a radius lights only the next tile" {
    mkexr --size 80x70 R=0.5 G=0.5 B=0.5 coc=0.5@70,56,1,12=5.1 >in.exr
    dofscatter --method sorted in.exr | exrdiff --max-abs 0.001 - in.exr
}
