"""The lines that lidraughts-bot sends through its pinned pydraughts 0.5.7, recorded from real games.

That version cannot be installed beside the pydraughts 0.6 that `test_clients.py` runs.
"""

import pytest

from crownhead import Board, Engine
from crownhead.formats import hub
from crownhead.hub.fallback import choose_fallback_move
from tests.variant_params import select_variants

SETUP_LINES = """set-param name=threads value=1
set-param name=hash value=128
set-param name=level value=10
set-param name=variant value={variant}
set-param name=initial-time value=600.0
init"""
START_LINE = "pos pos=Wbbbbbbbbbbbbeeeeeeeewwwwwwwwwwww"
VARIANTS = select_variants("russian", candidates=["russian", "brazilian"])


def request_move(client, variant, position_line):
    Engine(hash_mb=1).prepare(variant)
    client.request(SETUP_LINES.format(variant=variant), "ready")
    # The real bot sends move-time=10 for its first move.
    return client.request(f"{position_line}\nlevel move-time=0.1\ngo think", "done")["done"]["move"]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(
    ("position_line", "expected_moves"),
    [
        (START_LINE, "21-17 22-17 22-18 23-18 23-19 24-19 24-20"),
        (f'{START_LINE} moves="22-17"', "9-13 9-14 10-14 10-15 11-15 11-16 12-16"),
        (f'{START_LINE} moves="22-17 9-13 24-20"', "13x22x17"),
    ],
    ids=["white", "black", "capture"],
)
def test_bot_gets_standard_numbering(client, variant, position_line, expected_moves):
    assert request_move(client, variant, position_line) in expected_moves.split()


def test_bot_gets_a1_numbering_after_sending_a1_moves(client):
    assert request_move(client, "russian", f'{START_LINE} moves="10-14 23-19"') == "14x23x19"


def test_hub_finds_win_after_lone_king_count_expires(client):
    start = hub.write_position(Board("W:WK47,K48:BK5", "international"))
    moves = "48-39 5-32 39-17 32-43 47-15 43-25 17-3 25-43 15-20 43-25"
    client.request("set-param name=variant value=normal\ninit", "ready")
    replies = client.request(f'pos pos={start} moves="{moves}"\nlevel depth=6\ngo think', "done")
    assert (replies["done"]["move"], replies["info"]["score"]) == ("20-14", "99.97")


@pytest.mark.parametrize("fen_clock", [79, 80])
def test_fallback_move_saves_kings_when_draw_counter_expires(fen_clock):
    assert str(choose_fallback_move(Board(f"W:WK18,K32:BK1,K10:H{fen_clock}"))) not in {"18-14", "18-15"}
