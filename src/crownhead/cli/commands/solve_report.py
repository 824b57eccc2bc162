"""The output of `crownhead solve` for one problem, and its summary of a file."""

import collections
from collections.abc import Iterable
from typing import Any

from crownhead.cli.commands.solve_proof import build_proof_report, format_proof
from crownhead.pdn import Game
from crownhead.proof import Proof
from crownhead.review import Dual, Flaw, Solution
from crownhead.review.game_tree import format_line
from crownhead.review.parse_errors import get_parse_errors
from crownhead.review.problems.findings import describe_findings
from crownhead.rules import Move
from crownhead.search.wdl_model import describe_result
from crownhead.text import sanitize_line


def format_solution(solution: Solution, proof: Proof | None, is_numbered: bool) -> str:
    game = solution.game
    heading = game.board().fen()
    if is_numbered:
        title = sanitize_line(f"Game {game.number}: {game.tags.get('Event', '')}").rstrip(": ")
        heading = f"{title}  {heading}"
    pv = format_line(game, solution.line, 0) or f"{game.board().outcome()}."
    lines = [heading, _format_result(solution), pv, *map(sanitize_line, describe_findings(solution))]
    lines += format_proof(proof) if proof else []
    return "\n  ".join(lines) + "\n"


def build_report(game: Game, solution: Solution | None, proof: Proof | None) -> dict[str, Any]:
    """Return the JSON report of one problem. `solution` is None if `game` is not playable."""
    return {
        "game": game.number,
        "fen": game.board().fen() if game.playable else None,
        "move": solution and solution.move and str(solution.move),
        "score": solution and solution.score.value,
        "outcome": solution and solution.score.outcome,
        "plies": solution and solution.score.plies,
        "pv": _format_moves(solution.line if solution else ()),
        "result": solution and solution.result,
        "published": game.result,
        "agrees": solution and solution.agrees,
        "keys": _format_moves(solution.keys if solution else ()),
        "keys_proven": bool(solution and solution.keys_proven),
        "solution": solution and solution.solution,
        "fails_at": solution and solution.fails_at and str(solution.fails_at),
        "flaw": solution and solution.flaw and _build_flaw_report(solution.flaw),
        "duals": [*map(_build_dual_report, solution.duals if solution else ())],
        "transpositions": [*map(_build_dual_report, solution.transpositions if solution else ())],
        "proven": bool(solution and solution.proven),
        "problem": "; ".join(error.message for error in get_parse_errors(game)) or None,
    } | (build_proof_report(proof) if proof else {})


class SolveSummary:
    """Counts a file's problems by proof status, and collects the game numbers of those with a defect."""

    def __init__(self) -> None:
        self._status_counts: collections.Counter[str] = collections.Counter()
        self._soundness_counts: collections.Counter[str] = collections.Counter()
        self._game_numbers_by_defect: dict[str, list[int]] = {}

    def add_result(self, game: Game, solution: Solution | None) -> None:
        self._status_counts[_get_proof_status(solution)] += 1
        if not solution:
            return
        if solution.solution:
            self._soundness_counts[solution.solution] += 1
        defects = {
            "There is a second solution": any(dual.proven for dual in solution.duals),
            "The written solution fails": solution.solution == "fails",
            "The proof differs from the published result": solution.agrees is False,
        }
        for defect, is_present in defects.items():
            # Insert every key, so that the defects are always printed in this order.
            game_numbers = self._game_numbers_by_defect.setdefault(defect, [])
            if is_present:
                game_numbers.append(game.number)

    def format_text(self, skip_counts: collections.Counter[str]) -> str:
        lines = [_format_counts(self._status_counts + skip_counts).capitalize()]
        if self._soundness_counts:
            lines.append(f"Written solutions, {_format_counts(self._soundness_counts)}")
        lines += [
            f"{defect} in game {', '.join(map(str, game_numbers))}"
            for defect, game_numbers in self._game_numbers_by_defect.items()
            if game_numbers
        ]
        return "\n".join(lines)


def _format_counts(counts: collections.Counter[str]) -> str:
    return "; ".join(f"{name}: {count}" for name, count in counts.most_common())


def _get_proof_status(solution: Solution | None) -> str:
    if solution is None:
        return "not read"
    if not solution.score.outcome:
        return "not proven"
    return {True: "proven as published", False: "proven otherwise", None: "proven"}[solution.agrees]


def _format_result(solution: Solution) -> str:
    game = solution.game
    score = solution.score
    rules = game.root.rules
    result = describe_result(solution.result, rules)
    if score.outcome:
        text = f"Proven: {result}{f' in {score.plies} plies' if (score.plies or 0) > 1 else ''}."
    else:
        stall_note = "No way to make progress was found. " if solution.stalls else ""
        text = f"Not proven ({score} for {game.root.turn}). {stall_note}Likeliest: {result}."
    if solution.solution == "fails" and solution.agrees:
        return f"{text} That is the published result, but its solution is wrong."
    if game.result != "*":
        text += " As published." if solution.agrees else f" Published: {describe_result(game.result, rules)}."
    return f"{text} THEY DIFFER." if solution.agrees is False else text


def _build_flaw_report(flaw: Flaw) -> dict[str, Any]:
    return {
        "ply": flaw.ply,
        "fen": flaw.fen,
        "move": str(flaw.move),
        "result": flaw.result,
        "better": str(flaw.better),
        "refutation": _format_moves(flaw.refutation),
        "proven": flaw.proven,
    }


def _build_dual_report(dual: Dual) -> dict[str, Any]:
    return {
        "ply": dual.ply,
        "fen": dual.fen,
        "move": str(dual.move),
        "kind": dual.kind,
        "proven": dual.proven,
    }


def _format_moves(moves: Iterable[Move]) -> list[str]:
    return [str(move) for move in moves]
