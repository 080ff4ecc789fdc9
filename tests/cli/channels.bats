#!/usr/bin/env bats
# Channels that a job has no use for: parts that stay packed, pixels that never travel, --keep and --drop.

load common
load frames

LENS=(--focal 50 --fstop 0.5 --focus 0.5)

# layers [--part]: a frame as Blender writes it, in one part or in one for each pass.
layers() {
    local words=() layer parts=()
    for layer in Combined.{R,G,B,A} Depth.Z 'Denoising Albedo.'{R,G,B} Vector.{X,Y,Z,W} CryptoObject0{0,1}.{r,g,b,a} \
        Emit.{R,G,B}; do
        [[ -z ${1:-} || ${parts[*]} == *"${layer%.*}"* ]] || words+=(--part "${layer%.*}")
        parts+=("${layer%.*}")
        case $layer in
        Depth.Z) words+=("View.$layer=2@0,0,20,20=0.3") ;;
        Vector.*) words+=("View.$layer=1") ;;
        *) words+=("View.$layer:half=0.25@8,0,40,40=noise") ;;
        esac
    done
    mkexr --size 96x40 --attribute owner=me --attribute cryptomatte/abc1234/name=View.CryptoObject \
        --attribute 'cryptomatte/abc1234/manifest={}' "${words[@]}"
}

# The last part's last chunk.
damage() {
    overwrite "$1" $(($(stat -c %s "$1") - 30)) 'damaged!'
}

# Starts a stage when those after it have surely said what they need.
late() {
    sleep 0.15
    "$@"
}

channels() {
    exrvalue "${1:--}" channels
}

# has_end_of FILE OTHER: the file's last bytes are among the other's.
has_end_of() {
    local end
    end=$(tail -c 200 "$1" | od -An -v -tx1 | tr -d '\n')
    [[ $end && $(od -An -v -tx1 "$2" | tr -d '\n') == *"$end"* ]]
}

@test "channels: an untouched part keeps its very chunks from file to pipe to file, under any codec" {
    for codec in rle zips zip piz dwaa b44; do
        layers --part | copy --compression $codec -o in.exr 2>/dev/null
        coc "${LENS[@]}" in.exr | tee piped.exr | dofscatter -o out.exr
        has_end_of in.exr piped.exr
        has_end_of in.exr out.exr
        late coc "${LENS[@]}" in.exr | dofscatter -o direct.exr
        cmp out.exr direct.exr
        copy --compression none in.exr -o - | coc "${LENS[@]}" | dofscatter -o decoded.exr
        exrdiff out.exr decoded.exr
        [ "$(exrvalue out.exr View.Combined.R 9,9)" != "$(exrvalue in.exr View.Combined.R 9,9)" ]
    done
}

@test "channels: a part that is changed in place, or grows, is packed anew" {
    layers --part | copy -o in.exr
    tonemap --layer Emit --operator srgb in.exr -o out.exr
    near "$(exrvalue out.exr View.Emit.R 0,0)" 0.537 0.001
    mkexr --size 32x32 --data 8,8,8,8 --part rgba {R,G,B,A}=1 other=3 --part depth Z=2 | copy -o tight.exr
    coc --ranges 0,0,0.5,1 --far-radius 3 tight.exr | dofscatter -o grown.exr
    [ "$(exrvalue grown.exr window)" != 8,8,8,8 ]
    near "$(exrvalue grown.exr other sum)" 192 0
    coc --ranges 0,0,0.5,1 --far-radius 3 --depth-file tight.exr \
        <(mkexr --size 32x32 --part one u=1 --part two v=2 | copy --compression zip -o -) -o beside.exr
    channels beside.exr
    [ "$(channels beside.exr)" = "coc u v" ]
    near "$(exrvalue beside.exr u mean)" 1 0
}

@test "channels: --compression applies to untouched parts too, and takes no second loss" {
    layers --part | copy -o in.exr
    coc "${LENS[@]}" in.exr --compression none | cat >raw.exr
    layers --part | coc "${LENS[@]}" | cat >expected.exr
    has_end_of raw.exr expected.exr
    copy --compression dwaa in.exr -o lossy.exr 2>/dev/null
    fails exrdiff lossy.exr in.exr
    copy --compression dwaa lossy.exr -o again.exr 2>/dev/null
    has_end_of lossy.exr again.exr
    copy --compression zip lossy.exr -o zip.exr
    fails has_end_of lossy.exr zip.exr
    exrdiff zip.exr lossy.exr
}

@test "channels: damage is refused wherever it could reach an output, and only there" {
    for codec in pxr24 zips zip; do
        layers --part | copy --compression $codec -o whole.exr 2>/dev/null
        cp whole.exr in.exr
        damage in.exr
        refused 1 "in.exr: is damaged" coc "${LENS[@]}" in.exr -o out.exr
        refused 1 "is damaged" copy in.exr
    done
    copy whole.exr -o - | cat >saved.exr
    damage saved.exr
    refused 1 "is damaged" bash -c "cat saved.exr | coc ${LENS[*]} -o out.exr"
    [ ! -e out.exr ]
    coc "${LENS[@]}" whole.exr | dofscatter | tonemap -o expected.png
    coc "${LENS[@]}" in.exr | late dofscatter | tonemap -o out.png
    exrdiff out.png expected.png
    coc "${LENS[@]}" in.exr --drop Emit -o out.exr
    refused 1 "is damaged" tonemap --layer Emit in.exr -o emit.png
}

@test "channels: only what later stages read travels, and their output is the same" {
    for form in "" --part; do
        layers $form | copy -o in.exr
        late coc -v "${LENS[@]}" in.exr 2>log | dofscatter | tonemap -o out.png
        grep "sending 5 of 24 channels" log
        for rest in "tonemap --layer depth --format png" "tonemap --layer Emit --format png" \
            "tonemap --color View.Emit.G --format png" "dofgather | motionblur | tonemap --format png" \
            "dofscatter --aov Emit | tonemap --layer Emit --format png" "bokeh --keep color,Emit -o o.exr && cat o.exr" \
            "dofscatter --drop 'Crypto*,depth' -o o.exr && cat o.exr" "dofscatter --tee o.exr | tonemap -o o.png && cat o.exr" \
            "svgf --preset fast | tonemap --format png" "dofgather --compression b44 | tonemap --format png" \
            "dofgather --keep Vector,Depth,rgba | motionblur | tonemap --format png"; do
            echo "$rest"
            late coc "${LENS[@]}" in.exr | bash -o pipefail -c "$rest" >direct 2>direct.log
            coc "${LENS[@]}" in.exr | cat | bash -o pipefail -c "${rest//|/| cat |}" >through 2>through.log
            cmp direct through
            diff <(sort direct.log) <(sort through.log)
        done
    done
}

@test "channels: packed parts survive a wait on disk" {
    layers --part | copy -o in.1.exr
    for number in 2 3; do cp in.1.exr in.$number.exr; done
    svgf in.#.exr -o held.#.exr
    svgf --most-waiting 0 in.#.exr -o parked.#.exr
    exrdiff parked.#.exr held.#.exr
    has_end_of in.2.exr parked.2.exr
}

@test "channels: another program in the pipe gets every channel" {
    layers | copy -o in.exr
    late coc "${LENS[@]}" in.exr | dofscatter | tee seen.exr | tonemap -o out.png
    [ "$(channels seen.exr)" = "$(channels in.exr) coc" ]
    [ "$(exrvalue seen.exr View.Emit.R sum)" = "$(exrvalue in.exr View.Emit.R sum)" ]
}

@test "channels: other renderers' files give the same picture without their unused channels" {
    needs_shared
    for file in "$SHARED"/real/{alpha-in-own-part,arnold,blender5,blender5-compositor,karma,nuke-stereo,pbrt,vray}.exr; do
        echo "$file"
        late copy "$file" -o - | tonemap --operator srgb -o direct.png
        copy "$file" -o - | cat | tonemap --operator srgb -o through.png
        cmp direct.png through.png
    done
}

@test "channels: --keep and --drop take names as people type them" {
    for form in "" --part; do
        layers $form | copy -o in.exr
        while IFS='|' read -r keep drop expected; do
            copy in.exr ${keep:+--keep "$keep"} ${drop:+--drop "$drop"} -o out.exr
            [ "$(channels out.exr | sed 's/View\.//g')" = "$expected" ]
            [ "$(exrvalue out.exr @owner)" = me ]
        done <<'END'
Emit||Emit.B Emit.G Emit.R
View.Emit.R||Emit.R
emit.r , Emit.B||Emit.B Emit.R
denoising_albedo|*.B|Denoising Albedo.G Denoising Albedo.R
albedo|*.[RG]|Denoising Albedo.B
color,depth|Combined.A|Combined.B Combined.G Combined.R Depth.Z
CryptoObject|*.[gba]|CryptoObject00.r CryptoObject01.r
|Crypto*,rgba,Emit,Denoising *,Vector|Depth.Z
View|C*,E*,De?o*,motion,forward-motion|Depth.Z
END
        copy in.exr --keep Emit --keep Depth -o out.exr
        [ "$(exrvalue out.exr View.Emit.G sum)" = "$(exrvalue in.exr View.Emit.G sum)" ]
        fails grep -a cryptomatte/ out.exr
        copy in.exr --keep CryptoObject -o out.exr
        [ "$(exrvalue out.exr @cryptomatte/abc1234/manifest)" = '{}' ]
    done
    [ "$(mkexr {R,G,B,Z}=1 N.{X,Y,Z}=1 light.{R,G,B}=1 | copy --keep R,Z -o - | channels)" = "R Z" ]
}

@test "channels: a tool reads what it then drops, and coc keeps its own channel" {
    layers | copy -o in.exr
    [ "$(coc "${LENS[@]}" in.exr --keep Emit.R | channels)" = "View.Emit.R coc" ]
    coc "${LENS[@]}" in.exr | dofscatter -o whole.exr
    coc "${LENS[@]}" in.exr --keep color | dofscatter --drop coc -o slim.exr
    [ "$(channels slim.exr)" = "$(echo View.Combined.{A,B,G,R})" ]
    [ "$(exrvalue slim.exr View.Combined.G sum)" = "$(exrvalue whole.exr View.Combined.G sum)" ]
    [[ $(exrvalue slim.exr @postlens/history) == *"--keep color"*"--drop coc" ]]
}

@test "channels: names that match nothing, or leave nothing" {
    layers | copy -o in.exr
    refused 1 '--keep: "Emitt" matches nothing among View.' copy in.exr --keep Depth,Emitt -o out.exr
    refused 1 "leaves no channel" copy in.exr --drop '*' -o out.exr
    refused 1 "leaves no channel" copy in.exr --keep Emit --drop View -o out.exr
    refused 2 "--keep: names nothing" copy in.exr --keep , -o out.exr
    refused 2 "writes a PNG" tonemap in.exr --keep color -o out.png
    refused 2 "give -o" copy in.exr --drop Emit
    [ ! -e out.exr ]
    refused 0 'warning: in.exr: --drop: "Mist" matches nothing' copy in.exr --drop Mist -o out.exr
    exrdiff out.exr in.exr
}

@test "channels: one eye of a stereo frame is a frame of one view" {
    needs exrmultiview
    mkexr {R,G,B}=0.2 >left.exr
    mkexr {R,G,B}=0.4 >right.exr
    exrmultiview -z zip left left.exr right right.exr both.exr
    [ "$(copy both.exr --keep left -o - | tonemap | channels)" = "B G R" ]
    [ "$(copy both.exr --drop left -o - | tonemap | channels)" = "right.B right.G right.R" ]
    [ "$(copy both.exr --keep color -o - | channels)" = "$(channels both.exr)" ]
}

@test "channels: a deep frame keeps its depth and alpha" {
    mkexr --size 8x8 {R,G,B}=0.5 A=0.5 Z=1 other=2 >near.exr
    mkdeep near.exr near.exr >deep.exr
    [ "$(copy deep.exr --keep R -o - | channels)" = "A R Z" ]
    refused 1 "cannot do without Z" copy deep.exr --drop Z -o out.exr
}

@test "channels: another selection is another output" {
    layers >in.1.exr
    for tool in copy "coc ${LENS[*]}"; do
        $tool in.#.exr --drop Emit -o out.#.exr
        [[ $($tool in.#.exr --drop Emit --dry-run -o out.#.exr) == *"1 done" ]]
        $tool in.#.exr --drop Vector --skip-existing -o out.#.exr
        [[ $(channels out.1.exr) == *Emit* ]]
    done
}
