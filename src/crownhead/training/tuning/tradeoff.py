"""Interpreting the trade-off between an evaluation's accuracy and the search depth that it allows."""

from crownhead.arena import MatchResult


def explain_tradeoff(costly: str, cheap: str, depth_result: MatchResult, time_result: MatchResult) -> str:
    """Return a paragraph on the equal-depth and equal-time matches of `costly` against `cheap`.

    It names a winner only where the confidence interval excludes 0.
    """

    def get_winner(result: MatchResult) -> str | None:
        return costly if result.elo_low > 0 else cheap if result.elo_high < 0 else None

    depth_winner = get_winner(depth_result)
    time_winner = get_winner(time_result)
    costly_usage, cheap_usage = time_result.usage
    depth_difference = costly_usage.mean_depth - cheap_usage.mean_depth
    speed_ratio = costly_usage.nodes_per_second / max(cheap_usage.nodes_per_second, 1)
    deeper = costly if depth_difference > 0 else cheap
    if time_winner is None:
        conclusion = "Neither clearly wins on time: more --games would narrow the interval."
    elif time_winner != deeper:
        conclusion = f"Even so {time_winner} wins: here accuracy is worth more than depth."
    elif time_winner == depth_winner:
        conclusion = f"With both accuracy and depth on its side, {time_winner} wins."
    else:
        conclusion = f"That is why {time_winner} wins: here depth is worth more than accuracy."
    return (
        f"At equal depth only accuracy counts, and {depth_winner or 'neither'} is clearly the more accurate. "
        f"At equal time {costly} searches {speed_ratio:.1%} as many nodes a second as {cheap}, "
        f"and {deeper} looks {abs(depth_difference):.1f} plies deeper. {conclusion}"
    )
