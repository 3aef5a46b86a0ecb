"""For programs that watch the arena: `/healthz`, and Prometheus's `/metrics`."""

from __future__ import annotations

import collections
import shutil
import time
from collections.abc import Iterator

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse, Response
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crazy8_arena.errors import NotAllowed, NotSignedIn
from crazy8_arena.service.arena import Arena
from crazy8_arena.service.people.access import OWNER, sign_in
from crazy8_arena.web.site.visit import READ, Visiting

router = APIRouter()
_FORMAT = "text/plain; version=0.0.4; charset=utf-8"


@router.api_route("/healthz", methods=READ)
def health(visit: Visiting) -> Response:
    """Making the visit has read the store."""
    return PlainTextResponse("ok\n")


@router.api_route("/metrics", methods=READ)
def metrics(visit: Visiting) -> Response:
    caller, authorization = visit.caller, visit.request.headers.get("authorization", "")
    try:
        if authorization.lower().startswith("bearer"):
            with visit.limits.wrong_secrets.on_failure(visit.address):
                caller = sign_in(visit.arena.store.tokens, authorization)
        elif not caller.user:
            raise NotSignedIn("send an admin's token, as `Authorization: Bearer TOKEN`")
        caller.require_admin("read the metrics")
    except NotSignedIn as refusal:
        return PlainTextResponse(f"{refusal}\n", 401, {"WWW-Authenticate": "Bearer"})
    except NotAllowed as refusal:
        return PlainTextResponse(f"{refusal}\n", 403)
    return Response(generate_latest(visit.request.app.state.metrics), media_type=_FORMAT)


def registry_for(arena: Arena) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_ArenaCollector(arena))
    return registry


class _ArenaCollector(Collector):
    def __init__(self, arena: Arena) -> None:
        self._arena = arena

    def collect(self) -> Iterator[Metric]:
        store, load = self._arena.store, self._arena.load(OWNER)
        for name, meaning, value in (
            ("workers", "Heats that can be played at once.", load.workers),
            ("runner_up", "1 if submissions can be run.", load.runner is not None),
            ("disk_free_bytes", "On the data folder's disk.", shutil.disk_usage(store.folder).free),
            ("people", "Users, admins included.", len(store.people.all())),
            ("active_bots", "Submitted bots in play.", len(store.bots.active())),
            ("ladder_paused", "1 while an admin has paused the ladder.", load.ladder == "paused"),
            ("ladder_playing", "Bots with a round of their own under way.", len(load.queue.playing)),
            ("ladder_waiting", "Bots that wait for a round.", len(load.queue.waiting)),
        ):
            yield GaugeMetricFamily(f"arena_{name}", meaning, value)
        totals = store.ladder.totals()
        yield CounterMetricFamily("arena_ladder_games", "Games played on the ladder.", totals.games)
        yield CounterMetricFamily("arena_ladder_faults", "Bots' faults on the ladder.", totals.faults)
        counts = collections.Counter(each.status for each in store.tournaments.find(ended=False))
        unfinished = GaugeMetricFamily("arena_tournaments", "Unfinished ones, rounds included.", labels=["status"])
        for status in ("queued", "running", "paused", "interrupted"):
            unfinished.add_metric([status], counts[status])
        yield unfinished


class Timing:
    """Labels name routes and never addresses, which are endless and may hold a link's code."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._answers = Counter("arena_web_requests", "Answers of the site.", ["route", "status"], registry=registry)
        self._seconds = Histogram("arena_web_request_seconds", "Time to answer.", ["route"], registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.perf_counter(), 500

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            self._answers.labels(route, status).inc()
            self._seconds.labels(route).observe(time.perf_counter() - began)
