"""The organiser's pages, and what monitors read."""

import re
from datetime import UTC, datetime

import pytest
from prometheus_client.parser import text_string_to_metric_families

from support.hosting import SMALL_LADDER, hosting
from support.visitors import Visitor


@pytest.fixture(scope="module")
def host(tmp_path_factory, sandbox):
    """Its ladder wants to play, but has not begun."""
    with hosting(tmp_path_factory.mktemp("admin"), SMALL_LADDER) as host:
        host.client("ann").submit(host.bot("anns"))
        yield host


@pytest.fixture(scope="module")
def admin(url, host):
    return Visitor(url).sign_in(host.token("teacher", admin=True))


def words(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def metrics(admin):
    families = text_string_to_metric_families(admin.get("/metrics").text)
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


def test_only_admins_get_in(url, host, admin):
    entrant = Visitor(url).sign_in(host.token("ann"))
    for path in ("/admin", "/admin/queue"):
        assert Visitor(url).get(path).headers["location"].startswith("/sign-in?next=")
        assert (entrant.get(path).status, admin.get(path).status) == (403, 200)
    assert ['href="/admin"' in each.get("/").text for each in (entrant, admin)] == [False, True]


def test_the_class_list(url, host, teacher, admin):
    roster = {"<b>bob": {"Email": "<i>bob@example.org"}, "cy": {}, "dee": {}}
    links = [each.link for each in teacher.admin.invite_roster(roster, teams={"cy": "Reds"})]
    Visitor(url).post(links[1])
    teacher.admin.revoke("dee")
    teacher.admin.set_deadline(datetime(2099, 1, 1, tzinfo=UTC))
    teacher.admin.extend("Reds", datetime(2099, 2, 1, tzinfo=UTC))
    teacher.admin.revoke_invitation(teacher.admin.invite(uses=7).id)
    links.append(teacher.admin.invite(uses=30).link)
    host.client("cy").submit(host.bot("broken", top="raise ValueError('<u>oops')"), raise_on_rejection=False)
    page = admin.get("/admin").text
    ann, bob, cy, dee = map(words, re.findall(r'<th scope="row">.*?</tr>', page, re.DOTALL))
    assert ann.startswith("ann on time anns@1")
    assert bob == "&lt;b&gt;bob &lt;i&gt;bob@example.org missing Has not used their link"
    assert re.fullmatch(r"cy Reds missing Extension to .* Rejected .*&lt;u&gt;oops.*", cy)
    assert dee == "dee missing Revoked"
    assert re.findall(r"\d+ of \d+ joined", page) == ["0 of 30 joined"]
    assert not any(link.rpartition("/")[2] in page for link in links)


def test_the_queue_and_the_metrics_follow_the_ladder(host, teacher, admin):
    teacher.admin.pause_ladder()
    page, before = words(admin.get("/admin/queue").text), metrics(admin)
    assert re.search("Workers 2 on this machine · sandbox Ladder Paused .* Waiting 1 .* anns@1 ann", page)
    gauges = ("workers", "runner_up", "active_bots", "ladder_paused", "ladder_waiting", "ladder_games_total")
    assert [before[f"arena_{name}",] for name in gauges] == [2, 1, 1, 1, 1, 0]
    assert before["arena_disk_free_bytes",] > 0
    teacher.admin.resume_ladder()
    host.arena.pick_up_work()
    host.wait_for_rounds(1)
    assert [metrics(admin)[f"arena_{name}",] for name in gauges] == [2, 1, 1, 0, 0, 12]


def test_a_running_tournament_is_listed(host, teacher, admin):
    slow = host.bot("slow", "time.sleep(0.1)\nreturn view.legal[0]")
    tournament = teacher.run(bots=[slow, "random"], deals=500, name="Long cup")
    assert "Long cup" in admin.get("/admin/queue").text
    assert sum(metrics(admin)["arena_tournaments", status] for status in ("queued", "running")) == 1
    tournament.cancel()


def test_the_metrics_take_an_admins_token(url, host):
    def ask(token):
        return Visitor(url).get("/metrics", authorization=token and f"Bearer {token}")

    tokens = ("", "c8_wrong", host.token("ann"), host.token("monitor", admin=True))
    assert [ask(token).status for token in tokens] == [401, 401, 403, 200]
    assert ask("").headers["www-authenticate"] == "Bearer"
    assert Visitor(url).get("/me", authorization=f"Bearer {tokens[-1]}").status == 303


def test_requests_are_counted_by_route_and_never_by_address(admin):
    before = metrics(admin)
    for path in ("/join/a-secret", "/join/a-secret", "/a-secret", "/me/check"):
        admin.get(path)
    grown = {
        key[1:]: n - before.get(key, 0) for key, n in metrics(admin).items() if key[0] == "arena_web_requests_total"
    }
    assert (grown["/join/{code}", "404"], grown["other", "404"], grown["/me/check", "303"]) == (2, 1, 1)
    assert "a-secret" not in admin.get("/metrics").text


def test_health_needs_no_token_and_fails_with_the_store(url, host, monkeypatch):
    assert (Visitor(url).get("/healthz").text, Visitor(url).send("HEAD", "/healthz").status) == ("ok\n", 200)
    monkeypatch.setattr(host.arena.store.database, "rows", None)
    assert Visitor(url).get("/healthz").status == 500
