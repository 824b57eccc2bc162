"""The versions of the components that determine an engine's results.

Resumed jobs and cluster workers compare them, so that results from different engines are not mixed.
"""

from crownhead.book.default_book import join_digests, open_default_files
from crownhead.endgame import Endgames
from crownhead.endgame.tablebases import describe_coverage
from crownhead.rules.variants import get_rules

# Increment this with any change to the moves or scores that the engine or a level produces.
# `tests/search/test_fingerprint.py` records the bench signature of each version.
SEARCH_VERSION = 1
# Stored journals identify version 1 by this hash of its source.
_VERSION_1_LABEL = "9181ff7f"
# The variants whose shipped evaluation is past version 1. The same tests record each version's digest.
EVALUATION_VERSIONS = {"spanish": 2}
# Stored journals identify version 1 by this hash of all the variants' files.
_EVALUATION_1_LABEL = "f6aa3251"
# Stored journals identify the absence of a book by this hash of the first English book.
_NO_BOOK_LABEL = "0565ab92"
TABLEBASE_COMPONENT = "endgame databases"


def get_component_versions(
    variant: str, *, evaluation: bool, endgames: bool | Endgames, book: bool
) -> dict[str, str]:
    """Return the version of the search and of each enabled component, by component name.

    `evaluation` and `book` refer to the default evaluation and the default book.
    """
    versions = {"version of the search": _VERSION_1_LABEL if SEARCH_VERSION == 1 else str(SEARCH_VERSION)}
    if evaluation:
        versions["default evaluation"] = str(EVALUATION_VERSIONS.get(variant, _EVALUATION_1_LABEL))
    if endgames:
        tablebases = endgames if isinstance(endgames, Endgames) else Endgames()
        versions[TABLEBASE_COMPONENT] = describe_coverage(tablebases, get_rules(variant))
    if book:
        versions["opening book"] = join_digests(open_default_files(get_rules(variant).name)) or _NO_BOOK_LABEL
    return versions
