#!/usr/bin/env bats
# What dofgather does beyond the known answers of defocus.bats, and the steps that the defocus tools share.
load ../common

@test "other channels, names and types pass through, and the window grows only as far as the display" {
    mkexr --size 40x40 --data 30,-4,6,12 Beauty.R:half=1 Beauty.G:half=1 Beauty.B:half=1 Z=7 coc=5 >in.exr
    dofgather --color Beauty in.exr -o out.exr
    [ "$(exrvalue out.exr channels)" = "$(exrvalue in.exr channels)" ]
    [ "$(exrvalue out.exr window)" = 20,-4,20,22 ]
    [ "$(exrvalue out.exr Z sum)" = 504 ]
    near "$(exrvalue out.exr Beauty.G 29,3)" 0.44 0.05
}

@test "overscan blurs into the picture" {
    mkexr --size 16x16 --data -16,0,48,16 Y=0@-16,0,16,16=1 coc=6 | dofgather -o out.exr
    near "$(exrvalue out.exr Y 0,8)" 0.447 0.02
}

@test "light passes that stay sharp are named once" {
    mkexr --size 16x16 R=1 G=1 B=1 direct.R=1 direct.G=1 direct.B=1 coc=3 >in.exr
    cat in.exr in.exr | dofgather 2>said >/dev/null
    [ "$(grep -c 'direct.* stay sharp' said)" -eq 1 ]
    mkexr --size 16x16 R=1 G=1 B=1 Z=4 N.X=0 N.Y=0 N.Z=1 coc=3 | dofgather 2>said >/dev/null
    [ ! -s said ]
}

@test "the largest radius works with every method, and a larger one is refused" {
    mkexr --size 24x24 Y=0.25 coc=2048@0,0,9,9=-2048 >in.exr
    for method in gather separable blend sat diffusion; do
        dofgather --method $method in.exr >out.exr
        near "$(exrvalue out.exr Y 9,9)" 0.25 0.001
    done
    mkexr --size 24x24 Y=1 coc=2@3,3,1,1=-2049 >in.exr
    refused 1 'over the limit of 2048' dofgather in.exr
}

@test "wrong input and impossible apertures are refused" {
    mkexr --size 8x8 Y=0 >black.exr
    mkexr --size 8x8 Y=1 coc=2 >in.exr
    dofgather in.exr -o blurred.exr
    refused 1 coc dofgather black.exr
    refused 1 --again dofgather blurred.exr
    refused 1 'black.exr: the aperture picture is all black' dofgather --aperture black.exr in.exr
    refused 1 missing.png dofgather --aperture missing.png in.exr
    refused 2 'give 3 to 16' dofgather --blades 2 in.exr
    refused 2 'keep one' dofgather --blades 5 --aperture in.exr in.exr
}

@test "the gather says that it cannot draw a cat's eye" {
    mkexr --size 8x8 Y=1 coc=2 | dofgather --cats-eye 0.5 2>said >/dev/null
    grep -q "cannot draw the cat's eye" said
}
