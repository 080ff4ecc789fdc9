#!/usr/bin/env bats
# What bokeh does beyond the known answers of defocus.bats.
load ../common

# moment COLUMN CHANNEL [BOX] <FRAME
moment() {
    exrmoments "${@:2}" | cut -d ' ' -f "$1"
}

@test "--kernel draws the aperture as EXR and as PNG" {
    bokeh --kernel 64 -o disc.exr
    near "$(exrvalue disc.exr G sum)" 3217 2
    [ "$(exrvalue disc.exr A 32,32)" = 1 ]
    bokeh --kernel 64 --blades 4 --rotation 45 -o diamond.png
    near "$(exrvalue diamond.png R sum)" 2048 12
    [ "$(exrvalue diamond.png R 10,10)" = 0 ]
    [ "$(exrvalue diamond.png R 31,3)" = 1 ]
    near "$(bokeh --kernel 64 --blades 3 --roundness 1 | moment 1 G)" 3217 2
    near "$(bokeh --kernel 64 --rim -1 | moment 1 G)" 1608 4
    near "$(bokeh --kernel 64 --rim 1 | exrvalue - G 32,32)" 0.25 0.001
    near "$(bokeh --kernel 64 --cats-eye 1 | moment 1 G)" 1258 8
    refused 2 'reads no input' bokeh --kernel 8 disc.exr
    refused 2 'only --kernel writes PNG' bokeh disc.exr -o blurred.png
}

@test "a picture of an aperture blurs as that aperture does" {
    mkexr --size 96x96 Y=0@48,48,1,1=1000 coc=24 >in.exr
    bokeh --blades 3 in.exr -o blades.exr
    for picture in triangle.png triangle.exr; do
        bokeh --kernel 128 --blades 3 -o $picture
        for tool in bokeh dofgather; do
            $tool --aperture $picture in.exr >out.exr
            near "$(moment 1 Y <out.exr)" 1000 3
            near "$(moment 6 Y <out.exr)" "$(moment 6 Y <blades.exr)" 0.3
            near "$(moment 7 Y <out.exr)" "$(moment 7 Y <blades.exr)" 0.1
        done
    done
}

@test "no light is counted twice, and nothing pops at the threshold" {
    for light in 0.99 1 1.01 1.5 3 40; do
        mkexr --size 64x64 Y=0@31,31,2,2=$light coc=13 | bokeh --blades 5 | exrmoments Y | sed "s/^/$light /"
    done >moments
    # Per unit of light, the sum stays 4 and the peak stays that of the pentagon.
    awk '($2 / $1 - 4)^2 > 1e-6 || ($4 / $1 / 0.00995 - 1)^2 > 0.1^2 { print; bad = 1 } END { exit bad || NR != 6 }' moments
    awk 'NR == 1 { below = $4 / $1 } NR == 3 { exit ($4 / $1 / below - 1)^2 > 0.002^2 }' moments
}

@test "sprites have a hard rim, and a sharp object cuts them without a halo" {
    mkexr --size 128x96 Y=0@60,48,1,1=2827@70,0,58,96=0.1 coc=30@70,0,58,96=0 | bokeh -o out.exr
    near "$(exrvalue out.exr Y 31,48)" 1 0.01
    near "$(exrvalue out.exr Y 29,48)" 0 0.001
    near "$(exrvalue out.exr Y 69,48)" 1 0.01
    near "$(moment 3 Y 70,0,58,96 <out.exr)" 0.1 0.0001
}

@test "a blurred foreground cuts a sprite where it stands in the lens" {
    # The edge, 10 pixels away and 40 nearer in radius, blocks the lens from a quarter of its radius on.
    mkexr --size 128x96 Y=0@60,48,1,1=1257 coc=20@70,0,58,96=-20 | bokeh -o out.exr
    near "$(exrvalue out.exr Y 63,48)" 1 0.01
    near "$(exrvalue out.exr Y 66,48)" 0 0.01
}

@test "the cat's eye cuts highlights toward the corners only, and keeps their light" {
    mkexr --size 301x301 Y=0@150,150,1,1=1000@30,30,1,1=1000 coc=20 | bokeh --cats-eye 1 -o out.exr
    near "$(moment 6 Y 100,100,100,100 <out.exr)" 14.14 0.05
    near "$(moment 6 Y 0,0,70,70 <out.exr)" 10.6 0.3
    near "$(moment 1 Y 0,0,70,70 <out.exr)" 1000 3
}

@test "hexagon draws an even hexagon at any rotation" {
    mkexr --size 128x128 Y=0@64,64,1,1=4157 coc=40 >in.exr
    bokeh --method hexagon --blades 6 in.exr -o out.exr 2>said
    [ ! -s said ]
    # Flat sides at 34.6 pixels to the left and right, and corners above and below.
    for expected in 64,64=1 64,80=1 94,64=1 50,45=1 64,29=1 104,64=0 90,96=0; do
        near "$(exrvalue out.exr Y "${expected%=*}")" "${expected#*=}" 0.12
    done
    for rotation in 17 30 45; do
        bokeh --method hexagon --rotation $rotation in.exr >out.exr
        bokeh --blades 6 --rotation $rotation in.exr >exact.exr
        near "$(moment 1 Y 90,34,20,20 <out.exr)" "$(moment 1 Y 90,34,20,20 <exact.exr)" 5
        near "$(moment 1 Y <out.exr)" 4157 2
    done
}
