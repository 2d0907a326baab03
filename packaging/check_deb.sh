#!/bin/bash
# Installs the .deb in a bare Debian root. There, with no Python and no network, it runs the self-check
# and the main job, then opens the window. Needs root, debootstrap, Xvfb, xdotool and ImageMagick.
#
#     packaging/check_deb.sh dist/evensheet_*.deb window.png
set -euo pipefail
deb=$1 screenshot=$2
sample="/opt/evensheet/_internal/resources/Sample claims (invented).xlsx"
root=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

debootstrap --variant=minbase bookworm "$root" >/dev/null
install -d -m 1777 "$root/dev/shm"
cp "$deb" "$root/tmp/evensheet.deb"
chroot "$root" sh -c 'apt-get update -qq && apt-get install -qq --no-install-recommends /tmp/evensheet.deb' >/dev/null
test ! -e "$root/usr/bin/python3"

# An ordinary user. The mount of /proc ends with the process, so none is left to clean up.
inside=(--fork --pid --kill-child --mount-proc --root "$root" --wd /tmp
    setpriv --reuid nobody --regid nogroup --clear-groups env -i HOME=/tmp LANG=C.UTF-8 PATH=/usr/bin)
unshare --net "${inside[@]}" evensheet self-check
unshare --net "${inside[@]}" evensheet balance "$sample" -o out.xlsx
test -s "$root/tmp/out.xlsx"
test -s "$root/tmp/out.report.html"

# The display runs outside, so that its libraries cannot stand in for a missing dependency.
export DISPLAY=:${DISPLAY_NUMBER:-20}
Xvfb "$DISPLAY" -screen 0 1280x760x24 -noreset &
timeout 30 sh -c 'until xdotool getmouselocation; do sleep 0.2; done' >/dev/null 2>&1
timeout --signal KILL 40 unshare "${inside[@]}" DISPLAY="$DISPLAY" evensheet "$sample" &
timeout 30 xdotool search --sync --onlyvisible --name "Sample claims"
sleep 3
import -window root "$screenshot"
kill -KILL -- -$!

chroot "$root" dpkg --purge evensheet
test ! -e "$root/opt/evensheet"
echo "The .deb passed."
