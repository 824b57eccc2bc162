"""Sanitization of untrusted text for display in a terminal."""

import re

_CONTROL_CHARACTERS = r"\x00-\x08\x0b-\x1f\x7f-\x9f"
_UNSAFE_IN_TEXT = re.compile(rf"[{_CONTROL_CHARACTERS}\ud800-\udfff]")
_UNSAFE_IN_LINE = re.compile(rf"[\t\n{_CONTROL_CHARACTERS}\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def replace_control_characters(text: str) -> str:
    """Replace surrogates and control characters, except newlines and tabs, with U+FFFD."""
    return _UNSAFE_IN_TEXT.sub("\ufffd", text)


def sanitize_line(text: object) -> str:
    """Return `text` as one line, with a space for each run of control or bidirectional characters."""
    return _UNSAFE_IN_LINE.sub(" ", str(text))
