name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  checks:
    uses: ./.github/workflows/checks.yml
  desktop:
    strategy:
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup default 1.95.0
      - run: packaging/version "$GITHUB_REF_NAME" && packaging/build archives
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: archives
  site:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup default 1.95.0
      - run: web/build site && packaging/package html site archives
      - uses: actions/upload-artifact@v6
        with:
          name: site
          path: archives
  publish:
    needs: [checks, desktop, site]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: archives
          merge-multiple: true
      - run: packaging/publish "$GITHUB_REF_NAME" archives
        env:
          GH_TOKEN: ${{ github.token }}
          ITCH_GAME: ${{ vars.ITCH_GAME }}
          BUTLER_API_KEY: ${{ secrets.BUTLER_API_KEY }}
