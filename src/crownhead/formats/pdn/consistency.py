"""Consistency checks between a game's tags, move numbers, length, result and final position."""

import bisect
import itertools
import re

from crownhead.formats.pdn.scanner import GameText
from crownhead.formats.pdn.tags import (
    IMPOSED_PLIES_TAG,
    PUZZLE_FORMAT_TAG,
    PUZZLE_FORMAT_VERSION,
    is_extended_result,
    is_result,
    normalize_result,
)
from crownhead.messages import (
    create_message,
)
from crownhead.rules import Color
from crownhead.rules.ruleset import Rules


def check_move_numbers(text: GameText, root_ply_offset: int, ply_count: int) -> int:
    """Check the move numbers of the first `ply_count` plies. Return the first, or 0 if there are none.

    A forward jump in the numbering that persists is an error, because moves are missing. Any other
    irregularity is a warning.
    """
    move_numbers = text.move_numbers
    if text.continuation_hops or text.bracketed_moves:
        # The scanner counted every hop of a split jump as a ply, and did not count bracketed replies.
        move_numbers = [
            (
                ply
                - bisect.bisect_left(text.continuation_hops, offset)
                + bisect.bisect(text.bracketed_moves, offset),
                number,
                offset,
            )
            for ply, number, offset in move_numbers
        ]
    move_numbers = move_numbers[: bisect.bisect(move_numbers, (ply_count,))]
    if not move_numbers:
        return 0
    first_ply, first_written_number, first_offset = move_numbers[0]
    ply_offset = _find_consistent_ply_offset(move_numbers, root_ply_offset)
    if ply_offset is None:  # some sites number every hop
        ply_offset = _find_consistent_ply_offset(text.move_numbers[: len(move_numbers)], root_ply_offset)
    if ply_offset is None:
        ply_offset = root_ply_offset if first_ply % 2 or move_numbers[1][0] % 2 else 0
        _report_numbering_gap(text, move_numbers, ply_offset)
    first_number = first_written_number - (first_ply + ply_offset) // 2
    if first_number > 1 and "FEN" not in text.tags:
        text.warnings.append((first_offset, create_message("reader.late_start", number=str(first_number))))
        return 1
    return max(first_number, 1)


def _find_consistent_ply_offset(move_numbers: list[tuple[int, int, int]], root_ply_offset: int) -> int | None:
    """Return a ply offset for which `move_numbers` increase regularly, or None."""
    # Books number the moves of the side that starts, and a few lists number every ply. pydraughts numbers
    # White's moves even if Black moves first.
    schemes = [(root_ply_offset, 2), (0, 2), (1, 2)]
    if any(later[0] - earlier[0] == 1 for earlier, later in itertools.pairwise(move_numbers)):
        schemes.insert(2, (0, 1))
    for ply_offset, plies_per_number in schemes:
        if len({number - (ply + ply_offset) // plies_per_number for ply, number, _ in move_numbers}) <= 1:
            return ply_offset
    return None


def _report_numbering_gap(text: GameText, move_numbers: list[tuple[int, int, int]], ply_offset: int) -> None:
    # Each move number implies a number for the game's first move. They all agree in a regular numbering.
    implied_starts = [number - (ply + ply_offset) // 2 for ply, number, _ in move_numbers]
    gap_index = next(index for index, start in enumerate(implied_starts) if start != implied_starts[0])
    _, number, offset = move_numbers[gap_index]
    message = create_message(
        "reader.numbering_gap", number=str(number), previous=str(move_numbers[gap_index - 1][1])
    )
    if min(implied_starts[gap_index:]) > implied_starts[0]:
        text.errors.append((offset, create_message("reader.missing_moves", cause=message)))
    else:
        text.warnings.append((offset, message))


def reconcile_result(text: GameText, rules: Rules) -> None:
    """Check the terminating result against the `Result` tag, and copy it there if the tag has none."""
    tag_value = text.tags.get("Result", "").strip()
    terminator = text.result or "*"
    tag_result = normalize_result(tag_value, rules.first_mover)
    movetext_result = normalize_result(terminator)
    if "*" not in (tag_result, movetext_result) and tag_result != movetext_result:
        message = create_message("reader.result_conflict", result=terminator, tag=tag_result)
        text.errors.append((text.end, message))
    if tag_result == "*" and not is_result(tag_value):
        message = create_message("reader.invalid_result", tag=repr(tag_value[:40]))
        text.warnings.append((text.tag_offsets["Result"], message))
    if tag_result == "*" and terminator != "*":
        if not is_result(tag_value):
            text.tags["ResultText"] = tag_value
        if is_extended_result(terminator):
            text.tags["Result"] = terminator
        else:
            text.tags["Result"] = "0-0" if movetext_result == "*" else movetext_result


def check_extension_tags(text: GameText) -> None:
    """Warn about each of Crownhead's own tags whose value this release cannot use."""
    if IMPOSED_PLIES_TAG not in text.tags and PUZZLE_FORMAT_TAG not in text.tags:
        return
    for name, pattern, expected in (
        (IMPOSED_PLIES_TAG, "[0-9]{1,6}", create_message("reader.expected_ply_count")),
        (
            PUZZLE_FORMAT_TAG,
            str(PUZZLE_FORMAT_VERSION),
            create_message("reader.expected_version", version=PUZZLE_FORMAT_VERSION),
        ),
    ):
        if name in text.tags and not re.fullmatch(pattern, text.tags[name].strip()):
            message = create_message(
                "reader.invalid_tag", tag=name, expected=expected, text=repr(text.tags[name][:40])
            )
            text.warnings.append((text.tag_offsets[name], message))


def check_ending(text: GameText, rules: Rules, ply_count: int, blocked_side: Color | None) -> None:
    """Check an error-free game for truncation, and for a result that its final position contradicts.

    `blocked_side` is the side to move in the final position if it has no legal move.
    """
    count_tag = text.tags.get("PlyCount", "").strip()
    result = normalize_result(text.tags.get("Result", ""), rules.first_mover)
    if count_tag.isascii() and count_tag.isdigit() and len(count_tag) < 10 and int(count_tag) != ply_count:
        message = create_message("reader.ply_count", tag=count_tag, plies=str(ply_count))
        if int(count_tag) > ply_count and text.result is None:
            text.errors.append((text.end, create_message("reader.truncated", cause=message)))
        else:
            text.warnings.append((text.end, message))
    elif text.result is None and (text.expects_result or text.tags.keys() - {"FEN"}):
        text.warnings.append((text.end, create_message("reader.no_terminator")))
    if blocked_side and result not in ("*", rules.format_result(rules.get_winner_if_blocked(blocked_side))):
        message = create_message(
            f"reader.impossible_result.{blocked_side.name.lower()}",
            result=rules.notation.format_result(result),
            explanation=create_message(
                f"reader.first_score.{rules.first_mover.name.lower()}",
                result=rules.notation.format_result("1-0"),
            ),
        )
        text.warnings.append((text.end, message))
    if text.tags.get("Setup", text.tags.get("SetUp")) == "1" and "FEN" not in text.tags:
        text.warnings.append((text.start, create_message("reader.missing_fen")))
