#!/usr/bin/env bats
# shellcheck disable=SC2016 # the conditions are awk's
load ../common

# holds CONDITION <LINES: an awk condition is true of every line, and there are some.
holds() {
    awk "!($1) || \$1 ~ /n/ { print \"line \" NR \": \" \$0; bad = 1 } END { exit bad || !NR }"
}

# mover SIZE BOX X Y MKEXR_ARGUMENT...: the box lies in front of a still wall, and moves that far each frame.
mover() {
    mkexr --size "$1" "${@:5}" "Z=9@$2=3" "forward.X=0@$2=$3" "forward.Y=0@$2=$4" \
        "motion.X=0@$2=$((-$3))" "motion.Y=0@$2=$((-$4))"
}

@test "a point's streak has the right length and even brightness, at any speed" {
    for speed in 12 22 30 44 50 70 90 180 420; do
        length=$((speed / 2)) middle=$((speed * 3 / 20))
        mover 256x16 128,8,1,1 $speed 0 Y=0@128,8,1,1=$((length * 100)) | motionblur >out.exr
        exrmoments Y <out.exr | holds "(\$1 / $length - 100)^2 < 0.01 && (\$4 - 128)^2 + (\$5 - 8)^2 < 0.001"
        exrmoments Y <out.exr | holds "(\$6 * sqrt(12) - $length)^2 < (0.4 + 0.02 * $length)^2"
        exrmoments Y $((128 - middle)),8,$((2 * middle + 1)),1 <out.exr | holds '$2 > 95 && $3 < 105'
    done
}

@test "a slanting streak is even too" {
    mover 128x128 64,64,1,1 90 160 Y=0@64,64,1,1=8000 | motionblur >out.exr
    for row in {40..88..3}; do exrmoments Y "0,$row,128,1" <out.exr; done |
        holds '($1 - 100)^2 < 4^2 && ($4 - 64 - ($5 - 64) * 90 / 160)^2 < 0.1'
}

@test "the shutter's length and phase come from the options, or else from the header" {
    point() { mover 128x8 64,4,1,1 40 0 "$@" Y=0@64,4,1,1=100; }
    streak() { exrmoments Y | holds "(\$4 - 64 - $1)^2 < 0.01 && (\$6 * sqrt(12) - $2)^2 < 1"; }
    point | motionblur --shutter 1 | streak 0 40
    point | motionblur --shutter-angle 90 | streak 0 10
    point | motionblur --shutter-phase open | streak 10 20
    point | motionblur --shutter-phase close | streak -10 20
    stamp='Note=postlens: shutter=0.75 shutter_phase=open'
    point --attribute "$stamp" | motionblur | streak 15 30
    point --attribute "$stamp" | motionblur --shutter 0.25 --shutter-phase center | streak 0 10
    refused 2 "keep one" motionblur --shutter 1 --shutter-angle 90
}

@test "a path curves when both vectors are there, and is straight with one" {
    box=32,32,1,1
    ball=(--size 64x64 "Y=0@$box=100" "Z=9@$box=3" "motion.X=0@$box=-30" "motion.Y=0@$box=24")
    mkexr "${ball[@]}" forward.X=0@$box=30 forward.Y=0@$box=24 | motionblur --shutter 1 >curved.exr
    exrmoments Y 32,0,1,64 <curved.exr | holds '($5 - 32)^2 < 0.05'
    exrmoments Y 44,0,1,64 <curved.exr | holds '($5 - 32 - 24 * 0.4^2)^2 < 0.05'
    mkexr "${ball[@]}" | motionblur --shutter 1 | exrmoments Y 44,0,1,64 | holds '($5 - 32 + 24 * 0.4)^2 < 0.05'
}

@test "a still foreground stays sharp over a moving background" {
    post=60,0,5,32
    mkexr --size 128x32 R=0@$post=1 G=1@$post=0 B=noise@$post=0.25 Z=9@$post=3 motion.X=60@$post=0 motion.Y=0 |
        motionblur >out.exr
    exrmoments R <out.exr | holds '($1 - 160)^2 < 1e-4'
    exrmoments B $post <out.exr | holds '$2 == 0.25 && $3 == 0.25'
    exrmoments G 0,0,60,32 <out.exr | holds '$2 > 0.9999'
    exrmoments B 20,0,20,32 <out.exr | holds '$3 - $2 < 0.4'
}

@test "a still background stays sharp under a moving foreground, which fades evenly" {
    box=44,0,40,16
    mover 128x16 $box 40 0 R=0@$box=1 G=0@88,0,1,16=1 B=0 | motionblur >out.exr
    for x in 38 41 44 47 50; do near "$(exrvalue out.exr R $x,8)" "$(((x - 34) * 50 + 25))e-3" 0.01; done
    near "$(exrvalue out.exr G 88,8)" 0.725 0.01
    near "$(exrvalue out.exr G sum)" "$((16 * 725))e-3" 0.2
}

@test "nearer things hide farther ones at each moment" {
    # Two bars cross. Blurring them apart and compositing would dim the far one everywhere alike.
    near=40,0,8,8 far=56,0,8,8
    mkexr --size 104x8 R=0@$near=1 G=0@$far=1 B=0 Z=9@$near=2@$far=4 forward.X=0@$near=32@$far=-32 forward.Y=0 |
        motionblur --shutter 0.5 --shutter-phase open >out.exr
    near "$(exrvalue out.exr R sum)" 64 0.5
    near "$(exrvalue out.exr G sum)" 48 1.5
    exrmoments G 51,0,2,8 <out.exr | holds '$3 < 0.1'
}

@test "an antialiased edge leaves no fringe, whether or not its vector is averaged" {
    box=50,0,20,16 rim=49,0,1,16
    for vector in 0 24; do
        mkexr --size 128x16 R=0@$box=8@$rim=2.4 G=1@$box=0@$rim=0.7 B=0 Z=9@$box=3 \
            forward.X=0@$box=80@$rim=$vector forward.Y=0 | motionblur >out.exr
        near "$(exrvalue out.exr R 49,8)" "$(exrvalue out.exr R 51,8)" 0.25
        exrmoments R <out.exr | holds '($1 / 16 - 162.4)^2 < 0.1'
        exrmoments G 47,0,5,16 <out.exr | holds '$3 - $2 < 0.08'
    done
}

@test "a wheel blurs in arcs" {
    needs lenstrace
    printf '%s\n' 'render width 96 height 96 depth 1' 'camera from 0 0 10 to 0 0 0 fov 12' \
        'material dot emissive color 1 1 1' 'material disc diffuse color 0 0 0' \
        'quad u 1.9 0 0 v 0 1.9 0 material disc' 'key frame 3 rotate 0 0 140' 'mesh file dot.obj material dot' \
        'key frame 3 rotate 0 0 140' >wheel.scene
    printf '%s\n' 'v 0.6 -0.04 0.01' 'v 0.68 -0.04 0.01' 'v 0.68 0.04 0.01' 'v 0.6 0.04 0.01' 'f 1 2 3 4' >dot.obj
    lenstrace wheel.scene --frames 2 --spp 16 --passes color,depth,motion,forward-motion | motionblur --shutter 1 >out.exr
    lenstrace wheel.scene --frames 2 --spp 64 --shutter 1 --passes color >true.exr
    # An arc's centre of light lies 1.8 pixels nearer the hub than a straight streak's.
    paste <(exrmoments G <out.exr) <(exrmoments G <true.exr) |
        holds '($1 / $8 - 1)^2 < 0.04^2 && ($4 - $11)^2 + ($5 - $12)^2 < 0.3^2 && ($6 / $13 - 1)^2 < 0.03^2'
}

@test "wheels that roll on the ground beside a cart stay whole" {
    needs lenstrace
    awk 'BEGIN { for (i = 0; i < 48; i++) print "v", 0.4 * cos(i * 0.261799), 0.4 * sin(i * 0.261799), i < 24 ? 0.1 : -0.1
        for (i = 1; i <= 24; i++) { face = face " " i; print "f", i, i % 24 + 1, i % 24 + 25, i + 24 }
        print "f" face }' >wheel.obj
    printf '%s\n' 'render width 192 height 96 depth 1' 'camera from 4.5 1.6 5 to 0 0.5 0 focal 45 fstop 0.15 focus 5.5' \
        'key frame 3 from 4.9 1.6 5 to 0.6 0.5 0' 'material ground emissive color 0.5 0.4 0.3' \
        'material tyre emissive color 0.03 0.03 0.03' 'material body emissive color 0.85 0.6 0.05' \
        'box at 0 -0.1 0 size 40 0.2 40 material ground' \
        'box at -0.4 0.7 -0.6 size 4.4 0.6 1 material body' 'key frame 3 at 0.4 0.7 -0.6' \
        'mesh file wheel.obj at -2 0.4 0.05 material tyre' 'key frame 3 at -1.2 0.4 0.05 rotate 0 0 -115' \
        'repeat count 3 step 1.6 0 0' >cart.scene
    lenstrace cart.scene --pinhole --frames 1-3 --spp 16 --passes color,depth,motion,forward-motion -o 'sharp.#.exr'
    lenstrace cart.scene --pinhole --frames 2 --spp 64 --shutter 0.5 --passes color >true.exr
    motionblur 'sharp.#.exr' --frames 2 | exrdiff --only color --min-psnr 33 - true.exr
    lenstrace cart.scene --frames 2 --spp 64 --shutter 0.5 --passes color >true.exr
    coc 'sharp.#.exr' --frames 2 --preroll 1 | dofscatter | motionblur | exrdiff --only color --min-psnr 33 - true.exr
}

@test "a frame with no motion comes back bit for bit" {
    mkexr --size 70x50 R:half=noise G=noise@3,3,1,1=nan B=noise A=noise Z=noise motion.{X,Y}=0 >still.1.exr
    cp still.1.exr still.2.exr
    motionblur 'still.#.exr' -o 'out.#.exr' 2>said
    [ ! -s said ]
    exrdiff out.2.exr still.2.exr
    motionblur still.1.exr 2>said | exrdiff - still.1.exr
    grep -q "all 0" said
    mover 200x40 9,9,9,9 20 0 R=noise G=noise B=noise >moving.exr
    motionblur --shutter 0 moving.exr | exrdiff - moving.exr
    [ "$(motionblur moving.exr | exrmoments G 40,0,160,40)" = "$(exrmoments G 40,0,160,40 <moving.exr)" ]
}

@test "missing and empty vectors are errors" {
    mkexr R=1 G=1 B=1 Z=2 >bare.exr
    refused 1 "no motion vectors" motionblur bare.exr
    for frame in 1 2; do mkexr R=1 G=1 B=1 Z=9@$((frame * 8)),9,20,20=2 motion.{X,Y}=0 >empty.$frame.exr; done
    refused 1 "vectors are empty" motionblur 'empty.#.exr'
    mover 32x32 9,9,9,9 8 0 Y=1 | motionblur >once.exr
    refused 1 "already motion blurred" motionblur once.exr
}

@test "a flat picture stays flat under any vectors, at any size, and bad values do not spread" {
    for size in 1x1 2x67 67x1 131x75; do
        mkexr --size $size R=1 G=1@0,0,1,1=nan B=1 A=1 Z=noise@9,9,9,9=nan@30,0,9,50=0 \
            motion.X=noise@3,0,9,50=-70@20,9,40,3=1e30@50,20,30,30=nan@90,0,1,70=9000 motion.Y=noise@40,0,20,70=33 >in.exr
        motionblur --shutter 4 in.exr >out.exr 2>said
        exrmoments R <out.exr | holds '$2 > 0.9995 && $3 < 1.0005'
        exrmoments A <out.exr | holds '$2 > 0.9995 && $3 <= 1'
        exrmoments G <out.exr | holds '$2 >= 0 && $3 < 1.0005'
    done
}

@test "a cutout keeps its alpha, its window grows, and overscan streaks in" {
    mkexr --size 64x64 --data 28,28,8,8 R=1 G=0 B=0 A=1 Z=5 forward.X=40 forward.Y=20 | motionblur >out.exr 2>said
    exrmoments A <out.exr | holds '($1 - 64)^2 < 0.05 && $3 < 0.45 && ($4 - 31.5)^2 < 0.01'
    near "$(exrvalue out.exr R sum)" "$(exrvalue out.exr A sum)" 0.001
    mkexr --size 32x16 --data -20,0,72,16 Y=0@-4,8,1,1=200 Z=5 forward.X=40 forward.Y=0 | motionblur >out.exr
    [ "$(exrvalue out.exr window)" = -20,0,72,16 ]
    near "$(exrvalue out.exr Y 1,8)" 10 0.5
}

# shot: a red bar passes a wall with a green mark, which it hides in frame 2. A pass and an id go with each.
shot() {
    for frame in 1 2 3; do
        box=$((frame * 40 - 28)),8,24,16 mark=54,12,3,8
        mover 128x32 $box 40 0 R=0@$box=1 G=0@$mark=1@$box=0 B=0 \
            direct.R=0@$box=0.25 direct.G=0@$mark=0.5@$box=0 direct.B=0 \
            Crypto00.R=1.5@$mark=2.5@$box=3.5 Crypto00.G=1 Crypto00.{B,A}=0 >in.$frame.exr
    done
}

@test "what a moving thing hides comes from the neighbouring frames, in passes and Cryptomatte too" {
    shot
    motionblur --aov direct,Crypto 'in.#.exr' -o 'out.#.exr'
    near "$(exrvalue out.2.exr G 55,15)" 0.325 0.01
    near "$(exrvalue out.2.exr direct.G 55,15)" 0.1625 0.005
    near "$(exrvalue out.2.exr direct.R 55,15)" 0.169 0.003
    [ "$(exrvalue out.2.exr Crypto00.R 55,15) $(exrvalue out.2.exr Crypto00.B 55,15)" = "3.5 2.5" ]
    near "$(exrvalue out.2.exr Crypto00.A 55,15)" 0.325 0.01
    near "$(motionblur in.2.exr 2>said | exrvalue - G 55,15)" 0 0
    grep -q "stay sharp" said
}

@test "on twos, the neighbours are twice as far along the vectors" {
    for frame in 1 3 5; do
        box=$((frame * 20 - 8)),8,24,16 mark=54,12,3,8
        mover 128x32 $box 20 0 R=0@$box=1 G=0@$mark=1@$box=0 B=0 >in.$frame.exr
    done
    motionblur --shutter 1 'in.#.exr' -o 'out.#.exr' 2>said
    [ ! -s said ]
    near "$(exrvalue out.3.exr G 55,15)" 0.325 0.01
    motionblur --shutter 1 'in.#.exr' --frames 3 | exrdiff - out.3.exr
}

@test "chunks, pipes and threads give the same pixels, and instruction sets next to the same" {
    shot
    motionblur --aov all --threads 1 'in.#.exr' -o 'whole.#.exr'
    motionblur --aov all --threads 3 'in.#.exr' --frames 2 -o 'chunk.#.exr'
    exrdiff chunk.2.exr whole.2.exr
    cat in.?.exr | motionblur --aov all | exrdiff - 'whole.#.exr'
    POSTLENS_SIMD=baseline motionblur --aov all 'in.#.exr' | exrdiff --only color --max-abs 0.001 - 'whole.#.exr'
}

@test "each stereo view moves by its own vectors" {
    needs exrmultiview
    mover 96x8 48,4,1,1 40 0 {R,G,B}=0@48,4,1,1=100 >left.exr
    mover 96x8 40,4,1,1 80 0 {R,G,B}=0@40,4,1,1=100 >right.exr
    exrmultiview -z zip left left.exr right right.exr both.exr
    motionblur both.exr >out.exr
    near "$(exrvalue out.exr G 48,4)" 5 0.2
    near "$(exrvalue out.exr right.G 40,4)" 2.5 0.1
}

@test "vectors in another convention are found out" {
    needs lenstrace
    lenstrace "$ROOT/tests/quality/race.scene" --pinhole --spp 4 --frames 6-8 --passes color,depth,motion,forward-motion -o 'in.#.exr'
    motionblur 'in.#.exr' -o 'right.#.exr'
    motionblur --motion-scale -2 'in.#.exr' -o 'mended.#.exr' 2>said
    grep -q -- "--motion-scale 1,1" said
    exrdiff --only color --min-psnr 50 'mended.#.exr' 'right.#.exr'
}

@test "a sky without vectors follows the camera, and not a lone thing that flies past" {
    ground=0,24,192,40
    for frame in 1 2; do
        mkexr --size 192x64 "Y=0@$((frame * 20 + 40)),10,4,4=100" Z=0@$ground=20@0,40,192,24=10@0,52,192,12=5 \
            forward.X=0@$ground=22@0,40,192,24=24@0,52,192,12=28 forward.Y=0 >pan.$frame.exr
    done
    motionblur pan.1.exr | exrmoments Y | holds '($6^2 - 2.5 - 10^2 / 12)^2 < 1'
    motionblur 'pan.#.exr' | exrmoments Y | holds '($6^2 - 2.5 - 10^2 / 12)^2 < 1'
    mkexr --size 192x64 Y=0@20,10,4,4=100 Z=0@90,20,30,30=5 forward.X=0@90,20,30,30=20 forward.Y=0 |
        motionblur | exrmoments Y | holds '$3 == 100 && ($6^2 - 2.5)^2 < 0.001'
}

@test "a thing that is out of focus streaks with its whole blur" {
    box=95,31,2,2
    mover 192x64 $box 160 0 {R,G,B}=0.1@$box=2000 coc=0@$box=-12 | dofscatter | motionblur >out.exr
    # The disc spreads along 80 pixels, so each column holds an eightieth of the light.
    for x in 72 84 90 96 108 120; do exrmoments G "$x,0,1,64" <out.exr; done | holds '($1 - 106.4)^2 < 3^2'
    near "$(exrvalue out.exr G 96,40)" "$(exrvalue out.exr G 120,40)" 0.2
}
