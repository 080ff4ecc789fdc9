#!/usr/bin/env bats
# Pictures against traced references. tests/quality/floors.txt has the floors.
load common

holds_floors() {
    needs lenstrace
    BUILD=$BUILD "$ROOT/scripts/quality" "$1"
}

@test "quality: every defocus method holds its floors" {
    holds_floors ' (lens|deep) '
}

@test "quality: every svgf preset holds its floors, for error and for flicker" {
    holds_floors 'spp '
}

@test "quality: motionblur holds its floors, alone and after the lens" {
    holds_floors motionblur
}
