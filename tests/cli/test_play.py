import re

import pytest

from crownhead import Board
from crownhead.pdn import read_games


@pytest.fixture
def play(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_play(input_text, *arguments):
        result = cli("play", "--seed", 1, *arguments, stdin=input_text.replace("; ", "\n") + "\n")
        assert result.status == 0, result.err
        return result.out

    return run_play


def read_saved_game(name="game.pdn"):
    (game,) = read_games(name)
    assert not game.errors
    return game


def test_play_exits_cleanly_at_end_of_input(cli):
    run = cli("play")
    assert (run.status, "You play Black" in run.out) == (0, True)


def test_board_labels_squares_with_user_at_bottom(play):
    diagram = play("").split("\n\n")[1]
    assert [int(number) for number in re.findall(r"\d+", diagram)] == list(range(32, 0, -1))
    assert re.findall(r"(\d+)\((.)\)", play("flip"))[-1] == ("32", "w")


def test_board_is_coloured_on_terminal(play, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = play("", "--fen", "B:WK32:B1")
    assert "\x1b[" in out and "[W]" in out and "(b)" in out


@pytest.mark.parametrize("input_text", ["11-15", "11 15", "1. 11-15", "\ufeff11x15\r", "\0".join("11-15")])
def test_play_accepts_informal_move_notation(play, input_text):
    out = play(f"{input_text}; save game.pdn")
    first_move, reply = map(str, read_saved_game().moves)
    assert (first_move, f"Crownhead plays {reply}" in out) == ("11-15", True)
    assert (read_saved_game().tags["Black"], read_saved_game().result) == ("Human", "*")


def test_engine_moves_first_against_white(play):
    out = play("undo; save game.pdn", "--colour", "white", "--depth", 2)
    assert "level 10" in out and "no move to take back" in out
    assert len(read_saved_game().moves) == 1


def test_invalid_input_is_explained_and_ignored(play):
    out = play("9-13; [bold]castle; 40-44; level 11; save game.pdn", "--moves", "10-15 22-18")
    for explanation in [
        "Black must jump: 15x22",
        "compulsory",
        "'[bold]castle' is neither",
        "outside 1-32",
        "10  full",
    ]:
        assert explanation in out
    assert len(read_saved_game().moves) == 2


def test_undo_retracts_move_and_reply(play):
    play("11-15; undo; save game.pdn")
    assert read_saved_game().moves == []


def test_hint_moves_help_and_level_print_replies(play):
    out = play("HINT; moves; help; level 1; quit; fen", "--fen", "B:W29:B18,25")
    for expected in ["Hint: 18-22 (win in 1 ply)", "18-22 18-23 25-30", "resign", "level 1 (first game)"]:
        assert expected in out
    assert "B:W29" not in out


def test_finished_game_supports_save_and_undo(play):
    out = play("18-22; 22-26; save game.pdn; undo; fen", "--fen", "B:W29:B18,25")
    assert "Black wins: White has no move left (1-0)" in out and "The game is over" in out
    assert (read_saved_game().result, "B:W29:B18,25" in out) == ("1-0", True)


def test_resign_records_loss_and_new_resets_game(play):
    play("11-15; resign; save game.pdn; new; save next.pdn")
    assert (
        read_saved_game().result,
        read_saved_game("next.pdn").result,
        read_saved_game("next.pdn").moves,
    ) == ("0-1", "*", [])


@pytest.mark.parametrize(
    ("fen", "result"), [("B:WK32:BK1", "1/2-1/2"), ("B:WK30,K31,K32:BK1", "*"), ("B:W21-32:B1-12", "*")]
)
def test_draw_offer_is_accepted_only_in_endgame_without_advantage(play, fen, result):
    play("draw; save game.pdn", "--fen", fen)
    assert read_saved_game().result == result


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        ("B:W25-32:B1-8", "Draw by agreement"),
        ("B:W24-32:B1-9", "there is too much play left"),
        ("B:W27-32:B1-12", "Draw by agreement"),
        ("B:WK30,K31,K32:BK1", "it thinks that it stands better"),
    ],
)
def test_draw_offer_uses_browser_policy(play, fen, expected):
    assert expected in play("draw", "--fen", fen)


def test_save_overwrites_only_its_own_file(play, tmp_path):
    (tmp_path / "old.pdn").write_text("existing")
    out = play('save old.pdn; save absent/game.pdn; save "my game.pdn"; 11-15; save')
    assert "old.pdn exists" in out and "cannot write" in out
    assert ((tmp_path / "old.pdn").read_text(), len(read_saved_game("my game.pdn").moves)) == ("existing", 2)
    play("save! old.pdn")
    assert read_saved_game("old.pdn").moves == []


def test_two_player_game_resumes_from_pdn(play):
    play("11-15; save game.pdn", "--color", "both")
    play("23-19; 8-11; undo; save! game.pdn", "--color", "both", "--pdn", "game.pdn")
    assert [str(move) for move in read_saved_game().moves] == ["11-15", "23-19"]


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["english", "no-kings"])
def test_complete_game_saves_its_result(play, variant):
    board = Board(variant=variant)
    moves = []
    while not board.outcome():
        moves.append(str(board.legal_moves[0]))
        play("; ".join([*moves, "save! game.pdn"]), "--variant", variant, "--hash", 1)
        board = read_saved_game().final_board()
    assert read_saved_game().result == board.outcome().result()


@pytest.mark.parametrize("arguments", [["--color", "green"], ["--level", 0], ["--fen", "hello"]])
def test_play_rejects_invalid_options(cli, arguments):
    assert cli("play", *arguments).status == 2


def test_level_accepts_fractions(play):
    out = play("level 4,5; level 2.5x", "--level", 2.5)
    assert "level 2.5 (beginner to casual)" in out and "now play Crownhead, level 4.5" in out


def test_agent_opponent_resumes_after_forfeit_and_undo(cli, tmp_path):
    (tmp_path / "alice.py").write_text(
        "def choose(board):\n"
        "    print('thinking')\n"
        "    return 1 / 0 if str(board.move_stack[0]) == '9-13' else board.legal_moves[-1]\n"
    )
    run = cli("play", "--opponent", tmp_path / "alice.py", "--time", 30, stdin="9-13\nundo\n11-15\n")
    assert "Black wins: alice forfeits, as it raised ZeroDivisionError at line 3" in run.out
    assert "alice plays 24-20" in run.out
    assert "thinking" in run.err and 'File "alice.py", line 3' in run.err
    (tmp_path / "alice.py").write_text("import no_such_library")
    run = cli("play", "--opponent", tmp_path / "alice.py")
    assert run.status == 2 and "no_such_library" in run.err
