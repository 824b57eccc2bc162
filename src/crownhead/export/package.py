"""The export of the JavaScript module as an npm package."""

import json
import string
from collections.abc import Mapping, Sequence

from crownhead import __version__
from crownhead.export.license import LICENSE_ID, read_license
from crownhead.export.linking import SOURCE_DIRECTORY
from crownhead.rules.ruleset import Rules

_TYPES_PATH = "./crownhead.d.mts"


def build_package_files(variants: Sequence[Rules], module_files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the package's files, keyed by file name. They include `module_files`, built for `variants`."""
    manifest = {
        "name": "crownhead",
        "version": __version__,
        "description": "A checkers and draughts engine in WebAssembly, for Node.js and browsers",
        "license": LICENSE_ID,
        "type": "module",
        "exports": {
            ".": {"types": _TYPES_PATH, "default": "./crownhead.mjs"},
            "./package.json": "./package.json",
        },
        "types": _TYPES_PATH,
        # An explicit list stops `npm pack` from including other files, such as an earlier export's variants.
        "files": list(module_files),
        "engines": {"node": ">=26"},
    }
    return {
        **module_files,
        "package.json": f"{json.dumps(manifest, indent=2)}\n".encode(),
        "README.md": _render_readme(variants).encode(),
        "LICENSE": read_license(),
    }


def _render_readme(variants: Sequence[Rules]) -> str:
    template = string.Template((SOURCE_DIRECTORY / "package-readme.md").read_text(encoding="utf-8"))
    return template.substitute(
        first_variant=variants[0].name,
        variant_names=", ".join(f"`{rules.name}`" for rules in variants),
        license_id=LICENSE_ID,
    )
