"""One tournament's pages as files that open from disk."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import product

from crazy8_arena.names import split_version
from crazy8_arena.web.pages.links import STATIC, ReportLinks
from crazy8_arena.web.pages.source import Division
from crazy8_arena.web.pages.tournament import TABLES, Pages
from crazy8_arena.web.report.source import ReportSource


def report_files(source: ReportSource) -> Iterator[tuple[str, str]]:
    """Each file's name and text."""
    info, sample = source.info, source.sample
    bots = {(name, version or 0) for name, version in map(split_version, info.bots)}
    links = ReportLinks(bots, {game.game for game in sample})
    pages = Pages(source, links, freshness=source.freshness, made=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
    for asset in STATIC.glob("[a-z]*.*"):
        yield links.static(asset.name), asset.read_text(encoding="utf-8")
    # With one variant or size there is nothing to choose, and so no link to a page for it.
    variants = ["", *info.variants] if info.variants[1:] else [""]
    sizes = [0, *info.players] if info.players[1:] else [0]
    for division in map(Division._make, product(variants, sizes)):
        yield links.standings(division), pages.standings(division, playing=None)
        yield from ((links.csv(table, division), pages.table(table, division)) for table in TABLES)
    if info.knockout:
        yield links.reveal(), pages.reveal()
    for name, version in bots:
        yield str(links.bot(name, version)), pages.bot(f"{name}@{version}", elsewhere=[])
    yield links.variants(), pages.variants()
    yield from ((links.variant(name), pages.variant(name)) for name in info.variants)
    yield links.games(), pages.sample(sample)
    yield from ((str(links.game(game.game)), pages.replay(game.game)) for game in sample)
