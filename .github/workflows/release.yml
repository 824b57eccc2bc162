name: Release

on:
  release:
    types: [published]

permissions:
  contents: write

jobs:
  exports:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: pip install -c .ci/constraints.txt ".[export]"
      - name: Export the site, the npm package, the libraries and the CheckerBoard engines
        run: |
          variants=$(python -c 'from crownhead.rules.variants import VARIANTS; print(*VARIANTS)')
          variant_options=$(printf -- '--variant %s ' $variants)
          mkdir dist
          crownhead export web dist/crownhead-site $variant_options
          crownhead export module "$RUNNER_TEMP/package" $variant_options
          npm pack "$RUNNER_TEMP/package" --pack-destination dist
          for target in linux-x64 linux-arm64 windows-x64 macos-x64 macos-arm64; do
            for variant in $variants; do
              crownhead export library "dist/crownhead-$target/$variant" --variant "$variant" --target "$target"
            done
          done
          for variant in english italian spanish russian brazilian pool; do
            crownhead export library dist/crownhead-checkerboard --variant "$variant" --checkerboard
          done
          cd dist
          for directory in */; do zip -qr "${directory%/}.zip" "$directory"; done
      - run: gh release upload "$TAG" dist/*.zip dist/*.tgz --clobber
        env:
          TAG: ${{ github.event.release.tag_name }}
          GH_TOKEN: ${{ github.token }}
