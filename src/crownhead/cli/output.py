"""Results go to standard output, and progress to standard error."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping


def print_json(result: Mapping[str, object]) -> None:
    print(json.dumps(result, allow_nan=False))


@contextlib.contextmanager
def show_progress_bar(description: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Show a progress bar if stderr is a terminal, and yield a callback of `(completed, total=None)`."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(escape(description), total=total)

        def update_progress(completed: float, total: float | None = None) -> None:
            progress.update(task, completed=completed, total=total)

        yield update_progress
