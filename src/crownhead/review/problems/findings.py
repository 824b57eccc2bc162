"""Text that describes a problem's keys, written solution and duals."""

from collections.abc import Iterator

from crownhead.messages import create_message, join_messages
from crownhead.review.game_tree import format_line
from crownhead.review.parse_errors import get_parse_errors
from crownhead.review.problems.duals import Dual
from crownhead.review.problems.solution import Solution

_DUAL_KINDS = ("real", "order", "time")


def describe_findings(solution: Solution) -> list[str]:
    return [*_describe_keys(solution), *_describe_written_solution(solution), *_describe_duals(solution)]


def _describe_keys(solution: Solution) -> Iterator[str]:
    root = solution.game.root
    keys = solution.keys
    if keys and root.rules.parse_winner(solution.result) is not root.turn.opponent:
        yield create_message(
            "findings.only_key" if len(keys) == 1 else "findings.keys",
            moves=", ".join(map(str, keys)),
            certainty=_format_certainty(solution.keys_proven),
        )


def _describe_written_solution(solution: Solution) -> Iterator[str]:
    game = solution.game
    flaw = solution.flaw
    errors = get_parse_errors(game)
    for error in errors:
        cause = error.message[:-1] if error.message.endswith(".") else error.message
        yield create_message("findings.parse_error", cause=cause)
    if flaw:
        location = f"{flaw.label} {flaw.move}"
        if flaw.variation:
            location = create_message("findings.move_in_variation", move=location, variation=flaw.variation)
        effect = "loses" if game.root.rules.parse_winner(flaw.result) else "draws"
        certainty = "proven" if flaw.proven else "likely"
        yield create_message(f"findings.flaw.{effect}.{certainty}", move=location, better=flaw.better)
        if flaw.refutation:
            yield f"  {format_line(game, (flaw.move, *flaw.refutation), flaw.ply)}"
    if solution.solution == "fails" and not solution.fails_at:
        yield create_message("findings.fails")
    elif solution.solution == "sound":
        yield create_message("findings.sound")
    elif solution.solution and not (flaw or errors):
        yield create_message("findings.unknown")


def _describe_duals(solution: Solution) -> Iterator[str]:
    for kind in _DUAL_KINDS:
        if duals := [dual for dual in solution.duals + solution.transpositions if dual.kind == kind]:
            moves = join_messages([_format_dual(dual) for dual in duals], ", ")
            yield create_message(f"findings.duals.{kind}", moves=moves)
    if solution.solution in ("sound", "unknown") and not (solution.duals or solution.flaw):
        yield create_message("findings.no_dual", certainty=_format_certainty(solution.duals_proven))


def _format_certainty(is_proven: bool) -> str:
    return create_message("findings.proven" if is_proven else "findings.likely")


def _format_dual(dual: Dual) -> str:
    move = f"{dual.label} {dual.move}"
    return move if dual.proven else create_message("findings.likely_move", move=move)
