"""Rate every division apart, then average the divisions by variant, by table size and overall."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from .games import gather
from .ranking import tabulate
from .summary import Summary, summarise
from .types import Block, Ranking, Rankings, RatingError

Division = tuple[str, int]


def rate(
    names: Sequence[str],
    results: Iterable[Block],
    *,
    ranked: Collection[int] | None = None,
    baseline: int | None = None,
) -> Rankings:
    """Rate the bots called `names` from their results, given in any order.

    Every game counts towards the fit, but only the bots in `ranked` (by default all) get rows.
    With a `baseline`, which must be one of those, each row has its margin over that bot.
    Raises ValueError for malformed results and RatingError for a fit that does not converge.
    """
    bots = _ranked_by_name(names, ranked)
    blocks = _by_division(len(names), results)
    summaries = {division: _summarise(division, names, blocks.pop(division), bots) for division in sorted(blocks)}

    @cache
    def table(*divisions: Division) -> Ranking:
        return tabulate(sum((summaries[division] for division in divisions), Summary.empty(len(bots))), bots, baseline)

    variants = sorted({variant for variant, _ in summaries})
    sizes = sorted({seats for _, seats in summaries})
    return Rankings(
        overall=table(*summaries),
        divisions={division: table(division) for division in summaries},
        by_variant={variant: table(*(p for p in summaries if p[0] == variant)) for variant in variants},
        by_players={seats: table(*(p for p in summaries if p[1] == seats)) for seats in sizes},
    )


def _summarise(division: Division, names: Sequence[str], blocks: list[Block], bots: list[int]) -> Summary:
    try:
        return summarise(gather(names, blocks), bots)
    except RatingError as error:
        raise RatingError(f"{division[0]} with {division[1]} players: {error}") from None


def _ranked_by_name(names: Sequence[str], ranked: Collection[int] | None) -> list[int]:
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ValueError(f"two bots are called {twice!r}")
    everyone = set(range(len(names)))
    bots = everyone if ranked is None else {int(bot) for bot in ranked}
    if not bots <= everyone:
        raise ValueError(f"cannot rank bot {min(bots - everyone)}: there are {len(names)} names")
    return sorted(bots, key=names.__getitem__)


def _by_division(size: int, results: Iterable[Block]) -> dict[Division, list[Block]]:
    divisions = defaultdict(list)
    for block in results:
        _check(block, size)
        if len(block.places):
            divisions[block.variant, len(block.seating)].append(block)
    return divisions


def _check(block: Block, size: int) -> None:
    seating, seats = block.seating, len(block.seating)
    if seats < 2 or len(set(seating)) < seats:
        raise ValueError(f"seating {seating} must hold two or more bots, each once")
    if min(seating) < 0 or max(seating) >= size:
        raise ValueError(f"seating {seating} holds an unknown bot: there are {size} names")
    if block.places.shape[1:] != (seats,):
        raise ValueError(f"seating {seating} needs places of shape (games, {seats}), not {block.places.shape}")
    if len(block.faults) != seats:
        raise ValueError(f"seating {seating} needs {seats} fault counts, not {len(block.faults)}")
