#!/usr/bin/env bash
# licences.sh FOLDER JAR…: writes the licence of each jar into a folder. Fails for one that libraries.tsv does not list.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=installer/common.sh
source "$here/common.sh"
out=$1
shift

text_of() {
    case $1 in
    GPL-2-with-Classpath-exception) cat "$JAVA_HOME/legal/java.base/LICENSE" ;;
    *) cat "$here/licences/$1" ;;
    esac
}

write_licence() {
    local jar=$1 name prefix licence holder source entries entry
    name=$(basename "$jar" .jar)
    [[ $name == millrace-* ]] && return 0
    while IFS=$'\t' read -r prefix licence holder source; do
        [[ $name == "$prefix"* ]] || continue
        entries=$(unzip -Z1 "$jar" | grep -iE '^(META-INF/.*)?(licen[cs]e|notice|copying|AL2|LGPL)[^/]*$' | grep -v '\.class$' || true)
        [[ $licence != own || -n $entries ]] || fail "$name holds no licence. Name one in installer/licences/libraries.tsv."
        {
            printf '%s\nCopyright (c) %s\nSource: %s\n' "$name" "$holder" "$source"
            if [[ $licence != own ]]; then printf '\n---- %s\n\n' "$licence" && text_of "$licence"; fi
            for entry in $entries; do printf '\n---- %s\n\n' "$entry" && unzip -p "$jar" "$entry"; done
        } >"$out/$name.txt"
        return 0
    done <"$here/licences/libraries.tsv"
    fail "The licence of $name is not known. Add it to installer/licences/libraries.tsv."
}

mkdir -p "$out"
for jar in "$@"; do write_licence "$jar"; done
cat >"$out/README.txt" <<'TEXT'
Millrace bundles the libraries that have a file here, each unchanged and under the licence in that file.
Those of the Java runtime are in its folder "legal".
TEXT
