"""What every request passes first: the check of its host, the site's path, and the headers of its answer."""

from __future__ import annotations

from urllib.parse import quote, urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crazy8_arena.web.pages.templates import content_policy
from crazy8_arena.web.site.settings import SiteSettings
from crazy8_sdk.client.channel import is_loopback

HEADERS = {
    "Content-Security-Policy": content_policy("'self'") + "; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_WRONG_HOST = (
    "This site does not answer to that name. To serve it through a proxy, "
    "give `arena serve` its public address as --web-url.\n"
)


class Gate:
    """`known_hosts_only` stops a page elsewhere from reading this site by pointing its own name at the loopback."""

    def __init__(self, app: ASGIApp, settings: SiteSettings, known_hosts_only: bool) -> None:
        self._app, self._root, self._known_hosts_only = app, settings.root, known_hosts_only
        self._public_host = urlsplit(settings.url).hostname

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route, answer = self._place(scope), self._app
        if self._known_hosts_only and not self._is_known(Headers(scope=scope).get("host", "")):
            answer = PlainTextResponse(_WRONG_HOST, 421)
        elif route.endswith("/") and route != "/":  # the router's own redirect would name the host behind the proxy
            query = scope["query_string"].decode("latin-1")
            answer = RedirectResponse(f"{self._root}/{quote(route.strip('/'), '/@')}{query and '?'}{query}")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if route.startswith("/static/") and message["status"] in (200, 304):
                    headers["Cache-Control"] = "public, max-age=604800"  # links carry the file's hash
                elif route.startswith("/join/"):  # or a proxy would log the code with each style sheet
                    headers["Referrer-Policy"] = "strict-origin"
            await send(message)

        await answer(scope, receive, send_with_headers)

    def _place(self, scope: Scope) -> str:
        """Gives the request its public path, whether or not a proxy took the root off. Returns the part below that."""
        root = scope["root_path"] = self._root
        if scope["path"] == root:
            scope["path"], scope["raw_path"] = f"{root}/", f"{root}/".encode()
        elif not scope["path"].startswith(f"{root}/"):
            scope["path"], scope["raw_path"] = root + scope["path"], root.encode() + scope["raw_path"]
        return str(scope["path"][len(root) :])

    def _is_known(self, host: str) -> bool:
        name = (host if host.endswith("]") else host.rsplit(":", 1)[0]).lower()
        return is_loopback(name) or name.endswith(".localhost") or name.strip("[]") == self._public_host
