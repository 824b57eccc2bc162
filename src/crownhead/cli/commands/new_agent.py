"""`crownhead new-agent`."""

import importlib.resources
from pathlib import Path
from typing import Annotated

import typer

from crownhead.cli import options, output_files
from crownhead.storage import atomic_write
from crownhead.text import sanitize_line

_DEFAULT_FILE_NAME = "my_agent.py"


def run_command(
    file: Annotated[Path, typer.Argument(help="The file to write.")] = Path(_DEFAULT_FILE_NAME),
    overwrite: options.Overwrite = False,
) -> None:
    """Write a commented agent template."""
    if file.is_dir():
        file /= _DEFAULT_FILE_NAME
    elif file.suffix.lower() != ".py":
        file = file.with_name(f"{file.name}.py")
    template = importlib.resources.files("crownhead").joinpath("arena/agents/starter.py").read_text("utf-8")
    with output_files.lock_output_file(file, overwrite=overwrite), atomic_write(file) as stream:
        # The name is inserted into a docstring, where a quote or a backslash would be a syntax error.
        stream.write(
            template.replace(_DEFAULT_FILE_NAME, file.name) if file.stem.isidentifier() else template
        )
    name = sanitize_line(f'"{file}"' if " " in str(file) else file)
    print(f"Wrote {name}. Now try:\n  crownhead play --opponent {name}\n  crownhead rate {name}")
