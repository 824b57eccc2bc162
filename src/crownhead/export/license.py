"""The licence that accompanies every export."""

from crownhead.export.linking import SOURCE_DIRECTORY

LICENSE_ID = "MIT"


def read_license() -> bytes:
    """Return the licence text. `sources/` has a copy, because a wheel lacks the repository's root."""
    return (SOURCE_DIRECTORY / "LICENSE").read_bytes()


def build_license_file(prefix: str = "crownhead") -> dict[str, bytes]:
    """Return the licence, keyed by a file name whose `prefix` avoids a conflict with the user's `LICENSE`."""
    return {f"{prefix}-LICENSE.txt": read_license()}
