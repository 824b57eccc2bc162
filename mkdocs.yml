site_name: Crownhead
site_dir: build/manual
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  anchors: warn

theme:
  name: readthedocs

extra_javascript: [https://cdn.jsdelivr.net/npm/mermaid@13/dist/mermaid.min.js]

hooks: [tools/mkdocs_hooks.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [tools/griffe_internal.py]
            filters: public
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

markdown_extensions:
  - pymdownx.highlight:
      use_pygments: false
  - pymdownx.superfences:
      custom_fences:
        - name: mermaid
          class: mermaid
          format: !!python/name:pymdownx.superfences.fence_div_format

nav:
  - index.md
  - Play and analyse: [variants.md, browser.md, commands.md, levels.md, hub.md]
  - Study: [pdn-files.md, review.md, proofs.md, puzzles.md, sheets.md, collection.md, endgames.md, book.md]
  - Learn and teach: [tutorial.md, classroom.md, teachers.md]
  - Write programs:
      [library.md, agents.md, matches.md, tournaments.md, bots.md, environments.md, export.md, api.md]
  - Reference: [reference/commands.md, reference/python.md, reference/web-api.md, changelog.md]
  - Measurements: [strength.md, performance.md]
  - Contribute: [architecture.md, internals.md, formats.md, contributing.md, training.md]
