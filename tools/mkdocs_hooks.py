"""MkDocs hooks that add the README and the changelog, and generate the command and web API references."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from typer.cli import get_docs_for_click

from crownhead.cli.app import create_root_command
from crownhead.web.app import create_app
from crownhead.web.service import Service

ROOT = Path(__file__).parents[1]
ROOT_PAGES = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the pages at the repository's root, and the source files that the manual links to."""
    link_targets = {
        target
        for page in files.documentation_pages()
        for target in re.findall(r"\]\(\.\./([\w/]+\.py)\)", page.content_string)
    }
    for target in sorted(link_targets):
        files.append(File.generated(config, f"{target}.txt", abs_src_path=str(ROOT / target)))
    for source_name, page_name in ROOT_PAGES.items():
        markdown = (
            (ROOT / source_name)
            .read_text(encoding="utf-8")
            .replace("](docs/", "](")
            .replace('src="docs/', 'src="')
        )
        files.append(File.generated(config, page_name, content=markdown))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    """Point links at the files that `on_files` added, and expand the `<!-- generated: NAME -->` markers."""
    for source_name, page_name in ROOT_PAGES.items():
        markdown = re.sub(rf"\]\((\.\./)?{source_name}", f"]({page_name}", markdown)
    markdown = re.sub(r"\]\(\.\./([\w/]+\.py)\)", r"](\1.txt)", markdown)
    generators = {"commands": generate_command_reference, "web-api": generate_web_api_reference}
    return re.sub(r"<!-- generated: (\S+) -->", lambda marker: "\n".join(generators[marker[1]]()), markdown)


def generate_command_reference() -> Iterator[str]:
    root_command = create_root_command([])
    yield get_docs_for_click(obj=root_command, ctx=typer.Context(root_command), indent=1, name="crownhead")


def generate_web_api_reference() -> Iterator[str]:
    schema = create_app(Service(), token="").openapi()
    yield "## Routes\n"
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            yield f"### `{method.upper()} {path}`\n\n{operation.get('description', '')}\n"
            parameters = operation.get("parameters", [])
            yield from format_fields(
                {parameter["name"]: parameter["schema"] for parameter in parameters},
                [parameter["name"] for parameter in parameters if parameter["required"]],
            )
            bodies = {"Request": operation.get("requestBody", {}), "Response": operation["responses"]["200"]}
            for label, body in bodies.items():
                if body_schema := body.get("content", {}).get("application/json", {}).get("schema"):
                    yield f"{label} body: {format_type(body_schema)}.\n"
    yield "## Models\n"
    for name, model in schema["components"]["schemas"].items():
        yield f"### {name}\n\n{inspect.cleandoc(model.get('description', ''))}\n"
        if "enum" in model:
            yield f"{format_type(model)}\n"
        yield from format_fields(model.get("properties", {}), model.get("required", []))


def format_fields(fields: dict[str, Any], required_names: list[str]) -> Iterator[str]:
    """Yield the lines of a Markdown table of `fields`, which maps each name to its JSON schema."""
    if not fields:
        return
    yield "| name | type | default | description |\n|---|---|---|---|"
    for name, field in fields.items():
        default = f"`{field['default']!r}`" if "default" in field else ""
        default = "required" if name in required_names else default
        yield f"| `{name}` | {format_type(field)} | {default} | {field.get('description', '')} |"
    yield ""


def format_type(schema: dict[str, Any]) -> str:
    """Return a JSON schema's type as Markdown, with a link for each model."""
    match schema:
        case {"$ref": reference}:
            name = reference.rpartition("/")[2]
            return f"[{name}](#{name.lower()})"
        case {"anyOf": alternatives}:
            return " or ".join(map(format_type, alternatives))
        case {"enum": values}:
            return " or ".join(f"`{value}`" for value in values)
        case {"items": item_schema}:
            return f"array of {format_type(item_schema)}"
    return str(schema.get("type", "any"))
