"""For a corrupted game, the reader either returns the original games or reports the corrupted line."""

import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crownhead.pdn import parse_games

REMARKS = [
    "; 9-14 is also played",
    "% 1-0",
    "(22-18 and 24-20 are also good)",
    "[see game 3, won 1-0]",
    "Here 9-14 is better",
    "the match stood 1-0 by then",
    "Played on 12-05-1951 at 10:30",
]
STRAY_TAGS = ['[Event "Again"]', '[Annotator "Bo"]', "[Score 1-0]", '[My-Tag "0-1"]', '[Time Control "*120"]']
REFERENCE_FILES = ["tinsley.pdn", "oca-sample.pdn", "tricks-traps-and-shots.pdn", "gem-problems.pdn"]


def summarize_games(games):
    return [(game.playable and game.board().fen(), game.moves, game.result) for game in games]


def load_valid_game_texts(path):
    text = path.read_text("latin-1")
    texts = [part.strip() + "\n" for part in re.split(r"(?m)^(?=\[Event )", text)[1:]]
    return [text for text in texts if not any(game.errors or game.warnings for game in parse_games(text))]


def apply_corruption(lines, rng):
    """Return `lines` with one random corruption, and whether the rest of the file is truncated too."""
    index = rng.randrange(len(lines))
    kind = rng.choice(["truncate", "delete", "duplicate", "remark", "stray tag"])
    if kind == "truncate":
        return [*lines[:index], lines[index][: rng.randint(1, max(1, len(lines[index])))]], rng.random() < 0.5
    insertions = {
        "duplicate": lines[index],
        "remark": rng.choice(REMARKS),
        "stray tag": rng.choice(STRAY_TAGS),
    }
    return [
        *lines[:index],
        *([] if kind == "delete" else [insertions[kind], lines[index]]),
        *lines[index + 1 :],
    ], False


def assert_corruption_is_handled(texts, seed):
    rng = random.Random(seed)
    previous_text, original_text, next_text = (rng.choice(texts) for _ in range(3))
    lines, is_file_truncated = apply_corruption(original_text.splitlines(), rng)
    corrupted_text = "\n".join(lines) + "\n"
    next_text = "" if is_file_truncated else next_text
    games = list(parse_games("\n".join([previous_text, corrupted_text, next_text])))
    expected = summarize_games(parse_games("\n".join([previous_text, original_text, next_text])))
    actual = summarize_games(games)
    assert actual[0] == expected[0]
    first_line = previous_text.count("\n") + 2
    problem_lines = [problem.line for game in games for problem in game.errors + game.warnings]
    if actual != expected and not any(
        first_line <= line <= first_line + len(lines) + 1 for line in problem_lines
    ):
        # The only undetectable case: a deleted line that contained the sole result or the last moves.
        start, moves, result = expected[1]
        parsed_ply_count = len(actual[1][1])
        deleted_line = next(
            original_line
            for original_line, line in zip(original_text.splitlines(), lines, strict=False)
            if original_line != line
        )
        result = "*" if deleted_line.startswith("[Result") else result
        assert len(lines) == len(original_text.splitlines()) - 1, corrupted_text
        assert actual == [expected[0], (start, moves[:parsed_ply_count], result), *expected[2:]], (
            corrupted_text
        )
        assert len(moves) - parsed_ply_count <= len(re.findall("[0-9][-x][0-9]", deleted_line)) * (
            deleted_line[0] != "["
        ), corrupted_text
    if next_text:
        assert actual[-1] == expected[-1], corrupted_text


@pytest.mark.slow
@settings(max_examples=300)
@given(st.integers(0, 2**32))
def test_corrupted_engine_game_is_recovered_or_reported(seed):
    assert_corruption_is_handled(ENGINE_GAME_TEXTS, seed)


@pytest.mark.slow
@pytest.mark.parametrize("name", REFERENCE_FILES)
def test_corrupted_published_game_is_recovered_or_reported(shared, name):
    texts = load_valid_game_texts(shared / "pdn" / name)
    assert len(texts) > 40
    for seed in range(600):
        assert_corruption_is_handled(texts, seed)


ENGINE_GAME_TEXTS = load_valid_game_texts(Path(__file__).with_name("annotated.pdn"))
