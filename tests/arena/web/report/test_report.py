"""`arena report`."""

import contextlib
import json

import pytest

from crazy8_arena.errors import BadInput
from crazy8_arena.store.store import Store
from crazy8_arena.web.report.files import report_files
from crazy8_arena.web.report.folder import MANIFEST, write_folder
from crazy8_arena.web.report.source import ReportSource
from crazy8_sdk import Rules
from crazy8_sdk.game.describe import describe
from support.stored_games import stored_tournament, versions_of
from support.web import addresses_in, fetch, games_in, replay_data


def report(site, ref, replays=12):
    return dict(report_files(ReportSource(site.client, site.ids.get(ref, ref), replays)))


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != MANIFEST}


@pytest.mark.parametrize("ref", ["t1", "ladder", "owners", "decks", "paused", "cancelled", "pruned"])
def test_a_report_links_only_to_its_own_files_and_holds_no_secret(site, ref):
    files = report(site, ref)
    for name, text in files.items():
        assert not any(secret in text for secret in ("-secret", "StoredError", "Traceback", "unspoken")), name
        if name.endswith(".html"):
            assert {link.partition("?")[0] for link in addresses_in(text)} <= set(files), name
    replays = [name for name in files if name.startswith("game-")]
    assert len(replays) == len(games_in(files["games.html"])) == (0 if ref in ("paused", "cancelled", "pruned") else 12)


def test_house_rules_are_told_while_the_games_are_closed(site):
    assert site.client.tournament(site.ids["paused"]).rules() == {"house:draw=one": Rules(draw="one")}
    (page,) = (text for name, text in report(site, "paused").items() if name.startswith("variant-"))
    assert page.count("<li>") >= len(describe(Rules(draw="one"))) > 5


def test_the_sample_covers_variants_bots_and_faults_in_whole_deals(site):
    source = ReportSource(site.client, "t1", 16)
    assert {game.variant for game in source.sample} == {"classic", "mau-mau"}
    assert {name for game in source.sample for name in game.seats} == {"saver", "random", "chatty"}
    assert any(game.faults for game in source.sample)
    assert all(other in source.sample for game in source.sample for other in source.same_deal(game.game))
    assert not ReportSource(site.client, "t1", 0).sample


@pytest.mark.parametrize("replays", [6, 12, 20, 100])
def test_only_the_size_of_the_sample_cuts_a_deal_short(site, replays):
    source = ReportSource(site.client, site.ids["owners"], replays)
    assert len(source.sample) == min(replays, source.info.games)
    assert all(other in source.sample for game in source.sample for other in source.same_deal(game.game))


def test_the_sample_has_a_fault_of_each_bot_before_a_second_of_any(bare_site):
    stored_tournament(bare_site.store, versions_of(bare_site.store, "abcdef"), ["quick"], deals=12, faulty=range(6))
    files = dict(report_files(ReportSource(bare_site.client, "t1", 48)))
    assert all("#move=" in files[f"bot-{name}.1.html"] for name in "abcdef")


def test_seats_can_be_changed_within_a_deal_that_was_cut_short(site):
    replays = [text for name, text in report(site, "long", 2).items() if name.startswith("game-")]
    assert ['id="swap"' in text for text in replays] == [True, True]


def test_a_report_of_the_ladder_replays_only_what_it_still_plays_and_keeps(old_ladder):
    files = dict(report_files(ReportSource(old_ladder.client, "ladder", 100)))
    assert games_in(files["games.html"])
    assert all(game.startswith("t4-") for game in games_in(files["games.html"]))


def test_a_report_of_the_ladder_leaves_out_the_round_in_play(site):
    playing = site.client.tournaments(ladder=True)[0].id
    sample = ReportSource(site.client, "ladder", 1000).sample
    assert len(sample) > 100
    assert not any(game.game.startswith(f"{playing}-") for game in sample)


def test_the_command_works_on_a_data_folder_and_through_a_server(site, cli):
    secret = site.store.tokens.create(["dana"], False)[0].token
    with contextlib.closing(Store(cli.data)) as copy:
        site.store.database.copy_to(cli.data / "arena.db")
        for tournament in copy.tournaments.unfinished():  # or the copy's server would play them
            copy.tournaments.set_status(tournament.number, "cancelled")
    assert cli("report", "t1", "--out", "my report", "--replays", 4).stdout == "my report/index.html\n"
    server = cli.serve("--web", "127.0.0.1:0")
    cli("report", "t1", "--out", "hosted", "--replays", 4, "--server", server.address, ARENA_TOKEN=secret)
    local, hosted = contents(cli.folder / "my report"), contents(cli.folder / "hosted")
    assert local["ratings.csv"] == hosted["ratings.csv"] == fetch(server.web, "/tournaments/t1/ratings.csv").text
    replays = [name for name in local if name.startswith("game-")]
    assert len(replays) == 4
    assert [replay_data(local[name]) for name in replays] == [replay_data(hosted[name]) for name in replays]


def test_writing_again_replaces_the_old_report_and_nothing_else(tmp_path):
    (tmp_path / "CNAME").write_text("mine")
    write_folder(tmp_path, [("index.html", "1"), ("old.html", "1"), ("edited.html", "1")])
    (tmp_path / "edited.html").write_text("mine")
    write_folder(tmp_path, [("index.html", "2")])
    assert contents(tmp_path) == {"CNAME": "mine", "edited.html": "mine", "index.html": "2"}


@pytest.mark.parametrize("obstacle", ["foreign", "edited", "link"])
def test_a_file_that_is_not_ours_stops_the_report_before_any_change(tmp_path, obstacle):
    write_folder(tmp_path, [("a.html", "1")] + [("index.html", "1")] * (obstacle == "edited"))
    if obstacle == "link":
        (tmp_path / "index.html").symlink_to("a.html")
    else:
        (tmp_path / "index.html").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(BadInput, match=r"index\.html is not from an earlier report"):
        write_folder(tmp_path, [("a.html", "2"), ("index.html", "2")])
    assert contents(tmp_path) == before


def test_a_manifest_reaches_nothing_outside_its_folder(tmp_path):
    write_folder(tmp_path, [("outside", "1")])
    hashes = json.loads((tmp_path / MANIFEST).read_text())["files"]["outside"]
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / MANIFEST).write_text(json.dumps({"format": 1, "files": {"../outside": hashes}}))
    write_folder(tmp_path / "out", [("index.html", "1")])
    assert (tmp_path / "outside").exists()


def test_unusable_places_are_named(tmp_path):
    (tmp_path / MANIFEST).write_text("[]")
    with pytest.raises(BadInput, match="not a list of files"):
        write_folder(tmp_path, [])
    with pytest.raises(BadInput, match="cannot write a report into"):
        write_folder(tmp_path / MANIFEST, [])
