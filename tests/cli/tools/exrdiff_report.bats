#!/usr/bin/env bats
load ../common

@test "exrdiff: a run that stops replaces the last run's page and table" {
    mkexr --size 8x8 Y=1 >a.exr
    for mistake in 'a.exr absent.exr' '--max-flip=5 a.exr a.exr' '--only Z a.exr a.exr' '--heatmap=x a.exr a.exr' a.exr; do
        exrdiff --report out --csv out.csv a.exr a.exr
        grep -q '1 of 1 frame passed' out/index.html
        read -ra words <<<"$mistake"
        refused 2 "" exrdiff --report out --csv out.csv "${words[@]}"
        grep -q 'did not finish' out/index.html
        [ "$(wc -l <out.csv)" = 1 ]
    done
    refused 2 "" exrdiff --min-psnr high --report out a.exr a.exr
    [ ! -e out/index.html ]
    echo mine >out/index.html
    refused 2 "" exrdiff --report=out a.exr a.exr a.exr
    [ "$(cat out/index.html)" = mine ]
}

@test "exrdiff: the report works in a browser" {
    needs chromium && needs python3
    name='<img src=x onerror=document.title=1><!--<script>"&amp;'
    frame=0
    # The last has the least FLIP of those that differ, and the largest error.
    for value in 0.5 0.75 0.6 0.5@3,3,1,1=9; do
        frame=$((frame + 1))
        mkexr --size 64x36 {R,G,B}=$value >"$name.$frame.exr"
        mkexr --size 64x36 {R,G,B}=0.5 >"reference.$frame.exr"
    done
    run exrdiff --max-abs 0.2 --report shot --report-frames 2 "$name.#.exr" 'reference.#.exr'

    mkexr --size 1920x1080 Y=0.5 >good.exr
    mkexr --size 1920x1080 Y=0.5@1501,803,1,1=0.502 >bad.exr
    run exrdiff --report large bad.exr good.exr

    mkdir -p {new,old}/sub
    mkexr --size 64x36 {R,G,B}=0.5 Z=10@0,0,9,9=100@9,9,9,9=1000@30,0,9,9=1e10 >new/depth.exr
    mkexr --size 64x36 {R,G,B}=0.5 Z=10 >old/depth.exr
    tee {new,old}/'sub/100% #é.exr' <old/depth.exr >/dev/null
    run exrdiff --report suite new old

    run exrdiff --report stopped good.exr absent.exr
    timeout 120 python3 -B "$ROOT/tests/browser/report.py"
}
