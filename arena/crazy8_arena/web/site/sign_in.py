"""The routes that let a browser in, by a token or by a link, and out again."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from fastapi import APIRouter
from fastapi.responses import RedirectResponse, Response

from crazy8_arena.errors import BadInput, NotFound, NotSignedIn
from crazy8_arena.service.people.access import find_token
from crazy8_arena.web.site.forms import accepts
from crazy8_arena.web.site.visit import READ, Visit, Visiting
from crazy8_sdk.client.results import Invitation

router = APIRouter()


@router.api_route("/sign-in", methods=READ)
def ask(visit: Visiting) -> Response:
    return visit.form_page("sign-in", next=_own_page(visit, visit.text("next")), problem=None)


@router.post("/sign-in")
@accepts(visitors=True)
def sign_in(visit: Visiting) -> Response:
    target, secret = _own_page(visit, visit.field("next")), visit.field("token").strip()
    try:
        if not secret:
            raise NotSignedIn("paste your token into the box")
        with visit.limits.wrong_secrets.on_failure(visit.address):
            token = find_token(visit.arena.store.tokens, secret)
    except NotSignedIn as refusal:
        return visit.page("sign-in", 403, next=target, problem=str(refusal))
    visit.limits.sign_ins.take(token.user)
    return _change_session(visit, visit.sessions.open(token.id), target)


@router.post("/sign-out")
@accepts(visitors=True)
def sign_out(visit: Visiting) -> Response:
    return _change_session(visit, "", visit.links.home())


@router.api_route("/join/{code}", methods=READ)
def invitation(visit: Visiting, code: str) -> Response:
    """Mail scanners fetch links, so only the form uses one up."""
    if _is_way_back(visit, code):
        return visit.redirect("/me")
    return visit.form_page("join", invitation=_look_up(visit, code), code=code, name="", problem=None)


@router.post("/join/{code}")
@accepts(visitors=True)
def join(visit: Visiting, code: str) -> Response:
    if _is_way_back(visit, code):
        return visit.redirect("/me")
    found, name, limits = _look_up(visit, code), visit.field("name"), visit.limits
    try:
        with (
            limits.joins.on_success(f"{found.id} {visit.address}"),
            limits.wrong_names.on_failure(visit.address),
            visit.arena.store.database.write(),  # no link is used up without a session to show for it
        ):
            session = visit.sessions.open(visit.arena.invitations.accept(code, name))
    except BadInput as refusal:
        return visit.page("join", 400, invitation=found, code=code, name=name, problem=str(refusal))
    return _change_session(visit, session, visit.links.to("/me"))


def _look_up(visit: Visit, code: str) -> Invitation:
    try:
        return visit.arena.invitations.look_up(code)
    except NotFound:
        visit.limits.wrong_secrets.take(visit.address)
        raise


def _is_way_back(visit: Visit, code: str) -> bool:
    """People open their own link again to find the site."""
    found = visit.arena.store.invitations.find(code)
    return found is not None and found.user == visit.caller.user


def _change_session(visit: Visit, session: str, target: str) -> Response:
    visit.sessions.close(visit.session)
    response = RedirectResponse(target, 303)
    visit.sessions.set_cookie(response, session, visit.is_secure)
    return response


def _own_page(visit: Visit, target: str) -> str:
    """Signing in must not lead on to another site, or to another course on this host."""
    home = visit.links.home()
    if not (re.fullmatch(r"/(?!/)[!-\[\]-~]*", target) and target.startswith(home)):
        return home
    path = urlsplit(target).path
    climbs = ".." in path.lower().replace("%2e", ".").split("/")
    return home if climbs or path.startswith((visit.links.to("/sign-in"), visit.links.to("/join/"))) else target
