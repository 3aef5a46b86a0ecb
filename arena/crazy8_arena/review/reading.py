"""A review of a bot's games, read through a client, and so of only what its user may see."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from crazy8_arena.errors import BadInput, NotFound
from crazy8_arena.names import LADDER, as_listed, key, split_version
from crazy8_arena.review.choices import Examination, in_order_of_review
from crazy8_arena.review.findings import Choices, Review
from crazy8_arena.review.reference import Reference
from crazy8_arena.review.results import Results, cards_of, seated
from crazy8_sdk import Client
from crazy8_sdk.client.results import GameSummary, TournamentInfo
from crazy8_sdk.client.tournament import Tournament
from crazy8_sdk.game.replay import Mismatch
from crazy8_sdk.game.settings import RulesError

_FETCHED_AT_ONCE = 8
Progress = Callable[[str, int, int], None]
"""It is told what is being done, and how much of how much."""


def latest_with(client: Client, bot: str) -> Tournament:
    """The latest tournament if the bot is in it; else the latest that it is in, or the ladder."""
    about, latest = client.info(languages=False), client.tournament()
    name, version = split_version(as_listed(bot, about.given_names))

    def has_it(info: TournamentInfo) -> bool:
        return any(key(other) == key(name) and version in (None, its) for other, its in map(split_version, info.bots))

    if has_it(latest.info):
        return latest
    for info in client.tournaments():  # an admin also sees other people's private ones
        if has_it(info) and info.ended and (info.kind == "public" or info.owner in (about.user, about.team)):
            return client.tournament(info.id)
    return client.tournament(LADDER) if about.ladder_variants else latest


def read_results(client: Client, tournament: Tournament, bot: str, variant: str | None, players: int | None) -> Results:
    """A name alone means its newest version that has games."""
    games = tournament.games(bot=bot, variant=variant, players=players)
    name, version = split_version(as_listed(bot, client.info(languages=False).given_names))
    played = {one for game in games for one in seated(game)}
    versions = [(other, its) for other, its in played if key(other) == key(name) and version in (None, its)]
    if not versions:
        raise NotFound(f"{bot} has no {'such ' if variant or players else ''}games in {tournament.id}")
    return Results(max(versions, key=lambda one: one[1]), games)


def review(
    client: Client,
    tournament: Tournament,
    results: Results,
    reference: Reference,
    choices: int,
    progress: Progress = lambda doing, done, total: None,
) -> Review:
    """It examines whole games until they hold that many `choices`, and enough deals for an interval."""
    deals = results.whole_deals()
    return Review(
        tournament.id,
        *results.bot,
        games=len(results.games),
        wins=sum(map(results.won, results.games)),
        faults=results.faults(),
        variants=results.by_variant(),
        opponents=results.by_opponent(),
        deals=len(deals),
        deals_won=sum(all(map(results.won, games)) for games in deals),
        lost_deals=results.lost(deals),
        choices=_examine(client, tournament, results, reference, choices, progress),
    )


def _examine(
    client: Client,
    tournament: Tournament,
    results: Results,
    reference: Reference,
    choices: int,
    progress: Progress,
) -> Choices | None:
    rounds = client.tournaments(ladder=True) if tournament.id == LADDER else [tournament.info]
    pruned = {info.id for info in rounds if info.pruned}
    games = in_order_of_review(game for game in results.games if cards_of(game).tournament not in pruned)
    if not games:
        return None
    examination = Examination(reference)
    for game, record in _with_records(client, games):
        try:
            examination.add(game, record, results.seats(game))
        except (Mismatch, RulesError) as problem:
            raise BadInput(f"{game.game} needs a newer release; upgrade crazy8-arena ({problem})") from None
        progress("Examining choices", examination.choices, choices)
        if examination.choices >= choices and examination.has_intervals:
            break
    pieces = examination.contenders()
    for done, piece in enumerate(pieces):
        progress("Measuring the dearest again", done, len(pieces))
        piece()
    return examination.conclude()


def _with_records(client: Client, games: Sequence[GameSummary]) -> Iterator[tuple[GameSummary, dict[str, Any]]]:
    """Not from an export, which holds everyone's games. Several at once, since a server may be far away."""
    with ThreadPoolExecutor(_FETCHED_AT_ONCE) as threads:
        for start in range(0, len(games), _FETCHED_AT_ONCE):
            some = games[start : start + _FETCHED_AT_ONCE]
            yield from zip(some, list(threads.map(client.game, [game.game for game in some])), strict=True)
