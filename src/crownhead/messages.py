"""Sentences that a player reads, which are worded by the catalogues in `web/static/locales`."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

Language = Literal["en", "nl", "ru", "pt", "fr"]
LOCALES_DIRECTORY = Path(__file__).parent / "web" / "static" / "locales"


class Message(str):
    """English text that retains its catalogue `key` and its `values`, so that it can be translated.

    `str` returns the message itself, and so does `str(error)` for an exception that was raised with it.
    A pickled game names this class in its errors.
    """

    key: str
    values: dict[str, str | int]

    def __str__(self) -> Self:
        return self


@functools.cache
def load_catalogue(language: Language) -> dict[str, str]:
    """Return the templates of `language` by key. A key that it lacks has the English template."""
    path = LOCALES_DIRECTORY / f"{language}.json"
    if language == "en":
        return dict(json.loads(path.read_bytes()))
    return load_catalogue("en") | dict(json.loads(path.read_bytes()))


def create_message(key: str, /, **values: object) -> Message:
    """Return the English text of `key`. Each of `values` that is not an integer is converted with `str`."""
    plain_values = {name: value if isinstance(value, int) else str(value) for name, value in values.items()}
    message = Message(_format_template(key, plain_values, "en"))
    message.key = key
    message.values = plain_values
    return message


def find_message(text: str, key_prefix: str) -> str:
    """Return the `Message` under `key_prefix` whose English template is `text`, or else `text` itself."""
    key = _index_keys_by_template(key_prefix).get(text)
    return create_message(key) if key else text


def join_messages(texts: Sequence[str], separator: str) -> str:
    """Return `separator.join(texts)`, in which each `Message` stays translatable."""
    if len(texts) <= 1:
        return texts[0] if texts else ""
    middle = len(texts) // 2  # a balanced tree keeps the recursion shallow
    first, second = join_messages(texts[:middle], separator), join_messages(texts[middle:], separator)
    return create_message("common.joined", first=first, separator=separator, second=second)


def join_alternatives(texts: Sequence[str]) -> str:
    """Return "a or b or c" as a `Message`. `texts` must not be empty."""
    return functools.reduce(
        lambda first, second: create_message("common.alternatives", first=first, second=second), texts
    )


def describe_variant(title: str) -> str:
    """Return the `title` of a variant, such as "Russian draughts", as a `Message`."""
    return find_message(title, "variant.title.")


def translate_text(text: str, language: Language) -> str:
    """Return `text` in `language` if it is a `Message`, and otherwise unchanged."""
    return _format_template(text.key, text.values, language) if isinstance(text, Message) else text


@functools.cache
def _index_keys_by_template(key_prefix: str) -> dict[str, str]:
    return {template: key for key, template in load_catalogue("en").items() if key.startswith(key_prefix)}


def _format_template(key: str, values: dict[str, str | int], language: Language) -> str:
    """Plural forms and numbers follow the English rules, so a text that is printed must not contain them."""
    catalogue = load_catalogue(language)
    if key not in catalogue and "count" in values:
        key += ".one" if values["count"] == 1 else ".other"
    return catalogue[key].format_map(
        {
            name: f"{value:,}" if isinstance(value, int) else translate_text(value, language)
            for name, value in values.items()
        }
    )
