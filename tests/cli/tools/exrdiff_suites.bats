#!/usr/bin/env bats
load ../common

# rgb FILE VALUE [ARGUMENT]...: a 64x48 frame, with more arguments for mkexr.
rgb() {
    mkdir -p "$(dirname "$1")"
    mkexr --size 64x48 "${@:3}" "R=$2" "G=$2" "B=$2" >"$1"
}

# says STATUS TEXT ARGUMENT...
says() {
    run exrdiff "${@:3}"
    echo "$output"
    [ "$status" -eq "$1" ] && [[ $output == *"$2"* ]]
}

@test "exrdiff --allow-noise passes a new seed, and fails 5% less light" {
    needs lenstrace
    for seed in 1 2; do
        lenstrace "$ROOT/data/scenes/spheres.scene" --size 128x72 --spp 16 --seed $seed -o $seed.exr
    done
    says 0 "PASS: within tolerance" --allow-noise 1.exr 2.exr
    says 1 "misses min-psnr" --allow-noise --min-psnr 90 1.exr 2.exr
    echo -e 'LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 1\n0 0 0\n0.95 0.95 0.95' >darker.cube
    sed 's/0.95/1/g' darker.cube >same.cube
    tonemap --lut same.cube 1.exr -o reference.exr
    tonemap --lut same.cube 2.exr | exrdiff --allow-noise --range hdr - reference.exr
    tonemap --lut darker.cube 2.exr -o darker.exr
    says 1 "noise does not explain" --allow-noise --range hdr darker.exr reference.exr
}

@test "exrdiff --allow-noise locates a patch, also as one layer's tolerance, and forgives no NaN" {
    rgb good.exr 0.5 --data -8,0,72,48 id:uint=7
    rgb patch.exr 0.5@20,12,8,12=0.25 --data -8,0,72,48 id:uint=7
    says 1 "8x12 pixels at 20,12, whose mean is 0.25 against the reference's 0.5" --allow-noise patch.exr good.exr
    says 1 '"bias_region":{"x":20,"y":12,"width":8,"height":12}' --json --allow-noise patch.exr good.exr
    rgb firefly.exr 0.5@9,9,1,1=1e6 --data -8,0,72,48 id:uint=7
    says 0 PASS --tolerance color:allow-noise firefly.exr good.exr
    rgb other.exr 0.5 --data -8,0,72,48 id:uint=7@0,0,12,12=8
    says 1 "id: noise does not explain the 12x12 pixels at 0,0" --allow-noise other.exr good.exr
    rgb broken.exr 0.5@9,9,1,1=nan --data -8,0,72,48 id:uint=7
    says 1 NaN --allow-noise broken.exr good.exr
}

@test "exrdiff: blotch is the smoothed error in codes, and overlooks a lone pixel" {
    blotch() {
        exrdiff --max-blotch 255 --csv - "$@" | awk -F, 'NR == 2 { print $15 }'
    }
    rgb good.exr 0
    rgb halo.exr 0@10,10,30,30=1
    near "$(blotch halo.exr good.exr)" 187.516 0.01 # 255 times sRGB's 0.5
    near "$(blotch --range ldr halo.exr good.exr)" 255 0.01
    rgb corner.exr 0@0,0,1,1=1
    says 0 PASS --max-blotch 25 corner.exr good.exr
    says 1 "misses max-blotch" --max-blotch 25 halo.exr good.exr
}

@test "exrdiff: blotch matches the scoring script" {
    needs_shared
    frames=("$SHARED"/cases/creature/{noisy,reference}.0010.exr)
    says 1 "blotch 12.81" --only color --max-blotch 1 "${frames[@]}"
}

@test "exrdiff: folders pair by relative path, and a file on one side only fails" {
    for side in new old; do
        rgb $side/glass.exr 0.5
        rgb "$side/hair/take #2.EXR" 0.25 Z=3
        tonemap $side/glass.exr -o $side/hair/glass.png
    done
    echo notes >new/log.txt
    echo junk >new/._glass.exr
    says 0 "PASS: 3 of 3 files passed" new/ old
    says 0 '"path":"hair/take #2.EXR"' --json new old
    rgb new/extra.exr 1
    rgb old/hair/gone.exr 1
    rgb new/glass.exr 0.6
    says 1 "3 of 5 files failed" --junit result.xml --heatmap heat new old
    [[ $output == *"new/extra.exr: the reference lacks this file"*"old/hair/gone.exr: the test lacks this file"* ]]
    grep -q 'name="hair/gone.exr"' result.xml
    near "$(exrvalue heat/hair/glass.png.png R max)" 0 0
    near "$(exrvalue heat/glass.exr.png R max)" 0.5 0.45
}

@test "exrdiff: in folders, a layer need be in one file only, and flicker stays within a shot" {
    rgb new/a.1.exr 0.5 Z=3.1 && rgb old/a.1.exr 0.5 Z=3
    rgb new/b.1.exr 0.9 && rgb old/b.1.exr 0.5
    says 0 PASS --max-abs 1 --max-flicker 0.01 --tolerance Z=0.2 --only color,Z new old
    refused 2 "'z'" exrdiff --max-abs 1 --tolerance z=0.2 new old
    refused 2 "'z'" exrdiff --max-abs 1 --only color,z new old
    says 1 "b.1.exr: no channel is left" --max-abs 1 --only Z new old
    rgb new/b.2.exr 0.5 && rgb old/b.2.exr 0.5
    says 1 "b.2.exr: R: flicker" --max-abs 1 --max-flicker 0.01 new old
}

@test "exrdiff: a damaged file is trouble but does not stop a suite, and mistakes are refused" {
    for file in {new,old}/{a,b}.exr; do rgb "$file" 0.5; done
    mkdir empty
    ln -s . new/loop
    cat old/a.exr old/a.exr >new/a.exr
    says 2 "holds several frames" new old
    head -c 400 old/a.exr >new/a.exr
    says 2 "1 of 2 files failed" new old
    refused 2 "holds an EXR or PNG" exrdiff empty empty
    refused 2 "absent: is no folder" exrdiff new absent
    refused 2 "--frames" exrdiff --frames 1 new old
    refused 2 "give --heatmap a folder" exrdiff --heatmap heat.png new old
    refused 2 "also an input" exrdiff --heatmap old/heat new old
    refused 2 "also an input" exrdiff --csv old/b.exr new old
    exrdiff new/b.exr old/b.exr
}
