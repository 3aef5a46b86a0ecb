"""The addresses of the live site. docs/web.md lists them."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from crazy8_arena.errors import BadInput, NotFound
from crazy8_arena.names import LADDER, key, split_version
from crazy8_arena.standing import as_they_stand
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.variants import variant_key
from crazy8_arena.web.pages.source import OVERALL, GameFilter
from crazy8_arena.web.pages.tournament import TABLES
from crazy8_arena.web.site.home import entering
from crazy8_arena.web.site.source import ArenaSource
from crazy8_arena.web.site.visit import READ, Visit, Visiting
from crazy8_sdk.client.results import Rating, TournamentInfo
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.suggest import unknown

router = APIRouter()
_TOURNAMENTS_PER_PAGE = 20
_RECENT = 5


@router.api_route("/", methods=READ)
def home(visit: Visiting) -> Response:
    listing = _listing(visit, ladder=False)
    ladder = visit.ladder() if listing["page"] == 1 else None
    rows = as_they_stand(ladder.ratings(OVERALL)) if ladder else []
    leaders = [row for row in rows if row.games or row.previous_bot][:_RECENT]
    entry = entering(visit) if visit.arena.options.hosted and listing["page"] == 1 else None
    own = ladder.own_bots if ladder else ()
    return visit.page("home", ladder=ladder and ladder.info, leaders=leaders, own=own, entry=entry, **listing)


@router.api_route("/tournaments/ladder/rounds", methods=READ)
def rounds(visit: Visiting) -> Response:
    info = visit.source(LADDER).info
    return visit.page("rounds", info=info, links=visit.links.of(LADDER), **_listing(visit, ladder=True))


@router.api_route("/tournaments/{ref}", methods=READ)
def standings(visit: Visiting, ref: str) -> Response:
    source = visit.source(ref)
    return HTMLResponse(visit.pages(source).standings(visit.division(source), playing=_round_in_play(visit, source)))


@router.api_route("/tournaments/{ref}/reveal", methods=READ)
def reveal(visit: Visiting, ref: str) -> Response:
    return HTMLResponse(visit.pages(visit.source(ref)).reveal())


@router.api_route("/tournaments/{ref}/progress", methods=READ)
def progress(visit: Visiting, ref: str) -> Response:
    """Cheap to ask often. A page fetches itself again only when `stamp` changes."""
    source = visit.source(ref)
    info = _round_in_play(visit, source) or source.info
    rated = visit.arena.standings.table(source.scope, wait=False).games
    stamp = f"{info.id} {info.status} {len(source.info.bots)} {rated} {source.freshness()}"
    return JSONResponse({"status": info.status, "games": info.games, "games_played": info.games_played, "stamp": stamp})


@router.api_route("/tournaments/{ref}/{table}.csv", methods=READ)
def download(visit: Visiting, ref: str, table: str) -> Response:
    source = visit.source(ref)
    if table not in TABLES:
        raise NotFound(unknown("table", table, TABLES))
    division = visit.division(source)
    # A saved file cannot update itself, so it waits for the final table, or for the first.
    if source.info.ended or not source.ratings(OVERALL):
        visit.arena.standings.refresh(source.scope)
    partial = "" if source.info.status == "finished" or source.scope.ladder else "-partial"
    headers = {"Content-Disposition": f'attachment; filename="{source.info.id}-{table}{partial}.csv"'}
    return Response(visit.pages(source).table(table, division), media_type="text/csv", headers=headers)


@router.api_route("/tournaments/{ref}/bots/{name}", methods=READ)
def bot(visit: Visiting, ref: str, name: str) -> Response:
    source = visit.source(ref)
    return HTMLResponse(visit.pages(source).bot(name, elsewhere=_elsewhere(visit, source, name)))


@router.api_route("/tournaments/{ref}/variants", methods=READ)
def variants(visit: Visiting, ref: str) -> Response:
    return HTMLResponse(visit.pages(visit.source(ref)).variants())


@router.api_route("/tournaments/{ref}/variants/{name}", methods=READ)
def variant(visit: Visiting, ref: str, name: str) -> Response:
    source = visit.source(ref)
    if variant_key(name) not in source.info.variants:
        raise NotFound(f"{source.info.name}: {unknown('variant', name, source.info.variants)}")
    return HTMLResponse(visit.pages(source).variant(variant_key(name)))


@router.api_route("/tournaments/{ref}/games", methods=READ)
def games(visit: Visiting, ref: str) -> Response:
    source, name, result = visit.source(ref), visit.text("bot"), visit.text("result").lower()
    if result and not name:
        raise BadInput("choose a bot to see its wins or losses")
    faults = visit.text("faults").lower() not in ("", "0", "false", "no")
    wanted = GameFilter(name, *visit.division(source), result, faults, visit.number("deal"))
    return HTMLResponse(visit.pages(source).games(wanted, visit.number("page", least=1) or 1))


@router.api_route("/games/{game}", methods=READ)
def replay(visit: Visiting, game: str) -> Response:
    tournament, _, _ = visit.arena.games.locate(visit.caller, game)
    return HTMLResponse(visit.pages(visit.source_of(tournament)).replay(game))


@router.api_route("/variants", methods=READ)
def presets(visit: Visiting) -> Response:
    return visit.page("variants", rules={name: Rules.preset(name) for name in PRESETS}, summaries=[])


@router.api_route("/variants/{name}", methods=READ)
def preset(visit: Visiting, name: str) -> Response:
    if variant_key(name) not in PRESETS:
        raise NotFound(unknown("variant", name, PRESETS))
    return visit.page(
        "variant", name=variant_key(name), rules=Rules.preset(variant_key(name)), summaries=[], ratings=[]
    )


@router.api_route("/ladder", methods=READ)
def ladder(visit: Visiting) -> Response:
    return RedirectResponse(visit.links.of(LADDER).standings())


def _listing(visit: Visit, ladder: bool) -> dict[str, object]:
    page, size = visit.number("page", least=1) or 1, _TOURNAMENTS_PER_PAGE
    found = visit.arena.scopes.listing(visit.caller, ladder, (page - 1) * size, size + 1)
    if page > 1 and not found:
        raise NotFound(f"there is no page {page:,} of this list")
    return {"tournaments": [visit.source_of(t).info for t in found[:size]], "page": page, "more": len(found) > size}


def _round_in_play(visit: Visit, source: ArenaSource) -> TournamentInfo | None:
    """Of several, the one that began first."""
    playing = source.scope.ladder and source.info.status != "paused"
    rounds = visit.arena.store.tournaments.find(kind=LADDER, ended=False) if playing else []
    return visit.source_of(rounds[-1]).info if rounds else None


def _elsewhere(visit: Visit, source: ArenaSource, ref: str) -> list[tuple[TournamentInfo, Rating]]:
    """The bot's ratings in other recent tournaments. Another owner's bot of that name is another bot."""
    name = split_version(ref)[0]
    owners = {row.owner for row in source.versions(name)}
    others: list[StoredTournament] = visit.arena.scopes.with_bot(visit.caller, name, _RECENT + 1)
    sources = [other for other in (visit.ladder(), *map(visit.source_of, others)) if other]
    return [
        (other.info, row)
        for other in sources
        if other.info.id != source.info.id
        for row in other.ratings(OVERALL)
        if key(row.bot) == key(name) and row.owner in owners and row.games
    ]
