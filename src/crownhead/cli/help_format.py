"""The metavars that `--help` shows for options."""

import re
from typing import Any

import typer
from typer.core import TyperGroup, TyperOption


def set_metavars(command: Any, parent: typer.Context | None = None) -> None:
    """Show no value for a flag and the item type for a repeatable option, in `command` and its subcommands.

    By default Typer prints the Python annotation, such as `<bool>` or `<list[Path]>`.
    """
    context = typer.Context(command, parent, **command.context_settings)
    for option in command.get_params(context):
        if isinstance(option, TyperOption) and option.metavar is None:
            if option.is_flag:
                option.metavar = ""
            elif option.multiple:
                list_type = option.display_type(context)
                option.metavar = re.sub(r"list\[(\w+)\]", r"\1", list_type).lower()
    if isinstance(command, TyperGroup):
        for subcommand in command.commands.values():
            set_metavars(subcommand, context)
