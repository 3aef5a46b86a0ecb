"""While owners are hidden, nothing that a visitor or another entrant can read names them."""

import contextlib
import json
from types import SimpleNamespace

import pytest

from crazy8_arena.web.report.files import report_files
from crazy8_arena.web.report.source import ReportSource
from crazy8_arena.web.site.server import web_site
from crazy8_sdk import ArenaError
from support.cli import Cli
from support.hosting import ANY_PORT, hosting, refused
from support.web import cookie_for, fetch

SECRETS = ("quokka", "wombat", "numbat")


@pytest.fixture(scope="module")
def term(tmp_path_factory, sandbox):
    """One tournament from before owners were hidden, and one from after, with a round of the ladder for each bot."""
    with hosting(tmp_path_factory.mktemp("privacy")) as host:
        teacher, quokka, other = host.client("numbat", admin=True), host.client("quokka"), host.client("other")
        teacher.admin.set_team("quokka", "wombat")
        quokka.submit(host.bot("mine"))
        other.submit(host.bot("mine"))
        before = teacher.run(bots="all", deals=1).wait()
        assert "wombat" in str(other.tournament(before.id).ratings())
        assert teacher.admin.hide_owners() == 1
        after = teacher.run(bots="all", deals=1).wait()
        host.arena.pick_up_work()
        host.wait_for_rounds(2)
        yield SimpleNamespace(host=host, teacher=teacher, quokka=quokka, other=other, ids=(before.id, after.id))


def named(seen):
    return [secret for secret in SECRETS if secret in str(seen)]


def test_another_entrant_learns_no_name(term):
    other = term.other
    seen = [other.bots(True), other.tournaments(), other.tournaments(ladder=True), other.status(), other.info()]
    for ref in (*term.ids, "ladder"):
        tournament = other.tournament(ref)
        seen += [tournament.info, tournament.ratings(), other.game(tournament.games()[0].game)]
    seen += [*other.tournament(term.ids[0]).watch(), *other.tournament("ladder").records()]
    for deed in (
        lambda: other.withdraw(":mine"),
        lambda: other.logs(":mine"),
        lambda: other.check(":mine"),
        lambda: other.download(":mine", term.host.folder / "x.zip"),
        lambda: term.host.client("third").submit(term.host.bot("mine"), "mine"),
        lambda: other.status("quokk"),
    ):
        with pytest.raises(ArenaError) as refusal:
            deed()
        seen.append(str(refusal.value))
    assert not named(seen)
    assert "other" in {row.owner for row in other.tournament("ladder").ratings()}
    assert named(term.quokka.bots()) == named(term.teacher.bots()) == ["wombat"]


def test_exports_have_pseudonyms_and_verify(term, tmp_path):
    before, after = term.ids
    with refused("PERMISSION_DENIED", "began before owners were hidden"):
        list(term.other.tournament(before).records())
    assert named(list(term.teacher.tournament(before).records())) == ["wombat"]
    theirs, published = (list(client.tournament(after).records()) for client in (term.other, term.teacher))
    assert theirs == published and not named(published)
    (tmp_path / "final.jsonl").write_text("".join(json.dumps(game) + "\n" for game in published))
    with contextlib.closing(Cli(tmp_path)) as cli:
        cli("verify", "final.jsonl", "--plan-hash", term.other.tournament(after).info.plan_hash)


def test_the_site_and_an_admins_report_name_nobody(term):
    paths = ["/", "/tournaments/ladder/rounds", *(f"/games/{ref}-g0" for ref in term.ids)]
    for ref in (*term.ids, "ladder"):
        paths += [f"/tournaments/{ref}{page}" for page in ("", "/ratings.csv", "/bots/mine", "/games", "/progress")]
        assert not named(list(report_files(ReportSource(term.teacher, ref, 2))))
    with web_site(term.host.arena, ANY_PORT) as url:
        answers = [fetch(url, path) for path in paths]
        assert {answer.status for answer in answers} == {200} and not named(answers)
        cookie = cookie_for(url, term.host.token("tutor", admin=True))
        assert named(fetch(url, f"/tournaments/{term.ids[1]}", cookie=cookie)) == ["wombat"]
