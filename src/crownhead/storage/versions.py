"""The version check that every stored format shares."""

from crownhead.errors import FileError


def check_format_version(
    version: object, latest_version: int, source: object, error_type: type[Exception] = FileError
) -> int:
    """Return `version` if it is an integer from 1 to `latest_version`, and otherwise raise `error_type`.

    `source` names the file or object in the message.
    """
    if type(version) is not int or version < 1:
        raise error_type(
            f"{source} is damaged: its format version must be a positive integer, got {version!r}"
        )
    if version > latest_version:
        raise error_type(
            f"{source} has version {version}, written by a newer release. "
            f"This release reads up to version {latest_version}: upgrade Crownhead"
        )
    return version
