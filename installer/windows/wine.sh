# shellcheck shell=bash disable=SC2034,SC2154
# Runs Windows programs on Debian, under Wine. The caller has sourced common.sh.
# Wine is unpacked into the cache and not installed, since Debian 12's own release crashes the JVM.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/millrace/windows
WINE_SUITE=trixie
# An emulator translates all that the JIT compiles, so little of that is fastest.
WINE_JVM_OPTIONS=(-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=20 -XX:-UseG1GC -XX:+UseSerialGC -XX:-PrintWarnings
    -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote)

# unpack_packages FOLDER ARCHITECTURE PACKAGE…: unpacks Debian packages, with all that they depend on, into FOLDER/root.
unpack_packages() {
    local place=$1 architecture=$2 mirror file link
    shift 2
    [[ -f $place/unpacked ]] && return 0
    echo "Fetching $*" >&2
    rm -rf "$place"
    mkdir -p "$place"/{root,apt/{lists/partial,archives/partial,empty}}
    touch "$place/apt/status"
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ -n $mirror ]] || fail "No Debian mirror is known. Run: sudo apt-get update"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $WINE_SUITE main" >"$place/apt/sources.list"
    local apt=(apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" -o "Dir::Cache=$place/apt"
        -o "Dir::State::Lists=$place/apt/lists" -o "Dir::State::status=$place/apt/status"
        -o "Dir::Etc::SourceList=$place/apt/sources.list" -o "Dir::Etc::SourceParts=$place/apt/empty") log
    log=$({ "${apt[@]}" update && "${apt[@]}" install -y --download-only --no-install-recommends "$@"; } 2>&1) || fail "$log"
    for file in "$place"/apt/archives/*.deb; do dpkg-deb -x "$file" "$place/root"; done
    while read -r link; do
        ln -sfn "$place/root$(readlink "$link")" "$link"
    done < <(find "$place/root" -type l -lname '/*')
    rm -rf "$place/apt"
    touch "$place/unpacked"
}

# Makes the unpacked Wine run where it lies: with its own libraries, and under qemu on a processor other than x86-64.
fetch_wine() {
    local tree=$cache/wine/root emulator='' preload=''
    local programs=$tree/usr/lib/wine libraries=$tree/usr/lib/x86_64-linux-gnu name
    [[ -f $cache/wine/ready ]] && return 0
    if [[ $(uname -m) != x86_64 ]]; then
        unpack_packages "$cache/qemu" "$(dpkg --print-architecture)" qemu-user
        emulator=$(printf %q "$cache/qemu/root/usr/bin/qemu-x86_64")
        need_packages gcc-x86-64-linux-gnu libc6-dev-amd64-cross
        x86_64-linux-gnu-gcc -O -Wall -Werror -shared -fPIC -o "$cache/qemu/page-faults.so" "$root/installer/windows/page-faults.c"
        preload=$(printf -- '--preload %q' "$cache/qemu/page-faults.so")
    fi
    unpack_packages "$cache/wine" amd64 wine64 wine
    # The package's own installation marks this library as one of Wine's, by a signature after the DOS header.
    cp "$tree/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$libraries/wine/x86_64-windows/zlib1.dll"
    printf 'Wine builtin DLL%016d' 0 | tr 0 '\0' | dd of="$libraries/wine/x86_64-windows/zlib1.dll" bs=1 seek=64 conv=notrunc status=none
    # Wine finds its files from the path of the running program, which here is the loader.
    ln -sfn . "$tree/usr/share/wine/wine"
    cp -L "$libraries/ld-linux-x86-64.so.2" "$programs/loader"
    [[ -e $programs/wine64.program ]] || mv "$programs/wine64" "$programs/wine64.program"
    [[ -e $programs/wineserver.program ]] || mv "$programs/wineserver64" "$programs/wineserver.program"
    for name in wine64 wineserver; do
        printf '#!/bin/bash\nexec %s %q %s --library-path %q --argv0 %q %q "$@"\n' "$emulator" "$programs/loader" "$preload" \
            "$tree/lib/x86_64-linux-gnu:$libraries" "$programs/$name" "$programs/$name.program" >"$programs/$name"
        chmod +x "$programs/$name"
    done
    touch "$cache/wine/ready"
}

# start_wine PREFIX: starts the Windows that lives in a folder, and makes it first if there is none.
start_wine() {
    fetch_wine
    export WINEPREFIX=$1 WINELOADER=$cache/wine/root/usr/lib/wine/wine64 WINESERVER=$cache/wine/root/usr/lib/wine/wineserver
    # Without the overrides Wine would download Mono and Gecko, and add to the menus of the real desktop.
    export WINEDEBUG=-all WINELOADERNOEXEC=1 WINEDLLOVERRIDES='mscoree=;mshtml=;winemenubuilder.exe=' QEMU_CPU=Westmere LANG=C.UTF-8
    mkdir -p "$WINEPREFIX"
    # Wine's own processes outlive the command, and would keep a pipe open.
    "$WINESERVER" -p >>"$WINEPREFIX.log" 2>&1 </dev/null
    if [[ -f $WINEPREFIX/booted ]]; then
        "$WINELOADER" wineboot >>"$WINEPREFIX.log" 2>&1 </dev/null
    else
        echo "Setting up Wine" >&2
        "$WINELOADER" wineboot -i >>"$WINEPREFIX.log" 2>&1 </dev/null
        touch "$WINEPREFIX/booted"
    fi
}

stop_wine() {
    "$WINESERVER" -k || true
    "$WINESERVER" -w
}

wine() {
    "$WINELOADER" "$@"
}

# The path by which a Windows program knows a file of ours.
windows_path() {
    printf 'Z:%s' "${1//\//\\}"
}
