#!/usr/bin/env bash
# Runs a copy of the app image outside the checkout, with no JDK to be found.
set -euo pipefail
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cp -a "$1" "$place/image"
bare=(env -i "HOME=$place" PATH=/nonexistent LANG=C.UTF-8)

"${bare[@]}" "$place/image/bin/millrace" demo
"$(dirname "${BASH_SOURCE[0]}")/opens-window.sh" "${bare[@]}" "DISPLAY=${DISPLAY:-}" "XAUTHORITY=${XAUTHORITY:-}" "$place/image/bin/millrace"
