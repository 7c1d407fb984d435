#!/usr/bin/env bash
# prove.sh NAME…: installs the .msi in a new Wine prefix, and runs those proofs there. Run it through ./dev test-platforms.
# WINDOWS_JDK names a JDK for Windows. Without it, conda-forge's is fetched with micromamba.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=installer/common.sh
source "$root/installer/common.sh"
# shellcheck source=installer/windows/wine.sh
source "$root/installer/windows/wine.sh"
out=$root/platforms/target/windows

jdk=${WINDOWS_JDK:-$cache/jdk/Library/lib/jvm}
if [[ -z ${WINDOWS_JDK:-} && ! -f $jdk/release ]]; then
    command -v micromamba >/dev/null || fail "Set WINDOWS_JDK to the folder of a JDK 24 or later for Windows, or install micromamba."
    micromamba create -q -y -p "$cache/jdk" --override-channels -c conda-forge --platform win-64 openjdk=24.0.2 >&2
fi
"$root/installer/windows/package.sh" "$jdk" >/dev/null

rm -rf "$out"
mkdir -p "$out"
x86_64-w64-mingw32-gcc -municode -O -Wall -Werror -o "$out/legacy.exe" "$root/platforms/windows/legacy.c"
# The prefix in which the package was made has had nothing installed.
[[ -f $cache/build-prefix/booted ]] || (start_wine "$cache/build-prefix" && stop_wine)
cp -a "$cache/build-prefix" "$out/prefix"
start_wine "$out/prefix"
trap stop_wine EXIT
WINE_JVM_OPTIONS="${WINE_JVM_OPTIONS[*]}" "$JAVA_HOME/bin/java" --enable-native-access=ALL-UNNAMED \
    -cp "$root/engine/target/test-classes:$root/engine/target/classes:$(<"$root/engine/target/classpath")" \
    dev.millrace.platform.WindowsProof "$out" "$root"/installer/target/windows/*.msi "$@"
