"""The page on which people make and revoke their own tokens."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import Response

from crazy8_arena.errors import BadInput
from crazy8_arena.service.people.own_tokens import create_own_token, own_tokens, revoke_own_token
from crazy8_arena.web.site.visit import READ, SignedIn, Visit
from crazy8_sdk.client.results import Token

router = APIRouter()


@router.api_route("/me/tokens", methods=READ)
def tokens(visit: SignedIn) -> Response:
    return _page(visit)


@router.post("/me/tokens")
def create(visit: SignedIn) -> Response:
    """The secret is in this answer alone: a redirect would have to keep it somewhere."""
    try:
        with visit.limits.new_tokens.on_success(visit.caller.user):
            return _page(visit, made=create_own_token(visit.arena.store, visit.caller, visit.field("label")))
    except BadInput as refusal:
        return _page(visit, problem=str(refusal))


@router.post("/me/tokens/{token}/revoke")
def revoke(visit: SignedIn, token: str) -> Response:
    revoke_own_token(visit.arena.store, visit.caller, token)
    return visit.redirect("/me/tokens")


def _page(visit: Visit, made: Token | None = None, problem: str | None = None) -> Response:
    return visit.page(
        "tokens",
        400 if problem else 200,
        tokens=own_tokens(visit.arena.store, visit.caller),
        current=visit.token,
        made=made,
        problem=problem,
        server=visit.settings.command_address,
    )
