import copy
import pickle
from xml.etree import ElementTree

import pytest

from crownhead import Board, Color, CrownheadError, IllegalMoveError, Move, Piece, Termination

COPY_FUNCTIONS = [Board.copy, copy.copy, copy.deepcopy, lambda board: pickle.loads(pickle.dumps(board))]


def test_pop_undoes_push():
    board = Board()
    assert board.push("11-15") == Move(11, 15)
    assert (board.turn, board.move_stack) == (Color.WHITE, (Move(11, 15),))
    assert board.pop() == Move(11, 15)
    assert (board, board.legal_moves, board.move_stack) == (Board(), Board().legal_moves, ())
    with pytest.raises(CrownheadError, match="no move to take back"):
        board.pop()


def test_push_rejects_move_from_previous_position():
    board = Board()
    move = board.legal_moves[-1]
    board.push(move)
    with pytest.raises(IllegalMoveError):
        board.push(move)
    assert board.move_stack == (Move(12, 16),)


def test_board_reports_pieces_by_square_and_color():
    board = Board("W:W18,K27:BK3,12")
    assert [board.piece_at(square) for square in (1, 3, 18)] == [
        None,
        Piece(Color.BLACK, king=True),
        Piece(Color.WHITE, king=False),
    ]
    assert (board.men(Color.BLACK), board.kings(Color.WHITE)) == ([12], [27])
    with pytest.raises(CrownheadError, match="outside 1-32"):
        board.piece_at(33)


def test_men_rejects_non_color_argument():
    with pytest.raises(CrownheadError, match=r"Color\.BLACK"):
        Board().men("black")


def test_unknown_variant_error_lists_valid_names():
    with pytest.raises(CrownheadError, match=r"english, no-kings, .*, breakthrough or russian-giveaway"):
        Board(variant="turkish")


def test_board_equality_compares_pieces_turn_and_variant():
    board = Board()
    board.push("11-15")
    assert board == Board(board.fen()) == eval(repr(board))
    assert Board("B:W21:B1") != Board("W:W21:B1")
    assert Board() != Board(variant="no-kings") == eval(repr(Board(variant="no-kings")))
    assert board.root() == Board()


@pytest.mark.parametrize("copy_board", COPY_FUNCTIONS)
def test_board_copy_is_independent_and_preserves_history(copy_board):
    board = Board("B:WK32:BK1", "no-kings")
    for move in ["1-6", "32-27", "6-1", "27-32", "1-6", "32-27", "6-1"]:
        board.push(move)
    board_copy = copy_board(board)
    assert (board_copy, board_copy.move_stack, board_copy.quiet_plies) == (board, board.move_stack, 7)
    board_copy.push("27-32")
    assert board_copy.outcome().termination is Termination.REPETITION
    assert (board.outcome(), len(board.move_stack)) == (None, 7)


def test_move_survives_copy_and_pickle():
    move = Move(2, 9, 18, 11, 2)
    assert pickle.loads(pickle.dumps(move)) == copy.deepcopy(move) == move


def create_board_pickle(version):
    return (
        b"ccopyreg\n__newobj__\n(ccrownhead.rules.board\nBoard\ntR"
        b"(I%d\nVB:W21-32:B1-12\nVenglish\n(lV11-15\natb." % version
    )


def test_unpickle_accepts_version_1():
    assert pickle.loads(create_board_pickle(1)).move_stack == (Move(11, 15),)


def test_unpickle_rejects_newer_version():
    with pytest.raises(CrownheadError, match="newer release"):
        pickle.loads(create_board_pickle(2))


def test_text_diagram_has_black_at_top():
    assert str(Board("B:W21,K32:B1,K12")).splitlines() == [
        "  b   .   .   .",
        ".   .   .   .",
        "  .   .   .   B",
        ".   .   .   .",
        "  .   .   .   .",
        "w   .   .   .",
        "  .   .   .   .",
        ".   .   .   W",
    ]


def find_svg_elements(svg, tag):
    return [element.attrib for element in ElementTree.fromstring(svg).iterfind(f".//{{*}}{tag}")]


def test_notebook_svg_has_every_piece_and_square_number():
    svg = Board()._repr_svg_()
    assert len({(circle["cx"], circle["cy"]) for circle in find_svg_elements(svg, "circle")}) == 24
    assert len(find_svg_elements(svg, "text")) == 32


def test_svg_renders_kings_arrows_and_flipped_board():
    board = Board("B:W:BK1")
    svg = board.svg(size=200, arrows=[Move(1, 6)])
    assert ElementTree.fromstring(svg).get("width") == "200"
    assert len(find_svg_elements(svg, "path")) == len(find_svg_elements(svg, "polyline")) == 1
    assert [(circle["cx"], circle["cy"]) for circle in find_svg_elements(svg, "circle")] == [("60", "20")]
    assert [
        (circle["cx"], circle["cy"]) for circle in find_svg_elements(board.svg(flipped=True), "circle")
    ] == [("260", "300")]


def test_svg_highlights_last_move():
    board = Board()
    board.push("11-15")
    highlighted = find_svg_elements(board.svg(), "rect")
    unhighlighted = find_svg_elements(Board().svg(), "rect")
    assert [square for square in range(1, 33) if highlighted[square] != unhighlighted[square]] == [11, 15]
