"""Where pages are: routes on the live site, and file names in a report."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, urlencode

from crazy8_arena.web.pages.source import OVERALL, Division

STATIC = Path(__file__).parents[1] / "static"


def query(**values: object) -> str:
    """Empty values are left out. Deal 0 is not empty."""
    given = {name: value for name, value in values.items() if value or (name == "deal" and value is not None)}
    return "?" + urlencode({name: 1 if value is True else value for name, value in given.items()}) if given else ""


@cache
def _fingerprint(name: str) -> str:
    return sha256((STATIC / name).read_bytes()).hexdigest()[:10]


@dataclass(frozen=True)
class SiteLinks:
    scope: str = ""
    has_replay: Callable[[str], bool] = lambda _: True
    root: str = ""
    """The path that the site lives below, such as `/course`."""
    live = True

    def to(self, route: str, /, **values: object) -> str:
        """Any route, such as `/me`, with a query."""
        return self.root + route + query(**values)

    def of(self, scope: str) -> SiteLinks:
        """The links of a tournament, or of the ladder."""
        return SiteLinks(scope, root=self.root)

    def static(self, name: str) -> str:
        return self.to(f"/static/{name}", v=_fingerprint(name))

    def home(self) -> str:
        return self.to("/")

    def standings(self, division: Division = OVERALL) -> str:
        return self._page("") + query(**division._asdict())

    def csv(self, table: str, division: Division) -> str:
        return self._page(f"/{table}.csv") + query(**division._asdict())

    def bot(self, name: str, version: int) -> str | None:
        return self._page(f"/bots/{quote(name, safe='')}@{version}")

    def reveal(self) -> str:
        return self._page("/reveal")

    def variants(self) -> str:
        return self._page("/variants")

    def variant(self, name: str) -> str:
        return self._page(f"/variants/{quote(name, safe='')}")

    def games(self, **wanted: object) -> str:
        return self._page("/games") + query(**wanted)

    def game(self, game_id: str) -> str | None:
        return self.to(f"/games/{game_id}") if self.has_replay(game_id) else None

    def _page(self, path: str) -> str:
        return self.to(f"/tournaments/{self.scope}{path}" if self.scope else path)


@dataclass(frozen=True)
class ReportLinks:
    """All in one folder, so that a link is a file name wherever the folder is put."""

    bots: Collection[tuple[str, int]]
    replays: Collection[str]
    live = False

    def static(self, name: str) -> str:
        return f"arena-{name}"

    def home(self) -> str:
        return "index.html"

    def standings(self, division: Division = OVERALL) -> str:
        return self.home() if division == OVERALL else f"ratings{_suffix(division)}.html"

    def csv(self, table: str, division: Division) -> str:
        return f"{table}{_suffix(division)}.csv"

    def bot(self, name: str, version: int) -> str | None:
        return f"bot-{_slug(name)}.{version}.html" if (name, version) in self.bots else None

    def reveal(self) -> str:
        return "reveal.html"

    def variants(self) -> str:
        return "variants.html"

    def variant(self, name: str) -> str:
        return f"variant-{_slug(name)}.html"

    def games(self, **wanted: object) -> str:
        return "games.html" + query(**wanted)

    def game(self, game_id: str) -> str | None:
        return f"game-{_slug(game_id)}.html" if game_id in self.replays else None


Links = SiteLinks | ReportLinks


def _suffix(division: Division) -> str:
    return (f"-{_slug(division.variant)}" if division.variant else "") + (
        f".{division.players}" if division.players else ""
    )


def _slug(name: str) -> str:
    """Safe in any file system and URL, and different for different names."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
    return plain if plain == name else f"{plain}_{sha256(name.encode()).hexdigest()[:8]}"
