#!/usr/bin/env bats
load ../common

# R is lit toward +X, G toward +Y and B toward +Z.
axes() {
    mkexr --size 129x65 R=0@0,0,64,65=1@64,0,1,65=0.5 G=0@0,0,129,32=1@0,32,129,1=0.5 B=0@32,0,65,65=0.5@33,0,63,65=1
}

@test "a constant stays constant through every layout and blur" {
    mkexr --size 40x20 R:half=0.75 G:half=3 B:half=65504 >even.exr
    envmap --to cube even.exr | envmap --to sphere --roughness 0.1 | envmap --to paraboloid --irradiance |
        envmap --to latlong --size 33 --roughness 0.6 -o out.exr
    for end in min max; do
        near "$(exrvalue out.exr R $end)" 0.75 0
        near "$(exrvalue out.exr B $end)" 65504 0
    done
}

@test "each layout has its size and its way round" {
    axes | envmap --to cube --size 9 -o cube.exr
    near "$(exrvalue cube.exr R 4,4)" 1 1e-5   # +X
    near "$(exrvalue cube.exr R 4,13)" 0 1e-5  # -X
    near "$(exrvalue cube.exr G 4,22)" 1 1e-5  # +Y
    near "$(exrvalue cube.exr B 4,40)" 1 1e-5  # +Z
    near "$(exrvalue cube.exr R 1,40)" 1 1e-5  # whose left is toward +X
    axes | envmap --to sphere --size 21 -o sphere.exr
    near "$(exrvalue sphere.exr R 15,10)" 1 1e-5
    near "$(exrvalue sphere.exr G 10,5)" 1 1e-5
    near "$(exrvalue sphere.exr B 19,10)" 0 1e-5
    axes | envmap --to paraboloid --size 21 -o paraboloid.exr
    near "$(exrvalue paraboloid.exr B 10,10)" 1 1e-5
    near "$(exrvalue paraboloid.exr R 5,31)" 1 1e-5
}

@test "irradiance and harmonics of a lit hemisphere" {
    axes | envmap --irradiance -o diffuse.exr
    near "$(exrvalue diffuse.exr G 10,0)" 1 0.003
    near "$(exrvalue diffuse.exr G 10,16)" 0.8536 0.003 # (1 + cos 45) / 2
    near "$(exrvalue diffuse.exr G 10,32)" 0.5 0.003
    axes | envmap --harmonics -o light.json
    read -ra numbers < <(tr -c '0-9.e-' ' ' <light.json | sed 's/ e / /' && echo)
    near "${numbers[1]}" 1.7725 0.003 # sqrt(pi)
    near "${numbers[5]}" 1.5350 0.003 # sqrt(3 pi) / 2, in the Y of G
    near "${numbers[4]}" 0 0.003
    [ "$(axes | envmap --harmonics)" = "$(cat light.json)" ]
}

@test "a large map that is shrunk as it is read keeps a sun's power and place" {
    # One pixel at 60 degrees north covers cos(60) (pi / 900)^2 steradians.
    mkexr --size 1801x901 R:half=0@451,150,1,1=60000 G:half=0.3 B:half=0 >large.exr
    envmap --irradiance --size 64 large.exr -o diffuse.exr
    near "$(exrvalue diffuse.exr R 0,0)" 0.1008 0.002 # times 60000 sin(60) / pi
    near "$(exrvalue diffuse.exr G min)" "$(exrvalue large.exr G max)" 0
}

@test "ids are never blended, and other attributes pass through" {
    mkexr --size 129x65 --attribute owner=someone R=1 id:uint=1@0,0,64,65=16777216 | envmap --to cube --size 8 --roughness 0.5 -o out.exr
    near "$(exrvalue out.exr id 3,35)" 16777216 0
    near "$(exrvalue out.exr id 4,35)" 1 0
    [ "$(exrvalue out.exr @owner)" = someone ]
}

@test "a foreign ball's margin and corners, and paraboloids side by side" {
    mkexr --size 30x30 R=0@5,5,20,20=2@5,5,2,2=90 G=0 B=0 A=0@5,5,20,20=1 | envmap --from sphere --to latlong -o out.exr
    near "$(exrvalue out.exr R min)" 2 1e-5
    near "$(exrvalue out.exr R max)" 2 1e-5
    mkexr --size 40x20 R=1@20,0,20,20=5 G=0 B=0 | envmap --from paraboloid --to latlong --size 33 -o out.exr
    near "$(exrvalue out.exr R 16,8)" 1 1e-5
    near "$(exrvalue out.exr R 1,8)" 5 1e-5
}

@test "NaN and infinity do not spread" {
    mkexr --size 16x8 R=1@3,3,1,1=nan G=1@9,3,1,1=inf B=1 | envmap --irradiance -o out.exr 2>said
    grep -q "not finite" said
    near "$(exrvalue out.exr R mean)" 0.98 0.02
    near "$(exrvalue out.exr G mean)" 1000 900
}

@test "the result does not depend on the threads" {
    mkexr --size 128x64 R=noise G=noise B=noise >noise.exr
    envmap --threads 1 --to cube --roughness 0.4 noise.exr >one.exr
    envmap --threads 3 --to cube --roughness 0.4 noise.exr >three.exr
    cmp one.exr three.exr
}

@test "OpenEXR reads the attribute, and converts the same way" {
    needs exrenvmap
    mkexr --size 32x16 R=noise G=noise B=noise | envmap --size 256 -o smooth.exr
    envmap --to cube --size 48 smooth.exr -o cube.exr
    exrenvmap -c -w 48 smooth.exr theirs.exr
    exrdiff --only color --min-psnr 45 cube.exr theirs.exr
    exrenvmap -l -w 192 cube.exr theirs.exr
    envmap --to latlong cube.exr | exrdiff --only color --min-psnr 45 - theirs.exr
}

@test "OpenEXR's test pattern converts to its own cube" {
    needs_shared
    maps=$SHARED/exr/MultiResolution
    envmap --to cube "$maps/WavyLinesLatLong.exr" | exrdiff --min-psnr 30 - "$maps/WavyLinesCube.exr"
}

@test "what cannot be done is named" {
    mkexr --size 10x10 R=1 G=1 B=1 >square.exr
    axes >map.exr
    refused 1 "--from" envmap square.exr
    refused 1 "6 squares" envmap --from cube square.exr
    refused 1 "smaller --size" envmap --to cube --size 20000 map.exr
    refused 1 "--size" envmap --size 60000 --max-memory 1G map.exr
    mkexr --size 8x4 Z=1 >depth.exr
    refused 1 "no colour" envmap --irradiance depth.exr
    refused 2 "give one" envmap --irradiance --roughness 0.5 map.exr
    refused 2 "--harmonics" envmap --harmonics --size 4 map.exr
    refused 2 ".json" envmap --harmonics map.exr -o out.exr
}
