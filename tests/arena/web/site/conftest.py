import pytest

from crazy8_arena.server.hosting import Listener
from crazy8_arena.web.site.server import web_site


@pytest.fixture(scope="module")
def url(host):
    """The site of a file's hosted arena."""
    with web_site(host.arena, Listener("127.0.0.1", 0)) as address:
        yield address
