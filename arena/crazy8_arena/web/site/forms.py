"""What a browser sends. Every request that is not a GET or a HEAD passes `receive` before its route runs.

Unless its route says otherwise with `accepts`, it must be small, come from someone who is signed in, and carry the
session's proof: in the field `proof`, or in the header `X-Proof`. A route reads it from `visit.form`, and must not
declare FastAPI's own `Form`, `File` or `Body` parameters, which would be read before these checks.
"""

from __future__ import annotations

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from fastapi import Request
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Message

from crazy8_arena.errors import BadInput, NotAllowed
from crazy8_arena.web.site.visit import READ, Visit, Visiting

_Route = TypeVar("_Route", bound=Callable[..., Any])
_SMALL = 8 << 10  # also the room for a larger form's boundaries and other fields
_FIELDS, _FILES = 100, 4
_QUIET_SECONDS = 60


@dataclass(frozen=True)
class _Terms:
    megabytes: int = 0
    visitors: bool = False


def accepts(*, megabytes: int = 0, visitors: bool = False) -> Callable[[_Route], _Route]:
    """Lets a route take a larger body, or one from people who are not signed in."""

    def mark(route: _Route) -> _Route:
        vars(route)["terms"] = _Terms(megabytes, visitors)
        return route

    return mark


async def receive(visit: Visiting) -> AsyncIterator[None]:
    request = visit.request
    if request.method in READ:
        yield
        return
    terms: _Terms = getattr(request.scope["endpoint"], "terms", _Terms())
    forged = NotAllowed("that form came from another site, or from before you last signed in; reload its page")
    if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise forged
    async with contextlib.AsyncExitStack() as cleanup:
        if not terms.visitors:
            visit.require_user()
            if terms.megabytes:  # each is kept on disk as it arrives
                cleanup.enter_context(visit.limits.uploads.holding(visit.caller.user))
        visit.form = await _read(request, terms.megabytes)
        cleanup.push_async_callback(visit.form.close)
        if not (has_proof(visit) or (terms.visitors and _names_no_other_site(visit))):
            raise forged
        yield


def has_proof(visit: Visit) -> bool:
    given = visit.request.headers.get("x-proof") or visit.field("proof")
    return bool(visit.proof) and given.isascii() and secrets.compare_digest(given, visit.proof)


def _names_no_other_site(visit: Visit) -> bool:
    """Without TLS a browser says only which host it came from, and a proxy may hide which one it asked for."""
    headers = visit.request.headers
    if "sec-fetch-site" in headers or "origin" not in headers:
        return True
    origin, hosts = headers["origin"], (headers.get("host"), headers.get("x-forwarded-host"))
    return origin == visit.settings.origin or origin.partition("://")[2] in hosts


async def _read(request: Request, megabytes: int) -> FormData:
    """A form, with or without files, or a JSON object."""
    limit, size = (megabytes << 20) + _SMALL, 0
    stated = f"{megabytes} MB" if megabytes else f"{_SMALL >> 10} kB"
    too_large = HTTPException(413 if megabytes else 400, f"that is too long; the limit is {stated}")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large

    async def counted() -> Message:
        nonlocal size
        try:
            message = await asyncio.wait_for(request.receive(), _QUIET_SECONDS)
        except TimeoutError:
            raise HTTPException(408, "the rest of that form never came; send it again") from None
        size += len(message.get("body", b""))
        if size > limit:
            raise too_large
        return message

    scope = request.scope
    if "content-type" not in request.headers:
        scope = {**scope, "headers": [*scope["headers"], (b"content-type", b"application/x-www-form-urlencoded")]}
    limited = Request(scope, counted)
    try:
        if not limited.headers["content-type"].startswith("application/json"):
            return _encodable(await limited.form(max_files=_FILES, max_fields=_FIELDS, max_part_size=limit))
        if isinstance(fields := await limited.json(), dict):
            return _encodable(FormData(fields))
    except (ValueError, RecursionError, ClientDisconnect):
        pass
    raise BadInput("that is not a whole form or JSON object")


def _encodable(form: FormData) -> FormData:
    """JSON, or a form in UTF-7, can spell half of a character, which no page or table can hold."""
    for _, value in form.multi_items():
        (value if isinstance(value, str) else getattr(value, "filename", None) or "").encode()
    return form
