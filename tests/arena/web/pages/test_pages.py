"""The live site, over HTTP."""

import contextlib
import csv
import http.client
import io
import re
import socket
import ssl
from urllib.parse import urlencode

import pytest

from crazy8_arena import ratings
from crazy8_arena.cluster import certificates
from crazy8_arena.compare.wording import conclusion
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.server.hosting import Listener
from crazy8_arena.store.ladder import LadderRecord
from crazy8_arena.web.report.files import report_files
from crazy8_arena.web.report.source import ReportSource
from crazy8_arena.web.site.server import web_site
from crazy8_sdk.game.describe import describe
from crazy8_sdk.game.rules import Rules
from support.cli import wait_until
from support.stored_games import stored_tournament, versions_of
from support.web import addresses_in, fetch, games_in


def test_every_kind_of_link_leads_to_a_page_on_this_host(site):
    waiting, seen = ["/"], set()
    while waiting:
        path = waiting.pop()
        # One of each kind: of games, bots, variants and filters there are too many to visit.
        kind = re.sub(r"(?<=-g)\d+|(?<==)[^&]*|(?<=/bots/)[^%]*$|(?<=/variants/)[^%]*$", "", path)
        if kind not in seen:
            seen.add(kind)
            answer = fetch(site.url, path)
            assert answer.status == 200, path
            links = addresses_in(answer.text) if "html" in answer.headers["content-type"] else set()
            assert all(re.match("/(?!/)", link) for link in links), path
            waiting += sorted(links - {"/sign-out"})
    assert len(seen) > 100


def test_pruned_games_are_listed_but_not_linked(old_ladder):
    for page in ("ladder/games", "ladder/bots/a", "t1/games", "t1/bots/a"):
        text = fetch(old_ladder.url, f"/tournaments/{page}").text
        assert "t1-g" in text, page
        assert "/games/t1-g" not in text, page
        assert ("/games/t4-g" in text) == page.startswith("ladder"), page


def test_a_comparison_shows_its_verdict_on_the_site_and_in_a_report(bare_site):
    result = bare_site.client.compare("greedy", "random", max_deals=50, seed="s").wait().comparison()
    report = dict(report_files(ReportSource(bare_site.client, None, 0)))
    for text in (fetch(bare_site.url, "/tournaments/t1").text, report["index.html"]):
        assert conclusion(result).partition(": ")[2] in text
        assert "{:+.2f} to {:+.2f}".format(*result.interval) in text


def test_standings_show_the_ratings_of_the_chosen_division(site):
    for variant in ("", "mau-mau"):
        text = fetch(site.url, f"/tournaments/t1?variant={variant}&players=2").text
        rows = site.client.tournament("t1").ratings(variant)
        shown = re.findall(r"<b>([\d.]+)</b><small>([\d.]+).([\d.]+)</small>", text)
        assert shown == [(f"{row.mu:.2f}", f"{row.mu_low:.2f}", f"{row.mu_high:.2f}") for row in rows]
        for duel in site.client.tournament("t1").head_to_head(variant):
            assert f"{duel.bot} against {duel.opponent}: {duel.score:.1%} of {duel.games} games" in text


def test_csv_holds_the_table_and_no_formula(site):
    answer = fetch(site.url, f"/tournaments/{site.ids['owners']}/ratings.csv")
    rows = list(csv.DictReader(io.StringIO(answer.text.removeprefix("\ufeff"))))
    assert [float(row["mu"]) for row in rows] == [
        row.mu for row in site.client.tournament(site.ids["owners"]).ratings()
    ]
    assert {row["owner"] for row in rows} == {"alice", "'=1+1"}
    assert len(fetch(site.url, "/tournaments/t1/head-to-head.csv").text.splitlines()) == 1 + 6


@pytest.mark.parametrize(
    "wanted", [{}, {"bot": "SAVER", "result": "win"}, {"variant": "mau-mau", "players": 2}, {"faults": 1}, {"deal": 0}]
)
def test_pages_of_games_add_up_to_the_filter(site, wanted):
    listed, path = [], f"/tournaments/t1/games?{urlencode(wanted)}"
    while path:
        text = fetch(site.url, path).text
        listed += games_in(text)
        following = re.search(r'rel="next" href="([^"]*)"', text)
        path = following and following[1].replace("&amp;", "&")
    assert listed
    assert listed == [game.game for game in site.client.tournament("t1").games(**wanted)]


def test_a_bot_page_rates_retired_versions_on_the_same_scale(site):
    (active,) = [row for row in site.client.tournament("ladder").ratings() if row.bot == "climber"]
    versions = fetch(site.url, "/tournaments/ladder/bots/climber").text.partition('id="versions"')[2]
    newest, oldest = re.findall(r"<b>([\d.]+)</b>", versions)
    assert (active.version, newest) == (2, f"{active.mu:.2f}")
    retired = fetch(site.url, "/tournaments/ladder/bots/climber@1").text
    assert '<span class="badge">retired</span>' in retired
    assert f"<dd><b>{oldest}</b>" in retired


def test_a_bot_page_links_its_faults_to_their_moves(site):
    (fault,) = site.client.tournament("t1").games(bot="chatty", faults=True, limit=1)[0].faults
    assert f'href="/games/{fault.game}#move={fault.move}"' in fetch(site.url, "/tournaments/t1/bots/chatty").text


def test_a_variant_page_tells_the_rules_that_were_played(site):
    text = fetch(site.url, f"/tournaments/{site.ids['owners']}/variants/house%3Adraw%3Done").text
    assert "You draw one card, and that ends your turn." in text
    assert text.partition('class="rules"')[2].partition("</ol>")[0].count("<li>") == len(describe(Rules(draw="one")))


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/nowhere", 404, "no page at this address"),
        ("/docs", 404, "no page"),
        ("/openapi.json", 404, "no page"),
        ("/static/nothing.css", 404, "no page"),
        ("/tournaments/t99", 404, "t99"),
        ("/tournaments/t1?variant=clasic", 404, "classic"),
        ("/tournaments/t1?players=5", 404, "no tables of 5"),
        ("/tournaments/t1?players=two", 400, "whole number"),
        ("/tournaments/t1/bots/savr", 404, "saver"),
        ("/tournaments/t1/bots/saver@x", 400, "version number"),
        ("/tournaments/t1/variants/whot", 404, "whot"),
        ("/tournaments/t1/games?page=0", 400, "whole number"),
        ("/tournaments/t1/games?page=999999999", 404, "the last is 10"),
        ("/tournaments/t1/games?deal=99999999999999999999", 400, "whole number"),
        ("/tournaments/t1/games?deal=999", 200, "None matches"),
        ("/tournaments/t1/games?result=win", 400, "Choose a bot"),
        ("/tournaments/t1/games?bot=%3Cscript%3E", 404, "&lt;script&gt;"),
        ("/tournaments/t1/games?bot=%ff%00", 404, "bot"),
        ("/tournaments/t1/other.csv", 404, "other"),
        ("/games/t1-g999999", 404, "no stored game"),
        ("/games/x", 400, "not a game"),
        ("/games/{pruned}-g0", 404, "pruned"),
        ("/tournaments/{pruned}/games", 200, "no replays"),
        ("/tournaments/{cancelled}", 200, "cancelled after 0 of 4 games"),
        ("/tournaments/{cancelled}/bots/bobs", 200, "No rated games"),
        ("/tournaments/{paused}", 200, "Stopped for now"),
        ("/?page=7", 404, "no page 7"),
    ],
)
def test_odd_requests_get_a_page_that_names_the_cause(site, path, status, words):
    answer = fetch(site.url, path.format(**site.ids))
    assert (answer.status, answer.headers["content-type"]) == (status, "text/html; charset=utf-8")
    assert words in answer.text
    assert answer.headers["content-security-policy"].startswith("default-src 'none'")


def test_an_empty_arena_says_how_to_begin(bare_site):
    assert "arena demo" in fetch(bare_site.url, "/").text
    assert "no ladder" in fetch(bare_site.url, "/tournaments/ladder").text


def test_a_fit_that_fails_is_told_and_not_tried_again(bare_site, monkeypatch):
    tries = []

    def fail(*_, **__):
        tries.append(1)
        raise ratings.RatingError("no luck")

    monkeypatch.setattr(ratings, "rate", fail)
    stored_tournament(bare_site.store, versions_of(bare_site.store, "ab"))
    wait_until(lambda: "could not be fitted" in fetch(bare_site.url, "/tournaments/t1").text, "the notice")
    assert "could not be fitted" in fetch(bare_site.url, "/tournaments/t1").text
    assert len(tries) == 1


def test_a_taken_port_is_named_and_a_closed_site_frees_its_own(site):
    with web_site(site.arena, Listener("127.0.0.1", 0)) as url:
        port = int(url.rpartition(":")[2])
        with pytest.raises(ArenaFailure, match=f"cannot listen on 127.0.0.1:{port}"):
            web_site(site.arena, Listener("127.0.0.1", port)).__enter__()
    socket.create_server(("127.0.0.1", port)).close()


def test_the_site_uses_the_servers_certificate(site, tmp_path):
    certificates.create(tmp_path, days=1)
    pem, key = tmp_path / certificates.CERTIFICATE, tmp_path / certificates.KEY
    trusting = ssl.create_default_context(cafile=pem)
    trusting.check_hostname = False
    with web_site(site.arena, Listener("127.0.0.1", 0, pem, key)) as url:
        scheme, _, address = url.partition("://")
        with contextlib.closing(http.client.HTTPSConnection(address, context=trusting)) as connection:
            connection.request("POST", "/sign-in", f"token={site.store.tokens.create(['alice'], False)[0].token}")
            assert scheme == "https"
            assert "Secure" in connection.getresponse().headers["set-cookie"].split("; ")


def test_a_paused_ladder_shows_where_a_new_versions_predecessor_stands(bare_site):
    store = bare_site.store
    record = LadderRecord("Term", [bot.id for bot in versions_of(store, "ab")], {"classic": Rules().to_dict()}, [2])
    store.ladder.save(record)
    store.bots.submit("ace", "ann", "old", True)
    stored_tournament(store, store.ladder.field(record), deals=30, gauntlet=(2,), kind="ladder", faulty=(0, 1))
    store.bots.submit("ace", "ann", "new", True), store.bots.submit("fresh", "bob", "first", True)
    bare_site.client.admin.pause_ladder()
    bare_site.client.tournament("ladder").ratings()
    standings, home = (fetch(bare_site.url, path).text for path in ("/tournaments/ladder", "/"))
    assert "has paused the ladder" in standings
    for page in (standings, home):
        assert re.findall(r'<span class="place[^>]*>([^<]*)', page) == ["(1)", "1", "2"]


def test_a_bots_page_shows_the_time_that_it_used(site):
    page = fetch(site.url, "/tournaments/t1/bots/saver").text
    assert "Lowest reserve" in page and f"{site.client.logs('saver', 't1').time.choices:,} choices" in page
