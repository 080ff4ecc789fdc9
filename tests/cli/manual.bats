#!/usr/bin/env bats
# The manual is run, not just read.

load common

@test "manual: the sh blocks of each page run, in order" {
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        awk '/^```/ { inside = $0 == "```sh"; next } inside' "$page" >script
        missing=
        for program in lenstrace ffmpeg parallel; do
            if grep -qw $program script && ! command -v $program >/dev/null; then missing=$program; fi
        done
        if [ -n "$missing" ]; then
            echo "# skipping ${page##*/}: $missing is not installed" >&3
            continue
        fi
        mkdir "${page##*/}"
        ln -s "$ROOT/data" "$ROOT/scripts" "${page##*/}"
        echo "$page"
        (cd "${page##*/}" && PATH=$PATH:$ROOT/scripts bash -e -o pipefail ../script >/dev/null)
    done
}

@test "manual: links lead somewhere" {
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        while read -r link; do
            echo "$page: $link"
            target=${link%%#*}
            target=${target:+${page%/*}/$target}
            [ -e "${target:=$page}" ]
            [[ $link != *#* ]] || sed -n 's/^#\+ //p' "$target" | tr 'A-Z ' 'a-z-' | tr -dc 'a-z0-9\n-' | grep -x -- "${link#*#}"
        done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
    done
}

@test "manual: every tool has a man page and completion that list its options" {
    for tool in "$BUILD"/bin/*; do
        "$tool" --help=man | grep '^\\-\\-threads'
        # shellcheck disable=SC1090,SC2034 # generated, and read by what is generated
        source <("$tool" --help=completion) && COMP_WORDS=("$tool" --thr) COMP_CWORD=1
        "_postlens_${tool##*/}"
        [[ ${COMPREPLY[*]} == *--threads* ]]
    done
}
