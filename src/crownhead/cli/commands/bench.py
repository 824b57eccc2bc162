"""`crownhead bench`: measure the speed and the node count of the search."""

from time import perf_counter
from typing import Annotated

import typer

from crownhead.cli import options
from crownhead.cli.options import VariantName
from crownhead.cli.output import print_json, show_progress_bar
from crownhead.errors import InvalidArgumentError

_DEFAULT_DEPTH = 17
_PERFT_DEPTHS = {"english": 10, "international": 9}
# The start position, then openings, middlegames and endgames from self-play.
_ENGLISH_FENS = (
    "B:W21-32:B1-12",
    "B:W19,21,23,25,26,27,29,30,31,32:B1,2,3,4,6,7,8,10,12,14",
    "B:W19,20,21,23,24,26,29,30,31,32:B1,2,3,4,6,10,11,12,14,16",
    "B:W17,18,20,22,25,29,31,32:B1,2,3,4,11,13,16,19",
    "B:W5,19,23,28,29,30,31,32:B1,3,4,6,10,11,12,21",
    "B:WK1,20,24,25,28,30,31:B3,4,11,14,15,18,19",
    "B:W11,17,21,23,28,30,31:B2,4,5,10,12,14,24",
    "B:WK3,K7,21,28,30:B4,13,18,K31",
)
_INTERNATIONAL_FENS = (
    "W:W31-50:B1-20",
    "W:W30,33,35,37,38,39,41,42,43,44,45,46,47,48,49,50:B1,2,3,4,5,6,7,8,9,10,13,15,19,21,26,36",
    "W:W27,32,35,36,37,38,39,42,43,45,46,48,50:B1,2,3,6,9,12,13,14,15,16,18,19,21",
    "W:W16,25,30,35,36,38,41,42,43,49:B6,7,8,9,11,13,14,17,20,23",
    "W:W29,35,37,38,40,45,47:B4,11,14,17,19,27,33",
    "W:WK1,17,33,50:B13,19,25,35,41",
)
_FENS_BY_VARIANT = {"english": _ENGLISH_FENS, "international": _INTERNATIONAL_FENS}


@options.expand_option_groups
def run_command(
    *,
    limits: options.SearchLimits,
    variant: Annotated[VariantName, typer.Option(help="The variant: english or international.")] = "english",
    threads: options.Threads = 1,
    hash_mb: options.Hash = options.DEFAULT_HASH_MB,
    evaluation_source: options.Eval = None,
    as_json: options.Json = False,
) -> None:
    """Measure the speed of the search and of perft on fixed positions.

    By default it searches eight English positions to depth 17, with one thread, a cleared transposition
    table, and no book or tablebases. With one thread the node count is the signature of the search: a pure
    optimization must not change it.

    With `--json`, the output has `nodes`, `seconds`, `nps` (nodes per second) and `perft_nps`.
    """
    from crownhead.rules import Board
    from crownhead.rules.perft import perft
    from crownhead.rules.variants import get_rules
    from crownhead.search import Engine, Limit

    if variant not in _FENS_BY_VARIANT:
        variants = " and ".join(_FENS_BY_VARIANT)
        raise InvalidArgumentError(f"bench has positions for {variants}, not for {variant!r}")
    limit = limits.to_limit() or Limit(depth=_DEFAULT_DEPTH)
    evaluation = options.load_eval_option(evaluation_source, variant)
    engine = Engine(threads=threads, hash_mb=hash_mb, evaluation=evaluation, endgames=False, book=False)
    engine.prepare(variant)
    results = []
    with show_progress_bar("Searching", len(_FENS_BY_VARIANT[variant])) as set_progress:
        for fen in _FENS_BY_VARIANT[variant]:
            engine.new_game()
            results.append(engine.search(Board(fen, get_rules(variant).name), limit))
            set_progress(len(results))
    nodes = sum(result.nodes for result in results)
    seconds = sum(result.seconds for result in results)
    start_board = Board(variant=get_rules(variant).name)
    perft(start_board, 1)  # compile the kernel before timing it
    start_time = perf_counter()
    perft_nps = round(perft(start_board, _PERFT_DEPTHS[variant]) / (perf_counter() - start_time))
    nps = round(nodes / seconds)
    if as_json:
        print_json({"nodes": nodes, "seconds": seconds, "nps": nps, "perft_nps": perft_nps})
    else:
        print(f"search  {nodes:,} nodes in {seconds:.2f} s, {nps / 1e6:.2f} million a second")
        print(f"perft   {perft_nps / 1e6:.1f} million leaves a second")
