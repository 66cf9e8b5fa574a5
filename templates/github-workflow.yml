# Copy this to .github/workflows/scripts.yml in a decomp. It needs no ROM toolchain.
name: Scripts and text

on:
  push:
  pull_request:

permissions:
  contents: read

# Set these two in the repository's settings, under Actions variables.
env:
  ROTOM_BUILD_GIT: ${{ vars.ROTOM_BUILD_GIT }} # the URL of rotom-build's repository
  ROTOM_BUILD_REV: ${{ vars.ROTOM_BUILD_REV }} # a commit in it

jobs:
  scripts:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/rotom-build
          key: rotom-build-${{ runner.os }}-${{ env.ROTOM_BUILD_REV }}

      - name: Install rotom-build
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable install --locked --git "${ROTOM_BUILD_GIT:?}" --rev "${ROTOM_BUILD_REV:?}" rotom-build

      # Any finding that rotom-baseline.json does not hold fails the job.
      # Make that file with 'rotom-build check --write-baseline', and commit it.
      - name: Look for bugs
        run: rotom-build check --message-format github --deny-warnings

      # GitHub shows only ten annotations of a step, so the summary lists them all.
      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: |
          printf '### Scripts and text\n\n' >> "$GITHUB_STEP_SUMMARY"
          { rotom-build check --message-format short 2>&1 || true; } | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"

      - name: Build
        run: rotom-build --message-format short

      # For a decomp that has to match the retail game. A hack does not.
      # - name: Compare with the retail game
      #   run: rotom-build verify --message-format github
