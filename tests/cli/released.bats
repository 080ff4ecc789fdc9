#!/usr/bin/env bats
# Files that users keep from a release. Those in tests/released/0.1.0 were written by that version's programs:
#   lenstrace drop.scene --pinhole --passes color,depth,normal,albedo | coc --keys pull.keys --tee radius.exr |
#       dofscatter --tee blurred.exr | tonemap -o picture.png
#   deferred --lights rig.lights radius.exr -o lit.exr

load common

OLD=$ROOT/tests/released/0.1.0

@test "0.1.0: frames open with their channels, history and steps" {
    exrprobe --quiet "$OLD/blurred.exr" -o copy.exr
    exrdiff copy.exr "$OLD/blurred.exr"
    [[ $(exrvalue copy.exr @postlens/history) == lenstrace*"coc --keys pull.keys"*dofscatter ]]
    refused 1 "already defocused" dofscatter "$OLD/blurred.exr"
    dofscatter "$OLD/radius.exr" | exrdiff --min-psnr 40 - "$OLD/blurred.exr"
    tonemap "$OLD/blurred.exr" -o picture.png
    exrdiff --max-abs 0.004 picture.png "$OLD/picture.png"
}

@test "0.1.0: key and light files mean what they did" {
    deferred --lights "$OLD/rig.lights" "$OLD/radius.exr" | exrdiff --min-psnr 60 - "$OLD/lit.exr"
    cp "$OLD/radius.exr" shot.2.exr
    coc --keys "$OLD/pull.keys" shot.#.exr | exrdiff --max-abs 0.0001 - shot.2.exr
}

@test "0.1.0: a scene file means what it did" {
    needs lenstrace
    lenstrace "$OLD/drop.scene" --pinhole | exrdiff --only color,Z,albedo --min-psnr 30 - "$OLD/radius.exr"
}
