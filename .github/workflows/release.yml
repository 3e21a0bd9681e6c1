name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  android:
    # Its image has the NDK, in ANDROID_NDK_HOME.
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal --target aarch64-linux-android,armv7-linux-androideabi
      - run: cargo xtask dist android
      - uses: actions/upload-artifact@v4
        with:
          name: android
          path: target/dist/android

  archive:
    needs: android
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          name: android
          path: target/dist/android
      - run: rustup toolchain install 1.95.0 --profile minimal
      - run: cargo xtask dist
      - run: .ci/smoke target/dist/drawscope-*/drawscope*
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.runner }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip

  publish:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: archive-*
          merge-multiple: true
      - name: The tag names the version that was built
        run: test -f "drawscope-${GITHUB_REF_NAME#v}-linux-x64.tar.gz"
      - run: sha256sum drawscope-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes drawscope-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
