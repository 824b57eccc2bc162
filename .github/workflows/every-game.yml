name: Every game

on:
  schedule:
    - cron: "0 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  full-round:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      CROWNHEAD_CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: pip install -c .ci/constraints.txt -e ".[test,train,cluster,rl,export]"
      - run: pytest -n 2 --dist loadfile -m every_game
      # The second round loads from the cache what the first compiled.
      - run: for bounds in 0 0 1; do NUMBA_BOUNDSCHECK=$bounds pytest tests/{jit,rules,bots,evaluation,search,endgame}; done
        shell: bash
      - run: pytest tests/export
        env:
          CROWNHEAD_EXPORTED: international frisian frysk antidraughts breakthrough russian-giveaway
