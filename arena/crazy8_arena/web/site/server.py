"""Serving the site from a thread of the arena's process."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator

import uvicorn

from crazy8_arena.errors import ArenaFailure, NotFound
from crazy8_arena.names import LADDER
from crazy8_arena.server.hosting import Listener
from crazy8_arena.service.arena import Arena
from crazy8_arena.service.options import Mode
from crazy8_arena.service.people.access import VISITOR
from crazy8_arena.web.pages.templates import templates
from crazy8_arena.web.site.app import make_app
from crazy8_arena.web.site.settings import SiteSettings
from crazy8_sdk.v1.arena_pb2 import ListGamesRequest

_STOP_SECONDS = 3


@contextlib.contextmanager
def web_site(arena: Arena, listener: Listener, settings: SiteSettings | None = None) -> Iterator[str]:
    """Yields the site's own URL, which a proxy may stand before, once it answers."""
    settings = settings or SiteSettings()
    listener.check()
    _load_ahead(arena)
    # With TLS a browser checks the name itself; with --insecure, a proxy may pass on any name.
    app = make_app(arena, settings, known_hosts_only=not (listener.certificate or listener.insecure))
    config = uvicorn.Config(
        app,
        ssl_certfile=listener.certificate,
        ssl_keyfile=listener.key,
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        forwarded_allow_ips=["127.0.0.1", "::1", *settings.proxies],
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=_STOP_SECONDS,
    )
    server = uvicorn.Server(config)
    with listener.bind() as socket:
        port = socket.getsockname()[1]
        thread = threading.Thread(target=server.run, args=([socket],), name="web", daemon=True)
        thread.start()
        try:
            while not server.started:
                thread.join(0.01)
                if not thread.is_alive():
                    raise ArenaFailure(f"the web site could not start on {listener.host}:{port}")
            host = {"0.0.0.0": "localhost", "[::]": "localhost"}.get(listener.host, listener.host)
            url = f"{'https' if listener.certificate else 'http'}://{host}:{port}"
            if arena.options.mode is not Mode.READER:
                arena.invitations.lead_to(settings.url or url)
            yield url + settings.root
        finally:
            server.should_exit = True
            thread.join(2 * _STOP_SECONDS)


def _load_ahead(arena: Arena) -> None:
    """So that the first visitor does not pay for importing, for compiling, or for reading a long ladder."""
    import crazy8_arena.store.index  # noqa: F401

    for name in templates().list_templates():
        templates().get_template(name)
    with contextlib.suppress(NotFound):
        ladder = arena.scopes.find(VISITOR, LADDER)
        arena.games.page(VISITOR, ladder, ListGamesRequest(limit=1))
        arena.store.matches.totals(ladder.counted_matches())
