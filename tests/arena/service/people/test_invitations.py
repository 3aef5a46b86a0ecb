"""Making, listing and revoking links. Using one is tested with the web site."""

import csv
import re
from datetime import UTC, datetime, timedelta

import pytest

from crazy8_arena.cli.commands.invite import _read_expiry
from crazy8_arena.errors import BadInput
from crazy8_sdk import ArenaError
from support.cli import Cli
from support.hosting import refused

LINK = r"https://example\.org/course/join/[0-9a-f]{32}"


@pytest.fixture(autouse=True)
def _served(host):
    host.arena.invitations.lead_to("https://example.org/course")


def test_the_command_prints_only_the_link(host):
    cli = Cli(host.folder)
    link = cli("invite", "--uses", "3").stdout
    assert re.fullmatch(LINK + "\n", link)
    cli("invite", "revoke", link.strip())
    listed = cli.json("invite", "list")[-1]
    assert (listed["status"], listed["uses"], listed["used"], listed["link"]) == ("revoked", 3, 0, None)
    assert (datetime.fromisoformat(listed["expires"]) - datetime.now(UTC) + timedelta(hours=1)).days == 14


def test_a_roster_gives_each_person_a_link_beside_their_columns(host, teacher):
    cli = Cli(host.folder)
    host.token("broy")
    (host.folder / "class.csv").write_text("Login,Name,Team\nalee,=Ann,Red\nbroy,Bob,\n")
    done = cli("invite", "--roster", "class.csv", "--team-column", "Team", "--expires", "never")
    ann, bob = csv.DictReader(done.stdout.splitlines())
    assert (list(ann), ann["Name"], bob["user"]) == (["user", "link", "Name", "Team"], "'=Ann", "broy")
    assert "The arena knows broy already" in done.stderr
    found = host.arena.invitations.look_up(ann["link"].rpartition("/")[2])
    assert (found.user, found.uses, found.expires) == ("alee", 1, None)
    assert {person.user: person.team for person in teacher.admin.people()}["alee"] == "Red"
    assert [each.user for each in teacher.admin.invite_roster({"alee": {}, "cy": {}}, only_new=True)] == ["cy"]


def test_bad_requests_make_nothing(host, teacher):
    admin = teacher.admin
    before = admin.invitations(), admin.tokens()
    for problem, request in {
        "expired already": lambda: admin.invite("new", expires=timedelta(seconds=-1)),
        "cannot have 0 uses": lambda: admin.invite(uses=0),
        "printable": lambda: admin.invite(""),
        "is reserved": lambda: admin.invite_roster({"new": {}, "local": {}}),
        "lists nobody": lambda: admin.invite_roster({}),
        "no invitation has": lambda: admin.revoke_invitation(999),
    }.items():
        with pytest.raises(ArenaError, match=problem):
            request()
    host.arena.invitations.lead_to(None)
    with refused("INVALID_ARGUMENT", "with --web"):
        admin.invite()
    assert (admin.invitations(), admin.tokens()) == before


def test_when_a_link_expires():
    assert _read_expiry("Never") is None
    assert _read_expiry("2099-03-31T17:00Z") == datetime(2099, 3, 31, 17, tzinfo=UTC)
    assert timedelta(hours=25) < _read_expiry("1d 2h") - datetime.now(UTC) <= timedelta(hours=26)
    for text in ("", "30", "0s", "-1d", "soon", "9" * 20 + "d"):
        with pytest.raises(BadInput, match="--expires"):
            _read_expiry(text)
