#!/usr/bin/env bats
load ../common

ACES=$ROOT/tests/ocio/aces.ocio
BLENDER=/usr/share/blender/datafiles/colormanagement/config.ocio
CODE=0.004 # one step of 8 bits

setup() {
    [ -e "$BUILD/lib/postlens/ocio.so" ] || skip "built without OpenColorIO"
    cd "$BATS_TEST_TMPDIR" || return
    set -o pipefail
    unset OCIO
    colors >in.exr
}

# Random colours, with highlights and shadows among them.
colors() {
    mkexr --size 300x8 "$@" R=noise@0,0,40,8=30 G=noise@20,0,40,8=0.002 B=noise@30,0,50,8=4
}

needs_blenders_config() {
    [ -e $BLENDER ] || skip "Blender's config is not installed"
}

# same ARGUMENT... -- ARGUMENT...: two runs of tonemap make the same picture.
same() {
    local first=()
    while [ "$1" != -- ]; do first+=("$1") && shift; done
    tonemap "${first[@]}" -o first.exr
    tonemap "${@:2}" | exrdiff --max-abs 0.003 - first.exr
}

# matches_ocioconvert CONFIG SPACE DISPLAY VIEW
matches_ocioconvert() {
    OCIO=$1 ocioconvert --view in.exr "$2" peer.exr "$3" "$4" >/dev/null
    oiiotool peer.exr --clamp:min=0:max=1 -d uint16 -o peer.png
    tonemap --ocio "$1" --input-space "$2" --ocio-display "$3" --ocio-view "$4" in.exr -o ours.png
    exrdiff --max-abs $CODE ours.png peer.png
}

@test "tonemap --ocio matches ocioconvert on an ACES config, from linear and logarithmic spaces" {
    needs ocioconvert && needs oiiotool
    matches_ocioconvert "$ACES" ACEScg 'sRGB - Display' Graded
    matches_ocioconvert "$ACES" ACES2065-1 Projector SDR
    mkexr --size 300x8 {R,G,B}=noise >in.exr
    matches_ocioconvert "$ACES" ACEScct 'sRGB - Display' SDR
}

@test "tonemap --ocio matches ocioconvert on Blender's config" {
    needs ocioconvert && needs oiiotool && needs_blenders_config
    for view in Filmic 'Filmic Log' Standard; do
        matches_ocioconvert $BLENDER Linear sRGB "$view"
    done
}

@test "tonemap --ocio stays within a code of --ocio-exact, whatever the threads and the frames before" {
    mkexr --size 256x128 R=noise@0,0,99,9=-0.1 G=noise@50,0,99,99=0 B=noise@9,5,9,9=nan@20,5,9,9=1e9 >wide.exr
    for stops in -7 0 6; do
        tonemap --ocio "$ACES" --exposure $stops --ocio-exact wide.exr -o exact.exr
        tonemap --ocio "$ACES" --exposure $stops --threads 3 wide.exr -o quick.exr
        exrdiff --max-abs 0.003 quick.exr exact.exr
    done
    cat in.exr wide.exr | tonemap --ocio "$ACES" --exposure 6 --threads 1 -o 'after.#.exr'
    exrdiff after.2.exr quick.exr
}

@test "the manual's command gives what Blender's viewer shows" {
    needs blender && needs_blenders_config
    colors A=1@100,0,50,8=0.9 >shot.exr
    blender -b --factory-startup --python-exit-code 1 -P "$ROOT/tests/blender/viewer.py" >blender.log
    sed -n '/^tonemap --ocio .*blender/,/shot.png/p' "$ROOT/docs/tonemap.md" | bash -e
    exrdiff --max-abs $CODE shot.png viewer.png
}

@test "tonemap reads \$OCIO only for an --ocio option, and loads the library only then" {
    tonemap in.exr -o plain.png
    OCIO=$ACES LD_DEBUG=files tonemap in.exr -o set.png 2>loaded
    cmp plain.png set.png
    grep -q libpng loaded
    [ "$(grep -c OpenColorIO loaded)" = 0 ]
    OCIO=$ACES same --ocio-view SDR in.exr -- --ocio "$ACES" in.exr
    OCIO=absent.ocio tonemap --ocio "$ACES" in.exr -o out.png
    refused 2 "in \$OCIO" tonemap --ocio-view SDR in.exr
}

@test "tonemap --ocio takes the space from --input-space, then the header, then scene_linear" {
    colors --attribute colorInteropID=lin_rec709_scene >rec709.exr
    colors --attribute arnold/color_space=ACEScct >log.exr
    colors --attribute arnold/color_space=Mystery >unknown.exr
    same --ocio "$ACES" in.exr -- --operator aces1 --input-space acescg in.exr
    same --ocio "$ACES" rec709.exr -- --operator aces1 in.exr
    same --ocio "$ACES" rec709.exr -- --ocio "$ACES" --input-space rec709 in.exr
    same --ocio "$ACES" log.exr -- --ocio "$ACES" --input-space ACEScct in.exr
    same --ocio "$ACES" --input-space scene_linear log.exr -- --ocio "$ACES" in.exr
    refused 1 "'Mystery'" tonemap --ocio "$ACES" unknown.exr
    refused 1 "needs linear light" tonemap --ocio "$ACES" --auto-exposure log.exr
    sed 's/ACEScg$/Work/; s/ACES2065-1$/Hub/; /aces_interchange/d' "$ACES" >nameless.ocio
    refused 1 "--input-space" tonemap --ocio nameless.ocio rec709.exr
}

@test "tonemap --ocio exposes, balances and minds alpha as the operators do" {
    mkexr --size 300x8 {R,G,B}=noise A=1@0,0,150,4=0.5 >in.exr
    for options in '--exposure -2 --white-balance 4000' '--auto-exposure --background 0.5'; do
        read -ra more <<<"--input-space ACEScg $options in.exr"
        same --ocio "$ACES" "${more[@]}" -- --operator aces1 "${more[@]}"
    done
}

@test "tonemap --ocio-look takes the place of the view's look" {
    same --ocio "$ACES" --ocio-look Warm in.exr -- --ocio "$ACES" --ocio-view Graded in.exr
    same --ocio "$ACES" --ocio-view Graded --ocio-look Warm in.exr -- --ocio "$ACES" --ocio-view Graded in.exr
    same --ocio "$ACES" --ocio-view Graded --ocio-look None in.exr -- --ocio "$ACES" in.exr
}

@test "tonemap --ocio tags the output only for a display that it knows" {
    tag() {
        tonemap --ocio "$ACES" "$@" in.exr | exrvalue - @colorInteropID
    }
    [ "$(tag) $(tag --ocio-display 'Rec.1886 Rec.709 - Display')" = "srgb_rec709_display g24_rec709_display" ]
    [ "$(tag --ocio-display Projector) $(tag --ocio-display Projector --display p3)" = "unknown srgb_p3d65_display" ]
    tonemap --ocio "$ACES" --ocio-display Projector in.exr -o out.png
    [ "$(grep -ac 'cICP\|gAMA' out.png)" = 0 ]
}

@test "tonemap --ocio lists the right names, and says what is wrong or missing" {
    refused 2 "'sRGB - Display', 'Rec.1886 Rec.709 - Display', 'Projector'" tonemap --ocio "$ACES" --ocio-display tv in.exr
    refused 2 "'SDR', 'Graded'" tonemap --ocio "$ACES" --ocio-view Filmic in.exr
    refused 2 "'Warm'" tonemap --ocio "$ACES" --ocio-look Cold in.exr
    refused 2 "'ACEScg', 'ACEScct'" tonemap --ocio "$ACES" --input-space log in.exr
    refused 2 "--operator" tonemap --ocio "$ACES" --operator agx in.exr
    refused 1 "absent.ocio" tonemap --ocio absent.ocio in.exr
    refused 1 "in.exr: OpenColorIO" tonemap --ocio in.exr in.exr
    mkdir bin && cp "$BUILD/bin/tonemap" bin
    refused 1 "libopencolorio-dev" bin/tonemap --ocio "$ACES" in.exr
    bin/tonemap in.exr -o out.png
}

@test "tonemap --skip-existing notices an edit to a config's LUT" {
    sed 's/^environment: {}/search_path: ./; s/!<CDLTransform>.*/!<FileTransform> {src: grade.spimtx}/' "$ACES" >shot.ocio
    for gain in 1 1 0.9; do
        echo "$gain 0 0 0 0 1 0 0 0 0 1 0" >grade.spimtx
        tonemap --ocio shot.ocio --ocio-look Warm --skip-existing in.exr -o out.png
        stat -c %i.%y out.png
    done >stamps
    [ "$(uniq -c stamps | awk '{ printf $1 }')" = 21 ]
}
