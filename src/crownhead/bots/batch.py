"""`Batch`: many games that are stepped together, and the arrays that a model takes as input."""

import itertools
import reprlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crownhead.bots.indices import (
    CODES_BY_INDEX,
    INDICES_BY_CODE,
    PLANE_COUNT,
    list_legal_indices,
    move_at,
    move_count,
)
from crownhead.errors import CrownheadError, InvalidArgumentError
from crownhead.rules import Board, Color
from crownhead.rules.bitboard import MAX_DRAW_HISTORY_PLIES, MAX_QUIET_PLIES, Position
from crownhead.rules.board import (
    compute_draw_counters,
    create_board,
    get_board_rules,
    list_draw_history,
    set_fen_counters,
)
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.fen import FenCounters
from crownhead.rules.move_encoding import MoveList
from crownhead.rules.move_generator import get_move_generator
from crownhead.rules.ruleset import NEVER, Rules

if TYPE_CHECKING:
    from crownhead.bots import kernels

_GAME_ARRAYS = ("game_states", "histories", "_initial_states", "_initial_histories")  # indexed by game


class _BatchKernels(KernelModule):
    module = "bots.kernels"
    if TYPE_CHECKING:
        GAME_STATE = kernels.GAME_STATE
        fill_planes = staticmethod(kernels.fill_planes)
        fill_masks = staticmethod(kernels.fill_masks)
        sample_moves = staticmethod(kernels.sample_moves)
        decode_moves = staticmethod(kernels.decode_moves)
        make_moves = staticmethod(kernels.make_moves)


class Batch:
    """Games that compiled code steps together, with the draw rules applied.

    A finished game has no legal move, and stays finished until `reset`. `len(batch)` is the number of games.

    `batch[indices]` copies games into a new batch, and `batch[indices] = games` overwrites them. `indices` is
    an integer, a slice, a Boolean mask or a list, which may repeat a game. `games` is a `Batch`, a `Board` or
    a list of boards, with either one game for each index or a single game for all. A copied game keeps its
    history, and the initial state that `reset` restores.

    Args:
        boards: A number of English checkers games at the starting position, or boards of one variant.
            Boards are copied, with the history that the draw rules need.
    """

    def __init__(self, boards: int | Iterable[Board]) -> None:
        if isinstance(boards, int | np.integer):
            initial_boards = [Board()]
            copy_count = int(boards)
        else:
            initial_boards = list(boards) if isinstance(boards, Iterable) else []
            copy_count = 1
        has_only_boards = all(isinstance(board, Board) for board in initial_boards)
        if copy_count < 1 or not initial_boards or not has_only_boards:
            raise InvalidArgumentError(
                f"boards must be a positive integer or a list of boards, got {reprlib.repr(boards)}"
            )
        self.rules = get_board_rules(initial_boards[0])
        """Internal: the rules of the first game. The others differ at most in their crowning mask."""
        variants = {get_board_rules(board) for board in initial_boards}
        self._rules_by_crowning_mask = _index_variants(variants, self.rules)

        states = np.array([_create_game_state(board) for board in initial_boards], self._kernels.GAME_STATE)
        field_count = len(Position._fields)
        histories = np.zeros((len(states), states["history_length"].max(), field_count), np.int64)
        for history, board in zip(histories, initial_boards, strict=True):
            if positions := list_draw_history(board):
                history[: len(positions)] = positions
        self._initial_states = states.repeat(copy_count)
        self._initial_histories = histories.repeat(copy_count, axis=0)

        self.game_states = self._initial_states.copy()
        """Internal: one `GameState` record per game."""
        max_plies = MAX_DRAW_HISTORY_PLIES if self.rules.ending_limits else MAX_QUIET_PLIES
        self.histories = np.zeros((len(self), max(max_plies, histories.shape[1]), field_count), np.int64)
        """Internal: for each game, the earlier positions on which the draw rules depend."""
        self.reset()

    def __len__(self) -> int:
        return len(self.game_states)

    def copy(self) -> Self:
        """Return an independent batch with the same games."""
        return self[:]

    def __copy__(self) -> Self:
        return self.copy()

    def __getitem__(self, indices: ArrayLike | slice) -> Self:
        game_indices = self._list_games(indices)
        if not len(game_indices):
            raise InvalidArgumentError(
                "indices must select at least one game, because a batch cannot be empty"
            )
        batch = type(self).__new__(type(self))
        vars(batch).update(vars(self), **{name: getattr(self, name)[game_indices] for name in _GAME_ARRAYS})
        return batch

    def __setitem__(self, indices: ArrayLike | slice, games: Batch | Board | Iterable[Board]) -> None:
        game_indices = self._list_games(indices)
        if not isinstance(games, Board | Iterable):
            raise InvalidArgumentError(f"games must be a Batch, a Board or a list of boards, got {games!r}")
        source = games if isinstance(games, Batch) else Batch([games] if isinstance(games, Board) else games)
        if len(source) not in (1, len(game_indices)):
            raise InvalidArgumentError(f"cannot assign {len(source)} games to {len(game_indices)} indices")
        variants = {*self._rules_by_crowning_mask.values(), *source._rules_by_crowning_mask.values()}  # noqa: SLF001
        self._rules_by_crowning_mask = _index_variants(variants, self.rules)
        for name in _GAME_ARRAYS:
            target = getattr(self, name)
            values = getattr(source, name)
            if target.ndim > 1:
                capacity = max(target.shape[1], values.shape[1])
                target = _pad_histories(target, capacity)
                values = _pad_histories(values, capacity)
                setattr(self, name, target)
            target[game_indices] = values.copy() if source is self else values

    def __iter__(self) -> Iterator[Self]:
        return (self[index] for index in range(len(self)))

    @property
    def turns(self) -> NDArray[np.int64]:
        """The side to move in each game: 0 for Black and 1 for White, as in `Color(turn)`."""
        return self.game_states["side"].copy()

    @property
    def done(self) -> NDArray[np.bool_]:
        """Whether each game is over."""
        return self.game_states["is_over"].astype(bool)

    def planes(self) -> NDArray[np.float32]:
        """Return each game's `planes`, in a new array of shape (games, 5, 8, 8) or (games, 5, 10, 10)."""
        size = self.rules.grid.size
        flat_planes = np.zeros((len(self), PLANE_COUNT, size * size), np.float32)
        self._kernels.fill_planes(self.game_states, flat_planes)
        return flat_planes.reshape(-1, PLANE_COUNT, size, size)

    def legal_masks(self) -> NDArray[np.bool_]:
        """Return each game's `legal_mask`, in a new array of shape (games, `move_count`)."""
        masks = np.zeros((len(self), move_count(self.rules.name)), bool)
        moves = self.allocate_move_list()
        self._kernels.fill_masks(self.game_states, masks, CODES_BY_INDEX, INDICES_BY_CODE, moves)
        return masks

    def random_moves(self, rng: np.random.Generator) -> NDArray[np.int64]:
        """Return the index of a uniformly random legal move for each game, or -1 for a finished game."""
        samples = rng.integers(1 << 32, size=len(self), dtype=np.int64)
        moves = self.allocate_move_list()
        self._kernels.sample_moves(self.game_states, samples, CODES_BY_INDEX, INDICES_BY_CODE, moves)
        return samples

    def step(self, indices: ArrayLike) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Play one move in each unfinished game.

        Args:
            indices: One move index per game. That of a finished game is ignored.

        Returns:
            The rewards and `done`. A reward is 1 if the move won, -1 if it lost, and otherwise 0.

        Raises:
            IllegalMoveError: A move is illegal. The message names the game, and no move is played.
        """
        index_array = np.asarray(indices)
        if index_array.shape != (len(self),) or index_array.dtype.kind not in "iu":
            raise InvalidArgumentError(
                f"expected {len(self)} integer move indices, "
                f"got {index_array.dtype} of shape {index_array.shape}"
            )
        codes = index_array.astype(np.int64)
        moves = self.allocate_move_list()
        first_illegal = self._kernels.decode_moves(self.game_states, codes, CODES_BY_INDEX, moves)
        if first_illegal < len(self):
            self._raise_illegal_move(first_illegal, int(index_array[first_illegal]))
        rewards = np.zeros(len(self), np.float32)
        self.reserve_history()
        self._kernels.make_moves(self.game_states, self.histories, codes, rewards)
        return rewards, self.done

    def reset(self, which: ArrayLike | None = None) -> None:
        """Restore games to their initial state.

        Args:
            which: A Boolean mask or a list of game indices. The default is all games.
        """
        game_indices = self._select_games(slice(None) if which is None else np.asarray(which))
        self.game_states[game_indices] = self._initial_states[game_indices]
        initial_capacity = self._initial_histories.shape[1]
        self.histories[game_indices, :initial_capacity] = self._initial_histories[game_indices]

    def board(self, number: int) -> Board:
        """Return game `number` as a new `Board`, whose history has only the moves that draw rules count."""
        *position, history_length, _, crowning_mask, _ = self.game_states[self._select_games(number)].item()
        positions = [Position(*row) for row in [*self.histories[number, :history_length].tolist(), position]]
        board = create_board(positions[0], self._rules_by_crowning_mask[crowning_mask])
        set_fen_counters(board, FenCounters(self._get_fen_clock(number, positions[0])))
        apply_move = board.generator.apply_move
        for parent, child in itertools.pairwise(positions):
            board.push(next(move for move in board.legal_moves if apply_move(parent, move) == child))
        return board

    def reserve_history(self) -> None:
        """Internal: grow `histories` to fit two more plies. Only variants without a quiet limit need to."""
        capacity = self.histories.shape[1]
        is_unbounded = self.rules.draw_moves == NEVER
        if is_unbounded and self.game_states["history_length"].max() + len(Color) > capacity:
            self.histories = _pad_histories(self.histories, 2 * capacity)

    def allocate_move_list(self) -> MoveList:
        """Internal: return a scratch move list for the kernels."""
        return get_move_generator(self.rules).allocate_move_list()

    @property
    def _kernels(self) -> _BatchKernels:
        # Storing the module in an attribute would make the batch unpicklable.
        return kernels_for(self.rules, _BatchKernels)

    def _get_fen_clock(self, game_index: int, history_start: Position) -> int:
        """Return the `:H` value at `history_start`. It is 0 once the game's initial counters have reset."""
        *position, history_length, counters, _, _ = self._initial_states[game_index].item()
        first_position = self._initial_histories[game_index, 0].tolist() if history_length else position
        if Position(*first_position) != history_start:
            return 0
        draw_kernels = get_move_generator(self.rules).draw_kernels
        own, opponent, kings, side = position
        _, fen_clock = draw_kernels.read_clocks_unpacked(own, opponent, kings, side, counters)
        return max(int(fen_clock - history_length), 0)

    def _select_games(self, selector: int | slice | NDArray[np.generic]) -> NDArray[np.int64]:
        """Return the game indices that the NumPy index `selector` selects."""
        game_indices = np.arange(len(self))
        try:
            if np.size(selector) == 0:  # type: ignore[arg-type]
                return game_indices[:0]
            return game_indices[selector]  # type: ignore[index]
        except IndexError as error:
            raise InvalidArgumentError(f"invalid game index for a batch of {len(self)}: {error}") from None

    def _list_games(self, indices: ArrayLike | slice) -> NDArray[np.int64]:
        """Return the game indices that `indices` selects, as a one-dimensional array."""
        return self._select_games(indices if isinstance(indices, slice) else np.asarray(indices)).ravel()

    def _raise_illegal_move(self, game_index: int, move_index: int) -> None:
        """Raise the error that a `Board` gives for the move, prefixed with both indices."""
        board = self.board(game_index)
        try:
            board.push(move_at(board, move_index))
        except CrownheadError as error:
            raise type(error)(f"game {game_index}, index {move_index}: {error}") from None


def planes(board: Board) -> NDArray[np.float32]:
    """Return `board` as an array of shape (5, 8, 8) or (5, 10, 10), relative to the side to move.

    Row 0 is that side's back rank. The planes are its men, its kings, the opponent's men, the opponent's
    kings, and a constant plane with the elapsed fraction of the draw rules' move limit.
    """
    return np.asarray(Batch([board]).planes()[0])


def legal_mask(board: Board) -> NDArray[np.bool_]:
    """Return a Boolean array of length `move_count` that is true at the index of each legal move."""
    mask = np.zeros(move_count(board.variant), bool)
    mask[list_legal_indices(board)] = True
    return mask


def _index_variants(variants: set[Rules], rules: Rules) -> dict[int, Rules]:
    """Return `variants` by crowning mask. Raise unless they all have the same moves as `rules`."""
    if not all(variant.has_same_moves(rules) for variant in variants):
        names = ", ".join(sorted(variant.name for variant in variants))
        raise InvalidArgumentError(f"boards must be of one variant, or english and no-kings, got {names}")
    return {variant.crowning_mask: variant for variant in variants}


def _pad_histories(histories: NDArray[np.int64], capacity: int) -> NDArray[np.int64]:
    """Return `histories` with room for `capacity` plies in each game, copying it only if it must grow."""
    missing_plies = capacity - histories.shape[1]
    return np.pad(histories, ((0, 0), (0, missing_plies), (0, 0))) if missing_plies else histories


def _create_game_state(board: Board) -> tuple[int, ...]:
    """Return the values of a `GameState` record for `board`, in field order."""
    return (
        *board.raw_position,
        len(list_draw_history(board)),
        compute_draw_counters(board),
        board.generator.crowning_mask,
        board.outcome() is not None,
    )
