"""AlphaZero in one file: a policy and value network that learns from its own PUCT searches.

    pip install ".[train]"
    python examples/learn_to_play.py zero.py
    crownhead rate zero.py

Training repeats two steps. Self-play searches many games at once, guided by the network. The network is then
fitted to the searches' visit counts and to the games' results, which improves the next searches.
"""

import argparse
import itertools
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crownhead import Board, CrownheadError, Move
from crownhead.bots import Batch, move_at, move_count

type Array = NDArray[Any]
type Weights = dict[str, Array]

HIDDEN_SIZES = (256, 128)
MAX_EDGE_COUNT = 32  # A node with more legal moves keeps those with the highest priors.
NO_MOVE = -1  # Pads a row of move indices.
C_PUCT = 1.0  # The weight of exploration in the PUCT score.
DIRICHLET_ALPHA = 1.0
NOISE_FRACTION = 0.25
AGENT_SIMULATION_COUNT = 64


def encode_inputs(games: Batch) -> Array:
    """Return each game's planes as a vector. Adjacent cells are merged, because only one is playable."""
    cells = games.planes().reshape(len(games), -1)
    return np.maximum(cells[:, ::2], cells[:, 1::2])


def run_network(weights: Weights, inputs: Array, moves: Array, xp: Any = np) -> tuple[Array, Array]:
    """Return the log priors of `moves`, and the values. `xp` is `jax.numpy` when gradients are needed."""
    hidden = inputs
    for layer in range(len(HIDDEN_SIZES)):
        hidden = xp.maximum(hidden @ weights[f"matrix{layer}"] + weights[f"bias{layer}"], 0)
    # The policy head has a row for each move index, but only the legal moves' rows are multiplied.
    logits = xp.where(moves == NO_MOVE, -1e9, (weights["policy"][moves] @ hidden[:, :, None])[:, :, 0])
    logits -= logits.max(axis=1, keepdims=True)
    log_priors = logits - xp.log(xp.exp(logits).sum(axis=1, keepdims=True))
    return log_priors, xp.tanh(hidden @ weights["value"])


def list_legal_moves(games: Batch) -> Array:
    """Return a row of legal move indices for each game, padded with `NO_MOVE`."""
    masks = games.legal_masks()
    rows, move_indices = np.divmod(np.flatnonzero(masks), masks.shape[1])
    columns = np.arange(len(rows)) - np.searchsorted(rows, rows)
    moves = np.full((len(games), columns.max(initial=0) + 1), NO_MOVE)
    moves[rows, columns] = move_indices
    return moves


class SearchTrees:
    """One PUCT tree for each of the unfinished `games`. A simulation adds one node to every tree.

    The arrays have a row for each node and a column for each of its edges (moves). Row `i` is the root of
    game `i`. Values are in [-1, 1], for the side to move at the node.
    """

    def __init__(self, weights: Weights, games: Batch, simulation_count: int) -> None:
        self.weights = weights
        self.simulation_count = simulation_count
        self.roots = np.arange(len(games))
        self.positions = games[np.tile(self.roots, simulation_count + 1)]
        shape = (len(self.positions), MAX_EDGE_COUNT)
        self.network_values = np.zeros(len(self.positions), np.float32)
        self.moves = np.full(shape, NO_MOVE, np.int16)
        self.children = np.zeros(shape, int)  # 0 if the edge has no node
        self.priors = np.zeros(shape, np.float32)
        self.visit_counts = np.zeros(shape, np.float32)
        self.value_sums = np.zeros(shape, np.float32)
        self.expand_nodes(self.roots, games)

    def expand_nodes(self, nodes: Array, positions: Batch) -> None:
        """Store `positions` at `nodes`, with their values and their moves in descending order of prior."""
        moves = list_legal_moves(positions)
        log_priors, self.network_values[nodes] = run_network(self.weights, encode_inputs(positions), moves)
        order = np.argsort(-log_priors, axis=1)[:, :MAX_EDGE_COUNT]
        self.moves[nodes, : order.shape[1]] = moves[self.roots[:, None], order]
        self.priors[nodes, : order.shape[1]] = np.exp(log_priors[self.roots[:, None], order])
        self.positions[nodes] = positions

    def add_root_noise(self, rng: np.random.Generator) -> None:
        """Mix Dirichlet noise into the roots' priors, so that self-play tries moves with low priors."""
        is_legal = self.moves[self.roots] != NO_MOVE
        noise = rng.gamma(DIRICHLET_ALPHA, size=is_legal.shape) * is_legal
        noise /= noise.sum(axis=1, keepdims=True)
        self.priors[self.roots] += NOISE_FRACTION * (noise - self.priors[self.roots])

    def select_edges(self, nodes: Array) -> Array:
        """Return the edge of each of `nodes` with the highest PUCT score, Q + c P sqrt(N) / (1 + n)."""
        counts = self.visit_counts[nodes]
        # First-play urgency: an unvisited edge is assumed to have its node's value.
        sums = np.where(counts > 0, self.value_sums[nodes], self.network_values[nodes, None])
        exploration = self.priors[nodes] * np.sqrt(1 + counts.sum(axis=1, keepdims=True)) / (1 + counts)
        scores = sums / np.maximum(counts, 1) + C_PUCT * exploration
        return np.asarray(np.where(self.moves[nodes] == NO_MOVE, -np.inf, scores).argmax(axis=1))

    def run_simulations(self) -> None:
        for simulation in range(1, self.simulation_count + 1):
            # Selection: descend each tree to an edge without a node. A tree then drops out of `trees`.
            path = []
            trees = nodes = self.roots
            parents, last_edges = np.zeros((2, len(trees)), int)
            while len(trees):
                edges = self.select_edges(nodes)
                path.append((trees, nodes, edges))
                parents[trees], last_edges[trees] = nodes, edges
                children = self.children[nodes, edges]
                trees, nodes = trees[children > 0], children[children > 0]

            # Expansion: play that edge's move. A finished game is not linked, so it is never descended into.
            positions = self.positions[parents]
            rewards, is_terminal = positions.step(self.moves[parents, last_edges])
            leaves = simulation * len(self.roots) + self.roots
            self.expand_nodes(leaves, positions)
            self.children[parents, last_edges] = np.where(is_terminal, 0, leaves)

            # Backup: the network's value replaces a random playout, and changes sign at each ply.
            values = np.where(is_terminal, rewards, -self.network_values[leaves])
            for trees, nodes, edges in reversed(path):
                self.visit_counts[nodes, edges] += 1
                self.value_sums[nodes, edges] += values[trees]
                values[trees] *= -1


def load_agent(weights_path: Path, variant: str) -> Callable[[Board], Move]:
    """Return an agent's `choose` function, which plays the most visited move."""
    with np.load(weights_path) as archive:
        weights = dict(archive)

    def choose(board: Board) -> Move:
        if board.variant != variant:
            raise ValueError(f"the network was trained for {variant}, but the game is {board.variant}")
        if len(board.legal_moves) == 1:
            return board.legal_moves[0]
        trees = SearchTrees(weights, Batch([board]), AGENT_SIMULATION_COUNT)
        trees.run_simulations()
        return move_at(board, int(trees.moves[0, trees.visit_counts[0].argmax()]))

    choose(Board(variant=variant))  # Loads the compiled move generator before the clock starts.
    return choose


# Training. The agent's file is a copy of the code above this line, so it starts without importing JAX.
import jax  # noqa: E402
import optax  # noqa: E402

GAME_COUNT = 128
SIMULATION_COUNT = 32
ITERATION_PLIES = 32  # Each game advances by this many plies between two fits.
SAMPLED_PLIES = 30  # A game's first moves are sampled by visit count, so that the games differ.
MAX_GAME_PLIES = 300  # A longer game counts as a draw. Some variants have no limit of their own.
TD_LAMBDA = 0.93
REPLAY_CAPACITY = 100_000  # positions
MINIBATCH_SIZE = 512
MINIBATCH_COUNT = 40  # per iteration
LEARNING_RATE = 0.002
WEIGHT_DECAY = 0.05


class Examples(NamedTuple):
    inputs: Array
    moves: Array
    policy_targets: Array
    value_targets: Array


def create_weights(board: Board, rng: np.random.Generator) -> Weights:
    """Return a random network for the variant of `board`, with He initialization and near-zero heads."""
    weights = {}
    input_size = encode_inputs(Batch([board])).size
    for layer, size in enumerate(HIDDEN_SIZES):
        weights[f"matrix{layer}"] = rng.normal(0, np.sqrt(2 / input_size), (input_size, size))
        weights[f"bias{layer}"] = np.zeros(size)
        input_size = size
    weights["policy"] = rng.normal(0, 0.01, (move_count(board.variant), input_size))
    weights["value"] = rng.normal(0, 0.01, input_size)
    return {name: array.astype(np.float32) for name, array in weights.items()}


def run_self_play(weights: Weights, games: Batch, plies: Array, rng: np.random.Generator) -> list[Examples]:
    """Advance `games` and their lengths in `plies`, restarting finished games. Return each ply's examples."""
    steps = []
    for _ in range(ITERATION_PLIES):
        trees = SearchTrees(weights, games, SIMULATION_COUNT)
        trees.add_root_noise(rng)
        trees.run_simulations()
        policies = trees.visit_counts[trees.roots] / SIMULATION_COUNT
        values = trees.value_sums[trees.roots].sum(axis=1) / SIMULATION_COUNT
        examples = Examples(encode_inputs(games), trees.moves[trees.roots], policies, values)
        sampled_edges = (policies / rng.exponential(size=policies.shape)).argmax(axis=1)  # Gumbel-max trick
        edges = np.where(plies < SAMPLED_PLIES, sampled_edges, policies.argmax(axis=1))
        rewards, is_terminal = games.step(trees.moves[trees.roots, edges])
        plies += 1
        is_terminal |= plies == MAX_GAME_PLIES
        games.reset(is_terminal)
        plies[is_terminal] = 0
        steps.append((examples, rewards, is_terminal))

    # TD(lambda): a value target averages the later search values and the result. AlphaZero uses the result
    # alone, which is noisier and needs more games.
    next_targets = -values
    for examples, rewards, is_terminal in reversed(steps):
        returns = np.where(is_terminal, rewards, -next_targets)
        examples.value_targets[:] += TD_LAMBDA * (returns - examples.value_targets)
        next_targets = examples.value_targets
    return [examples for examples, _, _ in steps]


def compute_loss(weights: Weights, examples: Examples) -> tuple[Array, Array]:
    """Return the total loss, and its two terms: the policy's cross-entropy and the value's squared error."""
    log_priors, values = run_network(weights, examples.inputs, examples.moves, jax.numpy)
    policy_loss = -(examples.policy_targets * log_priors).sum(axis=1).mean()
    value_loss = ((values - examples.value_targets) ** 2).mean()
    return policy_loss + value_loss, jax.numpy.stack([policy_loss, value_loss])


def update_weights(weights: Weights, adam_state: Any, examples: Examples, learning_rate: float) -> Any:
    gradients, losses = jax.grad(compute_loss, has_aux=True)(weights, examples)
    optimizer = optax.adamw(learning_rate, weight_decay=WEIGHT_DECAY)
    updates, adam_state = optimizer.update(gradients, adam_state, weights)
    return optax.apply_updates(weights, updates), adam_state, losses


def train_network(
    weights: Weights, board: Board, learning_rates: Iterable[float], rng: np.random.Generator
) -> Iterator[Weights]:
    """Run an iteration of self-play and fitting at each of `learning_rates`, and yield the new weights."""
    compiled_update = jax.jit(update_weights)
    adam_state = jax.jit(optax.adamw(LEARNING_RATE).init)(weights)
    games = Batch([board] * GAME_COUNT)
    plies = np.zeros(GAME_COUNT, int)
    replay_buffer: deque[Examples] = deque(maxlen=REPLAY_CAPACITY // GAME_COUNT)
    for iteration, learning_rate in enumerate(learning_rates, 1):
        replay_buffer.extend(run_self_play(weights, games, plies, rng))
        examples = Examples(*map(np.concatenate, zip(*replay_buffer, strict=True)))
        for indices in rng.integers(len(examples.inputs), size=(MINIBATCH_COUNT, MINIBATCH_SIZE)):
            minibatch = Examples(*(field[indices] for field in examples))
            weights, adam_state, losses = compiled_update(weights, adam_state, minibatch, learning_rate)
        weights, losses = jax.device_get((weights, losses))
        print(f"iteration {iteration}: policy loss {losses[0]:.3f}, value loss {losses[1]:.3f}", flush=True)
        yield weights


def schedule_learning_rates(seconds: float) -> Iterator[float]:
    """Yield learning rates that decay linearly to 0, until `seconds` have elapsed."""
    deadline = time.monotonic() + seconds
    while (remaining_seconds := deadline - time.monotonic()) > 0:
        yield LEARNING_RATE * remaining_seconds / seconds


def train_agent(agent_path: Path, board: Board, minutes: float, rng: np.random.Generator) -> None:
    """Write an untrained agent, and replace its weights atomically after each iteration."""
    weights = create_weights(board, rng)
    source = Path(__file__).read_text(encoding="utf-8").partition("\n# Training.")[0]
    source += f"\nchoose = load_agent(Path(__file__).with_suffix('.npz'), {board.variant!r})\n"
    agent_path.write_text(source, encoding="utf-8")
    trained_weights = train_network(weights, board, schedule_learning_rates(60 * minutes), rng)
    for checkpoint in itertools.chain([weights], trained_weights):
        np.savez(agent_path.with_suffix(".tmp.npz"), allow_pickle=False, **checkpoint)
        agent_path.with_suffix(".tmp.npz").replace(agent_path.with_suffix(".npz"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train an agent by self-play, as AlphaZero does.")
    parser.add_argument("output", type=Path, help="the new agent, NAME.py; its weights go to NAME.npz")
    parser.add_argument("--minutes", type=float, default=20, help="default: 20; 0 writes an untrained agent")
    parser.add_argument("--seed", type=int, default=1, help="default: 1")
    parser.add_argument("--variant", default="english", help="default: english")
    args = parser.parse_args()
    if not (0 <= args.minutes < np.inf and args.seed >= 0):
        parser.error(f"--minutes and --seed must be finite and at least 0, got {args.minutes}, {args.seed}")
    if args.output.suffix != ".py" or args.output.exists() or args.output.with_suffix(".npz").exists():
        parser.error(f"output must be NAME.py, where neither NAME.py nor NAME.npz exists, got {args.output}")
    try:
        train_agent(args.output, Board(variant=args.variant), args.minutes, np.random.default_rng(args.seed))
    except (CrownheadError, OSError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        parser.exit(130, f"\nInterrupted: {args.output} has the weights of the last complete iteration.\n")
