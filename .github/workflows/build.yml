name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  UV_PYTHON: "3.11"

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      # The app runs on systems as new as the one it is built on. check_deb.sh needs to mount /proc.
      image: python:3.11-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - name: Install Qt's libraries and the tools
        run: |
          apt-get update
          apt-get install -y --no-install-recommends debootstrap dpkg-dev imagemagick xauth xdotool xvfb \
            libwayland-client0 libwayland-cursor0 libwayland-egl1
          python -c "from gui.system import ALL_DEBIAN_PACKAGES as names; print(names)" | xargs apt-get install -y
      - name: Test
        run: bash .ci/run
      - name: Build
        run: uv run --group installers python packaging/build.py
      - name: Try the .deb in a bare root
        run: packaging/check_deb.sh dist/*.deb dist/window.png
      - name: Try the portable archive
        run: |
          tar -xf dist/*.tar.xz -C /tmp
          /tmp/EvenSheet/evensheet self-check
      - uses: actions/upload-artifact@v5
        with:
          name: linux
          path: dist/
          if-no-files-found: error

  lowest-versions:
    # The other jobs use the versions in uv.lock. This one proves the lower bounds in pyproject.toml.
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - name: Install Qt's libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          python3 -c "from gui.system import ALL_DEBIAN_PACKAGES as names; print(names)" |
            xargs sudo apt-get install -y poppler-utils
      - name: Test
        run: uv run --resolution lowest-direct pytest

  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: astral-sh/setup-uv@v7
      - name: Install NSIS
        run: |
          choco install nsis --yes --no-progress
          echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - name: Test
        run: uv run pytest
      - name: Build
        run: uv run --group installers python packaging/build.py
      - name: Install, use, upgrade and uninstall
        run: uv run --group installers python packaging/check_windows.py dist/*.exe
      - uses: actions/upload-artifact@v5
        with:
          name: windows
          path: dist/
          if-no-files-found: error

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: astral-sh/setup-uv@v7
      - name: Test
        run: uv run pytest
      - name: Build
        run: uv run --group installers python packaging/build.py
      - name: Run the app from the disk image
        run: |
          hdiutil attach dist/*.dmg -mountpoint "$RUNNER_TEMP/volume"
          app=$RUNNER_TEMP/volume/EvenSheet.app
          codesign --verify --deep "$app"
          "$app/Contents/MacOS/evensheet" self-check
          "$app/Contents/MacOS/evensheet" balance "$app/Contents/Resources/resources/Sample claims (invented).xlsx" \
            -o "$RUNNER_TEMP/out.xlsx"
          "$app/Contents/MacOS/evensheet" &
          sleep 15
          kill $!  # Fails if the app has stopped by itself.
      - uses: actions/upload-artifact@v5
        with:
          name: macos
          path: dist/
          if-no-files-found: error
