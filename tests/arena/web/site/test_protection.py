"""Forged requests, limits, and the content policy."""

import contextlib
import json
import re

import pytest
from starlette.exceptions import HTTPException

from crazy8_arena.server.hosting import Listener
from crazy8_arena.web.site import app, forms, limits
from crazy8_arena.web.site.server import web_site
from crazy8_arena.web.site.settings import SiteSettings
from crazy8_sdk.client.packing import MAX_UPLOAD_MB
from support.cli import wait_until
from support.visitors import MULTIPART, Visitor, multipart

WRITES = sorted(
    re.sub(r"{\w+}", "1", route.path) for router in app._ROUTERS for route in router.routes if "POST" in route.methods
)
FORGED = "came from another site"


@pytest.fixture(scope="module")
def ann(url, host):
    return Visitor(url).sign_in(host.token("ann"))


@pytest.fixture
def stopped_clock(monkeypatch):
    """A period ends only when the test says."""
    now = [1e12]
    monkeypatch.setattr(limits, "time", type("Stopped", (), {"monotonic": lambda: now[0]}))
    return now


def test_no_route_takes_a_form_from_another_site(url, host, ann):
    assert {"/sign-in", "/sign-out", "/join/1", "/me/tokens", "/me/upload", "/me/edit", "/play"} <= set(WRITES)
    own, other = ann.proof(), Visitor(url).sign_in(host.token("forger")).proof()
    for path in WRITES:
        for proof, headers in (
            (own, {"sec_fetch_site": "cross-site"}),
            (own, {"sec_fetch_site": "same-site"}),
            (other, {"origin": "http://elsewhere.example"}),
            ("", {"origin": "null"}),
        ):
            answer = ann.send("POST", path, f"proof={proof}".encode(), **headers)
            assert (answer.status, FORGED in answer.text) == (403, True), (path, headers)
    assert ann.user == "ann"


def test_what_acts_for_a_user_needs_their_session_and_its_proof(url, ann):
    for path in (path for path in WRITES if path.startswith("/me")):
        assert ann.send("POST", path, b"proof=wrong", sec_fetch_site="same-origin").status == 403, path
        assert Visitor(url).post(path).status == 403, path


def test_a_link_or_a_prefetch_changes_nothing(ann):
    assert [ann.get(path).status for path in ("/sign-out", "/me/tokens/1/revoke", "/me/upload")] == [405] * 3


def test_a_script_sends_its_proof_in_a_header(ann):
    sent = {"content_type": "application/json", "accept": "application/json"}
    assert FORGED in json.loads(ann.send("POST", "/me/tokens", b"{}", **sent).text)["problem"]
    assert "<b>json</b>" in ann.send("POST", "/me/tokens", b'{"label": "json"}', x_proof=ann.proof(), **sent).text


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("application/json", b"[1]"),
        ("application/json", b"[" * 5000),
        ("application/json", b'{"token": "\xff"}'),
        ("application/json", b'{"token": "\\ud800"}'),
        ("multipart/form-data", b"token=1"),
        (MULTIPART, b"not a part"),
        ("application/x-www-form-urlencoded", b"a=1&" * 1500 + b"b" * 3000),
    ],
    ids=range(7),
)
def test_a_broken_form_is_bad_input(url, kind, body):
    assert Visitor(url).send("POST", "/sign-in", body, content_type=kind).status == 400


def test_too_large_a_body_is_refused_before_it_is_read(url, ann):
    stated = str((MAX_UPLOAD_MB + 1) << 20)
    answer = ann.send("POST", "/me/upload", content_length=stated, content_type=MULTIPART)
    assert (answer.status, f"limit is {MAX_UPLOAD_MB} MB" in answer.text) == (413, True)
    assert Visitor(url).send("POST", "/me/upload", content_length="1000000").status == 403
    assert Visitor(url).send("POST", "/sign-in", content_length="1000000").status == 400


def test_a_body_of_no_stated_length_is_counted(ann):
    assert ann.send("POST", "/me/edit", iter([b"text=", *[b"x" * 65536] * 40])).status == 413


def test_a_user_has_two_uploads_at_once(url, host, ann):
    body = multipart({"proof": ann.proof()}, "notes.txt", b"no bot")
    with contextlib.ExitStack() as stalled:

        def stall():
            headers = {"content_length": str(len(body)), "content_type": MULTIPART, "expect": "100-continue"}
            return stalled.enter_context(ann.begin("POST", "/me/upload", **headers))

        first, _ = stall(), stall()
        assert "2 uploads under way" in ann.upload("notes.txt", b"").text
        assert Visitor(url).sign_in(host.token("bob")).upload("notes.txt", b"").status == 400
        assert first(body).status == 400
        stall()
    wait_until(lambda: ann.upload("notes.txt", b"").status == 400, "the abandoned uploads to end")


def test_a_body_that_stops_coming_is_given_up(ann, monkeypatch):
    monkeypatch.setattr(forms, "_QUIET_SECONDS", 0.01)
    assert ann.send("POST", "/me/upload", content_length="100", content_type=MULTIPART).status == 408


def test_guesses_are_limited_but_bar_nobody_who_has_a_secret(url, host, teacher, stopped_clock):
    guesser = Visitor(url, x_forwarded_for="192.0.2.1")
    guesses = (
        lambda: guesser.post("/sign-in", token="c8_wrong"),
        lambda: guesser.get("/join/wrong"),
        lambda: guesser.get("/metrics", authorization="Bearer c8_wrong"),
        lambda: guesser.post("/join/wrong", name="x"),
    )
    assert [guess().status for guess in guesses * 5] == [403, 404, 401, 404] * 5
    assert {(answer.status, answer.headers["retry-after"]) for answer in (guess() for guess in guesses)} == {
        (429, "60")
    }
    assert Visitor(url, x_forwarded_for="192.0.2.2").get("/join/wrong").status == 404
    assert guesser.sign_in(host.token("classmate")).user == "classmate"
    assert guesser.post(teacher.admin.invite().link, name="another classmate").status == 303
    stopped_clock[0] += 60
    assert guesses[0]().status == 403


def test_joining_and_signing_in_are_limited(host, teacher, monkeypatch, stopped_clock):
    low = limits.Limits()
    low.joins, low.wrong_names, low.sign_ins, low.new_tokens = (limits.Limit("of these", 2, 60) for _ in range(4))
    monkeypatch.setattr(app, "Limits", lambda: low)
    with web_site(host.arena, Listener("127.0.0.1", 0)) as url:
        link, token = teacher.admin.invite().link, host.token("restless")
        assert [Visitor(url).post(link, name="teacher").status for _ in range(3)] == [400, 400, 429]
        assert [Visitor(url).post(link, name=f"n{number}").status for number in range(3)] == [303, 303, 429]
        assert Visitor(url, x_forwarded_for="192.0.2.1").post(link, name="n2").status == 303
        person = Visitor(url)
        assert [person.post("/sign-in", token=token).status for _ in range(3)] == [303, 303, 429]
        assert [person.post("/me/tokens").status for _ in range(3)] == [200, 200, 429]


@pytest.mark.parametrize(("proxies", "last"), [((), 429), (("127.0.0.2/31",), 404)])
def test_only_a_named_proxy_is_believed(host, stopped_clock, proxies, last):
    with web_site(host.arena, Listener("127.0.0.1", 0), SiteSettings(proxies=proxies)) as url:
        proxy = Visitor(url, source="127.0.0.2")
        statuses = [proxy.get("/join/x", x_forwarded_for=f"198.51.100.1, 192.0.2.{n}").status for n in range(21)]
    assert statuses == [404] * 20 + [last]


def test_an_ipv6_machine_counts_once():
    limit = limits.Limit("tries", 1, 3600)
    for address in ("2001:db8::1", "2001:db8:0:1::1", "192.0.2.1", "::ffff:192.0.2.2"):
        limit.take(limits.network_of(address))
    for address in ("2001:db8::ffff:2", "::ffff:192.0.2.1"):
        with pytest.raises(HTTPException):
            limit.take(limits.network_of(address))


def test_every_answer_has_the_strict_policy(url, host, ann, monkeypatch):
    answers = [ann.get(path) for path in ("/", "/me", "/me/", "/admin", "/join/x", "/healthz", "/static/icon.svg")]
    answers.append(ann.get("/", host="elsewhere.example"))
    monkeypatch.setattr(host.arena.scopes, "listing", None)
    answers.append(ann.get("/"))
    assert answers[-1].status == 500
    for answer in answers:
        policy = dict(part.split(" ", 1) for part in answer.headers["content-security-policy"].split("; "))
        assert set(policy.values()) == {"'none'", "'self'"}
        assert {policy[name] for name in ("default-src", "frame-ancestors", "base-uri")} == {"'none'"}
        assert answer.headers["x-content-type-options"] == "nosniff"
    assert ann.get("/me/tokens").headers["cache-control"] == "no-store"
