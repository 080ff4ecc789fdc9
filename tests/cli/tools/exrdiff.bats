#!/usr/bin/env bats
load ../common

LOOSE=(--max-abs 1e30 --min-psnr 0 --max-flip 1 --outliers 99%)

# rgb FILE VALUE [ARGUMENT]...: a 16x16 frame, with more arguments for mkexr.
rgb() {
    mkexr --size 16x16 "${@:3}" "R=$2" "G=$2" "B=$2" >"$1"
}

# shot NAME VALUE...: frames 1, 2, ... of NAME.####.exr.
shot() {
    local name=$1 frame=0 value
    for value in "${@:2}"; do
        rgb "$name.000$((++frame)).exr" "$value"
    done
}

# score KEY ARGUMENT...: that top-level value, for each frame.
score() {
    { exrdiff --json "${@:2}" || true; } | sed -E "s/,\"failures\".*//; s/.*\"$1\":([^,]*).*/\1/"
}

# differs TEXT ARGUMENT...: status 1, with TEXT in the output.
differs() {
    local code=0 said
    said=$(exrdiff "${@:2}") || code=$?
    if [ "$code" -ne 1 ] || [[ $said != *"$1"* ]]; then
        echo "exrdiff ${*:2}: status $code, said: $said" >&2
        return 1
    fi
}

# never_passes TEXT A B
never_passes() {
    differs "$1" "${LOOSE[@]}" "$2" "$3" && differs "$1" "${LOOSE[@]}" "$3" "$2" && [ "$(score psnr "$2" "$3")" != null ]
}

@test "exrdiff: equal frames pass, and any difference fails" {
    rgb a.exr 0.5
    rgb b.exr 0.5@15,15,1,1=0.5000001
    [ "$(exrdiff a.exr a.exr)" = "PASS: equal" ]
    [ "$(score psnr a.exr a.exr) $(score ssim a.exr a.exr) $(score flip a.exr a.exr)" = "null 1 0" ]
    differs "1 pixel differs, in R, G, B" a.exr b.exr
    for limit in max-abs=0 max-mean=0 max-rmse=0 max-rel-mse=0 min-ssim=1 max-flip=0; do
        differs FAIL "--$limit" a.exr b.exr
    done
}

@test "exrdiff: plain measures have their known values" {
    rgb a.exr 0.5@0,0,4,16=1
    rgb b.exr 0.5
    near "$(score max_abs a.exr b.exr)" 0.5 0
    near "$(score mean_abs a.exr b.exr)" 0.125 0
    near "$(score rmse a.exr b.exr)" 0.25 0
    near "$(score rel_mse a.exr b.exr)" 0.240385 1e-5
    near "$(score psnr a.exr b.exr)" 24.232 0.002
    near "$(score psnr --range ldr a.exr b.exr)" 12.0412 0.001
    exrdiff --max-abs 0.5 --max-mean 0.13 --max-rmse 0.26 --max-rel-mse 0.25 --min-psnr 24 a.exr b.exr
    for limit in max-abs=0.49 max-mean=0.12 max-rmse=0.24 max-rel-mse=0.24 min-psnr=25 min-ssim=0.99 max-flip=0.01; do
        differs FAIL "--$limit" a.exr b.exr
    done
}

@test "exrdiff: FLIP matches NVIDIA's tool within 0.5%" {
    needs_shared
    for kind in png:0.081757 exr:0.127608; do
        wanted=${kind#*:}
        near "$(score flip "$SHARED"/compare/{test,reference}."${kind%:*}")" "$wanted" 0.0004
    done
    near "$(score psnr "$SHARED"/compare/{test,reference}.png)" 29.899 0.001
    near "$(score max_abs "$SHARED"/compare/{test,reference}.png)" 0.486275 1e-6
    near "$(score max_abs "$SHARED"/compare/{test,reference}.exr)" 1.198242 1e-6
}

@test "exrdiff: NaN against a number never passes, and infinity equals infinity" {
    rgb good.exr 0.5
    for bad in nan inf -inf; do
        rgb "has$bad.exr" "0.5@3,3,1,1=$bad"
        never_passes "NaN or infinity" "has$bad.exr" good.exr
    done
    never_passes "NaN or infinity" hasinf.exr has-inf.exr
    [ "$(score max_abs hasnan.exr good.exr) $(score psnr hasnan.exr good.exr)" = '"Infinity" 0' ]
    exrdiff hasinf.exr hasinf.exr
    rgb brighter.exr 0.6@3,3,1,1=inf
    near "$(score max_abs brighter.exr hasinf.exr)" 0.1 1e-6
}

@test "exrdiff: unequal sizes, windows, channels and headers never pass" {
    rgb a.exr 0
    rgb large.exr 0 --size 16x17
    rgb tight.exr 0 --data 2,2,8,8
    rgb depth.exr 0 Z=0
    rgb wide.exr 0 --attribute pixelAspectRatio=2.0
    rgb aces.exr 0 --attribute colorInteropID=lin_ap1_scene
    mkexr --size 16x16 Y=0 >grey.exr
    never_passes "display window" a.exr large.exr
    never_passes "data window" a.exr tight.exr
    never_passes "lacks Z" a.exr depth.exr
    never_passes "lacks Y" a.exr grey.exr
    never_passes "pixel aspect" a.exr wide.exr
    never_passes "primaries" a.exr aces.exr
}

@test "exrdiff: --pad-windows pairs pixels by coordinate, overscan included" {
    rgb full.exr 0@2,2,8,8=1
    rgb tight.exr 1 --data 2,2,8,8
    rgb over.exr 0@2,2,8,8=1@-2,-2,1,1=1 --data -2,-2,20,20
    exrdiff --pad-windows full.exr tight.exr
    differs "1 pixel differs" --pad-windows over.exr tight.exr
    rgb far.exr 1 --data 1000000,0,1,1
    refused 2 "over the limit" exrdiff --pad-windows far.exr tight.exr
}

@test "exrdiff: a mostly or wholly black reference still has a FLIP" {
    rgb reference.exr 0@4,4,1,1=1 --size 8x8
    rgb test.exr 0@4,4,1,1=0.5 --size 8x8
    rgb black.exr 0 --size 8x8
    near "$(score max_abs test.exr reference.exr)" 0.5 0
    near "$(score flip test.exr reference.exr)" 0.05 0.04
    near "$(score flip test.exr black.exr)" 0.2 0.15
    rgb lamp.exr 0@0,0,1,1=5000 --size 64x64
    rgb haze.exr 0.2@0,0,1,1=5000 --size 64x64
    near "$(score flip haze.exr lamp.exr)" 0.9 0.1
}

@test "exrdiff: every threshold sees errors that a display would hide" {
    local passes=(Z=100 N.X=-1 id:uint=1000 Crypto00.R=1e-20 A=1 R=-1 G=1000 B=0) bad
    mkexr --size 16x16 "${passes[@]}" >good.exr
    for bad in Z=200 N.X=-0.5 id:uint=1001 Crypto00.R=1e-30 A=0.5 R=-2000 G=4000; do
        mkexr --size 16x16 "${passes[@]/#${bad%=*}=*/$bad}" >bad.exr
        for limit in max-abs=0.1 min-psnr=30 max-flip=0.05 min-ssim=0.999; do
            differs "${bad%%[:=]*}" "--$limit" bad.exr good.exr
        done
    done
}

@test "exrdiff: colour is matched by role, and half equals float" {
    rgb plain.exr 0.5
    mkexr --size 16x16 View.Combined.{R,G,B}:half=0.5 View.Depth.Z=3 View.Normal.Z=1 >layered.exr
    exrdiff --only color plain.exr layered.exr
    exrdiff --ignore Depth --ignore 'Norm*' layered.exr plain.exr
    differs "lacks View.Normal.Z" --ignore Z,Depth.Z layered.exr plain.exr
    refused 2 "'Dpeth'" exrdiff --only color,Dpeth plain.exr layered.exr
    refused 2 "no channel is left" exrdiff --ignore '*' plain.exr layered.exr
}

@test "exrdiff: parts are matched by name, in any order" {
    needs oiiotool
    rgb one.exr 1
    rgb two.exr 2
    parts() {
        oiiotool "$2.exr" --attrib oiio:subimagename "$3" "$4.exr" --attrib oiio:subimagename "$5" --siappend -o "$1"
    }
    parts a.exr one key two fill
    parts reordered.exr two fill one key
    parts swapped.exr two key one fill
    exrdiff a.exr reordered.exr
    differs "fill.R" a.exr swapped.exr
}

@test "exrdiff: a stereo frame is the same in one part or many" {
    needs_shared
    exrdiff --pad-windows "$SHARED"/exr/Beachball/{multipart,singlepart}.0001.exr
}

@test "exrdiff: tolerances for layers, and outliers" {
    rgb a.exr 0.5 Z=10
    rgb b.exr 0.5@0,0,2,1=0.6 Z=10.5@5,5,1,1=20
    differs "3 pixels differ" --tolerance Z=0.5 a.exr b.exr
    exrdiff --tolerance Z=0.5 --outliers 3 a.exr b.exr
    differs "allows 2" --tolerance Z=0.5 --outliers 1% a.exr b.exr
    exrdiff --max-abs 0.2 --tolerance Z:min-psnr=20,max-mean=0.6 a.exr b.exr
    differs "in R, G, B" --max-abs 100 --tolerance color=0.01 a.exr b.exr
    refused 2 "'z'" exrdiff --max-abs 100 --tolerance z=0.01 a.exr b.exr
}

@test "exrdiff: the worst frame decides, and frame sets must be equal" {
    shot a 0.5 0.5 0.5
    shot b 0.5 0.7 0.5
    differs "1 of 3 frames failed" --min-psnr 40 'a.####.exr' 'b.####.exr'
    exrdiff --frames 1,3 'a.####.exr' 'b.####.exr'
    cat a.*.exr | exrdiff - 'a.####.exr'
    cat a.000[12].exr | differs "the test lacks frame 3" - 'a.####.exr'
    exrdiff a.0001.exr a.0003.exr
    mv b.0002.exr b.0004.exr
    differs "the test lacks frame 2" "${LOOSE[@]}" 'b.####.exr' 'a.####.exr'
    differs "the reference lacks frame 4" "${LOOSE[@]}" 'b.####.exr' 'a.####.exr'
    differs "lacks frame" a.0001.exr 'a.####.exr'
    refused 2 "0002" exrdiff --frames 1-3 'b.####.exr' 'a.####.exr'
}

@test "exrdiff: flicker is the change in the error" {
    shot reference 0.2 0.4 0.6
    shot test 0.3 0.5 0.6
    mapfile -t flicker < <(score flicker --range ldr 'test.####.exr' 'reference.####.exr')
    [ "${flicker[0]}" = null ]
    near "${flicker[1]}" 0 1e-6
    near "${flicker[2]}" 0.1 1e-6
    differs "test.0003.exr: R: flicker" --range ldr --max-abs 1 --max-flicker 0.05 'test.####.exr' 'reference.####.exr'
}

@test "exrdiff: trouble is status 2, and leaves no earlier pass behind" {
    rgb a.exr noise
    head -c 500 a.exr >short.exr
    exrdiff --junit result.xml a.exr a.exr
    grep -q 'failures="0" errors="0"' result.xml
    refused 2 short.exr exrdiff --junit result.xml short.exr a.exr
    grep -q 'errors="1"' result.xml
    refused 2 absent.exr exrdiff a.exr absent.exr
    refused 2 "standard input" exrdiff - a.exr </dev/null
    refused 2 "standard output" bash -c 'exrdiff a.exr a.exr >/dev/full'
    refused 2 "two inputs" exrdiff a.exr
    refused 2 "only one" exrdiff - -
    for bad in --max-abs=-1 --max-abs=nan --max-flip=5 --max-flicker=0.1 --outliers=100% --outliers=0.5 \
        --tolerance=R --tolerance=R=nan --tolerance=R:psnr=3 --tolerance=R:min-psnr= --heatmap=x.exr; do
        refused 2 "" exrdiff "$bad" a.exr a.exr
    done
}

@test "exrdiff: the heat map shows errors in any layer, and never replaces an input" {
    rgb a.exr 0.5 --size 64x16 A=1
    rgb b.exr 0.5@60,8,1,1=nan --size 64x16 A=1@0,0,16,16=0
    differs FAIL --heatmap heat.png a.exr b.exr
    near "$(exrvalue heat.png R 4,8)" 1 0.01
    near "$(exrvalue heat.png R 40,8)" 0 0
    [ "$(exrvalue heat.png R 60,8) $(exrvalue heat.png B 60,8)" = "0 1" ]
    exrdiff heat.png heat.png
    refused 2 "also an input" exrdiff --heatmap ./heat.png heat.png heat.png
    shot s 1 2
    refused 2 "also an input" exrdiff --csv s.0002.exr 's.####.exr' 's.####.exr'
    refused 2 "####" exrdiff --heatmap heat.png 's.####.exr' 's.####.exr'
    exrdiff --heatmap 'heat.####.png' 's.####.exr' 's.####.exr'
    near "$(exrvalue heat.0002.png R max)" 0 0
}

@test "exrdiff: scores do not depend on the thread count" {
    rgb a.exr noise --size 300x150
    rgb b.exr 0.5@9,9,9,9=9 --size 300x150
    [ "$(exrdiff --json --threads 1 a.exr b.exr)" = "$(exrdiff --json --threads 3 a.exr b.exr)" ]
}

@test "exrdiff: odd names stay text in JSON, CSV and XML" {
    needs python3
    name=$'=1+1,"<a>&\n\xe9.exr'
    rgb a.exr 0.5 '</x>.Y=1'
    rgb "$name" nan '</x>.Y=2'
    differs '"pass":false' --json --csv out.csv --junit out.xml "$name" a.exr
    exrdiff --json "$name" a.exr >out.json || true
    python3 - <<'END'
import csv, json, xml.etree.ElementTree as xml
frame = json.load(open("out.json", encoding="utf-8"), parse_constant=exit)
assert frame["test"] == '=1+1,"<a>&\n\\xE9.exr' and frame["channels"][3]["name"] == "</x>.Y"
(row,) = csv.DictReader(open("out.csv", encoding="utf-8"))
assert row["test"] == '\'=1+1,"<a>&\\x0A\\xE9.exr' and row["pass"] == "false"
assert "</x>.Y" in xml.parse("out.xml").find(".//failure").text
END
}
