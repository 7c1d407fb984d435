#!/usr/bin/env bash
# package.sh PATH-OF-WINDOWS-JDK: makes the .msi and the zip, on Debian. Run it through ./dev package windows.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
here=$root/installer/windows
# shellcheck source=installer/common.sh
source "$root/installer/common.sh"
# shellcheck source=installer/image.sh
source "$root/installer/image.sh"
# shellcheck source=installer/windows/wine.sh
source "$here/wine.sh"

[[ -f ${1:-}/bin/jlink.exe ]] || fail "Give the folder of a JDK 24 or later for Windows on x86-64: the one that holds bin/jlink.exe."
jdk=$(cd "$1" && pwd)
UPGRADE_CODE=7C1E5B52-3F0A-4D6B-9A47-52D8E06B91C3
out=$root/installer/target/windows
image=$out/Millrace
javafx_version=$(sed -n 's|.*<javafx.version>\(.*\)</javafx.version>|\1|p' "$root/pom.xml")
javafx=$cache/javafx-$javafx_version
jars=("$root/app/target/millrace-app.jar" "$root"/app/target/lib/*.jar)

digest() {
    sha256sum | cut -c1-16
}

run_tool() {
    local tool=$1
    shift
    echo "Running $tool under Wine" >&2
    [[ -n ${WINEPREFIX:-} ]] || { start_wine "$cache/build-prefix" && trap stop_wine EXIT; }
    wine "$jdk/bin/$tool.exe" "$@" >"$cache/$tool.log" 2>&1 </dev/null || fail "$(tail -n 20 "$cache/$tool.log")"
}

fetch_javafx() {
    local module
    for module in base graphics controls fxml; do
        [[ -f $javafx/javafx-$module-$javafx_version-win.jar ]] ||
            maven -q -N dependency:copy "-Dartifact=org.openjfx:javafx-$module:$javafx_version:jar:win" "-DoutputDirectory=$javafx" >&2
    done
}

# Both tools take minutes under an emulator, so what they make is kept for as long as what they were given stays the same.
make_runtime() {
    runtime=$cache/runtime-$({ cat "$jdk/release" && echo "$javafx_version" "${JLINK_OPTIONS[@]}"; } | digest)
    [[ -d $runtime ]] && return 0
    rm -rf "$cache"/runtime-*
    run_tool jlink "${WINE_JVM_OPTIONS[@]/#/-J}" -p "$(windows_path "$javafx")" --output "$(windows_path "$runtime.new")" "${JLINK_OPTIONS[@]}"
    mv "$runtime.new" "$runtime"
}

# jpackage sees only the names of the jars, and a runtime of one file. The real ones are put in afterwards.
make_launchers() {
    launchers=$cache/launchers-$({ cat "$jdk/release" "$root/icons/millrace.ico" && echo "${jpackage_options[@]}" "${jars[@]##*/}"; } | digest)
    [[ -d $launchers ]] && return 0
    local work=$launchers.new jar
    rm -rf "$cache"/launchers-*
    mkdir -p "$work"/{input,runtime}
    for jar in "${jars[@]}"; do touch "$work/input/${jar##*/}"; done
    cp "$runtime/release" "$work/runtime"
    "$JAVA_HOME/bin/javac" --release 24 -d "$work" "$here/JpackageUnderWine.java"
    run_tool java "${WINE_JVM_OPTIONS[@]}" --add-opens java.base/sun.nio.ch=ALL-UNNAMED -cp "$(windows_path "$work")" JpackageUnderWine \
        --type app-image "${jpackage_options[@]}" --win-console --dest "$(windows_path "$work")" \
        --icon "$(windows_path "$root/icons/millrace.ico")" --runtime-image "$(windows_path "$work/runtime")" \
        --input "$(windows_path "$work/input")" --add-launcher "millrace-window=$(windows_path "$here/window.properties")"
    mv "$work/millrace" "$launchers"
    rm -rf "$work"
}

make_image() {
    rm -rf "$out"
    mkdir -p "$out"
    cp -r "$launchers" "$image"
    cp -r "$runtime/." "$image/runtime"
    cp "${jars[@]}" "$root/installer/jvm.options" "$image/app"
    "$root/installer/licences.sh" "$image/licences" "${jars[@]}" "$javafx"/*.jar
    chmod -R u+w "$image"
}

make_msi() {
    local msi=$out/millrace-$version-x64.msi
    # The main file has components of its own for these.
    find "$image" -type f ! -path "$image/runtime/bin/java.exe" ! -path "$image/millrace*.exe" | sort |
        wixl-heat --prefix "$image/" --directory-ref INSTALLDIR --component-group Files --var var.Image --win64 >"$out/files.wxs"
    # wixl takes no absolute path of a source.
    (cd "$root" && wixl --arch x64 -D Win64=yes -D "Image=${image#"$root/"}" -D "Version=$version" -D "UpgradeCode=$UPGRADE_CODE" \
        -o "$msi" "$here/millrace.wxs" "$out/files.wxs")
    rm "$out/files.wxs"
    # This wixl knows neither IncludeMaximum nor the Environment element. So these put our folder on the system's PATH,
    # and let the package replace any earlier one and another build of its own version.
    # shellcheck disable=SC2016
    msibuild "$msi" \
        -q 'CREATE TABLE `Environment` (`Environment` CHAR(72) NOT NULL, `Name` CHAR(255) NOT NULL LOCALIZABLE,
            `Value` CHAR(255) LOCALIZABLE, `Component_` CHAR(72) NOT NULL PRIMARY KEY `Environment`)' \
        -q "INSERT INTO \`Environment\` (\`Environment\`, \`Name\`, \`Value\`, \`Component_\`) VALUES ('Path', '=-*PATH', '[~];[INSTALLDIR]', 'Command')" \
        -q "INSERT INTO \`InstallExecuteSequence\` (\`Action\`, \`Sequence\`) VALUES ('RemoveEnvironmentStrings', 3300)" \
        -q "INSERT INTO \`InstallExecuteSequence\` (\`Action\`, \`Sequence\`) VALUES ('WriteEnvironmentStrings', 5200)" \
        -q "DELETE FROM \`Upgrade\` WHERE \`ActionProperty\` = 'EARLIER'" \
        -q "INSERT INTO \`Upgrade\` (\`UpgradeCode\`, \`VersionMin\`, \`VersionMax\`, \`Attributes\`, \`ActionProperty\`)
            VALUES ('{$UPGRADE_CODE}', '0.0.0', '$version', 768, 'EARLIER')"
}

unset WINEPREFIX DISPLAY
fetch_javafx
make_runtime
make_launchers
make_image
make_msi
(cd "$out" && zip -qr "millrace-$version-windows-x64.zip" Millrace)
ls -d "$out"/*
