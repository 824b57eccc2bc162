"""The JSON form of a `Message`, which the page translates."""

from pydantic import BaseModel

from crownhead.messages import Message


class MessageInfo(BaseModel):
    """A key of the catalogues in `static/locales`, and the values of its placeholders.

    It accompanies an English text. The keys are internal to the page, and may change in any release.
    """

    key: str
    values: dict[str, MessageInfo | str | int]


def serialize_message(text: str | None) -> MessageInfo | None:
    """Return the key and the values of `text`, or None if it is not a `Message`."""
    if not isinstance(text, Message):
        return None
    values = {
        name: value if isinstance(value, int) else serialize_message(value) or replace_surrogates(value)
        for name, value in text.values.items()
    }
    return MessageInfo(key=text.key, values=values)


def serialize_messages(texts: list[str]) -> list[MessageInfo | None]:
    return [*map(serialize_message, texts)]


def replace_surrogates(text: str) -> str:
    """Replace each lone surrogate, which a request may contain and UTF-8 cannot encode, with `?`."""
    return text.encode(errors="replace").decode()
