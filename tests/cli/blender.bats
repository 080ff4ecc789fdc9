#!/usr/bin/env bats
load common

@test "with Blender's lens stamp, coc needs no options" {
    needs blender
    blender -b --factory-startup --python-exit-code 1 -P "$ROOT/scripts/blender_stamp_lens.py" \
        -P "$ROOT/tests/blender/cameras.py" >blender.log
    for case in portrait:-4.167 vertical:-3.333 scaled:-4.167 pull.1:0 pull.2:-16.667; do
        coc "${case%:*}.exr" >out.exr
        near "$(exrvalue out.exr coc min)" "${case#*:}" 0.005
    done
    [[ $(exrvalue out.exr @Note) == "take 2 postlens: focal=100 sensor=36 fstop=0.15 focus=4 blades=0 "* ]]
}

@test "the stamp of 0.1.0 still gives the lens" {
    mkexr --size 24x16 --attribute 'Note=take 2 postlens: focal=100 sensor=36 fstop=0.15 focus=4' Y=1 Z=1.0001 | coc >out.exr
    near "$(exrvalue out.exr coc min)" -16.667 0.005
}

@test "the stamp gives the aperture's shape, unless options do" {
    point() { mkexr --size 64x64 "$@" Y=0@32,32,1,1=1000 coc=12; }
    stamp=(--attribute 'Note=postlens: blades=3 rotation=20 squeeze=1.5')
    for blur in dofscatter dofgather bokeh; do
        point | $blur --blades 3 --rotation 20 --squeeze 1.5 | exrmoments Y >expected
        point "${stamp[@]}" | $blur | exrmoments Y | cmp - expected
        point | $blur | exrmoments Y >expected
        point "${stamp[@]}" | $blur --blades 0 --rotation 0 --squeeze 1 | exrmoments Y | cmp - expected
    done
}

@test "a prepared shot needs no options, and comes out as Cycles blurs it" {
    needs blender
    render() { blender -b --factory-startup --python-exit-code 1 -P "$ROOT/scripts/blender_stamp_lens.py" "$@" >blender.log; }
    render -P "$ROOT/tests/blender/shot.py" -- --prepare
    OUT=true.# SAMPLES=256 render -P "$ROOT/tests/blender/shot.py" 2>said
    grep -q "no Z pass" said
    svgf 'shot.#.exr' | coc | dofscatter | motionblur -o 'out.#.exr'
    exrdiff --only color --min-psnr 38 out.2.exr true.2.exr
}

@test "what Blender has blurred is not blurred again" {
    mkexr --attribute 'Note=postlens: defocused=1 motion_blurred=1' Y=1 Z=2 coc=2 motion.{X,Y}=1 >in.exr
    refused 1 "already defocused, by Blender" dofscatter in.exr
    refused 1 "already motion blurred, by Blender" motionblur in.exr
}
