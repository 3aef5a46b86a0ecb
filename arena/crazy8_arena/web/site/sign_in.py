"""The routes that sign a browser in and out."""

from __future__ import annotations

import re
import secrets
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

from fastapi import APIRouter, Depends
from fastapi.responses import RedirectResponse, Response

from crazy8_arena.errors import NotAllowed, NotSignedIn, OverLimit
from crazy8_arena.web.site.sessions import SESSION_SECONDS
from crazy8_arena.web.site.visit import Visit, Visiting

router = APIRouter()
_LARGEST_FORM = 8192


async def _own_form(visit: Visiting) -> dict[str, str]:
    """A small form that one of this site's pages sent."""
    body = b""
    async for piece in visit.request.stream():
        body += piece
        if len(body) > _LARGEST_FORM:
            raise OverLimit("that is too long to be a token")
    form = dict(parse_qsl(body.decode(errors="replace")))
    if not _from_this_site(visit, form.get("proof", "")):
        raise NotAllowed("that form came from another site")
    return form


def _from_this_site(visit: Visit, proof: str) -> bool:
    headers = visit.request.headers
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    # Without TLS a browser says only which host it came from, and a proxy may hide which one it asked for.
    origin = headers.get("origin")
    if origin is None or origin.partition("://")[2] in (headers.get("host"), headers.get("x-forwarded-host")):
        return True
    return bool(visit.proof) and secrets.compare_digest(proof.encode(), visit.proof.encode())


_Form = Annotated[dict[str, str], Depends(_own_form)]


def _own_page(target: str) -> str:
    """Signing in must not lead on to another site."""
    return target if re.fullmatch(r"/(?!/)[!-\[\]-~]*", target) and urlsplit(target).path != "/sign-in" else "/"


@router.api_route("/sign-in", methods=["GET", "HEAD"])
def ask(visit: Visiting) -> Response:
    newcomer = not visit.session
    visit.session = visit.session or secrets.token_urlsafe(32)  # opens nothing, but gives the form its proof
    response = visit.page("sign-in", next=_own_page(visit.text("next")), problem=None)
    if newcomer:
        response.set_cookie(visit.cookie, visit.session, httponly=True, samesite="lax")
    return response


@router.post("/sign-in")
def sign_in(visit: Visiting, form: _Form) -> Response:
    request, target = visit.request, _own_page(form.get("next", ""))
    try:
        session = visit.sessions.open(form.get("token", ""))
    except NotSignedIn as refusal:
        return visit.page("sign-in", 403, next=target, problem=str(refusal))
    visit.sessions.close(visit.session)
    # Behind a proxy that provides TLS, only the browser knows of it.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response = RedirectResponse(target, 303)
    response.set_cookie(visit.cookie, session, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


@router.post("/sign-out")
def sign_out(visit: Visiting, _: _Form) -> Response:
    visit.sessions.close(visit.session)
    response = RedirectResponse("/", 303)
    response.delete_cookie(visit.cookie)
    return response
