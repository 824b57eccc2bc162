"""Size-limited file reading, and text decoding with encoding detection."""

import codecs
import io
import logging
import math
from collections.abc import Callable, Iterator
from typing import IO, Any

from crownhead.errors import FileError, InvalidArgumentError, Remedy
from crownhead.messages import (
    create_message,
)
from crownhead.storage.paths import StrPath

# The candidates for detection. A tie goes to the earlier one.
_ENCODINGS = [
    "utf_8",
    "utf_16",
    "utf_16_le",
    "utf_16_be",
    "utf_32",
    "utf_32_le",
    "utf_32_be",
    "cp1252",
    "cp1251",
]
_BLOCK_SIZE = 1 << 16
_MAX_CHARACTER_BYTES = 4
_logger = logging.getLogger(__name__)


def read_bytes(path: StrPath, *, max_bytes: int) -> bytes:
    """Return the content of `path`. Raise `FileError` if it is unreadable or larger than `max_bytes`."""
    try:
        with open(path, "rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from error
    if len(content) > max_bytes:
        raise FileError(f"cannot read {path}: it is larger than the limit of {max_bytes:,} bytes")
    return content


def read_text(
    path: StrPath, *, max_bytes: int, encoding: str | None = None, has_encoding_option: bool = False
) -> str:
    """Return the content of `path`, decoded by `decode_blocks`.

    If `has_encoding_option`, the user can specify `encoding`, so warnings and errors suggest that remedy.
    """
    content = read_bytes(path, max_bytes=max_bytes)
    on_guess = create_encoding_logger(path, has_encoding_option=has_encoding_option)
    try:
        return "".join(decode_blocks(io.BytesIO(content), encoding, on_guess))
    except FileError as error:
        remedy = error.remedy if has_encoding_option else None
        raise FileError(f"cannot read {path}: {error}", remedy=remedy) from None


def create_encoding_logger(name: object, *, has_encoding_option: bool = True) -> Callable[[str], None]:
    """Return an `on_guess` callback for `decode_blocks` that logs a warning about the file `name`."""
    extra = {"remedy": Remedy.CHOOSE_ENCODING if has_encoding_option else None}
    message = "warning: %s is not Unicode. It is read as %s, and names may be wrong"
    return lambda encoding: _logger.warning(message, name, encoding, extra=extra)


def decode_blocks(stream: IO[Any], encoding: str | None, on_guess: Callable[[str], object]) -> Iterator[str]:
    """Yield a binary or text stream as text blocks, with LF line endings and no BOMs or zero-width spaces.

    If `encoding` is None, it is detected from the first block that has a NUL or non-ASCII byte. `on_guess`
    receives the detected encoding if that is a legacy code page.
    """
    decoder = _create_decoder(encoding) if encoding else None
    newline_decoder = io.IncrementalNewlineDecoder(None, translate=True)
    for block in _read_blocks(stream):
        if isinstance(block, bytes):
            if decoder is None and (b"\0" in block or not block.isascii()):
                encoding = _detect_encoding(block)
                decoder = _create_decoder(encoding)
                if not encoding.startswith("utf"):
                    on_guess(encoding)
            try:
                block = decoder.decode(block) if decoder else block.decode()
            except UnicodeError as error:
                raise FileError(
                    create_message("reader.wrong_encoding", encoding=encoding, cause=error),
                    remedy=Remedy.CHOOSE_ENCODING,
                ) from None
        yield newline_decoder.decode(block).replace("\ufeff", "").replace("\u200b", "")
    yield newline_decoder.decode("", final=True)


def _detect_encoding(block: bytes) -> str:
    from charset_normalizer import from_bytes

    # Valid UTF-8 always ranks first: charset_normalizer misidentifies some UTF-8 text as a code page.
    ranks = [
        (0 if name == "utf_8" and b"\0" not in block else match.chaos, _ENCODINGS.index(name))
        for match in from_bytes(
            block, steps=1, chunk_size=len(block), threshold=math.inf, cp_isolation=_ENCODINGS
        )
        for name in match.could_be_from_charset
    ]
    if not ranks:
        raise FileError(create_message("reader.unknown_encoding"), remedy=Remedy.CHOOSE_ENCODING)
    return _ENCODINGS[min(ranks)[1]]


def _create_decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        # These calls raise LookupError for a codec that is not a text encoding, such as zip.
        "".encode(encoding)
        b" ".decode(encoding, "ignore")
        return codecs.getincrementaldecoder(encoding)()
    except LookupError, ValueError:
        raise InvalidArgumentError(f"unknown encoding {encoding!r}: try utf-8, cp1250 or cp866") from None


def _read_blocks(stream: IO[Any]) -> Iterator[Any]:
    """Yield blocks of `stream`, extending each to a character boundary in all candidate encodings."""
    while block := stream.read(_BLOCK_SIZE):
        if isinstance(block, str):
            yield block
            continue
        while len(block) < _BLOCK_SIZE and (chunk := stream.read(_BLOCK_SIZE - len(block))):
            block += chunk
        while len(block) < 2 * _BLOCK_SIZE and (
            len(block) % _MAX_CHARACTER_BYTES or not block[-1:].isascii()
        ):
            if not (chunk := stream.read(1)):
                break
            block += chunk
        yield block
