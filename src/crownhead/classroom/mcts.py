"""Monte Carlo tree search (MCTS) with the UCT selection rule of Kocsis and Szepesvari.

It needs no evaluation. Each simulation adds one node to the tree, and estimates its value by a random game.
"""

import math
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from crownhead.classroom.playouts import play_random_game
from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board, Color, Move

DEFAULT_SIMULATIONS = 400
MAX_SIMULATIONS = 1_000_000  # about 500 MB


@dataclass(slots=True)
class MctsNode:
    """A position in the tree of `search_mcts`."""

    move: Move | None
    """The move that leads to this node, or None at the root."""
    mover: Color
    """The side that made the move."""
    untried_moves: list[Move] = field(repr=False)
    """The legal moves that have no child yet."""
    children: list[MctsNode] = field(default_factory=list, repr=False)
    """The nodes of the moves that were tried."""
    visits: int = 0
    """The number of simulations through this node."""
    points: float = 0
    """The points that `mover` scored in those simulations: 1 for a win, and 0.5 for a draw."""

    @property
    def best_child(self) -> MctsNode | None:
        """The most visited child, whose move is played. A high mean from few visits may be luck."""
        return max(self.children, key=lambda child: (child.visits, child.points), default=None)


def search_mcts(
    board: Board,
    simulations: int = DEFAULT_SIMULATIONS,
    *,
    seconds: float = math.inf,
    exploration: float = math.sqrt(2),
    seed: int | None = None,
    on_simulation: Callable[[MctsNode, Color | None], None] | None = None,
) -> MctsNode:
    """Search `board` by UCT, and return the root. The move to play is `root.best_child.move`.

    Args:
        board: The position, which is not modified.
        simulations: The number of simulations, from 1 to 1,000,000.
        seconds: The time after which the search stops early.
        exploration: The weight of the bonus for rarely visited moves.
        seed: The seed of the random choices.
        on_simulation: A function that receives each simulation's last node and the winner of its playout.
    """
    check_simulations(simulations)
    deadline = time.perf_counter() + seconds
    rng = random.Random(seed)
    root = create_node(board, None)
    for _ in range(simulations):
        leaf, winner = run_simulation(root, board.copy(), exploration, rng)
        if on_simulation:
            on_simulation(leaf, winner)
        if time.perf_counter() >= deadline:
            break
    return root


def run_simulation(
    root: MctsNode, board: Board, exploration: float, rng: random.Random
) -> tuple[MctsNode, Color | None]:
    # 1. Selection: descend while every move of the node has a child.
    node = root
    path = [root]
    while node.children and not node.untried_moves:
        node = select_child(node, exploration)
        assert node.move
        board.push(node.move)
        path.append(node)

    # 2. Expansion: add a child for one untried move, unless the game is over.
    if node.untried_moves:
        move = node.untried_moves.pop(rng.randrange(len(node.untried_moves)))
        board.push(move)
        child = create_node(board, move)
        node.children.append(child)
        path.append(child)

    # 3. Playout: finish the game with random moves.
    winner = play_random_game(board, rng)

    # 4. Backpropagation: credit each node with the result of the side that chose it.
    for node in path:
        node.visits += 1
        node.points += 0.5 if winner is None else winner is node.mover
    return path[-1], winner


def select_child(parent: MctsNode, exploration: float) -> MctsNode:
    """Return the child with the highest UCB1 value: its mean result, plus a bonus that visits reduce."""
    log_visits = math.log(parent.visits)
    return max(
        parent.children,
        key=lambda child: child.points / child.visits + exploration * math.sqrt(log_visits / child.visits),
    )


def create_node(board: Board, move: Move | None) -> MctsNode:
    return MctsNode(move, board.turn.opponent, [] if board.outcome() else list(board.legal_moves))


def check_simulations(simulations: int) -> None:
    if not 1 <= simulations <= MAX_SIMULATIONS:
        raise InvalidArgumentError(f"simulations must be from 1 to {MAX_SIMULATIONS:,}, got {simulations}")
