"""Teams, rosters, extensions, and names that are taken."""

from datetime import UTC, datetime, timedelta

import pytest

from crazy8_arena.service.options import Quotas
from crazy8_sdk import Client
from support.bots import write_bot
from support.hosting import hosting, refused
from support.zips import zip_contents

pytestmark = pytest.mark.usefixtures("sandbox")

PAST, SOON, LATER = (datetime.now(UTC).replace(microsecond=0) + timedelta(days) for days in (-1, 1, 2))


def own(client):
    return [(bot.bot, bot.version, bot.status) for bot in client.status().bots]


def test_a_team_shares_bots_and_quotas_but_not_tokens(tmp_path):
    with hosting(tmp_path, quotas=Quotas(uploads_per_hour=2, private_games_per_day=10)) as host:
        admin = host.client("teacher", admin=True).admin
        made = admin.enrol({"ann": {}, "bob": {}, "cy": {}}, teams={"ann": "Red", "bob": "RED", "cy": ""})
        assert [token.team for token in made] == ["Red", "Red", None]
        ann, bob, cy = (Client(host.address, token.token) for token in made)
        with ann, bob, cy:
            assert ann.submit(host.bot("red")).owner == "Red"
            assert bob.submit(host.bot("red", "return view.legal[-1]")).version == 2
            with refused("RESOURCE_EXHAUSTED", "2 uploads"):
                ann.submit(host.bot("red"))
            trial = ann.run(bots=["red", "random"], deals=3).wait()
            assert [each.id for each in bob.tournaments()] == [trial.id] and not cy.tournaments()
            assert bob.logs("red").tournament == trial.id
            left = [client.status().left["private_games_per_day"] for client in (ann, bob, cy)]
            assert (left, bob.status().members) == ([4, 4, 10], ("ann", "bob"))
            admin.revoke("ann")
            bob.withdraw("red")
            admin.set_team("bob", None)
            with refused("PERMISSION_DENIED"):
                bob.download("red", tmp_path / "red.zip")


def test_bots_follow_people_into_and_out_of_teams(host, teacher):
    move = teacher.admin.set_team
    di, ed = host.client("di"), host.client("ed")
    di.submit(host.bot("dove"))
    ed.submit(host.bot("eel"))
    assert move(["di", "ED"], "Blue") == [
        "di is in the team Blue.",
        "dove now belongs to Blue.",
        "ed is in the team Blue.",
        "eel now belongs to Blue, and is out of play, since Blue has dove.",
    ]
    assert own(di) == own(ed) == [("dove", 2, "active")]
    ed.check("dove")

    assert "eel now belongs to ed, and is in play again." in move("ed", None)
    assert (own(di), own(ed)) == ([("dove", 2, "active")], [("eel", 3, "active")])

    move("ed", "Blue")
    assert "eel is in play again for Blue." in move("di", None)
    move("di", "Blue")
    assert di.submit(host.bot("dove", "return view.legal[-1]")).replaced == ("eel",)
    move("di", None)
    assert (own(di), own(ed)) == ([], [("dove", 5, "active")]), "what the team submitted stays with it"

    teacher.admin.extend("Blue", LATER)
    move("ed", "Navy")
    assert {bot.owner for bot in ed.bots() if bot.bot in ("dove", "eel")} == {"Navy"}, "the last member takes all"
    assert host.arena.store.people.extension("Navy")
    teacher.admin.disqualify("dove")
    with refused("PERMISSION_DENIED", "disqualified"):
        teacher.run(bots=["dove@1", "random"], deals=1)


def test_renaming_a_team_keeps_its_bot_in_play(host, teacher):
    move, uma, val = teacher.admin.set_team, host.client("uma"), host.client("val")
    uma.submit(host.bot("umas"))
    val.submit(host.bot("vals"))
    move(["uma", "val"], "Teal")
    move(["val", "uma"], "Cyan")
    assert own(uma) == [("umas", 3, "active")], "though the newest is out of play"
    uma.submit(host.bot("joint"))
    move(["uma", "val"], "Aqua")
    assert own(uma) == own(val) == [("joint", 2, "active")]


def test_a_disqualified_bot_takes_no_place_from_its_new_team(host, teacher):
    wes, xia = host.client("wes"), host.client("xia")
    wes.submit(host.bot("wren"))
    xia.submit(host.bot("cheat"))
    teacher.admin.disqualify("cheat")
    teacher.admin.set_team(["wes", "xia"], "Lime")
    assert host.arena.store.bots.keep_newest_active("Lime", 1) == [], "as at the next start"
    teacher.admin.disqualify("cheat", undo=True)
    assert own(wes) == [("wren", 2, "active")]


def test_a_roster_undoes_no_removal_and_names_whom_it_moves(teacher, caplog):
    admin, roster = teacher.admin, {"yan": {}, "zoe": {}}
    admin.enrol(roster, teams={"yan": "Plum"})
    assert not caplog.messages
    admin.set_team("yan", "Sage"), admin.set_team("yan", None)
    admin.enrol(roster, teams=dict.fromkeys(roster, "plum"), only_new=True)
    assert [person.team for person in admin.people() if person.user in roster] == [None, "Plum"]
    assert "yan stays in no team" in caplog.text and "zoe joins the team plum" in caplog.text


def test_a_roster_is_taken_whole_or_not_at_all(host, teacher, caplog):
    admin = teacher.admin
    admin.enrol({"fay": {"Name": "Fay F", "Id": "007"}, "gus": {}, "hal": {}}, teams={"fay": "Green"})
    admin.revoke("hal")
    for roster, teams, cause in (
        ({"ida": {}, "jo": {}}, {"ida": "JO"}, "jo is a user"),
        ({"ida": {}, "green": {}}, {}, "green is a team"),
        ({"ida": {}}, {"ida": "arena"}, "reserved"),
    ):
        with refused("INVALID_ARGUMENT", cause):
            admin.enrol(roster, teams=teams)
    with refused("NOT_FOUND", "nobody"):
        admin.set_team(["gus", "nobody"], "Green")
    roster = {name: {"Name": name.title(), "Id": "1"} for name in ("FAY", "gus", "hal", "ida")}
    (token,) = admin.enrol(roster, teams=dict.fromkeys(roster, "Pink"), only_new=True)
    assert token.user == "ida"
    assert "fay stays in Green" in caplog.text and "revoked: hal" in caplog.text
    people = {person.user: person for person in admin.people()}
    assert [people[name].team for name in ("fay", "gus", "ida")] == ["Green", "Pink", "Pink"]
    assert list(people["fay"].details.items()) == [("Name", "Fay"), ("Id", "1")]
    assert people["hal"].revoked and not {"teacher", "jo"} & people.keys()


def test_extensions_open_submissions_and_clear_the_late_mark(host, teacher, cli, request):
    admin, kim, lee, mo = teacher.admin, host.client("kim"), host.client("lee"), host.client("mo")
    request.addfinalizer(lambda: admin.set_deadline(None))
    admin.set_team(["kim", "lee"], "Gold")

    def status(user):
        return next(person.status for person in admin.people() if person.user == user)

    assert not mo.submit(host.bot("moth")).late
    admin.set_deadline(PAST)
    assert status("mo") == "late"
    assert [bot.late for client in (mo, kim) for bot in client.bots() if bot.bot == "moth"] == [True, False]
    with refused("PERMISSION_DENIED", "submissions closed"):
        lee.submit(host.bot("gold"))
    assert "submissions closed" in kim.status().problem
    assert teacher.submit(host.bot("gold"), owner="gold").late
    assert (status("kim"), kim.status().problem) == ("late", None)

    assert admin.extend("kim", SOON).owner == "Gold"
    assert datetime.fromisoformat(lee.info().deadline) == SOON and lee.status().extended
    assert (status("lee"), status("mo"), lee.info().closed) == ("on_time", "late", None)
    admin.set_deadline(LATER)
    assert datetime.fromisoformat(lee.info().deadline) == LATER, "an extension never shortens"
    admin.set_deadline(PAST)
    admin.extend("kim", None)
    assert status("lee") == "late"

    admin.extend("kim", SOON)
    as_teacher = {"ARENA_SERVER": host.address, "ARENA_TOKEN": host.token("tutor", True)}
    assert "arena deadline none --user Gold" in cli("deadline", "none", "--user", "lee", **as_teacher).stderr
    assert status("lee") == "on_time"
    admin.extend("Gold", None)
    assert status("lee") == "late"
    for slip in ("0227-04-07", "0999-01-01T12:00Z"):
        assert "is not a time" in cli("deadline", slip, code=2, **as_teacher).stderr


def test_a_taken_name_is_numbered_and_then_means_ones_own_bot(host, teacher):
    nan, oz = host.client("nan"), host.client("oz")
    nan.submit(host.bot("mine", top="print('by nan')"))
    file = host.bot("mine", top="print('by oz')")
    with refused("PERMISSION_DENIED", "belongs to nan"):
        oz.submit(file, "mine")
    first, again = oz.submit(file), oz.submit(host.bot("mine", top="print('by oz again')"))
    assert [(s.bot, s.version, s.wanted_name) for s in (first, again)] == [("mine-2", 1, "mine"), ("mine-2", 2, "mine")]
    host.client("pat")
    assert teacher.submit(file, owner="pat").bot == "mine-3"

    trial = oz.run(bots=["Mine", ":mine", "random"], gauntlet="mine", deals=1).wait()
    assert trial.info.bots == ("mine-2@2", "mine@1", "random@1")
    assert all("mine-2" in game.seats for game in trial.games())
    assert (len(trial.games(bot="mine")), len(trial.games(bot=":mine"))) == (4, 2)
    assert "by oz again" in oz.logs("mine").matches[0].text
    assert oz.check("mine").bot == oz.check(file).bot == "mine-2"
    oz.download("mine@1", host.folder / "mine.zip")
    assert "by oz" in str(zip_contents(host.folder / "mine.zip"))
    oz.withdraw("mine")
    assert (own(nan), own(oz)) == ([("mine", 1, "active")], [("mine-2", 2, "withdrawn")])


def test_commands_on_this_machine_take_a_taken_name_for_ones_own_bot(host, teacher, cli):
    host.client("rae").submit(host.bot("ours"))
    as_sam = {"ARENA_SERVER": host.address, "ARENA_TOKEN": host.token("sam")}
    cli("submit", write_bot(cli.folder / "ours.py", "return view.legal[-1]"), **as_sam)
    final = teacher.run(bots=["ours", "ours-2"], deals=1).wait()
    for bot in ("ours", "ours.py"):
        assert "seat 1: played by ours-2@1" in cli("debug", f"{final.id}-g0", bot, **as_sam).stderr


def test_an_admin_is_told_of_replacing_an_entrants_bot(host, cli):
    host.client("tia").submit(host.bot("tias"))
    as_tutor = {"ARENA_SERVER": host.address, "ARENA_TOKEN": host.token("tutor", True)}
    done = cli("submit", write_bot(cli.folder / "tias.py", "return view.legal[-1]"), **as_tutor)
    assert "tias belongs to tia, so this has replaced their bot" in done.stderr


def test_an_admin_with_an_ordinary_token_too_is_not_in_the_class(host, teacher):
    host.token("aide", True), teacher.admin.create_tokens(["aide"])
    assert "aide" not in [person.user for person in teacher.admin.people()]
