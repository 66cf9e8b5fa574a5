# Builds what users install: a wheel and an archive for each system, and the extension for VS Code.
# The files are left as artifacts of the run. Nothing is published.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  program:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      ARCHIVE: rotom-build-${{ matrix.target }}
      # The program then runs where Visual C++'s runtime is not installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4

      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      # On Linux this builds in a container with an old C library, so that the program runs on old distributions too.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          manylinux: "2_28"
          args: --release --out wheels

      - name: Install the wheel and try it
        run: |
          python -m pip install --no-index wheels/*.whl
          for game in platinum heartgold; do
            rotom-build -C "fixtures/$game"
            rotom-build -C "fixtures/$game" check
          done

      # The archive holds the very program that was just tried.
      - name: Pack the archive
        run: |
          mkdir dist "$ARCHIVE"
          cp wheels/*.whl dist
          python -m zipfile --extract wheels/*.whl unpacked
          install -m 755 unpacked/*.data/scripts/* "$ARCHIVE"
          cp -R README.md LICENSE docs "$ARCHIVE"
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/$ARCHIVE.zip" "$ARCHIVE"
          else
            tar -czf "dist/$ARCHIVE.tar.gz" "$ARCHIVE"
          fi

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.ARCHIVE }}
          path: dist
          if-no-files-found: error

  extension:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4

      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Build the extension
        working-directory: editors/vscode
        run: |
          npm ci
          npm run package

      - uses: actions/upload-artifact@v4
        with:
          name: rotom-build-vscode
          path: editors/vscode/rotom-build.vsix
          if-no-files-found: error
