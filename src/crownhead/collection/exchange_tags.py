"""The PDN tags that carry a game's kind, and a study's link to its record, through an export.

They exist only in exported text. In the collection the same facts are columns.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple, get_args

from crownhead.collection.records import Kind
from crownhead.formats.pdn.tags import format_tag

KIND_TAG = "CrownheadKind"
ID_TAG = "CrownheadId"
STUDY_OF_TAG = "CrownheadStudyOf"
EXCHANGE_TAGS = (KIND_TAG, ID_TAG, STUDY_OF_TAG)
KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
_KEY = re.compile(r"(?P<identity>[0-9a-f]{16})-[0-9]+")


class ExchangeTags(NamedTuple):
    """A game's export tags. `key` identifies it, and `record_key` is the `key` of a study's record."""

    kind: str = "imported"
    key: str | None = None
    record_key: str | None = None


def read_exchange_tags(tags: Mapping[str, str]) -> ExchangeTags:
    return ExchangeTags(tags.get(KIND_TAG, "imported"), tags.get(ID_TAG), tags.get(STUDY_OF_TAG))


def format_key(id: int, identity: int) -> str:
    """Return a game's key. Its `identity` digest lets an import find a record that is not in the file."""
    return f"{identity.to_bytes(8, signed=True).hex()}-{id}"


def parse_identity(key: str) -> int | None:
    match = _KEY.fullmatch(key)
    return int.from_bytes(bytes.fromhex(match["identity"]), signed=True) if match else None


class Tagger:
    """Adds the tags to stored PDN. `rows` maps each game's id to its kind, identity and `study_of`."""

    def __init__(self, rows: Mapping[int, tuple[str, int | None, int | None]]) -> None:
        self._rows = rows
        self._record_ids = {study_of for _, _, study_of in rows.values()}

    def add_tags(self, id: int, pdn: str) -> str:
        """Return `pdn` unchanged for an imported game with no studies, or one whose row is unreadable."""
        if id not in self._rows:
            return pdn
        kind, _, study_of = self._rows[id]
        if kind not in KINDS or (kind == "imported" and id not in self._record_ids):
            return pdn
        tags = {KIND_TAG: kind, ID_TAG: self._get_key(id)}
        if study_of is not None and study_of in self._rows:
            tags[STUDY_OF_TAG] = self._get_key(study_of)
        header, separator, body = pdn.partition("\n\n")
        return "\n".join([header, *(format_tag(*tag) for tag in tags.items())]) + separator + body

    def _get_key(self, id: int) -> str:
        identity = self._rows[id][1]
        return format_key(id, identity if isinstance(identity, int) else 0)
