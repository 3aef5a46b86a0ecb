"""The routes of an entrant's own page: entering a bot, following its check, and comparing it."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import JSONResponse, RedirectResponse, Response

from crazy8_arena.errors import ArenaProblem, BadInput, NotAllowed, NotSignedIn, OverLimit
from crazy8_arena.service.bots.editor import Text
from crazy8_arena.service.course.comparisons import compare_as_on_ladder
from crazy8_arena.web.site.forms import accepts, has_proof
from crazy8_arena.web.site.overview import Overview, without_flags
from crazy8_arena.web.site.visit import READ, SignedIn, Visit, Visiting
from crazy8_sdk.client.packing import MAX_UPLOAD_MB

router = APIRouter(prefix="/me")
# Well over the editor's limit, so that a text which is too long can be handed back.
_EDIT_MB = 2
_REFRESH_SECONDS = 2


@router.api_route("", methods=READ)
def me(visit: SignedIn) -> Response:
    return _page(visit)


@router.api_route("/check", methods=READ)
def check(visit: SignedIn) -> Response:
    """A page of its own, because without scripts it must reload, and that would empty the editor."""
    attempt = visit.arena.attempts.latest(visit.caller)
    if attempt is None or attempt.ended:
        return visit.redirect("/me")
    response = visit.page("me/checking", attempt=attempt)
    response.headers["Refresh"] = str(_REFRESH_SECONDS)
    return response


@router.post("/edit")
@accepts(megabytes=_EDIT_MB, visitors=True)
def edit(visit: Visiting) -> Response:
    """Open to visitors only so that it can give them their text back."""
    editor, submitting = visit.arena.editor, visit.field("do") != "save"
    typed = Text(visit.field("name"), visit.field("text").replace("\r\n", "\n"))
    for_script = visit.request.headers.get("accept", "").startswith("application/json")
    try:
        visit.require_user()
        if not has_proof(visit):
            raise NotAllowed("you have signed in again since this page was loaded, so send it once more")
        (editor.submit if submitting else editor.save)(visit.caller, typed.name, typed.text)
    except ArenaProblem as refusal:
        if for_script:
            return JSONResponse({"problem": without_flags(str(refusal))}, _status(refusal))
        if isinstance(refusal, NotSignedIn):
            return visit.page("me/signed-out", 403, text=typed)
        return _page(visit, refusal, typed)
    return JSONResponse({}) if for_script else visit.redirect("/me/check" if submitting else "/me")


@router.post("/upload")
@accepts(megabytes=MAX_UPLOAD_MB)
def upload(visit: SignedIn) -> Response:
    arena, file = visit.arena, visit.file("file")
    try:
        if not (file and file.filename):
            raise BadInput("choose a .py file or a zip to upload")
        usual_name = arena.editor.usual_name(visit.caller)
        arena.attempts.begin(visit.caller, file.filename, file.file, visit.field("name"), usual_name)
    except ArenaProblem as refusal:
        return _page(visit, refusal)
    return visit.redirect("/me/check")


@router.post("/compare")
def compare(visit: SignedIn) -> Response:
    arena = visit.arena
    try:
        started = compare_as_on_ladder(
            arena.drafts, arena.options, visit.caller, visit.field("bot"), visit.field("with")
        )
    except ArenaProblem as refusal:
        return _page(visit, refusal)
    return RedirectResponse(visit.links.of(started.id).standings(), 303)


@router.post("/cancel")
def cancel(visit: SignedIn) -> Response:
    try:
        if not visit.field("tournament").strip():  # which would mean the latest
            raise BadInput("name the tournament to cancel")
        visit.arena.control.cancel(visit.caller, visit.field("tournament"))
    except ArenaProblem as refusal:
        return _page(visit, refusal)
    return visit.redirect("/me")


def _page(visit: Visit, refusal: ArenaProblem | None = None, typed: Text | None = None) -> Response:
    editor, caller = visit.arena.editor, visit.caller
    opened, current = editor.open(caller), editor.current(caller)
    fresh = {"template": editor.template(caller), "bot": current}.get(visit.text("from"))
    return visit.page(
        "me/page",
        _status(refusal) if refusal else 200,
        me=Overview(visit),
        refusal=refusal and without_flags(str(refusal)),
        text=typed or fresh or opened,
        returned=typed is not None,
        set_aside=bool(fresh and opened.saved),
        current=current and current.source,
        upload_mb=MAX_UPLOAD_MB,
    )


def _status(refusal: ArenaProblem) -> int:
    statuses = ((OverLimit, 429), (BadInput, 400), (NotAllowed, 403), (NotSignedIn, 403))
    return next((status for kind, status in statuses if isinstance(refusal, kind)), 503)
