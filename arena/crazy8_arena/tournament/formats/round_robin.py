"""Every table plays every deal, or every table of a sample, or every table of a gauntlet."""

from __future__ import annotations

from crazy8_arena.tournament.formats.base import Arrangement, Format, Request
from crazy8_arena.tournament.schedule import Schedule, sized


class RoundRobin(Format):
    NAME = "round-robin"

    @classmethod
    def arrange(cls, request: Request) -> Arrangement:
        config, names, gauntlet = request.config, request.names, request.gauntlet
        schedule = Schedule(len(names), request.variants, config.sizes, config.deals, 1, config.tables, gauntlet)
        name = f"{names[gauntlet[0]]} vs the field" if len(gauntlet) == 1 else None
        schedule = sized(schedule, request.longest_match or config.deals_per_match, config.same_deals)
        return Arrangement(range(len(names)), schedule, name=name)
