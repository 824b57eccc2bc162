"""`solve --prove`, `solve --verify` and `review --prove`."""

import pytest

from crownhead import Board, Limit
from crownhead.errors import InvalidArgumentError
from crownhead.pdn import Game
from crownhead.proof import prove_position
from crownhead.review import solve_problem
from tests.proof.positions import DRAW_FEN, HARD_FEN, WIN_FEN

BOOK_PDN = '[FEN "W:W11,22,24:B10,12,14"] 1... 24-20 {White wins} (1... 11-8 {Drawn}) *'


@pytest.fixture(autouse=True)
def _delete_checkpoints():
    from crownhead.storage import get_data_directory

    yield
    for path in get_data_directory().glob("proofs/*.checkpoint"):
        path.unlink()


@pytest.mark.slow
def test_solve_proves_a_draw_and_verifies_its_certificate(cli, tmp_path):
    path = tmp_path / "draw.proof"
    assert "Not proven" in cli("solve", "--fen", DRAW_FEN, "--nodes", 20_000).out
    (report,) = cli("solve", "--fen", DRAW_FEN, "--prove", "--certificate", path, "--json").json["positions"]
    assert [report[key] for key in ("outcome", "lower_bound", "upper_bound")] == ["draw"] * 3
    assert report["move"] == report["proof"]["move"]
    assert report["move"] in report["keys"]
    (verified,) = cli("solve", "--verify", path, "--json").json["positions"]
    assert verified == {"fen": report["fen"], "variant": "english"} | dict.fromkeys(
        ("outcome", "lower_bound", "upper_bound"), "draw"
    )
    assert (
        f"The position is a draw. Verified {report['proof']['positions']:,} positions."
        in cli("solve", "--verify", path).out
    )
    rejection = cli("solve", "--verify", path, "--no-endgames")
    assert (rejection.status, rejection.out) == (2, "")
    assert f"{path} is not verified: the strategy by which" in rejection.err

    content = path.read_bytes()
    weaker = cli("solve", "--fen", DRAW_FEN, "--prove", "--certificate", path, "--nodes", 10)
    assert "it proves more than this run" in weaker.err
    assert "will not overwrite" in cli("solve", "--fen", WIN_FEN, "--prove", "--certificate", path).err
    assert path.read_bytes() == content
    assert "Proven: a draw." in cli("solve", "--fen", DRAW_FEN, "--prove", "--certificate", path).out


@pytest.mark.slow
def test_unfinished_proof_names_a_build_and_resumes(cli):
    arguments = "solve", "--fen", HARD_FEN, "--prove", "--nodes", 10_000
    out = cli(*arguments).out
    assert "Proof: Nothing is proven." in out
    assert out.endswith("run: crownhead endgame build --pieces 8 --per-side 4\n")
    (report,) = cli(*arguments, "--json").json["positions"]
    assert (report["lower_bound"], report["upper_bound"], report["proof"]["stop_reason"]) == (
        "loss",
        "win",
        "limit",
    )
    assert report["proof"]["nodes"] >= 20_000


@pytest.mark.slow
def test_solve_proves_a_position_in_a_game(cli):
    (report,) = cli("solve", "-", "--game", 1, "--at", "end", "--prove", "--json", stdin=BOOK_PDN).json[
        "positions"
    ]
    assert (Board(report["fen"]), report["game"], report["outcome"]) == (Board(DRAW_FEN), 1, "draw")
    assert "\n  2. " in cli("solve", "-", "--game", 1, "--at", "end", "--nodes", 1000, stdin=BOOK_PDN).out


@pytest.mark.slow
def test_review_proves_the_claims_at_the_ends_of_lines(cli):
    (game,) = cli("review", "-", "--prove", "--nodes", 5000, "--json", stdin=BOOK_PDN).json["games"]
    assert [(proof["claim"], proof["lower_bound"], proof["upper_bound"]) for proof in game["proofs"]] == [
        ("0-1", "draw", "draw"),
        ("1/2-1/2", "draw", "draw"),
    ]
    assert [(dispute["result"], dispute["proven"]) for dispute in game["disputes"]] == [("1/2-1/2", True)]
    out = cli("review", "-", "--prove", "--nodes", 5000, stdin=BOOK_PDN).out
    assert (
        "At the end of the variation 1... 11-8, where the text has a draw. Proof: The position is a draw."
        in out
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fen", DRAW_FEN, "--certificate", "a"], "require --prove"),
        (["--prove", "--verify", "a"], "not both"),
        (["--fen", DRAW_FEN, "--verify", "a"], "omit FILE and --fen"),
        (["--verify", "missing.proof"], "cannot read missing.proof"),
        (["--fen", DRAW_FEN, "--prove", "--depth", 3], "not --depth"),
        (["--fen", DRAW_FEN, "--prove", "--memory", 0], "--memory must be a number of gigabytes"),
        (["--fen", DRAW_FEN, "--at", 3], "--at selects a position in a file"),
        (["-", "--prove", "--certificate", "a"], "select a game with --game"),
    ],
)
def test_solve_rejects_invalid_proof_options(cli, arguments, message):
    result = cli("solve", *arguments)
    assert result.status == 2
    assert message in result.err


def test_solve_problem_rejects_a_proof_of_another_position():
    with pytest.raises(InvalidArgumentError, match="proof must be of"):
        solve_problem(
            Game.from_board(Board(DRAW_FEN)), limit=Limit(nodes=1), proof=prove_position(Board(WIN_FEN))
        )
