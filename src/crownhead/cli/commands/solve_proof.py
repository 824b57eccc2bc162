"""The options and the work of `crownhead solve --prove` and `--verify`."""

import contextlib
import dataclasses
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crownhead.cli import options
from crownhead.cli.commands.endgame import Memory, convert_gigabytes
from crownhead.cli.game_files import format_count
from crownhead.cli.output import print_json
from crownhead.errors import FileError, InvalidArgumentError

if TYPE_CHECKING:
    from crownhead.pdn import Game
    from crownhead.proof import Bounds, Certificate, Proof
    from crownhead.review import Solution
    from crownhead.rules import Board

_LOG_INTERVAL_SECONDS = 10  # between progress lines when stderr is not a terminal
_ANALYSIS_NODES = 500_000  # for the line, the keys and the written solution
_STOP_TEXTS = {
    "limit": "The limit was reached. Repeat the command to continue.",
    "memory": "The memory budget is full. Repeat the command with a larger --memory to continue.",
    "draw rules": "A win exists with unlimited moves, but a draw rule may end the game first.",
    "verification": "A strategy was found, but the verifier rejected it.",
}


@dataclasses.dataclass(frozen=True)
class ProofOptions:
    """The option group for proofs."""

    prove: Annotated[
        bool,
        typer.Option(
            "--prove", help="Prove each result down to the tablebases, within --time (60) or --nodes."
        ),
    ] = False
    certificate_path: Annotated[
        Path | None,
        typer.Option("--certificate", metavar="FILE", help="With --prove, write the proof to this file."),
    ] = None
    verify_path: Annotated[
        Path | None, typer.Option("--verify", metavar="FILE", help="Check a certificate, without a search.")
    ] = None
    memory: Memory = None
    overwrite: options.Overwrite = False

    def __post_init__(self) -> None:
        if self.prove and self.verify_path:
            raise InvalidArgumentError("set --prove or --verify, not both")
        if not self.prove and (self.certificate_path or self.memory is not None):
            raise InvalidArgumentError("--certificate and --memory require --prove")


def verify_file(path: Path, *, endgames: bool, as_json: bool) -> None:
    from crownhead.proof import Certificate, InvalidCertificateError, verify_certificate

    certificate = Certificate.load(path)
    try:
        bounds = verify_certificate(certificate, endgames=endgames)
    except InvalidCertificateError as error:
        raise InvalidCertificateError(f"{path} is not verified: {error}") from None
    board = certificate.board
    if as_json:
        report = {"fen": board.fen(), "variant": board.variant, "outcome": bounds.outcome}
        print_json({"positions": [report | build_bounds_report(bounds)]})
    else:
        print(f"{board.fen()}\n  {bounds} Verified {format_count(len(certificate), 'position')}.")


def prove_problems(
    positions: Iterable[tuple[Game, Board | None]],
    proof_options: ProofOptions,
    limits: options.SearchLimits,
    thread_count: int,
    settings: options.EngineSettings,
) -> Generator[tuple[Game, Solution | None, Proof | None]]:
    """Prove each board, and then analyse its problem briefly. An unplayable problem has no board."""
    from crownhead import storage
    from crownhead.proof import prove_position
    from crownhead.review import solve_problem
    from crownhead.search import Engine, Limit

    if limits.depth is not None:
        raise InvalidArgumentError("--prove takes --time or --nodes, not --depth")
    engine = Engine(**settings.to_kwargs())
    for problem, board in positions:
        if board is None:
            yield problem, None, None
            continue
        with (
            _open_certificate_writer(board, proof_options) as write_certificate,
            _track_progress() as progress,
        ):
            proof = prove_position(
                board,
                limits.to_limit(),
                threads=thread_count,
                memory=convert_gigabytes(proof_options.memory),
                endgames=settings.endgames,
                checkpoint_directory=storage.get_data_directory() / "proofs",
                progress=progress,
            )
            write_certificate(proof.certificate)
        yield (
            problem,
            solve_problem(problem, engine=engine, limit=Limit(nodes=_ANALYSIS_NODES), proof=proof),
            proof,
        )


def build_bounds_report(bounds: Bounds) -> dict[str, Any]:
    return {"lower_bound": bounds.lower_bound, "upper_bound": bounds.upper_bound}


def build_proof_report(proof: Proof) -> dict[str, Any]:
    details = {
        "move": proof.move and str(proof.move),
        "positions": len(proof.certificate),
        "nodes": proof.nodes,
        "seconds": round(proof.seconds, 3),
        "stop_reason": proof.stop_reason,
    }
    return build_bounds_report(proof) | {"proof": details}


def format_proof(proof: Proof) -> list[str]:
    """Return the lines that describe `proof`."""
    lines = [f"Proof: {proof}" + (f" It starts with {proof.move}." if proof.move else "")]
    if proof.nodes:
        verified = f"Verified {format_count(len(proof.certificate), 'position')}. " * bool(proof.certificate)
        lines.append(f"{verified}Searched {format_count(proof.nodes, 'node')}, in {proof.seconds:.1f} s.")
    return lines + ([_STOP_TEXTS[proof.stop_reason]] if proof.stop_reason else [])


@contextlib.contextmanager
def _open_certificate_writer(
    board: Board, proof_options: ProofOptions
) -> Iterator[Callable[[Certificate], None]]:
    """Lock the certificate's path. Without `--overwrite`, only a proof of `board` may be there already."""
    from crownhead import storage
    from crownhead.proof import Certificate
    from crownhead.proof.bounds import compute_bounds

    path = proof_options.certificate_path
    if path is None:
        yield lambda _: None
        return

    def count_bounds(certificate: Certificate) -> int:
        lower_bound, upper_bound = compute_bounds(board.turn, certificate.strategies)
        return 2 if lower_bound == upper_bound else len(certificate.strategies)

    with storage.lock_file(path):
        previous_count = 0
        if not proof_options.overwrite and path.is_file():
            previous = None
            with contextlib.suppress(FileError):
                previous = Certificate.load(path)
            if (
                previous is None
                or previous.board.fen() != board.fen()
                or previous.board.variant != board.variant
            ):
                storage.check_no_overwrite(path)
            else:
                previous_count = count_bounds(previous)

        def write_certificate(certificate: Certificate) -> None:
            if count_bounds(certificate) >= max(previous_count, 1):
                certificate.save(path)
            else:
                reason = "it proves more than this run" if previous_count else "nothing is proven"
                print(f"warning: {path} is not written, because {reason}", file=sys.stderr)

        yield write_certificate


@contextlib.contextmanager
def _track_progress() -> Iterator[Callable[[Proof], None]]:
    from rich.console import Console
    from rich.live import Live

    console = Console(stderr=True)
    next_log_time = time.monotonic() + _LOG_INTERVAL_SECONDS
    with contextlib.ExitStack() as stack:
        live = stack.enter_context(Live(console=console, transient=True)) if console.is_terminal else None

        def report_progress(proof: Proof) -> None:
            nonlocal next_log_time
            text = f"{proof.seconds:.0f} s, {format_count(proof.nodes, 'node')}. {proof}"
            if live:
                live.update(text)
            elif time.monotonic() >= next_log_time:
                next_log_time = time.monotonic() + _LOG_INTERVAL_SECONDS
                print(text, file=sys.stderr, flush=True)

        yield report_progress
