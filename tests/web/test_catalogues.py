"""The catalogues in `static/locales`, compared with each other and with the source that uses them."""

import json
import pickle
import re
from pathlib import Path
from typing import get_args

import pytest

import crownhead
from crownhead import Board, CrownheadError
from crownhead.messages import (
    LOCALES_DIRECTORY,
    Language,
    Message,
    create_message,
    describe_variant,
    join_messages,
)
from crownhead.rules import Color, Termination
from crownhead.rules.board import create_outcome
from crownhead.rules.illegal_moves import describe_outcome
from crownhead.rules.variants import VARIANTS
from crownhead.search.levels import LEVELS
from crownhead.web.api.translations import serialize_message

PACKAGE_DIRECTORY = Path(crownhead.__file__).parent
# The CLDR categories. French and Portuguese use `many` only for millions, where the page uses `other`.
PLURAL_FORMS = {
    "en": {"one", "other"},
    "nl": {"one", "other"},
    "ru": {"one", "few", "many", "other"},
    "pt": {"one", "other"},
    "fr": {"one", "other"},
}
PLURAL_SUFFIX = re.compile(r"\.(zero|one|two|few|many|other)$")
# The engine module's English text is matched with these templates, so no source names their keys.
MATCHED_PREFIX = "module."


def read_catalogue(language):
    return json.loads((LOCALES_DIRECTORY / f"{language}.json").read_bytes())


ENGLISH = read_catalogue("en")
KEYS = {PLURAL_SUFFIX.sub("", key) for key in ENGLISH}


def find_placeholders(template):
    return set(re.findall(r"\{(\w+)\}", template))


def list_catalogue_errors(catalogue, english, language):
    expected_placeholders = {}
    for key, template in english.items():
        if key.endswith(".other"):
            for form in PLURAL_FORMS[language]:
                expected_placeholders[PLURAL_SUFFIX.sub(f".{form}", key)] = find_placeholders(template)
        elif not PLURAL_SUFFIX.search(key):
            expected_placeholders[key] = find_placeholders(template)
    errors = [f"{key}: missing" for key in expected_placeholders if not catalogue.get(key)]
    for key, template in catalogue.items():
        if key not in expected_placeholders:
            errors.append(f"{key}: unknown")
        elif template and find_placeholders(template) != expected_placeholders[key]:
            errors.append(f"{key}: expected the placeholders {sorted(expected_placeholders[key])}")
        elif re.search("[{}]", re.sub(r"\{\w+\}", "", template)):
            errors.append(f"{key}: unmatched brace")
    return errors


def find_key_patterns(source):
    """Return a regular expression for each key in `source`, in which an interpolation matches any text.

    A key is the first argument of a translation function, or any literal that starts with an area of `KEYS`.
    """
    areas = "|".join({key.partition(".")[0] for key in KEYS})
    tail = r"\.(?:[\w.-]|\$?\{[^{}]*\})*"
    call = r"(?<![\w.])(?:t|translateToNodes|create_message)\(\s*f?"
    literals = re.findall(rf"""{call}["`](\w+{tail})["`]|["`]((?:{areas}){tail})["`]""", source)
    keys = {argument or literal for argument, literal in literals}
    return {
        # `find_message` takes a prefix, which ends in a dot.
        ".+".join(map(re.escape, re.split(r"\$?\{[^{}]*\}|(?<=\.)$", key)))
        for key in keys
        if not re.search(r"\.(js|json|html|pdn|py|css|npz|svg|c|h)$", key) or key in KEYS
    }


@pytest.fixture(scope="module")
def key_patterns():
    paths = [*PACKAGE_DIRECTORY.glob("web/static/**/*.js"), *PACKAGE_DIRECTORY.rglob("*.py")]
    sources = [(path.suffix, path.read_text(encoding="utf-8")) for path in paths]
    # In a comment or a docstring, backticks quote code.
    code = [
        re.sub(r"(?m)^\s*(//|/?\*).*", "", source) if suffix == ".js" else source.replace("`", "")
        for suffix, source in sources
        if suffix == ".js" or "crownhead.messages" in source or "def create_message" in source
    ]
    return find_key_patterns("\n".join(code))


@pytest.mark.parametrize("language", get_args(Language))
def test_catalogue_has_every_key_placeholder_and_plural_form(language):
    assert list_catalogue_errors(read_catalogue(language), ENGLISH, language) == []


def test_catalogue_check_reports_each_kind_of_error():
    english = {"a": "{x}", "b": "text", "c": "text", "n.one": "{count}", "n.other": "{count}"}
    catalogue = {
        "a": "{y}",
        "c": "{",
        "d": "text",
        "n.one": "{count}",
        "n.few": "{count}",
        "n.other": "{count}",
    }
    assert list_catalogue_errors(catalogue, english, "ru") == [
        "b: missing",
        "n.many: missing",
        "a: expected the placeholders ['x']",
        "c: unmatched brace",
        "d: unknown",
    ]


@pytest.mark.parametrize("language", get_args(Language))
def test_catalogue_is_sorted_with_one_key_on_each_line(language):
    expected_text = json.dumps(read_catalogue(language), ensure_ascii=False, indent=2, sort_keys=True)
    assert (LOCALES_DIRECTORY / f"{language}.json").read_text(encoding="utf-8") == expected_text + "\n"


def test_page_and_server_list_the_same_languages():
    source = (LOCALES_DIRECTORY.parent / "lib" / "translator.js").read_text(encoding="utf-8")
    page_languages = re.findall(r"(\w+):", re.search(r"LANGUAGES = \{[^}]*", source)[0])
    assert page_languages == [*get_args(Language)] == [*PLURAL_FORMS]


def test_every_used_key_is_in_the_english_catalogue(key_patterns):
    all_keys = "\n".join(KEYS)
    assert sorted(pattern for pattern in key_patterns if not re.search(f"(?m)^{pattern}$", all_keys)) == []


def test_every_key_is_used(key_patterns):
    used_key = re.compile("|".join(key_patterns))
    unused_keys = [key for key in KEYS if not (used_key.fullmatch(key) or key.startswith(MATCHED_PREFIX))]
    assert sorted(unused_keys) == []


def test_module_templates_equal_the_text_in_its_source():
    source = "".join(
        path.read_text(encoding="utf-8") for path in PACKAGE_DIRECTORY.glob("export/sources/*.c")
    )
    fragments = {
        fragment
        for key, template in ENGLISH.items()
        if key.startswith(MATCHED_PREFIX)
        for fragment in re.split(r"\{\w+\}|^Black|^White|(?=\. The legal)", template)
    }
    assert sorted(fragment for fragment in fragments if fragment and f'"{fragment}"' not in source) == []


def test_catalogue_has_the_english_text_of_every_outcome_variant_and_level():
    for name, rules in VARIANTS.items():
        assert describe_variant(rules.title).key == f"variant.title.{name}"
        assert f"variant.name.{name}" in ENGLISH
        for termination in Termination:
            for turn in Color:
                assert isinstance(describe_outcome(create_outcome(termination, rules, turn)), Message)
    assert all(ENGLISH[f"level.name.{number}"] == level.name for number, level in LEVELS.items())


def test_error_retains_its_key_and_values_after_pickling():
    with pytest.raises(CrownheadError) as error_info:
        Board("B:W21:B21")
    message = str(pickle.loads(pickle.dumps(error_info.value)))
    assert message == "invalid FEN 'B:W21:B21': square 21 is used twice"
    assert serialize_message(message).model_dump() == {
        "key": "fen.invalid",
        "values": {
            "fen": "'B:W21:B21'",
            "cause": {"key": "fen.square_used_twice", "values": {"square": "21"}},
        },
    }


def test_message_selects_the_plural_form_and_does_not_expand_a_value():
    assert create_message("common.game_count", count=1) == "1 game"
    assert create_message("common.game_count", count=1200) == "1,200 games"
    assert join_messages(["{a}", create_message("color.white"), "{0}"], "; ") == "{a}; White; {0}"
