#!/usr/bin/env bash
# Makes the app image and, unless told "image", this system's installer. Run it through ./dev package.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=installer/common.sh
source "$root/installer/common.sh"
# shellcheck source=installer/image.sh
source "$root/installer/image.sh"
here=$root/installer
out=$here/target
work=$out/work

case $(uname -s) in
Linux) type=deb icon=png ;;
Darwin) type=dmg icon=icns ;;
*) fail "The Windows package is made on Debian. Run there: ./dev package windows PATH-OF-WINDOWS-JDK" ;;
esac

rm -rf "$out"
mkdir -p "$work/input"
cp "$root/app/target/millrace-app.jar" "$root"/app/target/lib/*.jar "$work/input"

"$JAVA_HOME/bin/jlink" -p "$root/app/target/fx" --output "$work/runtime" "${JLINK_OPTIONS[@]}" >/dev/null
"$here/licences.sh" "$work/input/licences" "$root"/app/target/{lib,fx}/*.jar

options=("${jpackage_options[@]}" --dest "$out" --icon "$root/icons/millrace.$icon" --runtime-image "$work/runtime" --input "$work/input")
if [[ $type == dmg ]]; then
    # macOS refuses a version that starts with zero.
    options[3]=${version/#0./1.}
fi
"$JAVA_HOME/bin/jpackage" --type app-image "${options[@]}"
if [[ $type == deb ]]; then
    install -Dm644 "$here/locale.sh" -t "$out/millrace/libexec"
    mv "$out/millrace/bin/millrace" "$out/millrace/libexec"
    install -m755 "$here/image-launcher.sh" "$out/millrace/bin/millrace"
    # The cache holds only while the jars keep their times, which a .deb keeps to the second.
    find "$out/millrace" -exec touch -h -d "@$(date +%s)" {} +
    record_start "$out/millrace/lib/app/window.aot" "$out/millrace/bin/millrace"
    # shellcheck disable=SC2016
    echo 'java-options=-XX:AOTCache=$APPDIR/window.aot' >>"$out/millrace/lib/app/millrace.cfg"
fi
[[ ${1:-} == image ]] && exit 0

# jpackage's own .deb needs a desktop to install, and cannot put the command on the path. So we wrap its image.
make_deb() {
    local tree=$work/deb architecture
    architecture=$(dpkg --print-architecture)
    mkdir -p "$tree"/{DEBIAN,opt,usr/bin}
    cp -a "$out/millrace" "$tree/opt"
    ln -s /opt/millrace/bin/millrace "$tree/usr/bin/millrace"
    install -Dm644 "$here/debian/millrace.desktop" -t "$tree/usr/share/applications"
    install -Dm644 "$here/debian/millrace.xml" -t "$tree/usr/share/mime/packages"
    install -Dm644 "$root/icons/millrace.png" -t "$tree/usr/share/icons/hicolor/512x512/apps"
    install -Dm644 "$root/icons/millrace.svg" -t "$tree/usr/share/icons/hicolor/scalable/apps"
    install -Dm644 "$here/debian/millrace.service" -t "$tree/usr/lib/systemd/system"
    mkdir -p "$tree/usr/share/doc/millrace"
    ln -s /opt/millrace/lib/app/licences "$tree/usr/share/doc/millrace/licences"
    install -Dm644 "$here/debian/default" "$tree/etc/default/millrace"
    install -m755 "$here"/debian/{postinst,prerm} "$tree/DEBIAN"
    echo /etc/default/millrace >"$tree/DEBIAN/conffiles"
    XDG_DATA_HOME=$work "$out/millrace/bin/millrace" completion >"$work/completion"
    install -Dm644 "$work/completion" "$tree/usr/share/bash-completion/completions/millrace"
    sed "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@SIZE@/$(du -sk "$tree" | cut -f1)/" \
        "$here/debian/control" >"$tree/DEBIAN/control"
    chmod -R u+w,go+rX,go-w "$tree"
    dpkg-deb --root-owner-group -Zgzip --build "$tree" "$out/millrace_${version}_$architecture.deb" >/dev/null
}

cd "$root"
case $type in
deb) make_deb ;;
dmg) "$JAVA_HOME/bin/jpackage" --type dmg "${options[@]}" --file-associations "$here/dictionary.properties" ;;
esac
rm -rf "$work"
ls -d "$out"/*
