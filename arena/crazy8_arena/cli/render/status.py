"""Where an entrant stands, in words."""

from __future__ import annotations

from datetime import UTC, datetime

from crazy8_arena.cli.render.people import cause
from crazy8_arena.text import counted, duration, with_local_times
from crazy8_sdk.client.results import OwnBot, Status

_LADDERS = {
    "none": "this arena has no ladder",
    "paused": "the ladder is paused",
    "stopped": "the ladder is not being served",
}


def standing(status: Status, bot: OwnBot) -> str:
    """On the ladder: its rating, or why it has none."""
    if bot.status != "active":
        return f"{bot.status}, so not in play"
    if rating := bot.rating:
        rank = "provisional" if rating.provisional else f"rank {rating.rank} of {status.ladder_bots}"
        rank += f" (95%: {rating.rank_low} to {rating.rank_high})" if rating.rank_low else ""
        games = f"{rating.win_rate:.1%} wins in {counted(rating.games, 'game')}, {counted(rating.faults, 'fault')}"
        idle = f"; {_LADDERS[status.ladder]}" if status.ladder in _LADDERS else ""
        return f"{rank}, mu {rating.mu:.2f}, {games}{idle}"
    if status.ladder in _LADDERS:
        place = f"; number {bot.queue_place} in the queue" if bot.queue_place else ""
        return f"not rated, since {_LADDERS[status.ladder]}{place}"
    if bot.playing:
        return "playing its first round"
    return f"number {bot.queue_place} in the queue" if bot.queue_place else "not rated, since it lacks opponents"


def status_lines(status: Status) -> dict[str, str]:
    team = f", of the team {status.team} ({', '.join(status.members)})" if status.team else ""
    lines = {"User": status.user + team}
    for number, bot in enumerate(status.bots, start=1):
        suffix, late = f" {number}" if status.bots[1:] else "", ", late" if bot.late else ""
        lines[f"Bot{suffix}"] = with_local_times(f"{bot.bot}@{bot.version}, submitted at {bot.submitted}{late}")
        lines[f"Ladder{suffix}"] = standing(status, bot)
        if bot.previous_bot:
            stood = f"rank {bot.previous_rank} of {status.ladder_bots}, mu {bot.previous_mu:.2f}"
            lines[f"Meanwhile{suffix}"] = f"the table shows {bot.previous_bot}@{bot.previous_version}'s place: {stood}"
    if not status.bots:
        lines["Bot"] = "none yet"
    if status.rejected and status.problem:
        lines["Rejected"] = f"{with_local_times(status.rejected)}: {cause(status.problem)}"
    lines["Deadline"] = _deadline(status)
    if status.closed and not status.closed.startswith("submissions closed"):
        lines["Closed"] = " ".join(status.closed.split())
    if left := status.left:
        private = f"{left['private_games_per_day']:,.0f} games and {left['private_matches_per_day']:,.0f} matches"
        lines["Uploads"] = f"{left['uploads_per_hour']:,.0f} left this hour, and {left['stored_mb']:,.0f} MB to store"
        lines["Private play"] = f"{private} left today"
    return lines


def _deadline(status: Status) -> str:
    if status.deadline is None:
        return "none"
    seconds = (datetime.fromisoformat(status.deadline) - datetime.now(UTC)).total_seconds()
    when = f"in {duration(seconds)}" if seconds > 0 else "passed"
    return f"{with_local_times(status.deadline)}, {when}{' (extended)' if status.extended else ''}"
