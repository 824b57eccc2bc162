"""The export of the browser board as a static site, in which a web worker replaces the server."""

import base64
import gzip
import hashlib
import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import get_args

from crownhead.export.club import Club
from crownhead.export.license import build_license_file
from crownhead.formats.pdn.game_types import add_variant_tags
from crownhead.messages import Language, load_catalogue
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import VARIANTS
from crownhead.web.api import positions, puzzles
from crownhead.web.app import STATIC

_INDEX_PAGE = "index.html"
_STYLE_BUNDLE = "static/style/all.css"
_SERVICE_WORKER = "service-worker.js"
_MAX_PDN_BYTES = 5_000_000  # the worker answers nothing else while it reads a file
_CONTENT_SECURITY_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'"
_IMPORT_PATTERN = re.compile(r'^(?:import|export|\}).* from "(\.[^"]+)";$', re.MULTILINE)
_STYLESHEET_PATTERN = re.compile(r' *<link rel="stylesheet" href="static/([^"]+)" />\n')


def build_site_files(
    variants: Sequence[Rules], module_files: Mapping[str, bytes], club: Club | None = None
) -> dict[str, bytes]:
    """Return the site's files, keyed by relative path. They include `module_files`, built for `variants`."""
    page_scripts = _list_imported_scripts("main.js")
    names = [*page_scripts, *_list_imported_scripts("site/worker.js"), "style/crown.svg"]
    page_files = {f"static/{name}": (STATIC / name).read_bytes() for name in names}
    page_files |= _build_index_page(page_scripts, has_club=club is not None)
    page_files["setup.json"] = _build_setup_json(variants, has_club=club is not None)
    if club:
        page_files["club-content.data"] = gzip.compress(club.model_dump_json().encode(), mtime=0)
    page_files["engine.js"] = module_files["crownhead.mjs"]  # some servers have no MIME type for .mjs
    files_by_variant = {rules.name: _build_variant_files(rules, module_files) for rules in variants}
    files_by_language = {
        language: {f"static/locales/{language}.json": _encode_json(load_catalogue(language))}
        for language in get_args(Language)
    }
    file_groups = files_by_variant | files_by_language
    files = {**module_files, **page_files, **build_license_file()} | {
        name: content for group in file_groups.values() for name, content in group.items()
    }
    manifest = {
        "page": _compute_digests(page_files),
        "groups": {name: _compute_digests(group) for name, group in file_groups.items()},
    }
    manifest_json = _encode_json(manifest | {"version": _compute_digest(_encode_json(manifest))})
    worker_source = (STATIC / "site" / _SERVICE_WORKER).read_bytes()
    return files | {_SERVICE_WORKER: b"self.EXPORTED = %b;\n%b" % (manifest_json, worker_source)}


def _list_imported_scripts(script: str) -> list[str]:
    """Return `script` and its transitive static imports. Views that a site lacks are imported dynamically."""
    scripts = [script]
    for name in scripts:
        for specifier in _IMPORT_PATTERN.findall((STATIC / name).read_text(encoding="utf-8")):
            imported_script = posixpath.normpath(posixpath.join(posixpath.dirname(name), specifier))
            if imported_script not in scripts:
                scripts.append(imported_script)
    return scripts


def _build_index_page(scripts: list[str], *, has_club: bool) -> dict[str, bytes]:
    """Return the HTML page and one bundled stylesheet. Preload links let `scripts` download in parallel."""
    html = (STATIC / _INDEX_PAGE).read_text(encoding="utf-8")
    styles = b"\n".join((STATIC / name).read_bytes() for name in _STYLESHEET_PATTERN.findall(html))
    head = [f'<meta http-equiv="Content-Security-Policy" content="{_CONTENT_SECURITY_POLICY}" />']
    head += [f'<link rel="stylesheet" href="{_STYLE_BUNDLE}" />']
    head += (f'<link rel="modulepreload" href="static/{name}" />' for name in scripts)
    html = (
        _STYLESHEET_PATTERN.sub("", html)
        .replace("<html ", "<html data-site ")
        .replace('"#learn">Learn', '"#club">Club' if has_club else '"#more">More')
    )
    return {
        _INDEX_PAGE: html.replace("<title>", "\n    ".join([*head, "<title>"])).encode(),
        _STYLE_BUNDLE: styles,
    }


def _build_setup_json(variants: Sequence[Rules], *, has_club: bool) -> bytes:
    """Return `setup.json`. It describes every variant, so that games from an earlier export still open."""
    setup = positions.create_setup(agents=[]).model_dump()
    setup["variants"] = [rules.name for rules in variants]
    setup["has_club"] = has_club
    setup["max_upload_bytes"] = setup["max_import_bytes"] = _MAX_PDN_BYTES
    for name, rules in VARIANTS.items():
        setup["rules"][name] |= {"must_jump": rules.must_jump, "tags": add_variant_tags(rules, {})}
    setup["module_messages"] = {
        key: template
        for key, template in load_catalogue("en").items()
        if key.startswith(("module.", "outcome."))
    }
    return _encode_json(setup)


def _build_variant_files(rules: Rules, module_files: Mapping[str, bytes]) -> dict[str, bytes]:
    stem = f"crownhead-{rules.name}"
    opening_lists = {"ballots": positions.list_ballots(rules), "openings": positions.list_openings(rules)}
    openings = {name: [model.model_dump() for model in models] for name, models in opening_lists.items()}
    shipped_puzzles = [model.model_dump() for model in puzzles.list_shipped_puzzles(rules)]
    return {name: module_files[name] for name in (f"{stem}.wasm", f"{stem}.data")} | {
        f"{stem}.json": _encode_json(openings),
        f"{stem}.puzzles": gzip.compress(_encode_json(shipped_puzzles), mtime=0),
    }


def _encode_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def _compute_digest(content: bytes) -> str:
    """Return the Subresource Integrity digest of `content`."""
    return f"sha256-{base64.b64encode(hashlib.sha256(content).digest()).decode()}"


def _compute_digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: _compute_digest(content) for name, content in files.items()}
