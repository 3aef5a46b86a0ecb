"""Asking the web site as a plain client would, and driving it in a browser."""

import contextlib
import http.client
import json
import re
from dataclasses import dataclass
from html.parser import HTMLParser
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 860}
# Only there to end a failing test; a loaded machine must not reach it.
PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str


def fetch(url, path, form=None, **headers):
    """Follows no redirect."""
    with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if form is None else "POST", path, urlencode(form or {}) or None, named)
        answer = connection.getresponse()
        return Answer(answer.status, answer.headers, answer.read().decode())


def cookie_for(url, token):
    return fetch(url, "/sign-in", {"token": token}).headers["set-cookie"].partition(";")[0]


def proof_for(url, cookie):
    """What a signed-in browser's forms carry."""
    return re.search(r'name="proof" value="(\w+)"', fetch(url, "/variants", cookie=cookie).text)[1]


def addresses_in(html):
    """Every link, script, style sheet, image and form of a page, without fragments."""
    found = set()

    class Collector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.update(value.partition("#")[0] for name, value in attributes if name in ("href", "src", "action"))

    Collector().feed(html)
    return found - {""}


def replay_data(html):
    return json.loads(re.search(r'id="game">(.*?)</script>', html)[1])


def games_in(html):
    return re.findall(r'class="cover play" href="[^"]*">([^<]*)<', html)
