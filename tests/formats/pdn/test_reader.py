"""The PDN reader: notation, game boundaries, encodings, the move tree and limits."""

import codecs
import io
import json
import tracemalloc

import pytest

from crownhead import Board, CrownheadError
from crownhead.errors import FileError
from crownhead.formats.pdn.tokens import MAX_GAME_LENGTH, MAX_NESTING
from crownhead.pdn import InvalidGameError, parse_games, read_games
from tests.formats.pdn.helpers import format_main_line, parse_valid_game

NEXT_GAME = '\n\n[Event "Next"]\n1. 9-13 *\n'
TWO_ROUTES_FEN = '[FEN "B:W14,15,18,21,22,23,30:B6,7,8,10,12,13"]'


def parse_main_lines(text):
    return [format_main_line(game) for game in parse_games(text)]


def parse_errors(text):
    return [str(problem) for game in parse_games(text) for problem in game.errors]


@pytest.mark.parametrize(
    "text",
    [
        "1. 11-15 22-18 2. 15x22",
        "1. 11x15 22x18 2. 15-22",
        "11-15 22-18 15x22",
        "11-15, 22-18; 15X22.",
        "11-15\n22-18\n\n15x22\n",
        "1.11-15 22-18 2.15:22",
        "1) 11-15 22-18 2) 15x22",
        "1 11-15 22-18 2 15x22",
        "1. 11 - 15 22- 18 2. 15 x 22",
        "1. 11\u201315\u00a022\u221218 2. 15\u00d722",
        "1. 11-15 1... 22-18 2. 15x\n22",
        "1. 11-15 1. ... 22-18 2. 15x22 *",
        "1. 11-15 {it ended 1-0} 22-18 2. 15x22 *",
        "1. 11-15 {a {nested} remark on 9-13} 22-18 2. 15x22",
        "1. 11-15 {an open { brace} 22-18 2. 15x22",
        '1. 11-15 {from\n[Event "Another"]\nby the way} 22-18 2. 15x22',
        "1. 11-15(a) 22-18 (see 9-13 in game 4) 2. 15x22",
        "1. 11-15* 22-18!* 2. 15x22*",
        "% a note on 9-13\n1. 11-15 22-18 % or 23-19\n2. 15x22",
        "Here is my game from 12-05-2019, at 10:30: 11-15 22-18 15x22 What went wrong?",
        '[Event "A"]\n\nMoves: 11-15 22-18 15x22',
        "1. 11-15\n\nThen came 22-18 15x22",
        "> 1. 11-15 22-18\n> 2. 15x22",
        "1. 11-15 22-18 [White resigns] 2. 15x22\x1a\0\0",
        "1. 11-15 22-18\n\nAnd here 10-14 is not allowed.\n2. 15x22",
        '[FEN ""]\n[GameType "21,B,8,8,N1,0"]\n1. 11-15 22-18 2. 15x22',
    ],
)
def test_informal_move_notation_is_read(text):
    assert (parse_main_lines(text), parse_errors(text)) == (["11-15 22-18 15x22"], [])


@pytest.mark.parametrize(
    "text",
    [
        '1. 11-15 23-19Whitelostontime 1-0[Event "Next"] 1. 9-13 *',
        '[Event "A"]\n1. 11-15 23-19\n[Event "B"]\n1. 9-13 1-0',
        "1. 11-15 23-19\n1. 9-13",
        "11-15 23-19 ½-½ 9-13 0-1",
        '[Event "A"] 1. 11-15 23-19 *\nThe 1946-47 match, won 3-1, saw 11-15 22-18 twice.\n[Event "B"] 9-13',
        '[Event "A"] 1. 11-15 23-19\n\nThe match stood 3-1\n\n[Event "B"] 9-13',
        'Collected 1950-1990 (volume 2\n====\n[Event "A"] 1. 11-15 23-19 1-0 *\n\n[Event "B"] 9-13 *\nEnd',
    ],
)
def test_game_boundaries_are_detected(text):
    assert (parse_main_lines(text), parse_errors(text)) == (["11-15 23-19", "9-13"], [])


def test_positions_without_moves_or_results_are_separate_games():
    text = '[FEN "B:W18:B14"]\n\n[Event "Two"]\n[FEN "W:W18:B14"]\n[FEN "W:W19:B14"]'
    assert [game.tags for game in parse_games(text)] == [
        {"FEN": "B:W18:B14"},
        {"Event": "Two", "FEN": "W:W18:B14"},
        {"FEN": "W:W19:B14"},
    ]


@pytest.mark.parametrize(
    ("tag", "name", "value"),
    [
        ('[Red "Ann"]', "Black", "Ann"),
        ('[ event  "A" ]', "Event", "A"),
        (r'[Event "the \"Big\" one \\ [2]"]', "Event", 'the "Big" one \\ [2]'),
        ('[Event "the "Big" one"]', "Event", 'the "Big" one'),
        ('[Site "C:\\"]', "Site", "C:\\"),
        ("[Event \u201cCurly\u201d]", "Event", "Curly"),
        ("[Event 'Single']", "Event", "Single"),
        ('[Event "No bracket"', "Event", "No bracket"),
        ('[Event "No quote]', "Event", "No quote"),
        ("[Round 3]", "Round", "3"),
    ],
)
def test_informal_tags_are_read(tag, name, value):
    game = parse_valid_game(f'{tag}\n[White "Bo"]\n1. 11-15')
    assert (game.tags, len(game.moves)) == ({name: value, "White": "Bo"}, 1)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("11-15 23-19 1-0", "1-0"),
        ("11-15 23-19 0-2", "0-1"),
        ("11-15 23-19 1/2", "1/2-1/2"),
        ('[Result "Draw"] 11-15 *', "1/2-1/2"),
        ('[Result "*"] 11-15 0\u20131', "0-1"),
        ("11-15 23-19 (22-18 15x22 1-0) 8-11", "*"),
    ],
)
def test_result_is_normalized(text, result):
    assert parse_valid_game(text).result == result


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (b"", "cp1252"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (b"", "utf-32"),
    ],
)
def test_encodings_and_line_endings_are_decoded(tmp_path, bom, encoding, line_end):
    text = '[Black "Zoë O\u2019Neil"]\n\n1. 11-15 {très\nbien}\n9-13'.replace("\n", line_end)
    (tmp_path / "a.pdn").write_bytes(bom + text.encode(encoding))
    (game,) = read_games(tmp_path / "a.pdn")
    assert game.tags["Black"] == "Zoë O\u2019Neil"
    assert game.root.variations[0].comment == "très\nbien Not read: 9-13"
    assert [problem.line for problem in game.errors] == [5]


@pytest.mark.slow
@pytest.mark.parametrize(
    "content",
    ['[Black "Dvořák"] 11-15 *'.encode("cp1250"), '[Black "Søren"] 11-15 {'.encode() + b"\xe9} *"],
)
@pytest.mark.parametrize("command", ["games list", "review --depth 1", "analyse --depth 1 --pdn"])
def test_guessed_encoding_is_reported_once(cli, tmp_path, content, command):
    (tmp_path / "a.pdn").write_bytes(content)
    run = cli(*command.split(), tmp_path / "a.pdn")
    (line,) = [line for line in run.err.splitlines() if "warning" in line]
    assert (run.status, "read as cp125" in line, "--encoding" in line) == (0, True, True)
    assert "warning" not in cli(*command.split(), tmp_path / "a.pdn", "--encoding", "cp1250").err


def test_short_reads_from_stream_are_handled():
    class SingleByteStream(io.BytesIO):
        def read(self, size):
            return super().read(1)

    (game,) = read_games(SingleByteStream('[Black "Zoë"]\r\n11-15 23-19'.encode("utf-16")))
    assert (game.tags, len(game.moves)) == ({"Black": "Zoë"}, 2)


def test_short_jump_is_disambiguated_by_next_move():
    assert parse_main_lines(f"{TWO_ROUTES_FEN} 1. 10x26 18-14") == ["10x17x26 18-14"]


def test_short_jump_is_disambiguated_by_later_move():
    text = '[FEN "B:W6,7,14,15,32:B2,4"] 1. 2x18 32-28 (32-27) 2. 4-8 28-24 3. 8-12 '
    assert parse_main_lines(text + "7-3")[0].startswith("2x9x18")
    assert parse_main_lines(text + "6-1")[0].startswith("2x11x18")
    assert "could be 2x9x18 or 2x11x18" in parse_errors(text)[0]


def test_exact_route_takes_precedence_over_short_form():
    assert parse_main_lines('[FEN "B:W7,8,14,15,16:BK10"] 10x17') == ["10x17"]


@pytest.mark.parametrize(
    ("movetext", "expected_moves", "problem"),
    [
        ("1. 11-15 23-19\n2. 8-12 22-17", "11-15 23-19", "line 3: 8-12 is illegal"),
        ("1. 10-15 22-18\n2. 9-13", "10-15 22-18", "line 3: 9-13 is illegal: a jump is compulsory"),
        ("1. 11-15\n23-199", "11-15", "line 3: '23-199' is not a move"),
        ("1. 11-15\n33-28", "11-15", "line 3: '33-28' is not a move: square 33 is outside"),
        ("1. 11-15\n{never closed 23-19", "11-15", "line 3: this { is never closed"),
        ("1. 11-15\n(9-13 22-18 1-0", "11-15", "line 3: this ( is never closed"),
        ("1. 11-15 (9-13\n9-14) 23-19", "11-15 23-19", "line 3: in a variation, 9-14 is illegal"),
        ("1. 11 15 23 19", "", "line 2: '11 15 23 19' is not a move"),
        ('[FEN "W:W1:B5"] 1. 5-9', "", "line 2: invalid FEN 'W:W1:B5'"),
        (
            '[Result "1-0"] 1. 11-15 0-1',
            "11-15",
            "line 2: the moves end with 0-1, but the Result tag says 1-0",
        ),
    ],
)
def test_faulty_game_is_reported_and_next_game_is_read(movetext, expected_moves, problem):
    text = f'[Event "Bad"]\n{movetext}{NEXT_GAME}'.replace("9-13 *", "9-13 {fine} *")
    assert parse_main_lines(text) == [expected_moves, "9-13"]
    (reported,) = parse_errors(text)
    assert reported.startswith(f"game 1, {problem}")


def test_unclosed_comment_ends_at_next_untagged_game():
    assert parse_main_lines("1. 11-15 {oops\n\n1. 9-13 22-18") == ["11-15", "9-13 22-18"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('[GameType "27"] 1. 44-38', "Canadian"),
        ('[GameType "31"] 1. 11-15 23-19', "Thai"),
        ('[GameType "41,W,10,8,A0,0"] 1. c3-d4', "Spantsiretti"),
        ('[GameType "30"] 1. a3-a4', "Turkish"),
        ('[GameType "77"] 1. 11-15', "no game that Crownhead knows"),
        ('[GameType "21"] 1. c3-d4 f6-g5 2. d4-c3', "algebraic"),
        ('[Variant "Suicide"] 1. 11-15', "Suicide"),
        ('[GameType "21"] 1. 32-28 19-23', "10x10"),
        ('[GameType "21"] [FEN "W:W31-50:B1-20"]', "10x10"),
        ('[GameType "21"] [FEN "W:W24,28,32:B6,8,13"] 1. 32-27 8-12 2. 28-22 13-19 3. 27-21', "10x10"),
        ("1. c3-d4 f6-g5", "Russian"),
        ("1. 22-19 11-15", "Italian"),
        ('[Event "?"] 1. e4 e5 2. Nf3', "chess"),
    ],
)
def test_unsupported_variant_is_named_and_preserved(text, name):
    for _ in range(2):
        (game,) = parse_games(text)
        (problem,) = game.errors
        assert ("English checkers" in problem.message) == ('"21"' in text)
        assert name in problem.message
        assert (game.moves, game.playable) == ([], False)
        with pytest.raises(InvalidGameError, match=name):
            game.final_board()
        text = str(game)


def test_variations_and_annotations_attach_to_correct_nodes():
    game = parse_valid_game(
        "[Round 1] {Start} (1. 9-13) 1. 11-15!? $14 {Usual} 23-19 "
        "({Or} 22-18 15x22 25x18 (26x17)) (8-11) 9-14"
    )
    first, other = game.root.variations
    assert (game.root.comment, str(other.move)) == ("Start", "9-13")
    assert (first.mark, first.nags, first.comment) == ("!?", (14,), "Usual")
    reply, sideline = first.variations
    assert sideline.starting_comment == "Or"
    assert [str(node.move) for node in sideline.variations[0].variations] == ["25x18", "26x17"]
    assert [str(node.move) for node in reply.variations] == ["9-14", "8-11"]
    assert sideline.board().fen() == parse_valid_game("11-15 22-18").final_board().fen()


def test_setup_commands_set_positions():
    game = parse_valid_game('/FEN "W:W18,32:B1,14"/ 1. 18x9 /FEN "B:W32:B1"/ 2. 1-5 *')
    assert (game.board(), len(game.moves)) == (Board("W:W18,32:B1,14"), 1)
    (later,) = game.root.variations[0].variations
    assert later.variations[0].board() == Board("W:W32:B5")


@pytest.mark.slow
def test_nesting_limit_is_enforced():
    def create_nested_game(depth):
        return f"1. 11-15 {'(9-13 ' * depth}{')' * depth} *{NEXT_GAME}"

    assert parse_errors(create_nested_game(MAX_NESTING)) == []
    assert parse_errors(create_nested_game(50_000)) == [
        "game 1, line 1: variations are nested deeper than the limit of 100"
    ]
    assert parse_main_lines(create_nested_game(MAX_NESTING + 1)) == ["11-15", "9-13"]


@pytest.mark.slow
@pytest.mark.parametrize("template", ["{%s}", "{%s", "%s"])
def test_length_limit_is_enforced(template):
    text = f'[Event "Long"] 11-15 {template % ("a" * 3 * MAX_GAME_LENGTH)}{NEXT_GAME}'
    long_game, next_game = parse_games(text)
    assert "longer than the limit of 1,000,000 characters" in long_game.errors[0].message
    assert (next_game.line, len(next_game.moves)) == (3, 1)


def test_game_just_within_length_limit_is_read():
    comment = "a" * (MAX_GAME_LENGTH - 100)
    game = parse_valid_game(f"{'.' * 500_000}\n1. 11-15 {{{comment}}} 23-19")
    assert (len(game.moves), game.root.variations[0].comment) == (2, comment)


@pytest.mark.slow
def test_memory_is_independent_of_file_size():
    def measure_peak_memory(count):
        stream = io.BytesIO(f'[Event "{"x" * 900}"]\n1. 11-15 23-19 *\n'.encode() * count)
        tracemalloc.start()
        lines_per_game = {
            (game.line + 1) / game.number for game in read_games(stream) if len(game.moves) == 2
        }
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert lines_per_game == {2}
        return peak_bytes

    assert measure_peak_memory(2000) < 1.3 * measure_peak_memory(500)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"PK\x03\x04....", "ZIP"), (bytes(range(1, 255)) * 9, "binary"), (None, "a.pdn")]
)
def test_binary_or_missing_file_is_rejected(tmp_path, content, cause):
    if content:
        (tmp_path / "a.pdn").write_bytes(content)
    with pytest.raises(FileError, match=cause):
        list(read_games(tmp_path / "a.pdn"))


def list_final_fens(games):
    fens = []
    for game in games:
        try:
            fens.append(game.final_board().fen())
        except CrownheadError:
            fens.append(None)
    return fens


@pytest.mark.slow
def test_reference_files_match_expected_results(shared):
    for name, expected in json.loads((shared / "pdn" / "expected.json").read_text()).items():
        games = list(read_games(shared / "pdn" / name))
        output = "\n".join(map(str, games))
        reread_games = list(parse_games(output))
        assert "\n".join(map(str, reread_games)) == output
        assert [game.result for game in reread_games] == [game.result for game in games]
        if "10x10" in expected.get("not_english", ""):
            assert {game.board().variant for game in games + reread_games} == {"international"}
            continue
        if "not_english" in expected:
            assert games
            assert all(
                not game.moves and "algebraic" in game.errors[0].message for game in games + reread_games
            )
            continue
        errors = [(problem.game, len(game.moves)) for game in games for problem in game.errors]
        assert errors == [(problem["game"], problem["after_plies"]) for problem in expected["problems"]]
        for parsed_games in (games, reread_games):
            assert [len(game.moves) for game in parsed_games] == expected["plies"]
            assert list_final_fens(parsed_games) == expected["final_fens"]
