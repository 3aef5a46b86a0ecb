"""The organiser's pages: the class list, and what the workers are doing."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import Response

from crazy8_arena.names import LADDER
from crazy8_arena.service.course.class_list import class_list
from crazy8_arena.web.site.visit import READ, SignedIn

router = APIRouter()


@router.api_route("/admin", methods=READ)
def people(visit: SignedIn) -> Response:
    arena = visit.arena
    everyone, invitations = class_list(arena.store, visit.caller), arena.invitations.all(visit.caller)
    joined = {each.user for each in invitations if each.used}
    return visit.page(
        "class",
        people=everyone,
        deadline=arena.deadlines.general,
        invited={each.user for each in invitations} - joined,
        invitations=[each for each in invitations if not each.user and each.status == "open"],
    )


@router.api_route("/admin/queue", methods=READ)
def queue(visit: SignedIn) -> Response:
    load = visit.arena.load(visit.caller)
    live = [visit.source_of(tournament).info for tournament in load.tournaments]
    return visit.page("queue", load=load, tournaments=live, ladder=visit.links.of(LADDER))
