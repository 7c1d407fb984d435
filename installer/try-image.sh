#!/usr/bin/env bash
# Runs a copy of the app image outside the checkout, with no JDK to be found and no locale, as under cron.
set -euo pipefail
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cp -a "$1" "$place/image"
test -s "$place/image/lib/app/licences/README.txt"
bare=(env -i "HOME=$place" PATH=/nonexistent)

"${bare[@]}" "$place/image/bin/millrace" demo
echo "EXECUTE PROCEDURE sp_CreatePublication('sales')" >"$place/März.sql"
mkdir "$place/Büro"
"${bare[@]}" "$place/image/bin/millrace" create "$place/Büro/Köln.add" "$place/Büro"
"${bare[@]}" LANG=xx_XX.UTF-8 "$place/image/bin/millrace" sql "$place/Büro/Köln.add" -f "$place/März.sql"
"$(dirname "${BASH_SOURCE[0]}")/opens-window.sh" "${bare[@]}" "DISPLAY=${DISPLAY:-}" "XAUTHORITY=${XAUTHORITY:-}" "$place/image/bin/millrace"
