#!/usr/bin/env bats
load ../common

sample() {
    mkexr --size 8x4 --data -1,0,6,4 --attribute nominalFocalLength=50 "$@" \
        R:half=0.5@2,1,1,1=nan G=0.5@3,2,2,1=inf B=-1 Z=0@0,0,2,2=3@2,0,1,1=7 id:uint=20000000
}

@test "the report has windows, ranges, bad pixels, roles, the lens and history" {
    sample | coc --fstop 2 --focus 3 | exrprobe --at 2,0 >report.txt
    grep -F "data window: 6x4 at -1,0" report.txt
    grep -F "R  type half  value 0.5  min 0.5  max 0.5  mean 0.5  nan 1  first bad 2, 1" report.txt
    grep -F "infinite 2  first bad 3, 2" report.txt
    grep -F "id  type uint  value 20000000" report.txt
    grep -Fx "bad values: 3" report.txt
    grep -F "depth: Z  type planar  min 3  max 7  sky pixels 19" report.txt
    grep -F "focal: 50" report.txt
    grep -F "coc --fstop 2 --focus 3" report.txt
}

@test "JSON is one object a line, whatever the names hold" {
    needs python3
    { sample && sample --attribute $'note=a\n"b"\xff' $'x"\\\e[1m=nan'; } | exrprobe --json --attributes --at 7,0 >report.json
    python3 -c '
import json
first, second = (json.loads(line, parse_constant=exit) for line in open("report.json", encoding="utf-8"))
assert first["roles"]["depth"]["max"] == 7 and first["lens"]["focal"] == 50 and first["lens"]["fstop"] is None
assert first["parts"][0]["channels"][0]["value"] is None
assert "x\"\\\x1b[1m" in [channel["name"] for channel in second["parts"][0]["channels"]]'
}

@test "ambiguous roles are reported and not fatal" {
    mkexr a.Combined.{R,G,B}=1 b.Combined.{R,G,B}=1 {a,b}.Depth.Z=1 >in.exr
    [ "$(exrprobe in.exr | grep -c 'equally good')" = 1 ]
    exrprobe --layer b in.exr | grep -F "depth: b.Depth.Z"
    refused 1 "outside the frame" exrprobe --at 64,0 in.exr
}

@test "-o copies frames unchanged, and keeps the report out of a pipe" {
    sample >in.exr
    exrprobe in.exr -o - 2>report.txt >piped.exr
    cmp in.exr piped.exr
    grep -F "depth: Z" report.txt
    exrprobe in.exr -o copy.exr | grep -F "depth: Z"
    exrprobe --quiet --compression none copy.exr -o back.exr >report.txt
    cmp in.exr back.exr
    [ ! -s report.txt ]
}
