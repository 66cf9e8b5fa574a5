# Copy this to .github/workflows/scripts.yml in a decomp. It needs no ROM toolchain.
name: Scripts and text

on:
  push:
  pull_request:

permissions:
  contents: read

env:
  # What follows 'cargo install --locked'. To install from a repository: --git URL --tag TAG
  ROTOM_SOURCE: rotom-build@0.1.0

jobs:
  scripts:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/rotom-build
          key: ${{ runner.os }} ${{ env.ROTOM_SOURCE }}

      - name: Install rotom-build
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          read -ra source <<< "$ROTOM_SOURCE"
          rustup toolchain install stable --profile minimal
          cargo +stable install --locked "${source[@]}"

      - name: Build
        run: rotom-build --message-format github --deny-warnings

      # Add --deny-warnings once the tree has no findings.
      - name: Look for bugs
        run: rotom-build check --message-format github

      # For a decomp that has to match the retail game. A hack does not.
      # - name: Compare with the retail game
      #   run: rotom-build verify --message-format github
