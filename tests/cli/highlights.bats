#!/usr/bin/env bats
# Small lights, thin things and the frame's edge, in the default method of each defocus tool.
load common

TOOLS=(dofscatter dofgather bokeh)

# at_most ACTUAL BOUND
at_most() {
    near "$1" 0 "$2"
}

# greatest CHANNEL BOX <FRAME, and least
greatest() {
    exrmoments "$@" | awk '{ print $3 }'
}

least() {
    exrmoments "$@" | awk '{ print $2 }'
}

# bulb RADIUS [DEPTH PATCH]: three pixels across, of which only the middle one has the bulb's depth.
bulb() {
    mkexr Y=0.02@31,31,3,3=6@32,31,1,3=20@31,32,3,1=20@32,32,1,1=60 coc="16${2:-}@32,32,1,1=$1"
}

@test "a bulb in focus has no halo, and a blurred one no second rim" {
    for tool in "${TOOLS[@]}"; do
        bulb 0 | $tool >out.exr
        at_most "$(greatest Y 36,20,20,24 <out.exr)" 0.021
        near "$(exrvalue out.exr Y 33,32)" 20 0.5
        bulb 6 | $tool >out.exr
        at_most "$(greatest Y 43,20,15,24 <out.exr)" 0.021
        near "$(exrvalue out.exr Y 32,32)" 1.47 0.08
    done
}

@test "a bulb behind sharp hair is blurred whole" {
    for tool in "${TOOLS[@]}"; do
        bulb 6 @31,20,1,24=0@35,20,1,24=0 | $tool >out.exr
        at_most "$(exrvalue out.exr Y max)" 2.3
    done
}

@test "a bright subject in focus leaves a dark, blurred background as it was" {
    mkexr Y=0.02@19,19,26,26=2@20,20,24,24=20 coc=10@20,20,24,24=0 >in.exr
    for tool in "${TOOLS[@]}"; do
        at_most "$($tool in.exr | greatest Y 47,16,12,32)" 0.023
    done
}

@test "a light does not flash at the frame's edge or corner, but a line goes on past it" {
    for tool in "${TOOLS[@]}"; do
        for light in 0,32:2,33 0,0:2,2 63,63:61,61 32,63:33,61; do
            mkexr Y=0@${light%:*},1,1=452 coc=12 | $tool >out.exr
            near "$(exrvalue out.exr Y ${light#*:})" 1 0.05
        done
        mkexr Y=0@32,0,1,64=100 coc=12 | $tool >out.exr
        near "$(exrvalue out.exr Y 32,0)" "$(exrvalue out.exr Y 32,32)" 0.6
    done
}

@test "solid alpha stays solid under uneven small radii" {
    mkexr R=0@16,16,32,32=1@0,0,1,1=1 G=0 B=0 A=0@16,16,32,32=1@0,0,1,1=1 \
        coc=0.1@0,0,1,1=15@21,21,1,1=-1.05@26,20,3,3=1.5@27,21,1,1=-0.6@30,30,8,8=noise >in.exr
    for tool in "${TOOLS[@]}"; do
        near "$($tool in.exr | least A 20,20,24,24)" 1 0.005
    done
}

@test "exposure does not change the blur" {
    for tool in dofscatter dofgather; do
        for gain in 1 128; do
            mkexr Y="$gain@0,0,64,30=$((gain * 20))@29,0,6,64=0" coc=0@29,0,6,64=-16 | $tool | exrvalue - Y 31,33 |
                awk -v gain=$gain '{ print $1 / gain }' >$gain
        done
        near "$(cat 128)" "$(cat 1)" 0.001
    done
}

@test "an aperture picture keeps its colours, and the light stays white" {
    mkexr R=1@32,0,32,64=0 G=1 B=0@32,0,32,64=1 >picture.exr
    mkexr {R,G,B}=0@32,32,1,1=576 coc=12 >in.exr
    for tool in "${TOOLS[@]}"; do
        $tool --aperture picture.exr in.exr >out.exr
        near "$(exrvalue out.exr R 26,32)" 2 0.4
        near "$(exrvalue out.exr B 26,32)" 0 0.01
        near "$(exrvalue out.exr B 38,32)" 2 0.4
        for channel in R G B; do near "$(exrvalue out.exr $channel sum)" 576 2; done
    done
}
