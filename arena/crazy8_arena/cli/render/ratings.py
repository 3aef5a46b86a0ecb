"""How ratings, head-to-head records and variant summaries look to people."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from crazy8_arena.cli.render.faults import point_to_faults
from crazy8_arena.cli.render.output import Column, Format, say, show, show_csv, show_json, show_table
from crazy8_arena.names import LOCAL_USER, SAMPLE_OWNER, labeller
from crazy8_arena.standing import as_they_stand
from crazy8_arena.text import counted
from crazy8_sdk.client.results import HeadToHead, Rating, Rows, VariantSummary
from crazy8_sdk.client.tournament import Tournament

_BAR_WIDTH = 16
_DASH = "\N{EN DASH}"
Text = Callable[[Rating], object]


def _labeller(ratings: Sequence[Rating]) -> Callable[[str, int], str]:
    return labeller((row.bot, row.version) for row in ratings)


def _span(low: float | None, high: float | None, style: str) -> str:
    if low is None or high is None:
        return ""
    return f"{low:{style}}" if low == high else f"{low:{style}}{_DASH}{high:{style}}"


def _bar(ratings: Sequence[Rating], row: Rating) -> str:
    """The interval of mu on an axis that all rows share."""
    scaled = [other for other in ratings if other.mu_low is not None and not other.provisional]
    if row not in scaled:
        return ""
    left, right = min(r.mu_low or 0 for r in scaled), max(r.mu_high or 0 for r in scaled)
    low, middle, high = (
        round(((value or 0) - left) / (right - left or 1) * (_BAR_WIDTH - 1))
        for value in (row.mu_low, row.mu, row.mu_high)
    )
    return "".join("●" if at == middle else "─" if low <= at <= high else " " for at in range(_BAR_WIDTH))


def rating_columns(ratings: Sequence[Rating], format: Format) -> list[Column]:
    label = _labeller(ratings)

    def name(row: Rating) -> str:
        marks = ("*" if row.provisional else "") + (" (disqualified)" if row.disqualified else "")
        return label(row.bot, row.version) + marks

    def win_rate_span(row: Rating) -> str:
        low, high = row.win_rate_low, row.win_rate_high
        return "" if low is None or high is None else _span(100 * low, 100 * high, ".1f")

    def figure(now: Callable[[Rating], object], previous: Callable[[Rating], object] | None = None) -> Text:
        """Nothing without games. A predecessor's stands in brackets."""
        return lambda row: f"({previous(row)})" if previous and row.previous_bot else now(row) if row.games else ""

    hosted = any(row.owner not in (LOCAL_USER, SAMPLE_OWNER) for row in ratings)
    return [
        Column("Rank", figure(lambda row: row.rank, lambda row: row.previous_rank), right=True),
        Column("95%", lambda row: _span(row.rank_low, row.rank_high, "d")),
        Column("Bot", name),
        *([Column("Owner", lambda row: row.owner)] if hosted else []),
        Column("mu", figure(lambda row: f"{row.mu:.2f}", lambda row: f"{row.previous_mu:.2f}"), right=True),
        Column("95%", lambda row: "" if row.previous_bot else _span(row.mu_low, row.mu_high, ".2f")),
        *([Column("", partial(_bar, ratings), spare=True)] if format is Format.TABLE else []),
        Column("sigma", figure(lambda row: f"{row.sigma:.2f}"), right=True, spare=True),
        Column("Wins", figure(lambda row: f"{row.win_rate:.1%}"), right=True),
        Column("95%", win_rate_span, spare=True),
        Column("Games", lambda row: f"{row.games:,}", right=True, spare=True),
        Column("Faults", lambda row: f"{row.faults:,}", right=True),
    ]


def show_ratings(
    tournament: Tournament, format: Format, variant: str | None = None, players: int | None = None
) -> None:
    ratings, info = tournament.ratings(variant, players), tournament.info
    for_people = format in (Format.TABLE, Format.MARKDOWN)
    rows = Rows(Rating, as_they_stand(ratings)) if for_people else ratings
    show(rows, rating_columns(ratings, format), format, _title(tournament, variant, players))
    if any(row.provisional for row in ratings):
        mark = "*" if for_people else "warning: some ratings are"
        say(f"{mark} provisional: too few games to be ranked with the others")
    if for_people and (stood := [f"{row.previous_bot}@{row.previous_version}" for row in rows if row.previous_bot]):
        say(f"In brackets: where the last version stands, until the new one is rated ({', '.join(stood)}).")
    if info.id == "ladder" and info.status == "paused":
        say("The ladder is paused.")
    for row in [row for row in ratings if row.faults][:5]:
        owned = row.owner not in (LOCAL_USER, SAMPLE_OWNER)
        point_to_faults(info, _labeller(ratings)(row.bot, row.version), row.faults, owned)


def _title(tournament: Tournament, variant: str | None, players: int | None) -> str:
    info = tournament.info
    variants = [variant] if variant else info.variants
    played = ", ".join(variants) if len(variants) <= 4 else counted(len(variants), "variant")
    return f"{info.id} {info.name}: {played}; {' and '.join(map(str, [players] if players else info.players))} players"


def show_head_to_head(tournament: Tournament, format: Format, variant: str | None, players: int | None) -> None:
    duels = tournament.head_to_head(variant, players)
    if format in (Format.JSON, Format.CSV):
        show(duels, [], format)
        return
    ratings = tournament.ratings(variant, players)
    label = _labeller(ratings)
    by_pair = {(duel.bot, duel.version, duel.opponent, duel.opponent_version): duel for duel in duels}

    def cell(opponent: Rating, row: Rating) -> str:
        return _score(by_pair.get((row.bot, row.version, opponent.bot, opponent.version)))

    columns = [Column(label(other.bot, other.version), partial(cell, other), right=True) for other in ratings]
    title = "How often the row's bot finished ahead of the column's"
    show_table(ratings, [Column("Bot", lambda row: label(row.bot, row.version)), *columns], format, title)


def _score(duel: HeadToHead | None) -> str:
    if duel is None:
        return "·"
    if duel.score_low is None or duel.score_high is None:
        return f"{duel.score:.1%}"
    return f"{duel.score:.1%} ±{50 * (duel.score_high - duel.score_low):.1f}"


def show_by_variant(tournament: Tournament, format: Format, variant: str | None, players: int | None) -> None:
    info = tournament.info
    divisions = [
        (v, size)
        for v in ([variant] if variant else info.variants)
        for size in ([players] if players else info.players)
    ]
    tables = {division: tournament.ratings(*division) for division in divisions}
    flat = [{"variant": v, "players": size, **vars(row)} for (v, size), table in tables.items() for row in table]
    if format is Format.JSON:
        show_json(flat)
    elif format is Format.CSV:
        show_csv(["variant", "players", *Rows(Rating).columns], (row.values() for row in flat))
    else:
        overall = tournament.ratings(variant, players)
        label = _labeller(overall)

        def cell(bot: Rating, division: tuple[str, int]) -> str:
            rows = [row for row in tables[division] if (row.bot, row.version) == (bot.bot, bot.version) and row.games]
            return f"{rows[0].mu:.2f} ({rows[0].rank})" if rows else "·"

        columns = [Column(label(bot.bot, bot.version), partial(cell, bot), right=True) for bot in overall]
        first = [
            Column("Variant", lambda division: division[0]),
            Column("Players", lambda division: division[1], right=True),
        ]
        show_table(divisions, first + columns, format, "mu (rank) by variant and table size")


def show_summary(summaries: Rows[VariantSummary], format: Format) -> None:
    columns = [
        Column("Variant", lambda row: row.variant),
        Column("Players", lambda row: row.players, right=True),
        Column("Games", lambda row: f"{row.games:,}", right=True, spare=True),
        Column("Moves", lambda row: f"{row.moves:.1f}", right=True),
        Column("Rounds", lambda row: f"{row.rounds:.1f}", right=True, spare=True),
        Column("Choices", lambda row: f"{row.choices:.0%}", right=True, spare=True),
        Column("First seat", lambda row: f"{row.first_seat_advantage:+.1%}", right=True),
        Column("Blocked", lambda row: f"{row.blocked:.1%}", right=True),
        Column("Skill gap", lambda row: f"{row.win_rate_spread:.1%}", right=True),
    ]
    show(summaries, columns, format, "How each variant plays")
