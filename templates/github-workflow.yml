# Copy this to .github/workflows/scripts.yml in a decomp. It needs no ROM toolchain.
name: Scripts and text

on:
  push:
  pull_request:

permissions:
  contents: read

# Set this in the repository's settings, under Actions variables. It says where rotom-build's wheel for Linux
# (x86_64) is: the address that you downloaded it from, or its path in this repository.
env:
  ROTOM_BUILD_WHEEL: ${{ vars.ROTOM_BUILD_WHEEL }}

jobs:
  scripts:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - name: Install rotom-build
        run: pipx install "${ROTOM_BUILD_WHEEL:?set this variable in the settings of the repository}"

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

      # The tests in rotom-tests/. With none there, this passes.
      - name: Play the quests
        if: ${{ !cancelled() }}
        run: rotom-build test --message-format github

      - name: Build
        run: rotom-build --message-format short

      # For a decomp that has to match the retail game. A hack does not.
      # - name: Compare with the retail game
      #   run: rotom-build verify --message-format github
