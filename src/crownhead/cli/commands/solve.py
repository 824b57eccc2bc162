"""`crownhead solve`."""

import collections
import contextlib
import functools
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import game_files, options
from crownhead.cli.commands import solve_proof
from crownhead.cli.commands.endgame import get_build_hint
from crownhead.cli.game_position import replay_game
from crownhead.cli.output import print_json
from crownhead.errors import CrownheadError, FileError, InvalidArgumentError

if TYPE_CHECKING:
    from crownhead.pdn import Game
    from crownhead.proof import Proof
    from crownhead.review import Solution
    from crownhead.rules import Board


@options.expand_option_groups
def run_command(
    *,
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A PDN file, or - for standard input.")
    ] = None,
    fen: Annotated[str | None, typer.Option(help="Solve this position instead of a file.")] = None,
    solution: Annotated[
        str, typer.Option(help='With --fen, a solution to check, such as "27-23 20x27".')
    ] = "",
    encoding: options.Encoding = None,
    variant: game_files.UntaggedVariant = None,
    game: game_files.OneGame = None,
    at: Annotated[
        str | None,
        typer.Option(
            help="Solve this position of the game: start, end, 12 (before move 12), or 12w or 12b. "
            "With --prove and --game, the default for a complete game is end."
        ),
    ] = None,
    proof_options: solve_proof.ProofOptions,
    search_limits: options.SearchLimits,
    workers: options.Workers = None,
    settings: options.EngineSettings,
    as_json: options.Json = False,
) -> None:
    """Solve each game that has a FEN tag, check its published result and solution, and find second solutions.

    With --json, each of `positions` has `result`, `agrees`, `keys`, `keys_proven`, `solution`, `fails_at`,
    `flaw`, `duals`, `transpositions` and `proven`, as in the Python class `Solution`. It also has the line as
    `pv`, and the proven `outcome` for the side to move, or null. With --prove it has `lower_bound` and
    `upper_bound` for that side (`loss`, `draw` or `win`), and `proof`. Repeating the command resumes a proof.
    """
    if proof_options.verify_path:
        if file is not None or fen is not None:
            raise InvalidArgumentError(
                "--verify reads the position from the certificate, so omit FILE and --fen"
            )
        solve_proof.verify_file(proof_options.verify_path, endgames=settings.endgames, as_json=as_json)
        return

    from crownhead.cli.commands import solve_report
    from crownhead.parallel import Executor
    from crownhead.review.batch import map_games, solve_if_playable

    skip_counts: collections.Counter[str] = collections.Counter()
    game_count: int | None = 1
    if file is not None and fen is None:
        if solution:
            raise InvalidArgumentError(
                "--solution requires --fen. In a file, a game's moves are its solution"
            )
        source = game_files.GameFile(file, encoding, variant)
        game_count = source.count_games() if game is None else 1
        if (at is not None or proof_options.certificate_path) and game_count != 1:
            raise InvalidArgumentError(
                "--at and --certificate apply to one position: select a game with --game"
            )
        game = 1 if at is not None and game is None else game
        problems = game_files.report_problems(_read_problems(source, game, skip_counts))
    elif fen is not None and file is None:
        if game is not None or at is not None:
            option = "--game selects a game" if at is None else "--at selects a position"
            raise InvalidArgumentError(f"{option} in a file, and cannot be combined with --fen")
        problems = iter([_parse_problem(fen, solution, "english" if variant is None else variant)])
    else:
        raise InvalidArgumentError("specify either a file of problems or one position with --fen")

    core_count = Executor(workers).workers
    results: Generator[tuple[Game, Solution | None, Proof | None]]
    if proof_options.prove:
        thread_count = settings.threads if workers is None and settings.threads > 1 else core_count
        positions = (
            _select_position(problem, "end" if at is None and "FEN" not in problem.tags else at)
            for problem in problems
        )
        results = solve_proof.prove_problems(positions, proof_options, search_limits, thread_count, settings)
    else:
        solve_function = functools.partial(solve_if_playable, limit=search_limits.to_limit())
        problems = (_select_position(problem, at)[0] for problem in problems)
        solutions = map_games(
            solve_function, problems, min(core_count, game_count or core_count), settings.to_kwargs()
        )
        results = _add_missing_proofs(solutions)
    summary = solve_report.SolveSummary()
    reports = []
    unproven_boards = []
    with (
        game_files.show_results_with_progress("Solving", game_count) as (print_result, set_progress),
        contextlib.closing(results),
    ):
        for problem, result, proof in results:
            summary.add_result(problem, result)
            reports.append(solve_report.build_report(problem, result, proof))
            if result and not (proof.outcome if proof else result.proven):
                unproven_boards.append(problem.board())
            if result and not as_json:
                print_result(solve_report.format_solution(result, proof, is_numbered=file is not None))
            set_progress(len(reports) + skip_counts.total())
    if not reports:
        raise FileError(
            f"{file} holds no problems: no game has a FEN tag. For complete games, use review, "
            "or select a position with --game and --at"
        )
    if as_json:
        print_json({"positions": reports})
        return
    if hint := get_build_hint(unproven_boards, settings, for_proof=proof_options.prove):
        print(hint)
    if file is not None:
        print(summary.format_text(skip_counts))


def _add_missing_proofs(
    solutions: Generator[tuple[Game, Solution | None]],
) -> Generator[tuple[Game, Solution | None, None]]:
    with contextlib.closing(solutions):
        yield from ((problem, solution, None) for problem, solution in solutions)


def _select_position(game: Game, at: str | None) -> tuple[Game, Board | None]:
    """Return the problem at the position `at` of `game`, and if it is playable its board with history."""
    from crownhead.pdn import Game
    from crownhead.rules import Board

    if not game.playable or at is None:
        return game, game.board() if game.playable else None
    board = replay_game(game, at)
    if not board.move_stack:
        return game, board
    problem = Game.from_board(
        Board(board.fen(), board.variant), {"Event": game.tags.get("Event", ""), "Result": "*"}
    )
    problem.number = game.number
    problem.first_number = game.first_number + (len(board.move_stack) + game.start_node.ply_offset) // 2
    return problem, board


def _read_problems(
    source: game_files.GameFile, game_number: int | None, skip_counts: collections.Counter[str]
) -> Iterator[Game]:
    """Yield the games to report on, and count the others in `skip_counts` by reason."""
    for game in source.read_games(game_number):
        if "FEN" in game.tags or not game.playable or game_number is not None:
            yield game
        else:
            skip_counts["skipped, with no set position"] += 1


def _parse_problem(fen: str, solution: str, variant: str) -> Game:
    from crownhead.formats.pdn.move_lists import push_moves
    from crownhead.pdn import Game
    from crownhead.rules import Board
    from crownhead.rules.variants import get_rules

    board = Board(fen, get_rules(variant).name)
    try:
        return Game.from_board(push_moves(board, solution), {"Result": "*"})
    except CrownheadError as error:
        raise type(error)(f"--solution, {error}") from None
