"""The routes of `/play`: choosing a game, the table, its moves, and the replay afterwards."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

from crazy8_arena.errors import BadInput, NotAllowed
from crazy8_arena.service.play.table import News, OutOfTurn, Player, Table
from crazy8_arena.text import printable
from crazy8_arena.web.pages.frames import Framer, replay_data
from crazy8_arena.web.site.forms import accepts
from crazy8_arena.web.site.visit import READ, Visit, Visiting
from crazy8_sdk.game.table import MAX_PLAYERS, table_for

router = APIRouter(prefix="/play")
_FIRST_OPPONENT = "saver"


@router.api_route("", methods=READ)
def lobby(visit: Visiting) -> Response:
    return _lobby(visit, visit.request.query_params.getlist("bot"), visit.text("variant"), "")


@router.post("")
@accepts(visitors=True)
def deal(visit: Visiting) -> Response:
    bots = [bot for bot in visit.form.getlist("bot") if isinstance(bot, str) and bot]
    variant, seat = visit.field("variant") or "classic", visit.field("seat")
    try:
        table = visit.arena.tables.open(_player(visit), bots, variant, _number(visit, "seat") if seat else None)
    except (BadInput, NotAllowed) as refusal:
        return _lobby(visit, bots, variant, seat, refusal)
    return visit.redirect(f"/play/{table.id}")


@router.api_route("/{table_id}", methods=READ)
def sit(visit: Visiting, table_id: str) -> Response:
    table = _find(visit, table_id)
    data = _framer(table).setting() | {"seat": table.seat, "news": _news(table, 0, table.news())}
    return visit.page("play-table", table=table, data=data)


@router.api_route("/{table_id}/news", methods=READ)
def news(visit: Visiting, table_id: str) -> Response:
    table, after = _find(visit, table_id), visit.number("after") or 0
    return JSONResponse(_news(table, after, table.news(after)))


@router.post("/{table_id}/move")
@accepts(visitors=True)
def move(visit: Visiting, table_id: str) -> Response:
    """A move that comes too late is not made, and is answered with what has happened since."""
    table, after = _find(visit, table_id), _number(visit, "after")
    try:
        return JSONResponse(_news(table, after, table.move(after, _number(visit, "choice"))))
    except OutOfTurn as refusal:
        return JSONResponse(_news(table, after, table.news(after)) | {"refused": str(refusal)})


@router.post("/{table_id}/leave")
@accepts(visitors=True)
def leave(visit: Visiting, table_id: str) -> Response:
    _find(visit, table_id).close("you left the table")
    return visit.redirect("/play")


@router.api_route("/{table_id}/replay", methods=READ)
def replay(visit: Visiting, table_id: str) -> Response:
    table = _find(visit, table_id)
    game = table.record(visit.caller)
    data = replay_data(game, table.names, you=table.seat)
    return visit.page("play-replay", table=table, game=game, names=table.names, data=data, swapped=None)


def _player(visit: Visit) -> Player:
    return Player(visit.caller, visit.session)


def _find(visit: Visit, table_id: str) -> Table:
    return visit.arena.tables.find(_player(visit), table_id)


def _number(visit: Visit, name: str) -> int:
    text = visit.field(name)
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise BadInput(f"{name} must be a whole number, not {text[:40]!r}")
    return int(text)


def _lobby(visit: Visit, bots: list[str], variant: str, seat: str, refusal: Exception | None = None) -> Response:
    tables = visit.arena.tables
    return visit.form_page(
        "play",
        200 if refusal is None else 403 if isinstance(refusal, NotAllowed) else 400,
        opponents=tables.opponents(visit.caller),
        variants=tables.variants(),
        chosen=[*(bots or [_FIRST_OPPONENT]), *[""] * MAX_PLAYERS][: MAX_PLAYERS - 1],
        variant=variant,
        seat=seat,
        latest=tables.latest(_player(visit)),
        problem=refusal and str(refusal),
        offered=visit.arena.options.tables > 0,
    )


def _framer(table: Table) -> Framer:
    return Framer(table_for(table.rules, len(table.names)), table.names, you=table.seat)


def _news(table: Table, after: int, news: News) -> dict[str, Any]:
    """`told` is the `after` of the next request. `legal` belongs to the last frame."""
    framer, actions = _framer(table), table_for(table.rules, len(table.names)).actions
    moments = [moment for instalment in news.instalments for moment in instalment.moments]
    frames = [frame for moment in moments for frame in framer.frames(moment)]
    result = news.instalments[-1].result if moments else None
    faulted = [fault.seat for fault in result.faults] if result else []
    legal = [actions[action] for action in moments[-1].position.legal] if moments else []
    return {
        "told": after + len(news.instalments),
        "frames": frames,
        "legal": [
            action._asdict() | {"card": action.card and str(action.card), "more": action.more} for action in legal
        ],
        "result": result and framer.conclude(frames[-1], result.rounds, list(result.places), faulted),
        "closed": news.closed and printable(news.closed, lines=True),
    }
