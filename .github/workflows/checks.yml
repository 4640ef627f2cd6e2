name: Checks
on:
  pull_request:
  # A push to main and a tag come this way, from the workflows that publish them.
  workflow_call:
permissions:
  contents: read
env:
  CARGO_INCREMENTAL: 0
defaults:
  run:
    shell: bash
jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup default 1.95.0 && rustup component add clippy rustfmt
      - run: .ci/run
  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup default 1.95.0 && rustup component add clippy rustfmt
      - run: cargo test --locked
      - run: cargo clippy --locked --all-targets -- -D warnings
  site:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup default 1.95.0 && rustup component add clippy rustfmt
      - run: CHROMIUM=$(command -v google-chrome) web/test
  installs:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup default 1.95.0 && rustup component add clippy rustfmt
      - run: packaging/check-installs
