#!/usr/bin/env bats
# EXR files as other programs write and read them.

load common
load frames

# What OpenEXR finds in the headers, less how the pixels are stored.
headers() {
    exrheader "$1" | grep -avE '^(file |  *(tile size|level sizes|single level|mip-map|rip-map)|$)' |
        grep -avE '^(compression|lineOrder|tiles|type|chunkCount|postlens/frame) ' | sort
}

@test "OpenEXR's test images keep their pixels, windows, channels and attributes" {
    needs_shared
    needs oiiotool
    needs exrheader
    local originals=() copies=()
    for file in "$SHARED"/exr/{Forms/*,DisplayWindow/t0[17],TestImages/{All,WideF}*,MultiResolution/Color*}.exr; do
        [[ $file != */trunc_zip.exr ]] || continue
        copy "$file" --compression none -o "${file##*/}"
        headers "$file" >expected
        headers "${file##*/}" | diff expected -
        originals+=("$file") copies+=("${file##*/}")
    done
    hashes() { oiiotool --info -a --hash "$@" | grep SHA-1; }
    hashes "${originals[@]}" >expected
    hashes "${copies[@]}" | diff expected -
}

@test "luminance and chroma become the RGB that they were made from" {
    needs_shared
    exrdiff --min-psnr 33 "$SHARED"/exr/Chromaticities/Rec709{_YC,}.exr
}

@test "OpenEXR reads every compression, and only colour is changed" {
    needs exrmaketiled
    mkexr --size 40x70 --data -3,-5,50,80 R:half=noise G=0.25 B=1 Z=noise id:uint=7@0,0,9,9=16777215 >in.exr
    for codec in none rle zips zip piz pxr24 b44 b44a dwaa dwab; do
        copy in.exr --compression "$codec" -o packed.exr 2>/dev/null
        exrmaketiled -z none packed.exr tiled.exr
        [ "$(exrvalue tiled.exr Z sum) $(exrvalue tiled.exr id max)" = "$(exrvalue in.exr Z sum) 16777215" ]
        near "$(exrvalue tiled.exr R mean)" 0.5 0.02
    done
}

@test "the default is zip in files and none on standard output" {
    frame 1 >in.exr
    copy in.exr -o file.exr
    copy in.exr --compression zip -o - | copy --compression zip -o - >zip.exr
    cmp file.exr zip.exr
    copy file.exr -o - >plain.exr
    cmp plain.exr in.exr
}

@test "a multipart file stays valid when one part is tone mapped" {
    needs oiiotool
    needs exrheader
    oiiotool --create 8x8 3 --attrib name diffuse --create 8x8 3 --attrib name rgba --siappend \
        --attrib:allsubimages=1:type='float[8]' chromaticities 0.713,0.293,0.165,0.83,0.128,0.044,0.32168,0.33767 \
        -o parts.exr
    for layer in rgba diffuse; do
        tonemap parts.exr --layer "$layer" --compression pxr24 -o shown.exr
        exrheader shown.exr | grep -q 0.713
    done
}

@test "what is not a whole, flat EXR gets one line and leaves no file" {
    frame 1 | copy -o good.exr
    : >empty.exr
    echo 'Not a picture' >text.exr
    head -c 100 good.exr >header.exr
    head -c -5 good.exr >pixels.exr
    cp good.exr deep.exr
    overwrite deep.exr 5 '\x08'
    cp good.exr codec.exr
    overwrite codec.exr $(($(value_offset good.exr compression compression))) '\x30'
    mkdir folder.exr
    tonemap good.exr -o picture.png
    for case in 'empty.exr: is empty' 'text.exr: is not an EXR' 'header.exr: is cut short' \
        'pixels.exr: is cut short' 'deep.exr: is marked as deep' 'codec.exr: uses the unknown compression' \
        'folder.exr: cannot read' 'absent.exr: cannot read' 'picture.png: is a PNG'; do
        refused 1 "exrprobe: $case" copy "${case%%:*}" -o out.exr
    done
    [ ! -e out.exr ]
    no_temporary
}

@test "an output that cannot be written gets one line" {
    frame 1 >in.exr
    mkdir folder
    refused 1 "in.exr/out.exr: cannot write" copy in.exr -o in.exr/out.exr
    refused 1 "folder: cannot write" copy in.exr -o folder
    refused 2 "cannot write .jpg files" copy in.exr -o out.jpg
    refused 2 "pipe it into tonemap" copy in.exr -o out.png
}

@test "HTJ2K is read, or named with what to do" {
    frame 1 >in.exr
    overwrite in.exr "$(value_offset in.exr compression compression)" '\x0b'
    run exrprobe in.exr # which is damaged, for an OpenEXR that knows the codec
    [[ $status == 1 && ($output == *"HTJ2K"*"save the frame as ZIP"* || $output == *"render or copy it again"*) ]]
}

@test "a Cryptomatte's manifest file is still found from another folder" {
    mkdir in
    echo '{}' >in/names.json
    frame 1 --attribute cryptomatte/abc1234/manif_file=names.json >in/1.exr
    copy in/#.exr --tee in/tee.#.exr -o - | copy -o out/final/#.exr
    [ "$(exrvalue in/tee.1.exr @cryptomatte/abc1234/manif_file)" = "$(realpath in/names.json)" ]
    grep -qaF '../../in/names.json' out/final/1.exr
    fails grep -qaF "$PWD" out/final/1.exr in/tee.1.exr
}
