#!/usr/bin/env bats
load ../common

# A wall 2 units in front of this camera, whose 65 pixels span 4 units of it.
CAMERA=(--eye "0,0,0" --look-at "0,0,-1" --fov 90)
wall() {
    mkexr --size 65x33 R=7 G=7 B=7 N.X=0 N.Y=0 N.Z=1 albedo.R=0.5 albedo.G=0.25 albedo.B=1 id:uint=9 "${@:-Z=2}"
}

# Gives the middle of the wall an irradiance of pi, so that it shows its albedo.
lamp() {
    echo 'point at 0 0 0 range 1000 intensity 12.56637' >lamp.lights
}

matte() {
    deferred "${CAMERA[@]}" --brdf lambert "$@"
}

ball() {
    printf '%s\n' 'camera from 1 1 4 to 0 0 0 fov 32' 'sphere at 0 0 0 radius 1 material paint' |
        cat <(echo "material paint $1") - <(echo "$2") >ball.scene
    lenstrace ball.scene --size 48x48 --spp "$3" --pinhole -o traced.exr
}

@test "a point light falls off with the cosine and the square of the distance" {
    lamp
    wall | matte --lights lamp.lights -o lit.exr
    near "$(exrvalue lit.exr R 32,16)" 0.5 1e-4
    near "$(exrvalue lit.exr G 32,16)" 0.25 1e-4
    near "$(exrvalue lit.exr B 0,16)" 0.36181 1e-4 # (1 + (64/65)^2)^-1.5
    near "$(exrvalue lit.exr id 5,5)" 9 0
    near "$(wall | matte --lights lamp.lights --lights lamp.lights --add | exrvalue - R 32,16)" 8 1e-4
}

@test "a spot lights where it points, however the camera is given" {
    echo 'spot at 0 0 0 direction 1 0.5 -2 range 100 angle 20' >spot.lights
    wall | matte --lights spot.lights -o lit.exr
    near "$(exrvalue lit.exr B 48,8)" 0.053 0.002
    near "$(exrvalue lit.exr B 16,8)" 0 0
    near "$(exrvalue lit.exr B 48,24)" 0 0
    wall | deferred --eye 0,0,0 --rotation 0,0,90 --focal 18 --brdf lambert --lights spot.lights -o rolled.exr
    near "$(exrvalue rolled.exr B 40,32)" 0.053 0.002
}

@test "other kinds of depth and normals over 0..1 light the same wall" {
    lamp
    near "$(wall Z=0.5 | matte --depth-type inverse --lights lamp.lights | exrvalue - B 0,16)" 0.36181 1e-4
    near "$(wall Z=0.75 | matte --depth-type ndc --clip 1,3 --lights lamp.lights | exrvalue - B 0,16)" 0.36181 1e-4
    mkexr --size 65x33 Z=2 N.X=0.5 N.Y=0.5 N.Z=1 albedo.R=1 albedo.G=1 albedo.B=1 | matte --lights lamp.lights -o lit.exr
    near "$(exrvalue lit.exr B 0,16)" 0.36181 1e-3
}

@test "sky keeps its colour, less the old light on a silhouette, or shows the environment" {
    lamp
    mkexr --size 65x33 R=0.25@8,0,1,33=50 G=0 B=0 Z=2@0,0,9,33=1e10 N.X=0 N.Y=0 N.Z=1 albedo.R=0.5 albedo.G=1 albedo.B=1 >in.exr
    matte --lights lamp.lights in.exr -o lit.exr
    near "$(exrvalue lit.exr R 2,16)" 0.25 0
    near "$(exrvalue lit.exr R 8,16)" 0.25 0
    mkexr --size 8x4 R=2 G=2 B=2 >even.exr
    matte --env even.exr --env-intensity 2 in.exr -o lit.exr
    near "$(exrvalue lit.exr R 2,16)" 4 1e-4
    near "$(exrvalue lit.exr R 32,16)" 2 1e-4
}

@test "transparent sky stays empty, and a silhouette gets its share of the new light" {
    mkexr --size 8x4 R=2 G=2 B=2 >even.exr
    wall Z=2@0,0,9,33=0 A=1@0,0,9,33=0@8,0,1,33=0.25 | matte --env even.exr -o lit.exr
    near "$(exrvalue lit.exr B 2,16)" 0 0
    near "$(exrvalue lit.exr B 8,16)" 0.5 1e-4
}

@test "NaN in a pass gives no NaN in the picture" {
    lamp
    mkexr --size 20x9 Z=2@1,1,1,1=nan N.X=0@5,1,1,1=nan N.Y=0@9,1,1,1=inf N.Z=1@9,5,1,1=-1 albedo.R=1@13,1,1,1=nan albedo.G=1 \
        albedo.B=1 roughness=0@17,1,1,1=nan metalness=1@1,5,1,1=inf >in.exr
    for brdf in lambert phong blinn cook-torrance ggx ward; do
        near "$(deferred "${CAMERA[@]}" --brdf $brdf --lights lamp.lights in.exr | exrvalue - R mean)" 500 500
    done
}

@test "the environment turns anticlockwise about the world's up" {
    mkexr --size 65x33 R=0@0,0,32,33=1 G=0 B=0 >east.exr # lit toward +X
    near "$(wall | matte --env east.exr --env-rotation -90 | exrvalue - R 32,16)" 0.5 0.01
    near "$(wall | matte --env east.exr --env-rotation 90 | exrvalue - R 32,16)" 0 0.01
}

@test "the methods agree on the hall, from position or depth, with any threads" {
    lights=$ROOT/data/scenes/hall-1000.lights
    lenstrace "$ROOT/data/scenes/hall.scene" --size 96x54 --spp 1 --pinhole --frames 1 -o hall.exr
    deferred --method exhaustive --lights "$lights" hall.exr -o all.exr
    near "$(exrvalue all.exr R mean)" 0.1 0.07
    for method in classic prepass tiled clustered; do
        deferred --method $method --lights "$lights" hall.exr | exrdiff --min-psnr 80 - all.exr
    done
    deferred --depth Z --lights "$lights" hall.exr | exrdiff --min-psnr 35 - all.exr
    deferred --threads 1 --lights "$lights" hall.exr >one.exr
    deferred --threads 3 --lights "$lights" hall.exr >three.exr
    cmp one.exr three.exr
}

@test "lights and an environment give what the path tracer does" {
    printf '%s\n' 'point at 1 2 2 range 30 intensity 10' 'directional direction 1 -0.3 -0.5' >two.lights
    ball 'plastic color 0.7 0.3 0.2 roughness 0.4' 'lights two.lights' 16
    deferred --lights two.lights traced.exr | exrdiff --min-psnr 30 - traced.exr
    mkexr --size 65x33 R=0.2@0,0,32,16=1 G=0.3@20,10,30,12=1 B=0.3 >sky.exr
    ball 'metal color 0.9 0.6 0.5 roughness 0.3' 'sky map sky.exr' 32
    deferred --env sky.exr traced.exr | exrdiff --min-psnr 28 - traced.exr
}

@test "the denoiser ignores light passes that no longer describe the picture" {
    lamp
    wall Z=2 direct.R=noise direct.G=noise direct.B=noise | matte --lights lamp.lights -o lit.exr
    wall | matte --lights lamp.lights | svgf -o plain.exr
    svgf lit.exr | exrdiff --only color - plain.exr
}

@test "a Cycles frame is lit in a world whose Z is up" {
    needs_shared
    echo 'directional direction 0 0 -1 intensity 3.14159' >noon.lights
    for shot in lamp room; do
        deferred --eye 0,0,0 --look-at 0,10,-1 --fov 55 --brdf lambert --lights noon.lights \
            "$SHARED/cases/$shot/noisy.0010.exr" -o lit.exr
        near "$(exrvalue lit.exr ViewLayer.Combined.G 380,270)" "$(exrvalue lit.exr 'ViewLayer.Denoising Albedo.G' 380,270)" 0.02
    done
}

@test "lights and heat maps follow the frame number" {
    wall >in.1.exr
    wall >in.2.exr
    echo 'point at 0 0 -1.9 range 0.2' >1.lights
    echo 'random count 16 from 0 0 0 to 1 1 1 range 100' >2.lights
    matte --method tiled --lights '#.lights' --heatmap 'heat.#.png' 'in.#.exr' -o 'lit.#.exr'
    near "$(exrvalue heat.1.png B 32,16)" 1 0
    near "$(exrvalue heat.1.png B 64,16)" 0 0
    near "$(exrvalue heat.2.png G min)" 1 0
    refused 1 "put #### in it" matte --lights 1.lights --heatmap heat.png 'in.#.exr'
}

@test "what is missing or contradictory is named" {
    lamp
    wall >in.exr
    mkexr R=1 G=1 B=1 Z=1 >plain.exr
    mkexr --size 5x5 R=1 G=1 B=1 >square.exr
    printf 'point at 0 0 0 range 1\npiont at 1 1 1\n' >typo.lights
    refused 2 "--lights or --env" deferred in.exr
    refused 2 "--look-at" deferred --lights lamp.lights --eye 0,0,0 in.exr
    refused 2 "--clip" matte --lights lamp.lights --depth-type ndc in.exr
    refused 2 ".png" matte --lights lamp.lights --heatmap heat.exr in.exr
    refused 1 "--eye" deferred --lights lamp.lights in.exr
    refused 1 "--fov" deferred --lights lamp.lights --eye 0,0,0 --look-at 0,0,-1 in.exr
    refused 1 "--rotation" deferred --lights lamp.lights --eye 0,0,0 --look-at 0,1,0 in.exr
    refused 1 "--normal" matte --lights lamp.lights plain.exr
    refused 1 "line 2" matte --lights typo.lights in.exr
    refused 1 "square.exr: no envmap attribute" matte --env square.exr in.exr
    refused 1 "absent.exr" matte --env absent.exr in.exr
}
