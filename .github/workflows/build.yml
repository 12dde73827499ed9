name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  UV_PYTHON: "3.11"
  UV_FROZEN: "1"

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    container: debian:12 # the oldest system that the packages are to run on
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - run: .ci/run
      - run: packaging/check-linux
      - uses: actions/upload-artifact@v6
        with:
          name: linux
          path: |
            dist/*.deb
            dist/*.tar.gz
            build/installed.png

  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - run: uv run pytest
        env:
          QT_QPA_FONTDIR: C:\Windows\Fonts # Qt finds none offscreen
      - run: choco install nsis --no-progress -y
      - run: uv run --isolated --no-dev --group bundle packaging/build.py
      - name: Install
        shell: pwsh
        run: Start-Process (Get-Item dist/*-setup.exe).FullName '/S /D=C:\knn' -Wait
      - run: uv run packaging/check_command.py C:/knn/knn.exe
      - uses: actions/upload-artifact@v6
        with:
          name: windows
          path: dist/*-setup.exe

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - run: uv run pytest
      - run: uv run --isolated --no-dev --group bundle packaging/build.py
      - run: hdiutil attach dist/*.dmg
      - run: uv run packaging/check_command.py "/Volumes/kNN Desktop/kNN Desktop.app/Contents/MacOS/knn"
      - uses: actions/upload-artifact@v6
        with:
          name: macos
          path: dist/*.dmg
