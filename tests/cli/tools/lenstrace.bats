#!/usr/bin/env bats
load ../common

SCENES=$ROOT/data/scenes

setup() {
    [ -x "$BUILD/bin/lenstrace" ] || skip "lenstrace was not built, for lack of Embree"
    cd "$BATS_TEST_TMPDIR" || return
    set -o pipefail
}

# scene FILE LINE...
scene() {
    printf '%s\n' "${@:2}" >"$1"
}

# A square lamp at this depth, 3 pixels across, amid a 33x33 frame with a focal length of 330 pixels.
lamp_at() {
    scene lamp.scene 'render width 33 height 33' 'camera from 0 0 0 to 0 0 -1 focal 100 sensor 10 fstop 1 focus 2' \
        'material lamp emissive' "quad at 0 0 -$1 u 3 0 0 v 0 3 0 scale $(awk "BEGIN { print $1 / 330 }") material lamp"
}

psnr() {
    exrdiff --json "$1" "$2" | sed -E 's/.*"psnr": ?([0-9.]+).*/\1/' || true
}

at_least() {
    awk -v a="$1" -v b="$2" 'BEGIN { exit !(a + 0 >= b) }' || { echo "$1 is less than $2" >&2 && false; }
}

@test "lenstrace: the G-buffer holds known values" {
    scene a.scene 'camera from 0 0 4 to 0 0 0 fov 90' 'sky color 0.5 0.5 0.5' \
        'material m plastic color 0.25 0.5 0.75 roughness 0.5 metalness 0.125' 'sphere at 0 0 9' \
        'quad u 4 0 0 v 0 4 0 material m'
    lenstrace a.scene --size 8x8 --spp 4 -o a.exr
    for pair in Z=4 N.Z=1 N.X=0 P.X=1.5 P.Y=1.5 P.Z=0 albedo.B=0.75 id=2 roughness=0.5 metalness=0.125 \
        motion.X=0 forward.Y=0 indirect.R=0 A=1; do
        near "$(exrvalue a.exr "${pair%=*}" 5,2)" "${pair#*=}" 1e-5
    done
    for pair in Z=1e10 id=0 N.Z=0 R=0.5 direct.R=0.5 A=1; do
        near "$(exrvalue a.exr "${pair%=*}" 0,0)" "${pair#*=}" 0
    done
}

@test "lenstrace: direct and indirect light sum to the colour" {
    lenstrace "$SCENES/hall.scene" --size 16x9 --spp 2 --float -o a.exr
    at_least "$(exrvalue a.exr indirect.G sum)" 1
    near "$(exrvalue a.exr G sum)" "$(awk "BEGIN { print $(exrvalue a.exr direct.G sum) + $(exrvalue a.exr indirect.G sum) }")" 0.001
}

@test "lenstrace: motion follows objects and the camera" {
    scene a.scene 'render width 8 height 8 samples 1 frames 1-3' 'camera from 0 0 4 to 0 0 0 fov 90' \
        'key frame 2' 'key frame 3 from 2 0 4 to 2 0 0' 'quad u 40 0 0 v 0 40 0' 'key frame 2 at 3 -1 0'
    lenstrace a.scene -o 'a.#.exr'
    near "$(exrvalue a.2.exr motion.X 4,4)" -3 1e-4
    near "$(exrvalue a.2.exr motion.Y 4,4)" -1 1e-4
    near "$(exrvalue a.2.exr forward.X 4,4)" -2 1e-4
    near "$(exrvalue a.1.exr forward.Y 4,4)" 1 1e-4
    near "$(exrvalue a.3.exr motion.X 4,4)" 2 1e-4
}

@test "lenstrace: the blur is as large as coc says, behind and in front of focus" {
    for depth in 8 1.2; do
        lamp_at $depth
        radius=$(lenstrace lamp.scene --pinhole --size 33x1 --spp 1 | coc | exrvalue - coc 16,0 | tr -d -)
        # The lamp's light spreads over the blur, so its level falls by the ratio of their areas.
        level=$(lenstrace lamp.scene --size 33x1 --spp 4096 | exrvalue - G 16,0)
        traced=$(awk "BEGIN { print 3 / sqrt(3.14159265 * $level) }")
        near "$(awk "BEGIN { print $traced / $radius }")" 1 0.02
    done
}

@test "lenstrace: a triangular aperture has a flat side to the right, and turns over in front of focus" {
    lamp_at 100
    lenstrace lamp.scene --blades 3 --spp 256 -o far.exr
    at_least "$(exrvalue far.exr G 9,16)" 0.01
    near "$(exrvalue far.exr G 23,16)" 0 0
    lamp_at 1
    lenstrace lamp.scene --blades 3 --spp 256 -o near.exr
    at_least "$(exrvalue near.exr G 23,16)" 0.01
    near "$(exrvalue near.exr G 9,16)" 0 0
    lenstrace lamp.scene --blades 3 --rotation 90 --spp 256 -o turned.exr
    at_least "$(exrvalue turned.exr G 16,9)" 0.01
    near "$(exrvalue turned.exr G 16,23)" 0 0
}

@test "lenstrace: a fringe blurs red wider than blue" {
    lamp_at 100
    lenstrace lamp.scene --fringe 0.5 --spp 256 -o a.exr
    at_least "$(exrvalue a.exr R 26,16)" 0.005
    near "$(exrvalue a.exr B 26,16)" 0 0
}

@test "lenstrace: both ways to give a lens agree" {
    scene a.scene 'render width 8 height 4 samples 1' 'camera from 0 0 2 to 0 0 0 fov 90 defocus 90'
    lenstrace a.scene -o a.exr
    near "$(exrvalue a.exr @pinholeFocalLength)" 9 1e-4
    near "$(exrvalue a.exr @aperture)" 0.00225 1e-7
    near "$(exrvalue a.exr @focus)" 2 0
    lenstrace a.scene --focal 85 --fstop 2 --focus 3 -o b.exr
    near "$(exrvalue b.exr @pinholeFocalLength)" 85 0
    near "$(exrvalue b.exr @aperture)" 2 0
    near "$(exrvalue b.exr @focus)" 3 0
}

@test "lenstrace: accumulated views converge to the lens's picture" {
    render() { lenstrace "$SCENES/spheres.scene" --size 16x9 --passes color "$@"; }
    render --spp 2048 --seed 1 -o lens.exr
    render --spp 8 --method accumulate -o few.exr
    render --spp 2048 --method accumulate -o many.exr
    at_least "$(psnr many.exr lens.exr)" 45
    at_least 40 "$(psnr few.exr lens.exr)"
}

@test "lenstrace: dofscatter brings the pinhole frame 5 dB closer to the lens frame" {
    render() { lenstrace "$SCENES/spheres.scene" --size 96x54 --spp 64 --passes color,depth "$@"; }
    render -o lens.exr
    render --pinhole --tee sharp.exr | coc | dofscatter -o blurred.exr
    at_least "$(psnr blurred.exr lens.exr)" "$(awk "BEGIN { print $(psnr sharp.exr lens.exr) + 5 }")"
    coc lens.exr -o twice.exr
    refused 1 "already defocused" dofscatter twice.exr
}

@test "lenstrace: among small lamps, dofscatter comes closer to the lens frame than dofgather" {
    lens=$ROOT/tests/quality/references/lamps-lens.7.exr
    lenstrace "$ROOT/tests/quality/lamps.scene" --pinhole --spp 64 --frames 7 --passes color,depth | coc >sharp.exr
    dofscatter sharp.exr -o scattered.exr
    dofgather sharp.exr -o gathered.exr
    echo "$(psnr scattered.exr "$lens") against $(psnr gathered.exr "$lens")"
    at_least "$(psnr scattered.exr "$lens")" "$(awk "BEGIN { print $(psnr gathered.exr "$lens") + 1.4 }")"
}

@test "lenstrace: an open shutter draws a lamp out along its path, and keeps its light" {
    # At a depth of 3.3, a centimetre is a pixel.
    lamp_at 3.3
    sed -i 's/at 0 0 -3.3/at -0.2 0 -3.3/; $a key frame 3 at 0.2 0 -3.3' lamp.scene
    streak() { read -r sum _ _ x _ rms _ < <(lenstrace lamp.scene --pinhole --spp 256 --frames 2 "$@" | exrmoments G); }
    streak --shutter 1
    near "$sum" 9 0.1
    near "$x" 16 0.05
    near "$rms" 5.92 0.06
    streak --shutter-angle 180 --shutter-phase open
    near "$x" 21 0.05
    lenstrace lamp.scene --spp 1 --shutter 1 >blurred.exr
    refused 1 "already motion blurred" motionblur blurred.exr
}

@test "lenstrace: noise changes with frame and seed, and not with threads" {
    render() { lenstrace "$SCENES/pawns.scene" --size 37x21 --spp 3 "$@"; }
    render --frames 1 --threads 1 -o one.exr
    render --frames 1 --threads 5 -o five.exr
    cmp one.exr five.exr
    render --frames 1 --seed 1 -o seeded.exr
    [ "$(exrvalue one.exr G sum)" != "$(exrvalue seeded.exr G sum)" ]
    lenstrace "$SCENES/spheres.scene" --size 8x8 --spp 1 --frames 1-2 -o 'still.#.exr'
    [ "$(exrvalue still.1.exr G sum)" != "$(exrvalue still.2.exr G sum)" ]
}

@test "lenstrace: meshes, maps and lights are found beside the scene, and watched" {
    mkdir shot
    scene shot/tile.obj 'v -1 0 -1' 'v -1 0 1' 'v 1 0 1' 'v 1 0 -1' 'f 1 2 3 4'
    scene shot/a.lights 'directional direction 0 0 -1 intensity 3.14159265'
    mkexr --size 16x8 R=2 G=2 B=2 >'shot/my sky.exr'
    scene shot/a.scene 'render width 2 height 2 samples 512' 'camera from 0 0 4 to 0 0 0 fov 10' \
        'mesh file tile.obj rotate 90 0 0 at 0 0 1 scale 2' 'lights a.lights' 'sky map "my sky.exr"'
    lenstrace shot/a.scene -o a.exr
    near "$(exrvalue a.exr G mean)" 2.4 0.02
    near "$(exrvalue a.exr Z 0,0)" 3 1e-5
    near "$(exrvalue a.exr N.Z 0,0)" 1 1e-5
    scene shot/a.lights 'directional direction 0 0 1'
    lenstrace shot/a.scene --skip-existing -o a.exr
    near "$(exrvalue a.exr G mean)" 1.6 0.02
    refused 1 "my sky.exr" lenstrace shot/a.scene -o 'shot/my sky.exr'
}

@test "lenstrace: a transparent sky still lights the scene" {
    scene a.scene 'render width 4 height 4 transparent' 'camera from 0 0 2 to 0 0 0 fov 90' sky 'quad u 3 0 0 v 0 2 0'
    lenstrace <a.scene >a.exr
    near "$(exrvalue a.exr A 0,1)" 0.5 0.001
    near "$(exrvalue a.exr G 0,1)" 0.4 0.001
    near "$(exrvalue a.exr G 0,0)" 0 0
}

@test "lenstrace: preview, passes and progress" {
    scene a.scene 'render width 1920 height 16 samples 100000' 'camera from 0 0 2 to 0 0 0'
    lenstrace a.scene --preview --passes depth,id --progress -o a.exr 2>log
    [[ $(exrvalue a.exr window) == *480*4* ]]
    [ "$(exrvalue a.exr channels | xargs)" = "Z id" ]
    grep -q 'Progress: 100%' log
}

@test "lenstrace: refusals" {
    scene bad.scene 'camera from 0 0 2 to 0 0 0' '' 'sphere radius big'
    refused 1 "bad.scene: line 3: 'big' is not a number" lenstrace bad.scene
    scene bad.obj 'v 0 0 0' 'f 1 2 3'
    scene mesh.scene 'mesh file bad.obj'
    refused 1 "mesh.scene: line 1: bad.obj: line 2:" lenstrace mesh.scene
    scene through.scene 'camera from 0 0 1 to 0 0 0' 'key frame 3 from 0 0 -1'
    refused 1 "in frame 2 the camera" lenstrace through.scene --frames 2
    refused 1 "absent.scene: cannot read" lenstrace absent.scene
    refused 1 "no camera" lenstrace </dev/null
    refused 1 "--max-memory" lenstrace "$SCENES/spheres.scene" --size 60000x60000 --max-memory 1G
    refused 2 "--spp" lenstrace bad.scene --spp 0
    refused 2 "whole numbers" lenstrace bad.scene --size 8.5x8
    refused 2 "keep one" lenstrace bad.scene --fov 20 --focal 50
    refused 2 "'beauty' is no pass" lenstrace bad.scene --passes color,beauty
}
