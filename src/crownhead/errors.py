"""The exception hierarchy. Every message names the cause."""

import enum


class Remedy(enum.StrEnum):
    """An action that resolves an error. Each front end presents it in its own way, as a flag or a menu."""

    OVERWRITE = "overwrite"
    CHOOSE_VARIANT = "choose-variant"
    CHOOSE_ENCODING = "choose-encoding"


class CrownheadError(Exception):
    """The base class of all Crownhead exceptions. `remedy` is the action that resolves it, or None."""

    def __init__(self, *args: object, remedy: Remedy | None = None) -> None:
        super().__init__(*args)
        self.remedy = remedy


class InvalidFenError(CrownheadError, ValueError):
    """The text is not a valid FEN, or it describes an impossible position."""


class InvalidMoveError(CrownheadError, ValueError):
    """The text is not valid move notation."""


class IllegalMoveError(CrownheadError, ValueError):
    """The move is not legal in the current position."""


class AmbiguousMoveError(CrownheadError, ValueError):
    """An abbreviated jump matches several routes that lead to different positions."""


class InvalidArgumentError(CrownheadError, ValueError):
    """An option or argument has an invalid value."""


class NoMoveToUndoError(CrownheadError, IndexError):
    """The board's move stack is empty."""


class FileError(CrownheadError):
    """A file cannot be read or written, is corrupt, or was written by a newer release."""


class MissingExtraError(CrownheadError, ImportError):
    """A feature needs an optional dependency that is not installed."""
