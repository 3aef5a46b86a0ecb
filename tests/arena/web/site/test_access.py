"""What visitors and owners may see."""

import re
import time

import pytest

from crazy8_arena.server.hosting import Listener
from crazy8_arena.web.site import sessions
from crazy8_arena.web.site.server import web_site
from support.web import cookie_for, fetch, games_in

SUFFIXES = ("", "/games", "/progress", "/ratings.csv", "/head-to-head.csv", "/variants", "/bots/bobs")


def token(site, user, admin=False):
    return site.store.tokens.create([user], admin)[0]


def signed_in(site, user, admin=False):
    return cookie_for(site.url, token(site, user, admin).token)


def test_an_unfinished_tournament_shows_no_card_and_no_seed_even_to_an_admin(site):
    paused = site.ids["paused"]
    assert site.client.game(f"{paused}-g0")["rounds"], "it is not sealed, so its owner's client can read it"
    for cookie in ("", signed_in(site, "root", admin=True)):
        assert fetch(site.url, f"/games/{paused}-g0", cookie=cookie).status == 403
        for suffix in SUFFIXES:
            answer = fetch(site.url, f"/tournaments/{paused}{suffix}", cookie=cookie)
            assert answer.status == 200
            assert "unspoken" not in answer.text
            assert f"{paused}-g" not in answer.text
    assert "cup-seed" in fetch(site.url, "/tournaments/t1").text


def test_the_ladder_shows_only_games_of_rounds_that_have_ended(site):
    playing, ended, _ = (info.id for info in site.client.tournaments(ladder=True))
    assert games_in(fetch(site.url, "/tournaments/ladder/games").text)[0] == f"{ended}-g0"
    assert fetch(site.url, f"/games/{ended}-g0").status == 200
    assert fetch(site.url, f"/games/{playing}-g0").status == 403


def test_why_a_tournament_stopped_is_only_for_who_controls_it(site):
    path = f"/tournaments/{site.ids['paused']}"
    assert "reason-secret" not in fetch(site.url, path, cookie=signed_in(site, "alice")).text
    assert "reason-secret" in fetch(site.url, path, cookie=signed_in(site, "root", admin=True)).text


def test_a_private_tournament_does_not_exist_for_others(site):
    private = site.ids["private"]
    paths = [f"/games/{private}-g0", "/tournaments/hush-hush", *(f"/tournaments/{private}{end}" for end in SUFFIXES)]
    mentions = ["/", "/tournaments/hush-hus", f"/tournaments/{site.ids['owners']}/bots/bobs"]
    for cookie, allowed in (("", False), (signed_in(site, "carol"), False), (signed_in(site, "alice"), True)):
        assert {fetch(site.url, path, cookie=cookie).status for path in paths} == {200 if allowed else 404}
        assert {"hush-hush" in fetch(site.url, path, cookie=cookie).text for path in mentions} == {allowed}


def test_notes_and_tracebacks_are_hidden_from_all_but_their_owner(site):
    game = site.client.tournament("t1").games(bot="chatty", faults=True)[0].game
    paths = [f"/games/{game}", "/tournaments/t1/bots/chatty", "/tournaments/t1/games?faults=1"]
    for cookie in ("", signed_in(site, "alice")):
        assert not any("-secret" in fetch(site.url, path, cookie=cookie).text for path in paths)
    cookie = signed_in(site, "root", admin=True)
    assert all("raised-secret" in fetch(site.url, path, cookie=cookie).text for path in paths[:2])


def test_an_entrant_sees_the_traceback_of_their_own_seat_only(site):
    owners, cookie = site.ids["owners"], signed_in(site, "alice")
    both = next(game for game in site.client.tournament(owners).games(faults=True) if len(game.faults) == 2)
    assert fetch(site.url, f"/games/{both.game}", cookie=cookie).text.count("StoredError") == 1
    assert "StoredError" not in fetch(site.url, f"/tournaments/{owners}/bots/bobs", cookie=cookie).text


@pytest.mark.parametrize("ending", ["revoked", "signed out", "expired"])
def test_a_session_ends(site, monkeypatch, ending):
    made, path = token(site, "alice"), f"/tournaments/{site.ids['private']}"
    cookie = cookie_for(site.url, made.token)
    assert fetch(site.url, path, cookie=cookie).status == 200
    if ending == "revoked":
        site.store.tokens.revoke([made.id])
    elif ending == "signed out":
        fetch(site.url, "/sign-out", {}, cookie=cookie)
    else:
        later = time.time() + sessions.SESSION_SECONDS + 1
        monkeypatch.setattr(sessions, "time", type("Later", (), {"time": lambda: later}))
    assert fetch(site.url, path, cookie=cookie).status == 404


def test_the_cookie_is_guarded_and_is_not_the_token(site):
    secret = token(site, "alice").token
    plain = fetch(site.url, "/sign-in", {"token": f" {secret}\n"}).headers["set-cookie"]
    assert secret not in plain
    assert {"HttpOnly", "SameSite=lax"} <= set(plain.split("; "))
    proxied = fetch(site.url, "/sign-in", {"token": secret}, origin="https://localhost", sec_fetch_site="same-origin")
    assert "Secure" in proxied.headers["set-cookie"].split("; ")


def test_bad_sign_ins_set_no_cookie(site):
    good = {"token": token(site, "alice").token}
    for form, headers, status in (
        ({"token": "c8_wrong"}, {}, 403),
        ({"token": ""}, {}, 403),
        ({"token": "x" * 10_000}, {}, 400),
        (good, {"origin": "http://elsewhere.example"}, 403),
        (good, {"sec_fetch_site": "same-site"}, 403),
    ):
        answer = fetch(site.url, "/sign-in", form, **headers)
        assert (answer.status, answer.headers["set-cookie"]) == (status, None)


def test_signing_in_and_out_behind_a_proxy_that_rewrites_the_host(site):
    def form_of(page):
        return {"token": secret, "proof": re.search(r'name="proof" value="(\w+)"', page.text)[1]}

    def cookie_of(answer):
        return answer.headers["set-cookie"].partition(";")[0]

    def post(path, form, cookie="", **headers):
        return fetch(site.url, path, form, origin="http://arena.example", cookie=cookie, **headers)

    secret = token(site, "alice").token
    mine, forgers = fetch(site.url, "/sign-in"), fetch(site.url, "/sign-in")
    assert post("/sign-in", form_of(forgers), cookie_of(mine)).status == 403
    assert post("/sign-in", form_of(forgers)).status == 403
    assert post("/sign-in", {"token": secret, "proof": "é"}, cookie_of(mine)).status == 403
    assert post("/sign-in", {"token": secret}).status == 403
    assert post("/sign-in", form_of(mine), cookie_of(mine), sec_fetch_site="cross-site").status == 403
    assert post("/sign-in", {"token": secret}, x_forwarded_host="arena.example").status == 303

    session = cookie_of(post("/sign-in", form_of(mine), cookie_of(mine)))
    assert "Sign out" not in fetch(site.url, "/", cookie=cookie_of(mine)).text
    assert post("/sign-out", form_of(mine), session).status == 403
    assert post("/sign-out", form_of(fetch(site.url, "/", cookie=session)), session).status == 303
    assert "Sign out" not in fetch(site.url, "/", cookie=session).text


def test_long_queries_are_refused_plainly(site):
    accents = "a" + "%CC%81" * 4000 + "%CC%96" * 4000
    for path in (f"/tournaments/{accents}", f"/variants/{accents}", f"/tournaments/t1/games?bot={accents}"):
        assert fetch(site.url, path).status in (400, 404)
    for path in ("/?page=", "/tournaments/t1/games?deal=", "/games/t1-g", "/tournaments/t", "/tournaments/t1/bots/a@"):
        assert fetch(site.url, path + "9" * 5000).status in (400, 404)


def test_signing_in_returns_only_to_this_site(site):
    secret = token(site, "alice").token

    def after(target):
        return fetch(site.url, "/sign-in", {"token": secret, "next": target}).headers["location"]

    assert after("/tournaments/t1?players=2") == "/tournaments/t1?players=2"
    assert {after(target) for target in ("//x.example", "/\\x.example", "https://x.example", "/\t/x.example")} == {"/"}


def test_a_site_on_the_loopback_answers_only_to_local_names(site):
    for host in ("localhost", "localhost:80", "127.0.0.1:1", "[::1]", "[::1]:8000", "arena.localhost"):
        assert fetch(site.url, "/", host=host).status == 200
    for host in ("rebound.example", "localhost.example:80", "127.0.0.1.example", ""):
        assert fetch(site.url, "/", host=host).status == 421
    with web_site(site.arena, Listener("127.0.0.1", 0, insecure=True)) as behind_a_proxy:
        assert fetch(behind_a_proxy, "/", host="arena.example").status == 200
