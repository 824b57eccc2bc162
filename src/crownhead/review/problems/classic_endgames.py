"""The standard theoretical endgames of English checkers."""

from typing import NamedTuple


class ClassicEndgame(NamedTuple):
    """`result` is the PDN result with perfect play, and `idea` describes the technique."""

    name: str
    fen: str
    result: str
    idea: str


CLASSIC_ENDGAMES = (
    ClassicEndgame(
        "Two kings against one",
        "B:WK32:BK1,K2",
        "1-0",
        "Walk into the double corner with one king, and wait outside it with the other.",
    ),
    ClassicEndgame(
        "Three kings against two",
        "B:WK28,K1:BK14,K15,K18",
        "1-0",
        "Force an exchange of one for one, even when the two kings keep to opposite double corners.",
    ),
    ClassicEndgame(
        "First Position",
        "W:WK15,20:B12,K28",
        "0-1",
        "Crown the man, then drive the king out of the double corner while its own man is held back.",
    ),
    ClassicEndgame(
        "Second Position",
        "B:W12,13,K8:BK1,3,6",
        "1-0",
        "Keep White's men on the side, crown your own, and then exchange to gain the opposition.",
    ),
    ClassicEndgame(
        "Third Position",
        "B:WK14,K22:B5,K13,K21",
        "1-0",
        "Shepherd the man to the king row, and do not let it be held on 13 as in Payne's Draw.",
    ),
    ClassicEndgame(
        "Payne's Draw",
        "W:WK22,K26:B13,K14,K15",
        "1/2-1/2",
        "Keep one king on 22, so that the man cannot advance, and mark time with the other.",
    ),
    ClassicEndgame(
        "Fourth Position, to win",
        "B:W30,K31,K32:BK20,21,K22,K23",
        "1-0",
        "Shut both kings in, and then give a king away to win two pieces back.",
    ),
    ClassicEndgame(
        "Fourth Position, to draw",
        "W:W30,K31,K32:BK20,21,K22,K23",
        "1/2-1/2",
        "Leave the man where it holds Black's, and shuttle a king between 27 and 31.",
    ),
)
