"""The bench signature: the node count that identifies a version of the search.

A pure optimization leaves it unchanged. A change that alters it must win a match, increment `SEARCH_VERSION`
and add an entry here. Never edit an existing entry.
"""

import hashlib
from pathlib import Path

import pytest

from crownhead import evaluation
from crownhead.rules.variants import VARIANTS
from crownhead.search.versions import EVALUATION_VERSIONS, SEARCH_VERSION, get_component_versions

SIGNATURES_BY_VERSION = {1: {"english": 573_578, "international": 1_634_681}}
# The digest of each version of a variant's shipped evaluation files, from version 1. Only append to a list.
EVALUATION_DIGESTS = {
    "english": ["6d8845df"],
    "no-kings": ["a3710e2a"],
    "optional-jumps": ["7e4ddbdc"],
    "giveaway": ["ab0c1b95"],
    "russian": ["defc7289"],
    "brazilian": ["dec09f4b"],
    "pool": ["15b7527e"],
    "italian": ["aec9668f"],
    "spanish": ["17e65627", "73be0ea4"],
    "czech": ["22bf5daa"],
    "international": ["4f460bbd"],
    "frisian": ["25fe950b"],
    "frysk": ["5b251910"],
    "antidraughts": ["0826696d"],
    "breakthrough": ["2688f54b"],
    "russian-giveaway": ["2ca535de"],
}


@pytest.mark.parametrize("variant", ["english", "international"])
def test_bench_signature_matches_search_version(cli, variant):
    nodes = cli("bench", "--variant", variant, "--json").json["nodes"]
    assert nodes == SIGNATURES_BY_VERSION[SEARCH_VERSION][variant]


def test_component_versions_report_latest_search_version():
    versions = get_component_versions("english", evaluation=False, endgames=False, book=False)
    latest_version = max(SIGNATURES_BY_VERSION)
    assert versions == {"version of the search": {1: "9181ff7f"}.get(latest_version, str(latest_version))}


@pytest.mark.parametrize("variant", VARIANTS)
def test_evaluation_files_match_evaluation_version(variant):
    directory = Path(evaluation.__file__).with_name("data")
    suffix = "" if variant == "english" else f"-{variant}"
    paths = [*directory.glob(f"heuristics{suffix}.json"), *directory.glob(f"network{suffix}.npz")]
    # Carriage returns are ignored, because Git on Windows may convert line endings.
    digest = hashlib.sha256(b"".join(path.read_bytes().replace(b"\r", b"") for path in paths)).hexdigest()[:8]
    version = len(EVALUATION_DIGESTS[variant])
    assert (digest, EVALUATION_VERSIONS.get(variant, 1)) == (EVALUATION_DIGESTS[variant][-1], version)
    label = get_component_versions(variant, evaluation=True, endgames=False, book=False)["default evaluation"]
    assert label == {1: "f6aa3251"}.get(version, str(version))
