name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: |
            3.15
            3.14
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: .ci/run
        env:
          CROWNHEAD_CHROMIUM: google-chrome

  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: windows-latest
            chromium: C:\Program Files\Google\Chrome\Application\chrome.exe
          - os: macos-latest
            chromium: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: pip install -c .ci/constraints.txt -e ".[test,train,cluster,rl,export]"
      - run: pytest
        env:
          CROWNHEAD_CHROMIUM: ${{ matrix.chromium }}
