#!/bin/sh
# On Debian and Ubuntu, installs the system libraries that Qt and sound need and that are missing.
set -eu
command -v apt-get >/dev/null || exit 0

wanted="libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 libxkbcommon-x11-0 libxcb-cursor0
    libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libportaudio2 fonts-dejavu-core"
python3 -c "import ensurepip" 2>/dev/null || wanted="$wanted python3-venv"

missing=""
for name in $wanted; do
    # Newer releases add "t64" to some names.
    dpkg-query --show --showformat '${db:Status-Status}\n' "$name" "${name}t64" 2>/dev/null |
        grep -qx installed || missing="$missing $name"
done
[ -n "$missing" ] || exit 0

echo "Kinegraph needs these system packages, and will now install them with apt-get:$missing"
[ "$(id -u)" = 0 ] && as_root="" || as_root="sudo"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing
