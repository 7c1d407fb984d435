#!/usr/bin/env bash
# Starts a launcher and waits for its window. Tests have JavaFX on the class path, and so cannot show that this works.
set -euo pipefail
command -v xdotool >/dev/null || { echo "Skipped the start of the window: xdotool is missing."; exit 0; }
home=$(mktemp -d)
XDG_DATA_HOME=$home "$@" >"$home/output" 2>&1 &
pid=$!
trap 'kill "$pid" 2>/dev/null || true; wait "$pid" || true; rm -rf "$home"' EXIT

if timeout 60 xdotool search --sync --onlyvisible --name 'Millrace$' >/dev/null && ! grep -q Exception "$home/output"; then
    echo "The window opened."
else
    cat "$home/output" >&2
    echo "The window did not open." >&2
    exit 1
fi
