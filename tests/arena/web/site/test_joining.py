"""From a link to a session."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from crazy8_arena.server.hosting import Listener
from crazy8_arena.store import invitations
from crazy8_arena.store.database import timestamp
from crazy8_arena.web.site import sessions
from crazy8_arena.web.site.server import web_site
from support.hosting import hosting
from support.visitors import Visitor


def state(teacher, invitation):
    return next((each.status, each.used) for each in teacher.admin.invitations() if each.id == invitation.id)


def test_whoever_opens_a_link_picks_a_name_and_is_an_entrant(url, teacher):
    invitation, zoe = teacher.admin.invite(), Visitor(url)
    assert 'name="name"' in zoe.get(invitation.link).text
    assert (zoe.user, state(teacher, invitation)) == (None, ("open", 0))
    before = [cookie.value for cookie in zoe.cookies]
    assert zoe.post(invitation.link, name="  Zoë   <b> ", admin="true").headers["location"] == "/me"
    assert (zoe.user, state(teacher, invitation)) == ("Zoë &lt;b&gt;", ("open", 1))
    assert [cookie.value for cookie in zoe.cookies] != before
    assert (zoe.get("/me").status, zoe.get("/admin").status) == (200, 403)
    assert "Zoë <b>" in [person.user for person in teacher.admin.people()]


def test_a_refused_name_uses_nothing_up(url, host, teacher):
    host.token("José")
    teacher.admin.set_team(["José"], "Reds")
    host.arena.store.bots.submit("entered", "tokenless", "files", False)
    invitation, person = teacher.admin.invite(uses=1), Visitor(url)
    for problem, names in {
        "is taken": ["TEACHER", "jose\N{COMBINING ACUTE ACCENT}", "reds", "Tokenless", "tea\u200dcher"],
        "is reserved": ["local", "Arena", "Admin", "12", "hidden-0123456789"],
        "printable characters": ["", " ", "x" * 81, "a\x1b[2J", "a\u202eb"],
    }.items():
        for name in names:
            answer = person.post(invitation.link, name=name)
            assert (answer.status, problem in answer.text) == (400, True), name
    assert (person.user, state(teacher, invitation)) == (None, ("open", 0))
    assert person.post(invitation.link, name="20271234").status == 303


@pytest.mark.parametrize("ending", ["used_up", "revoked", "expired"])
def test_a_link_ends_and_those_who_joined_stay(url, teacher, monkeypatch, ending):
    invitation = teacher.admin.invite(uses=1 if ending == "used_up" else None, expires=timedelta(hours=1))
    early, late = Visitor(url), Visitor(url)
    assert late.get(invitation.link).status == 200
    early.post(invitation.link, name=f"early {ending}")
    if ending == "revoked":
        teacher.admin.revoke_invitation(invitation.link)
    elif ending == "expired":
        monkeypatch.setattr(invitations, "timestamp", lambda: timestamp(datetime.now(UTC) + timedelta(minutes=61)))
    for answer in (late.get(invitation.link), late.post(invitation.link, name="late")):
        assert (answer.status, ending.replace("_", " ") in answer.text) == (403, True)
    assert (early.user, late.user, state(teacher, invitation)) == (f"early {ending}", None, (ending, 1))


@pytest.mark.parametrize(
    ("uses", "names", "admitted"), [(3, [f"racer {n}" for n in range(8)], 3), (8, ["twin"] * 8, 1)]
)
def test_people_who_join_at_once_share_no_use_and_no_name(url, teacher, uses, names, admitted):
    invitation = teacher.admin.invite(uses=uses)
    with ThreadPoolExecutor(8) as threads:
        statuses = list(threads.map(lambda name: Visitor(url).post(invitation.link, name=name).status, names))
    assert statuses.count(303) == state(teacher, invitation)[1] == admitted
    assert set(statuses) <= {303, 400, 403}


def test_a_personal_link_signs_in_its_person_once(url, teacher):
    (invitation,), ann = teacher.admin.invite_roster({"alee": {"Name": "Ann"}}, teams={"alee": "Blue"}), Visitor(url)
    assert "Welcome, alee" in ann.get(invitation.link).text
    ann.post(invitation.link, name="somebody else")
    assert ann.user == "alee"
    assert ann.get(invitation.link).headers["location"] == "/me"
    assert Visitor(url).post(invitation.link).status == 403


def test_a_personal_link_lets_someone_back_in_but_never_as_an_admin(url, teacher):
    again = Visitor(url)
    again.post(teacher.admin.invite("Teacher").link)
    assert (again.user, again.get("/admin").status) == ("teacher", 403)


def test_revoking_a_user_ends_their_sessions_and_their_links(url, teacher):
    link, gone = teacher.admin.invite("gone", uses=2).link, Visitor(url)
    gone.post(link)
    teacher.admin.revoke("gone")
    assert (gone.user, gone.post(link).status) == (None, 403)


def test_a_link_that_was_cut_short_says_so(url, teacher):
    answer = Visitor(url).get(teacher.admin.invite().link[:-1])
    assert (answer.status, "copied all of it" in answer.text) == (404, True)


def test_a_session_lasts_while_it_is_used(url, host, monkeypatch):
    person, now = Visitor(url).sign_in(host.token("regular")), sessions.time.time()
    for days, user in ((29, "regular"), (58, "regular"), (89, None)):
        monkeypatch.setattr(sessions, "time", type("Later", (), {"time": lambda days=days: now + days * 86_400}))
        assert person.user == user


def test_a_users_oldest_session_gives_way(url, host, monkeypatch):
    monkeypatch.setattr(sessions, "_SESSIONS_PER_USER", 2)
    other = Visitor(url).sign_in(host.token("bystander"))
    browsers = [Visitor(url).sign_in(host.token("many")) for _ in range(3)]
    assert [each.user for each in (other, *browsers)] == ["bystander", None, "many", "many"]


def test_sessions_and_links_survive_a_restart_and_are_stored_only_as_hashes(tmp_path):
    with hosting(tmp_path, None) as host, web_site(host.arena, Listener("127.0.0.1", 0)) as first:
        path = host.client("teacher", admin=True).admin.invite().link.removeprefix(first)
        stays, leaves = Visitor(first), Visitor(first)
        stays.post(path, name="stays")
        leaves.post(path, name="leaves")
        (kept,), (dropped,) = stays.cookies, leaves.cookies
        leaves.post("/sign-out")
    stored = b"".join(file.read_bytes() for file in (tmp_path / "arena-data").glob("arena.db*"))
    assert b"stays" in stored
    assert [secret for secret in (kept.value, path.removeprefix("/join/")) if secret.encode() in stored] == []
    with hosting(tmp_path, None) as host, web_site(host.arena, Listener("127.0.0.1", 0)) as second:
        assert Visitor(second, stays.cookies).user == "stays"
        assert Visitor(second, cookie=f"{dropped.name}={dropped.value}").user is None
        assert Visitor(second).post(path, name="later").status == 303


def test_a_double_click_on_join_is_sent_once(url, teacher, page):
    invitation = teacher.admin.invite(uses=1)
    page.goto(invitation.link)
    page.get_by_label("Your name").fill("hasty")
    stopped = page.evaluate("""() => {
        const stopped = [], button = document.querySelector("main button");
        addEventListener("submit", (event) => stopped.push(event.defaultPrevented));
        button.click();
        button.click();
        return stopped;
    }""")
    assert stopped == [False, True]
    page.wait_for_url(f"{url}/me")
    page.get_by_role("link", name="hasty").first.click()
    page.get_by_role("button", name="Make a token").click()
    assert page.locator("#token").inner_text().startswith("c8_")
