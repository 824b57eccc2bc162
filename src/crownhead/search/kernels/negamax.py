"""The main search: fail-soft negamax with alpha-beta pruning and principal variation search.

Numba supports only direct recursion, so every step that searches further is written out in `search` itself.
"""

from crownhead.evaluation.constants import EVAL_CACHE_BITS
from crownhead.jit import INT, find_lowest_bit, get_value_type, inline, prefetch, recursive, shift_right
from crownhead.rules.bitboard import Position
from crownhead.rules.diagonals import POSITION
from crownhead.rules.draw_counters import get_draw_clock, update_draw_counters
from crownhead.rules.hashing import hash_position
from crownhead.rules.movegen import (
    BLOCKED_SIDE_WINS,
    MUST_JUMP,
    apply_move,
    find_jumpers,
    flip_turn,
    generate_moves_with_jumpers,
    is_jump,
)
from crownhead.search.constants import (
    INFINITY,
    MATE,
    MIN_WIN,
    NO_DRAW_PLY,
    NO_VALUE,
    ROOT_KEY_INDEX,
    NodeResult,
)
from crownhead.search.kernels import extensions, move_ordering, pruning, reductions
from crownhead.search.kernels import transposition_table as tt
from crownhead.search.kernels.draws import find_draw_ply, scale_by_draw_clock
from crownhead.search.kernels.quiescence import (
    MAX_MAIN_SEARCH_PLY,
    evaluate_position,
    evaluate_quiet_leaf,
    probe_exact_value,
    search_quiescence,
)
from crownhead.search.kernels.signals import MAX_DEFERRED_MOVES, clear_busy, should_abort, try_mark_busy
from crownhead.search.kernels.state import STACK_OFFSET, STATE_TYPE, SearchState
from crownhead.search.kernels.tablebase_probe import is_distance_needed, is_probe_slow, is_wdl_only
from crownhead.search.parameters import FIXED_POINT_ONE

_PROVEN_PV_MIN_DEPTH = 2  # the least depth at which a node's children probe the TT
_MIN_HALVED_REDUCTION = 3
# With a much larger bonus, the entry's horizon would reach the draw limit and prevent TT cutoffs.
_TABLEBASE_DRAW_DEPTH_BONUS = 6
_FASTEST_MATE = MATE if BLOCKED_SIDE_WINS else MATE - 1
_NODE_RESULT = get_value_type(NodeResult(0, 0))


@inline
def update_pv(state: SearchState, ply: int, move: int) -> None:
    """Set the principal variation at `ply` to `move` followed by the principal variation at `ply + 1`."""
    child_length = state.pv_lengths[ply + 1]
    state.pvs[ply, 0] = move
    for index in range(child_length):
        state.pvs[ply, index + 1] = state.pvs[ply + 1, index]
    state.pv_lengths[ply] = child_length + 1


@inline
def make_move(state: SearchState, position: Position, move: int, ply: int, is_cut_node: bool) -> Position:
    """Return the position after `move`, and record the move and the child's node type on the search stack."""
    state.history_indices[ply + STACK_OFFSET] = move_ordering.get_history_index(move, position.side)
    state.is_cut_node[ply + 1] = is_cut_node
    return apply_move(position, move, state.crowning)


@inline
def _prefetch_child(state: SearchState, child: Position, depth: int) -> None:
    """Prefetch the TT bucket and evaluation cache entry of `child`. Misses would cost a third of the time."""
    key = hash_position(child)
    if depth > 1:
        prefetch(tt.get_bucket_address(state, key))
    if state.eval_cache_address:
        prefetch(state.eval_cache_address + shift_right(key, 64 - EVAL_CACHE_BITS) * 8)


@inline
def _create_result(value: int) -> NodeResult:
    """Return a result whose `value` does not depend on the path to the node."""
    return NodeResult(value, NO_DRAW_PLY)


@recursive(_NODE_RESULT(STATE_TYPE, POSITION, INT, INT, INT, INT, INT, INT))
def search_node(
    state: SearchState,
    position: Position,
    depth: int,
    ply: int,
    counters: int,
    alpha: int,
    beta: int,
    min_pruning_ply: int,
) -> NodeResult:
    """Search a non-root node. The value is exact if it is within (`alpha`, `beta`), and otherwise a bound.

    `counters` are the packed draw counters. Reverse futility pruning and ProbCut apply only from
    `min_pruning_ply` on, so a parent allows them by passing its own ply. The result is meaningless once
    `state.is_stopped` is set.
    """
    state.nodes += 1
    state.pv_lengths[ply] = 0
    parameters = state.parameters
    key = hash_position(position)
    is_pv_node = beta - alpha > 1
    draw_clock = get_draw_clock(counters)

    # Step 1. Draw detection: repetitions and move limits.
    draw_ply = find_draw_ply(state, position, key, ply, counters)
    if draw_ply != NO_DRAW_PLY:
        return NodeResult(0, draw_ply)

    # Step 2. Quiescence search at the horizon.
    jumpers = find_jumpers(position)
    if depth <= 0 or ply >= MAX_MAIN_SEARCH_PLY:
        if jumpers:
            return _create_result(search_quiescence(state, position, jumpers, ply, alpha, beta))
        value = evaluate_quiet_leaf(state, position, ply, counters, is_distance_needed(alpha, beta))
        return _create_result(value)
    if should_abort(state):
        return _create_result(0)

    # Step 3. Mate distance pruning: no line from this node can improve on a shorter mate.
    if alpha >= _FASTEST_MATE - ply:
        return _create_result(_FASTEST_MATE - ply)
    if beta <= ply - MATE:
        return _create_result(ply - MATE)

    # Step 4. Transposition table lookup. A PV node is still searched, so that the PV is complete. If the
    # entry proves a win or a loss, the PV follows that proof to the end of the game.
    tt_entry = tt.probe_entry(state, key)
    proven_value = NO_VALUE
    if not is_pv_node:
        value = tt.get_cutoff_value(tt_entry, depth, ply, draw_clock, beta)
        if value != NO_VALUE:
            return _create_result(value)
    elif tt.is_proven(tt_entry):
        proven_value = tt.get_cutoff_value(tt_entry, 0, ply, draw_clock, 0)
    if proven_value != NO_VALUE:
        if proven_value >= beta if proven_value > 0 else proven_value <= alpha:
            return _create_result(proven_value)
        # Narrow the window to values at least as decisive, or following the proof would branch indefinitely.
        if alpha < proven_value < beta:
            depth = max(depth, _PROVEN_PV_MIN_DEPTH)
            if proven_value > 0:
                alpha = proven_value - 1
            else:
                beta = proven_value + 1

    # Step 5. Mate detection and tablebase probe. A WDL-only result is ignored if the TT has a mate distance.
    state.keys[ROOT_KEY_INDEX + ply] = key
    if not jumpers:
        value = probe_exact_value(state, position, depth, ply, counters, is_distance_needed(alpha, beta))
        if value == 0 and is_probe_slow(state, position):  # a tablebase draw is valid for every path
            stored_depth = depth + _TABLEBASE_DRAW_DEPTH_BONUS
            tt.store_entry(
                state, key, tt.pack_entry(ply, draw_clock, stored_depth, tt.EXACT, 0, NO_VALUE, tt.NO_MOVE)
            )
        if value != NO_VALUE and not (is_wdl_only(value) and tt.has_mate_distance(tt_entry)):
            return _create_result(value)

    # Step 6. Static evaluation, at quiet non-PV nodes only.
    static_eval = tt.get_static_eval(tt_entry)
    state.static_evals[ply + STACK_OFFSET] = NO_VALUE
    eval_over_beta = INFINITY
    is_threatened = False
    is_improving = True
    if not jumpers and not is_pv_node and abs(beta) < MIN_WIN:
        if static_eval == NO_VALUE:
            static_eval = evaluate_position(state, position)
        state.static_evals[ply + STACK_OFFSET] = static_eval
        eval_over_beta = scale_by_draw_clock(static_eval, draw_clock) - beta
        is_threatened = find_jumpers(flip_turn(position)) != 0
        is_improving = static_eval > state.static_evals[ply + STACK_OFFSET - 2]  # true if that is NO_VALUE
        can_prune = ply >= min_pruning_ply

        # Step 7. Razoring.
        if not is_threatened and pruning.should_razor(state, depth, eval_over_beta):
            depth -= 1

        # Step 8. Reverse futility pruning.
        if can_prune and not is_threatened and pruning.is_reverse_futile(state, depth, eval_over_beta):
            return _create_result(beta + eval_over_beta // 2)

        # Step 9. ProbCut: a shallow search that beats beta by a margin predicts a cutoff at full depth.
        if can_prune and depth >= parameters.probcut_min_depth and eval_over_beta >= 0:
            margin = pruning.compute_probcut_margin(state, depth)
            probcut_beta = beta + margin
            probcut_depth = depth * parameters.probcut_depth_fraction // FIXED_POINT_ONE
            # If the shallow search could always prune this node too, one wrong static evaluation would hide a
            # shot at every depth.
            pruning_ply = ply + 1 if depth >= parameters.probcut_unpruned_min_depth else ply
            value, draw_ply = search_node(
                state, position, probcut_depth, ply, counters, probcut_beta - 1, probcut_beta, pruning_ply
            )
            if state.is_stopped:
                return _create_result(0)
            if value >= probcut_beta:
                return NodeResult(value if value >= MIN_WIN else value - margin, draw_ply)
            tt_entry = tt.probe_entry(state, key)

    # Step 10. Move generation and ordering.
    moves = state.moves[ply]
    move_count = generate_moves_with_jumpers(position, jumpers, moves)
    tt_move_index = tt.get_move_index(tt_entry)
    move_ordering.score_moves(state, position, ply, move_count, tt_move_index)

    # Step 11. Internal iterative reduction: a cut node without a TT move is searched one ply shallower.
    is_cut_node = not is_pv_node and state.is_cut_node[ply] != 0
    if is_cut_node and tt_move_index == tt.NO_MOVE and depth >= parameters.iir_min_depth and move_count > 1:
        depth -= 1

    # Step 12. Extensions of the first move: a forced jump near the horizon, or a singular TT move, which
    # beats a shallow search of every alternative by a margin.
    extension = 0
    if move_count == 1:
        extension = int(jumpers != 0 and extensions.should_extend_forced_jump(state, depth, ply))
    elif tt_move_index < move_count and extensions.is_singular_candidate(state, tt_entry, depth, ply):
        extension = 1
        singular_depth = depth * parameters.singular_depth_fraction // FIXED_POINT_ONE
        singular_beta = tt.get_value(tt_entry, ply) - parameters.singular_margin
        for move_index in range(move_count):
            if extension and move_index != tt_move_index:
                child = make_move(state, position, moves[move_index], ply, True)
                child_counters = update_draw_counters(position, moves[move_index], counters)
                result = search_node(
                    state,
                    child,
                    singular_depth,
                    ply + 1,
                    child_counters,
                    -singular_beta,
                    1 - singular_beta,
                    ply,
                )
                extension = int(-result.value < singular_beta)

    # Step 13. The move loop. It searches the moves in order, and then those that Step 16 deferred.
    best_value = -INFINITY
    best_move_index = tt_move_index
    bound = tt.UPPER_BOUND
    draw_ply = NO_DRAW_PLY
    child_draw_ply = NO_DRAW_PLY
    can_defer = (
        state.is_multithreaded and depth >= parameters.abdada_min_depth and move_count < MAX_DEFERRED_MOVES
    )
    deferred_mask = 0
    for iteration in range(move_count + MAX_DEFERRED_MOVES):
        if can_defer and iteration and not is_pv_node:  # another thread may have stored a cutoff by now
            value = tt.get_cutoff_value(tt.probe_entry(state, key), depth, ply, draw_clock, beta)
            if value != NO_VALUE:
                return _create_result(value)
        if iteration < move_count:
            move_rank = iteration
            move_index = move_ordering.pick_next_move(state, ply, move_rank, move_count)
        elif deferred_mask:
            move_rank = find_lowest_bit(deferred_mask)
            move_index = move_ordering.get_move_index(state, ply, move_rank)
            deferred_mask &= deferred_mask - 1
        else:
            break
        move = moves[move_index]
        child = make_move(state, position, move, ply, move_rank > 0 or not (is_pv_node or is_cut_node))
        child_counters = update_draw_counters(position, move, counters)
        is_quiet = not jumpers if MUST_JUMP else not is_jump(move)

        # Step 14. Late move reductions (LMR).
        reduction = 0
        if move_rank and is_quiet:
            is_sacrifice = find_jumpers(child) != 0
            reduction = reductions.compute_reduction(
                state,
                depth,
                ply,
                move_rank,
                is_pv_node,
                is_cut_node,
                is_improving,
                is_threatened,
                is_sacrifice,
            )

            # Step 15. Futility pruning and late move pruning.
            if eval_over_beta != INFINITY and not is_threatened:
                reduced_depth = depth - 1 - reduction
                max_gain = eval_over_beta + pruning.compute_futility_margin(
                    state, reduced_depth, is_sacrifice
                )
                should_prune = pruning.is_late_move(state, depth, move_rank, is_sacrifice) or (
                    reduced_depth < parameters.futility_depth_limit and max_gain < 0
                )
                if should_prune and pruning.is_prunable_move(position, child):
                    best_value = max(best_value, min(beta + max_gain, alpha))
                    continue

        new_depth = depth - 1 + (0 if move_rank else extension)
        _prefetch_child(state, child, new_depth + 1)
        if iteration == int(is_cut_node):  # from this move on, all the moves are likely to be searched
            for sibling_index in range(move_count):
                _prefetch_child(state, apply_move(position, moves[sibling_index], state.crowning), depth)

        # Step 16. ABDADA: defer a move that another thread is searching.
        is_exclusive = can_defer and 0 < iteration < move_count
        if is_exclusive and not try_mark_busy(state, hash_position(child)):
            deferred_mask |= 1 << move_rank
            continue

        # Step 17. Principal variation search. Moves after the first get a null window at the reduced depth,
        # and are searched again with smaller reductions for as long as they beat alpha.
        value = alpha + 1
        if move_rank:
            while True:
                child_value, child_draw_ply = search_node(
                    state, child, new_depth - reduction, ply + 1, child_counters, -alpha - 1, -alpha, ply
                )
                value = -child_value
                if value <= alpha or reduction == 0:
                    break
                reduction = reduction // 2 if reduction >= _MIN_HALVED_REDUCTION else 0
        if is_exclusive:
            clear_busy(state, hash_position(child))
        if move_rank == 0 or alpha < value < beta:
            child_value, child_draw_ply = search_node(
                state, child, new_depth, ply + 1, child_counters, -beta, -alpha, ply
            )
            value = -child_value
        if state.is_stopped:
            return _create_result(0)

        # Step 18. Check for a new best move and for a beta cutoff.
        best_value = max(best_value, value)
        draw_ply = min(draw_ply, child_draw_ply)
        if value > alpha:
            alpha = value
            best_move_index = move_index
            bound = tt.EXACT
            if is_pv_node:
                update_pv(state, ply, move)
            if value >= beta:
                bound = tt.LOWER_BOUND
                draw_ply = child_draw_ply
                if is_quiet:
                    move_ordering.update_histories(state, position.side, ply, depth, move_rank)
                break

    # A value less decisive than the proven one means that part of the proof was evicted from the TT.
    if proven_value != NO_VALUE and (
        best_value < proven_value if proven_value > 0 else best_value > proven_value
    ):
        return NodeResult(proven_value, child_draw_ply)

    # Step 19. Transposition table store. A path-dependent draw is stored without a bound (the graph history
    # interaction problem). Other values keep their bounds even if a draw affected them: they can only delay a
    # win, and without them king endgames would be searched repeatedly.
    if best_value == 0 and draw_ply < ply:
        bound = tt.NO_BOUND
    else:
        draw_ply = NO_DRAW_PLY
    tt.store_entry(
        state, key, tt.pack_entry(ply, draw_clock, depth, bound, best_value, static_eval, best_move_index)
    )
    return NodeResult(best_value, draw_ply)


@inline
def search_root_child(
    state: SearchState, child: Position, depth: int, counters: int, alpha: int, beta: int
) -> int:
    """Search a `child` of the root to `depth`. The window and the value are from the root's perspective."""
    return -search_node(state, child, depth, 1, counters, -beta, -alpha, 0).value
