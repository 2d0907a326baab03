#!/bin/bash
# Tests, builds and tries the Windows app on Linux, under Wine. Run it as root from the top of a clone,
# with a display. It needs debootstrap, micromamba, uv and makensis. docs/installers.md has the details.
#
#     packaging/wine.sh setup             once, and again when uv.lock changes
#     packaging/wine.sh python -m pytest  Windows Python
#     packaging/wine.sh run PROGRAM.exe   any Windows program
#     packaging/wine.sh check             build the installer, install, use, upgrade and uninstall
set -euo pipefail

# Wine 10 lives in a Debian 13 root of its own, so the computer's packages stay as they are.
root=${WINE_ROOT:-/var/tmp/evensheet-wine}
drive_c=$root/prefix/drive_c
site_packages=$drive_c/Python/Lib/site-packages
# Windows lacks these until some program installs them. Wine's own copies would hide that the app forgot one.
visual_cpp=(concrt140 msvcp140 msvcp140_1 msvcp140_2 msvcp140_atomic_wait vcomp140)
# Which of Wine's own libraries to turn off, to use only as a second choice, and never to use.
overrides="mscoree,mshtml,winedbg.exe=;ucrtbase,mscms=native,builtin;$(IFS=,; echo "${visual_cpp[*]}")=native"

# Only the current folder and /tmp are shared with the root, and the mounts end with the command.
in_root() {
    # shellcheck disable=SC2016
    unshare --mount sh -ec '
        mkdir -p "$0$PWD"
        for folder in /dev /proc /sys /tmp "$PWD"; do mount --rbind "$folder" "$0$folder"; done
        exec chroot "$0" env --ignore-environment --chdir "$PWD" "$@"' "$root" \
        PATH=/usr/sbin:/usr/bin LANG="${WINE_LANG:-C.UTF-8}" DISPLAY="${DISPLAY:-}" XAUTHORITY="${XAUTHORITY:-}" \
        WINEPREFIX=/prefix WINEDEBUG="${WINEDEBUG:--all}" WINEDLLOVERRIDES="$overrides" "$@"
}

python() {
    in_root WINEPATH='C:\Python;C:\Python\Library\bin' wine 'C:\Python\python.exe' "$@"
}

install_wine() {
    debootstrap --variant=minbase trixie "$root"
    # NSIS makes 32-bit installers, even for a 64-bit app.
    in_root dpkg --add-architecture i386
    in_root apt-get update
    in_root DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        wine wine64 wine32:i386 gcc-mingw-w64-x86-64-win32 fonts-liberation fonts-dejavu-core locales \
        libxcursor1 libxi6 libxrandr2 libxrender1
    in_root apt-get clean
    in_root localedef --inputfile de_DE --charmap UTF-8 de_DE.UTF-8
    in_root WINEDLLOVERRIDES=mscoree,mshtml= sh -c 'wineboot --init && wineserver --wait'
}

install_python() {
    micromamba create --yes --root-prefix "$root/mamba" --prefix "$drive_c/Python" --platform win-64 \
        --channel conda-forge python=3.11 ucrt icu
    cp "$drive_c/Python/LICENSE_PYTHON.txt" "$drive_c/Python/LICENSE.txt"
    # Wine's C runtime lacks functions that numpy calls, so Microsoft's takes its place.
    cp --remove-destination "$drive_c/Python/ucrtbase.dll" "$drive_c/windows/system32"
    mv "$drive_c"/Python/Library/bin/icu{uc,dt}[0-9]*.dll "$drive_c/windows/system32"
    # What is left is what python.org's installer has.
    for name in 'api-ms-win-*' 'icu*' ucrtbase "${visual_cpp[@]}"; do
        find "$drive_c/Python" -name "$name.dll" -delete
    done
}

install_wheels() {
    uv export --quiet --frozen --all-groups --no-emit-project --output-file "$root/requirements.txt"
    uv pip sync --no-config --python-platform windows --python-version 3.11 --only-binary :all: \
        --link-mode copy --target "$site_packages" "$root/requirements.txt"
}

# Qt uses two parts of Windows that Wine 10 does not have in working order.
fill_gaps_in_wine() {
    local system=/prefix/drive_c/windows/system32 version
    local link=(x86_64-w64-mingw32-gcc -shared -nostdlib "-Wl,--entry=0")

    # Windows' ICU has plain function names. Any other build adds its version to each.
    version=$(find "$root$system" -name 'icuuc?*.dll' -printf %f | tr -dc 0-9)
    echo EXPORTS >"$root/icuuc.def"
    grep -aoiE '\bucnv_\w+' "$site_packages/PySide6/Qt6Core.dll" | sort -u | while read -r name; do
        echo "$name = icuuc$version.${name}_$version" >>"$root/icuuc.def"
    done
    in_root "${link[@]}" /icuuc.def -o "$system/icuuc.dll"

    # Wine aborts when asked for the screen's colour profile. This says that there is none.
    printf '__declspec(dllexport) void *%s(void) { return 0; }\n' \
        CloseColorProfile GetColorProfileFromHandle OpenColorProfileW WcsCreateIccProfile >"$root/mscms.c"
    in_root "${link[@]}" /mscms.c -o "$system/mscms.dll"
}

# Windows opens a file by the user's file types and the computer's, but Wine only by the computer's.
# A link in the registry makes them the same.
share_file_types() {
    in_root wine reg delete 'HKCU\Software\Classes' /f || true
    python -c '
import ctypes, winreg
key, as_link = ctypes.c_void_p(), 2
user = ctypes.c_void_p(winreg.HKEY_CURRENT_USER)
ctypes.windll.advapi32.RegCreateKeyExW(
    user, r"Software\Classes", 0, None, as_link, winreg.KEY_ALL_ACCESS, None, ctypes.byref(key), None
)
target = r"\Registry\Machine\Software\Classes".encode("utf-16-le")
winreg.SetValueEx(key.value, "SymbolicLinkValue", 0, winreg.REG_LINK, target)'
}

case ${1:-} in
    setup)
        if [[ ! -d $drive_c ]]; then
            install_wine
            install_python
            share_file_types
        fi
        install_wheels
        fill_gaps_in_wine
        ;;
    python) python "${@:2}" ;;
    run) in_root wine "${@:2}" ;;
    check)
        python packaging/build.py --app-only
        installer=$(uv run --no-project python packaging/windows.py)
        python packaging/check_windows.py "Z:$installer" "${@:2}"
        ;;
    *) sed -n '5,8s/^# *//p' "$0" >&2; exit 2 ;;
esac
