"""Stray text is never parsed as a move, a game or a result, and no text is dropped without a diagnostic."""

import pickle
import re
from pathlib import Path

import pytest

from crownhead import Board, Limit
from crownhead.errors import FileError, InvalidArgumentError
from crownhead.evaluation import Heuristics
from crownhead.pdn import parse_games, read_games
from crownhead.review import review_game
from tests.formats.pdn.helpers import format_main_line, parse_valid_game

NUMBERED_GAME = '[FEN "B:W21,22,30:B5,9,10"] 23. 10-14 30-26 24. 9-13 *'


def format_movetext(game):
    return " ".join(str(game).partition("\n\n")[2].split())


@pytest.mark.parametrize(
    ("text", "expected_comment"),
    [
        ("1. 11-15 23-19 ; 9-14 is also played", "{9-14 is also played}"),
        ("1. 11-15 23-19\n;9-14 1-0 {", "{9-14 1-0 {}"),
        ("1. 11-15 23-19 % 9-14", "{9-14}"),
        ("11-15 23-19 (22-18 and 24-20 are also good)", "{(22-18 and 24-20 are also good)}"),
        ("11-15 23-19 (22-18, or 9-14 later)", "{(22-18, or 9-14 later)}"),
        ("11-15 23-19 [not 9-14, which lost 0-1]", "{[not 9-14, which lost 0-1]}"),
        ("11-15 23-19 (22-18 draws)", "(1... 22-18 {draws})"),
    ],
)
def test_remark_is_preserved_and_not_played(text, expected_comment):
    game = parse_valid_game(text)
    assert (format_main_line(game), game.result, expected_comment in format_movetext(game)) == (
        "11-15 23-19",
        "*",
        True,
    )


@pytest.mark.parametrize(
    "stray_line",
    ['[Event "B"]', "[Score 1-0]", '[My-Tag "1-0"]', '[Résultat "0-1"]', '[Time Control "*120"]', "Won 1-0"],
)
@pytest.mark.parametrize("index", range(3, 6))
def test_stray_tag_does_not_split_game_or_set_result(stray_line, index):
    lines = ['[Event "A"]', '[Black "Ann"]', '[White "Bo"]', '[Round "1"]', "1. 11-15 23-19", "2. 8-11 *"]
    if (stray_line, index) in [('[Event "B"]', 5), ("Won 1-0", 4)]:  # these start a new game
        assert any(
            game.warnings for game in parse_games("\n".join([*lines[:index], stray_line, *lines[index:]]))
        )
        return
    game = parse_valid_game("\n".join([*lines[:index], stray_line, *lines[index:]]))
    assert (game.tags["Event"], game.tags["White"], len(game.moves), game.result) == ("A", "Bo", 3, "*")
    assert re.findall(r"[\w*-]+", stray_line)[-1] in str(game)


@pytest.mark.parametrize(
    ("text", "expected_warning"),
    [
        ('[Result "0-1"] [FEN "B:W18:B14"]\n1. 14x23 *', "line 2: the result is 0-1, but White has no move"),
        ('[FEN "B:W18:B14"]\n1. 14x23 1/2-1/2', "line 2: the result is 1/2-1/2, but White has no move"),
        ('[PlyCount "3"]\n1. 11-15 23-19 *', "line 2: the PlyCount tag says 3, but there are 2 plies"),
        ('[Event "A"]\n1. 11-15 23-19', "line 2: the game does not end with a result"),
        ('[Event "A"]\n[Event "B"] 11-15 *', "line 2: there is a second Event tag"),
        ('[Result "Ann won"] 11-15 *', "line 1: the Result tag says 'Ann won'"),
        ("1. 11-15 23-19\n7. 8-11 22-17 3. 4-8", "line 2: move 7 follows move 1"),
        ("\n12. 11-15 23-19", "line 2: the game starts at move 12"),
        ("1. 11-15\nand then 23-19", "line 2: 'and then' is outside braces"),
        ("1. 11-15\n23-19) 8-11", "line 2: this ) closes nothing"),
        ("1. 11-15\n{Best. 23-19 {or not}", "line 2: this comment has another {"),
        ('My games\n[Event "A"] 11-15 *', "line 1: 'My games' is outside braces"),
        ('[Event "A"] 11-15 *\n\nThe end', "line 3: 'The end' is outside braces"),
        ('[Setup "1"] 11-15 *', "line 1: the Setup tag promises a position"),
    ],
)
def test_warning_has_line_and_cause(text, expected_warning):
    (warning,) = parse_valid_game(text).warnings
    assert str(warning).startswith(f"game 1, {expected_warning}")


@pytest.mark.parametrize(
    "text",
    [
        '[FEN "W:W21,22,30:B5,9,10"] 1. 30-26 10-14 2. 22-18 *',
        '[FEN "W:W21,22,30:B5,9,10"] 7... 30-26 8. 10-14 22-18 9. 14x23x30 *',
        "1. 11-15 2. 23-19 3. 8-11",
        "1) 11-15 23-19 2) 8-11",
        '[PlyCount "2"] [Result "1-0"] 1. 11-15 (1. 9-13 22-18 2. 10-15) 1... 23-19 1-0',
        '[FEN "B:W14,22,32:B9,10"] 1. 10x17x26 (1. 9x18 18x25) 32-28 2. 9-13 28-24 3. 13-17 *',
        '[FEN "B:W14,22,32:B9"] [PlyCount "3"] 1. 9x18 18x25 32-28 2. 25-29 *',
    ],
)
def test_valid_game_has_no_warning(text):
    assert parse_valid_game(text).warnings == []


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ('[PlyCount "60"] 1. 11-15 23-19 2. 8-', "'8-' is a move that is cut off"),
        ('[PlyCount "60"] 1. 11-15 23-19 ', "the game is cut off"),
        ("1. 11-15 23-19 3. 9-14 22-17 4. 8-11 *", "move 3 follows move 1: moves are missing"),
    ],
)
def test_truncation_or_numbering_gap_is_an_error(text, expected_error):
    first, second = parse_games(f'{text}[Event "B"] 1. 9-13')
    assert (expected_error in first.errors[0].message, second.errors, format_main_line(second)) == (
        True,
        [],
        "9-13",
    )


@pytest.mark.parametrize("jump", ["9x18 18x27 27x20", "9x18x27 27x20", "9x18, 18x27x20"])
def test_hop_by_hop_jump_is_merged(jump):
    assert (
        format_main_line(parse_valid_game(f'[FEN "B:W14,23,24,32:BK9"] 1. {jump} 32-28'))
        == "9x18x27x20 32-28"
    )


@pytest.mark.slow
def test_move_numbers_are_preserved(cli, tmp_path):
    game = parse_valid_game(NUMBERED_GAME)
    path = tmp_path / "a.pdn"
    path.write_text(NUMBERED_GAME)
    assert (
        format_movetext(game)
        == format_movetext(pickle.loads(pickle.dumps(game)))
        == "23. 10-14 30-26 24. 9-13 *"
    )
    assert [move.label for move in review_game(game, limit=Limit(depth=1)).moves] == ["23.", "23...", "24."]
    assert "23. 10-14 30-26 24. 9-13" in cli("games", "convert", path, "--to", "csv").out
    analyse_arguments = "analyse", "--pdn", path, "--depth", 1, "--json", "--at"
    assert cli(*analyse_arguments, 24).json["fen"] == "B:W21,22,26:B5,9,14"
    assert "before game 1 starts, at 23" in cli(*analyse_arguments, 2).err


@pytest.mark.parametrize(
    "body",
    [
        "1. 11-15 {First.} (1. 9-13) {Now White replies} 1... 23-19 *",
        "1. 11-15 {First.} (1. 9-13) {Last.} *",
        "1. 11-15 (1. 9-13 22-18 (1... 21-17) {Inner.}) {Outer.} *",
    ],
)
def test_comment_order_is_preserved(body):
    game = parse_valid_game(body)
    assert format_movetext(game) == format_movetext(pickle.loads(pickle.dumps(game))) == body


def test_unpickling_rejects_newer_version(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("crownhead.formats.pdn.game._PICKLE_VERSION", 99)
        pickled = pickle.dumps(parse_valid_game("11-15"))
    with pytest.raises(FileError, match="newer release"):
        pickle.loads(pickled)


def test_unpickling_accepts_version_1():
    game = pickle.loads(Path(__file__).with_name("game-version-1.pickle").read_bytes())
    assert (game.warnings, format_movetext(game)) == ([], "1. 11-15! {Usual} ({Or} 1. 9-13) 1... 23-19 *")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1251") for name in ("Иванов", "Шварцман, А.", "Чемпионат СССР")),  # noqa: RUF001
        *((name, "cp1252") for name in ("Zoë", "Città di Forlì", "É. Peña", "Großmeister")),
        *((name, "utf-8") for name in ("½-½", "Jääskeläinen", "Ли", "王")),
    ],
)
@pytest.mark.parametrize("ascii_game_count", [0, 3000])
def test_encoding_is_detected_at_any_offset(name, encoding, ascii_game_count):
    text = '[Event "A"] 1. 11-15 *\n' * ascii_game_count + f'[Black "{name}"]\n[Event "{name}"]\n1. 11-15 *\n'
    assert list(parse_games(text.encode(encoding)))[-1].tags["Black"] == name


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32"])
def test_multibyte_characters_survive_block_boundaries(encoding):
    games = parse_games(('[Black "Иванов 王😀"] 11-15 *\n' * 6000).encode(encoding))
    assert {game.tags["Black"] for game in games} == {"Иванов 王😀"}


def test_cp1252_half_sign_is_a_draw():
    assert parse_valid_game('[Result "½-½"]\n1. 11-15 23-19 ½-½\n'.encode("cp1252")).result == "1/2-1/2"


@pytest.mark.parametrize("padding", [b"\x1a", b"\0" * 300])
def test_padding_does_not_affect_encoding_detection(padding):
    assert format_main_line(parse_valid_game(b"1. 11-15 23-19 *\n" + padding)) == "11-15 23-19"


def test_explicit_encoding_overrides_detection(cli, tmp_path):
    path = tmp_path / "a.pdn"
    path.write_bytes('[Black "Dvořák"] 11-15 *'.encode("cp1250"))
    assert "Dvořák" in cli("games", "list", path, "--encoding", "cp1250").out
    with pytest.raises(FileError, match=r"a\.pdn: it is not utf-8 text"):
        list(read_games(path, encoding="utf-8"))
    for name in ("klingon", "zip"):
        with pytest.raises(InvalidArgumentError, match="unknown encoding"):
            list(read_games(path, encoding=name))


@pytest.mark.parametrize("text", ['[FEN "W:W21,22,30:B5,9,10"] 1. 22-19 10-13', "1. 10-13 22-19 2. 11-14"])
def test_italian_game_is_not_tagged_as_english(text):
    (game,) = parse_games(text)
    assert "Italian" in game.errors[0].message
    assert "GameType" not in str(game) and "22-19" in str(game) and "Not read" not in str(game)


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ('[Result "2-0"] 1. 11-15 23-19 2-0', {"Result": "1-0"}),
        ('[Result "Draw"] [GameType "English"] 11-15', {"Result": "1/2-1/2"}),
        ('[GameType "21,B,8,8,N1,0"] 11-15 0-0', {"Result": "0-0"}),
        ('[Result "?"] 11-15', {"Result": "*"}),
        ('[Result "Ann won"] 11-15', {"Result": "*", "ResultText": "Ann won"}),
        ('[Result "Ann won"] 11-15 1-0', {"Result": "1-0", "ResultText": "Ann won"}),
    ],
)
def test_output_has_only_standard_tag_values(text, tags):
    assert parse_valid_game(str(parse_valid_game(text))).tags == {"GameType": "21", **tags}


@pytest.mark.slow
@pytest.mark.parametrize("command", ["games convert", "games find", "review --depth 1"])
@pytest.mark.parametrize(
    "template", ['[Event "Long"] 11-15 {%s} 23-19 *', '[Event "%s"]\n[Black "A"]\n11-15 *']
)
def test_oversized_game_is_reported_and_never_overwritten(cli, tmp_path, command, template):
    path = tmp_path / "c.pdn"
    text = template % ("a" * 3_000_000) + '\n\n[Event "Next"] 9-13 *'
    path.write_text(text)
    assert cli("games", "check", path).out.endswith("characters\n2 games, 1 with faults\n")
    run = cli(*command.split(), path, "--out", path, "--overwrite")
    assert (run.status, "longer than the limit" in run.err, path.read_text() == text) == (2, True, True)


@pytest.mark.parametrize(("move", "turn"), [("22-18", "W"), ("10-14", "B")])
def test_first_move_determines_unknown_side_to_move(move, turn):
    assert parse_valid_game(f'[FEN "?:W21,22:B9,10"] 1. {move}').board() == Board(f"{turn}:W21,22:B9,10")
    (game,) = parse_games('[FEN "?:W21,22:B9,10"] *')
    assert "the side to move must be B or W, not '?'" in game.errors[0].message


def test_labels_are_read_as_tags():
    game = parse_valid_game("Black: Tinsley\nWhite: Long\nResult: 1-0\nFEN: W:W29,21:B1\n1. 29-25 *")
    assert (game.tags["Black"], game.result, format_main_line(game), game.warnings) == (
        "Tinsley",
        "1-0",
        "29-25",
        [],
    )
    assert Board("FEN: W:W29,21:B1") == game.board()


def test_commands_sanitize_escape_sequences(cli, tmp_path):
    (tmp_path / "a.pdn").write_text(
        '[Event "\x1b[2J"] 11-15 {\x9b2J} *\n[GameType "\x1b"] 32-28 {\x07} *', "utf-8"
    )
    (tmp_path / "mine.py").write_text("def one(board):\n    return 1\n")
    Heuristics({}).save(tmp_path / "w.json")
    extra = '"extra": {"\\u001b[2J": "mine.py:one"}, "weights"'
    (tmp_path / "w.json").write_text((tmp_path / "w.json").read_text().replace('"weights"', extra))
    runs = [cli("games", "convert", tmp_path / "a.pdn", "--to", suffix) for suffix in ("pdn", "csv", "jsonl")]
    runs += [
        cli("analyse", "--depth", 1, "--explain", "--eval", f"{tmp_path}/w.json,script={tmp_path}/mine.py")
    ]
    runs += [cli("games", "check", tmp_path / "\x1b[2J")]
    for run in runs:
        assert "[2J" in run.out + run.err and not re.search("[\x07\x1b\x9b]", run.out + run.err)


def test_check_succeeds_with_warnings(cli):
    run = cli("games", "check", "-", stdin='[Event "A"] 11-15')
    assert (run.status, run.out.splitlines()[-1]) == (0, "1 game, no faults, 1 with warnings")
    assert cli("games", "check", "-", "--json", stdin='[Event "A"] 11-15').json["warnings"][0]["line"] == 1


def test_find_accepts_several_files(cli, tmp_path):
    paths = [tmp_path / "a.pdn", tmp_path / "b.pdn"]
    paths[0].write_text("1. 11-15 24-20 2. 15-18 *")
    paths[1].write_text("1. 9-13 * 1. 11-15 24-20 *")
    matches = cli("games", "find", *paths, "--opening", "Ayrshire Lassie", "--json").json["games"]
    assert [(row["file"], row["game"]) for row in matches] == [(str(paths[0]), 1), (str(paths[1]), 2)]
    assert str(paths[1]) in cli("games", "find", *paths).out


def test_find_matches_named_opening_in_reference_file(cli, shared):
    assert (
        "9 games found"
        in cli("games", "find", shared / "pdn" / "tinsley.pdn", "--opening", "Ayrshire Lassie").out
    )
