"""The site's public address."""

import pytest

from crazy8_arena.errors import BadInput
from crazy8_arena.server.hosting import Listener
from crazy8_arena.web.site.server import web_site
from crazy8_arena.web.site.settings import SiteSettings, read_settings
from support.web import fetch


@pytest.mark.parametrize(
    ("given", "url", "command"),
    [
        ("https://example.org", "https://example.org", "example.org:7"),
        ("HTTPS://Example.org:443/CS-1.0/~ai/", "https://example.org/CS-1.0/~ai", "example.org:7"),
        ("http://[2001:db8::1]:8080/a", "http://[2001:db8::1]:8080/a", "[2001:db8::1]:7"),
        (None, "", ""),
    ],
)
def test_an_address_is_read_as_a_browser_writes_it(given, url, command):
    settings = read_settings(given, None, None, ()).with_command_port("0.0.0.0", 7)
    assert (settings.url, settings.command_address) == (url, command)


def test_what_is_no_plain_address_is_refused():
    endings = ("/a?b", "/a#b", "/a b", "/../a", "//a", "/a;b", "/é", ":99999", "@b")
    for given in ("example.org/course", "ftp://example.org", *(f"https://example.org{end}" for end in endings)):
        with pytest.raises(BadInput, match="--web-url"):
            read_settings(given, None, None, ())
    with pytest.raises(BadInput, match="--web-proxy"):
        read_settings(None, None, None, ["proxy.example"])


def test_serve_refuses_them_before_it_makes_anything(cli):
    assert "give --web too" in cli("serve", "--web-url", "https://example.org", code=2).stderr
    assert not cli.data.exists()


@pytest.fixture(scope="module")
def course(host):
    with web_site(host.arena, Listener("127.0.0.1", 0), SiteSettings("https://example.org/course")) as url:
        yield url


def test_a_proxy_may_keep_the_path_or_take_it_off(course):
    for path in ("/variants", "/static/site.css", "/healthz", "/"):
        kept, stripped = fetch(course, f"/course{path}"), fetch(course, path)
        assert (kept.status, kept.text) == (200, stripped.text)
    assert fetch(course, "/course").status == 200
    assert fetch(course, "/courses/variants").status == 404


def test_it_answers_to_its_public_name(course):
    hosts = ("example.org", "EXAMPLE.org:443", "example.org.example")
    assert [fetch(course, "/course/", host=host).status for host in hosts] == [200, 200, 421]


def test_signing_in_never_leads_out_of_the_course(course, host):
    def after(target):
        return fetch(course, "/course/sign-in", {"token": token, "next": target}).headers["location"]

    token = host.token("ann")
    assert after("/course/me?from=bot") == "/course/me?from=bot"
    outside = ("/other/me", "/courses", "/course/../other", "/course/%2E%2e/other", "//example.net/course/")
    assert {after(target) for target in outside} == {"/course/"}
