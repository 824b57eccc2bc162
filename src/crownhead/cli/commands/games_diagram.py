"""`crownhead games diagram`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from crownhead.cli import options, output_files
from crownhead.cli.game_position import StartPosition
from crownhead.cli.output import print_json
from crownhead.errors import InvalidArgumentError
from crownhead.storage import atomic_write


@options.expand_option_groups
def save_diagram(
    *,
    out: Annotated[Path, typer.Option(help="The image to write: NAME.svg or NAME.png.")],
    start: StartPosition,
    size: Annotated[int, typer.Option(help="The width and height in pixels, from 64 to 2400.")] = 640,
    flip: Annotated[bool, typer.Option("--flip", help="Put Black at the bottom.")] = False,
    arrow: Annotated[
        list[str] | None, typer.Option(help="Draw an arrow for this legal move. May be repeated.")
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Save a position as an SVG or PNG image. Specify it with --fen, --moves or --pdn."""
    from crownhead.formats.images import MEDIA_TYPES, render_image

    image_format = out.suffix.lower().lstrip(".")
    if image_format not in MEDIA_TYPES:
        raise InvalidArgumentError(f"--out must end in .svg or .png, got {out}")
    board = start.create_board(problem_unsolved=True)
    arrows = [board.parse_move(move) for move in arrow or []]
    content = render_image(board, image_format, size=size, flipped=flip, arrows=arrows)
    with output_files.lock_output_file(out, overwrite=overwrite), atomic_write(out, binary=True) as file:
        file.write(content)
    if as_json:
        print_json({"fen": board.fen(), "out": str(out)})
    else:
        print(f"The diagram is written to {out}", file=sys.stderr)
