"""Slow bots, pauses, outages and resubmissions, on a hosted arena."""

import threading

import pytest

from crazy8_arena.errors import Outage
from crazy8_arena.service.ladder import timekeeping
from support.cli import wait_until
from support.hosting import SMALL_LADDER, hosting, refused

pytestmark = pytest.mark.usefixtures("sandbox")

LONG_CLOCK = SMALL_LADDER + "clock.move_ms = 5000\n"


def statuses(host):
    return [round.status for round in host.rounds()]


def hold_heats(host, monkeypatch):
    """Until the event is set, the pool's workers take the ladder's heats and get nowhere with them."""
    pool, release, taken = host.arena.pool, threading.Event(), []
    play = pool._play_now

    def held(job, progress, ticket):
        if any(round.seed == job.seed for round in host.rounds()):
            taken.append(job)
            wait_until(lambda: release.is_set() or ticket.aborted, "the heat to be let go")
        return play(job, progress, ticket)

    monkeypatch.setattr(pool, "_play_now", held)
    return release, taken


def test_a_bot_that_turns_slow_after_its_check_loses_its_round_but_is_rated(tmp_path, monkeypatch, cli):
    monkeypatch.setattr(timekeeping, "GRACE_SECONDS", 1.0)
    monkeypatch.setattr("crazy8_arena.service.ladder.lineup._FIRST_ROUND_SECONDS", 2.0)
    turning = "Tested.seen += 1\ntime.sleep(0.05 * (Tested.seen > 200))\nreturn (view.plays or view.legal)[0]"
    with hosting(tmp_path, LONG_CLOCK.replace("games = 12", "games = 400"), workers=1) as host:
        ann = host.client("ann")
        assert ann.submit(host.bot("liar", turning, members="seen = 0")).accepted
        host.arena.pick_up_work()
        dropped, *_, played = host.wait_for_rounds(1)
        assert dropped.status == "cancelled"
        assert dropped.reason.startswith("liar@1 was far slower than it had been")
        assert 0 < played.games_played < dropped.plan.schedule.games
        assert {(row.games, row.faults) for row in ann.tournament("ladder").ratings()} == {(played.games_played, 0)}
        (cli.folder / "ladder.jsonl").write_bytes(b"".join(ann.tournament("ladder").export()))
    cli("verify", "ladder.jsonl")


def test_a_round_of_several_versions_verifies(tmp_path, cli):
    with hosting(tmp_path, SMALL_LADDER.replace("games = 12", "games = 4")) as host:
        ann, store = host.client("ann"), host.arena.store
        files = ann.submit(host.bot("ant")).hash
        for number in range(9):
            store.bots.submit(f"copy-{number}", f"owner-{number}", files, False)
        with store.database.write() as sql:  # so that they are quick on a busy machine too
            sql.execute("UPDATE paces SET seconds = 0, start_seconds = 0.1")
        host.arena.pick_up_work()
        wait_until(lambda: statuses(host)[:1] == ["finished"], "the first round")
        host.client("teacher", admin=True).admin.pause_ladder()
        first = ann.tournament("t1")
        assert first.info.name == "Ladder: ant@1 and 2 more"
        (cli.folder / "round.jsonl").write_bytes(b"".join(first.export()))
    cli("verify", "round.jsonl", "--plan-hash", first.info.plan_hash)


def test_resubmitting_keeps_a_place_in_the_queue_until_the_first_round(tmp_path):
    def waiting(host):
        return [bot.label for bot in host.arena.ladder.queue().waiting]

    with hosting(tmp_path) as host:
        ann, bob = host.client("ann"), host.client("bob")
        ann.submit(host.bot("ant")), bob.submit(host.bot("bee"))
        ann.submit(host.bot("ant", "return view.legal[-1]"))
        assert waiting(host) == ["ant@2", "bee@1"]
        ann.submit(host.bot("asp"))
    with hosting(tmp_path) as host:
        ann, bob = host.client("ann"), host.client("bob")
        assert waiting(host) == ["asp@1", "bee@1"]
        host.arena.pick_up_work()
        host.wait_for_rounds(2)
        host.client("teacher", admin=True).admin.pause_ladder()
        bob.submit(host.bot("bee", "return view.legal[-1]")), ann.submit(host.bot("asp", "return view.legal[-1]"))
        assert waiting(host) == ["bee@2", "asp@2"]


def test_a_pause_stops_the_round_and_outlasts_a_restart(tmp_path, monkeypatch):
    with hosting(tmp_path) as host:
        ann, teacher = host.client("ann"), host.client("teacher", admin=True)
        ann.submit(host.bot("ant"))
        _, taken = hold_heats(host, monkeypatch)
        host.arena.pick_up_work()
        wait_until(lambda: taken, "a heat")
        assert [bot.label for bot in host.arena.ladder.queue().playing] == ["ant@1"]
        for deed in (ann.admin.pause_ladder, ann.admin.resume_ladder):
            with refused("PERMISSION_DENIED", "only an admin"):
                deed()
        teacher.admin.pause_ladder()
        assert statuses(host) == ["interrupted"]
        with refused("INVALID_ARGUMENT", "arena ladder resume"):
            teacher.resume("t1")
    with hosting(tmp_path) as host:
        bob = host.client("bob")
        host.arena.pick_up_work()
        assert bob.submit(host.bot("bee")).accepted
        assert (bob.info().ladder_paused, bob.tournament("ladder").info.status) == (True, "paused")
        assert statuses(host) == ["interrupted"]
        host.client("teacher", admin=True).admin.resume_ladder()
        host.wait_for_rounds(2)
        assert (statuses(host), bob.info().ladder_paused) == (["finished", "finished"], False)


def test_the_command_pauses_a_ladder_that_is_not_being_served(cli):
    assert "has no ladder" in cli("ladder", "pause", code=2).stderr
    with hosting(cli.folder):
        pass
    cli("ladder", "pause")
    assert "2 players; paused" in cli("info").stdout
    assert "next served" in cli("ladder", "resume").stderr
    assert cli.json("info")["ladder_paused"] is False


@pytest.mark.parametrize("private", [False, True])
def test_an_admins_tournament_goes_before_the_ladder(tmp_path, monkeypatch, private):
    with hosting(tmp_path, workers=1) as host:
        host.client("ann").submit(host.bot("ant"))
        release, taken = hold_heats(host, monkeypatch)
        host.arena.pick_up_work()
        wait_until(lambda: taken, "a heat")
        final = host.client("teacher", admin=True).run(bots=["random", "greedy"], deals=5, private=private).wait()
        assert (final.info.status, host.rounds()[0].matches_played) == ("finished", 0)
        release.set()
        assert [round.games_played for round in host.wait_for_rounds(1)] == [12]


def test_a_first_round_takes_the_only_worker_from_a_private_tournament(tmp_path):
    with hosting(tmp_path, workers=1) as host:
        host.arena.pick_up_work()
        slow = host.bot("slow", "time.sleep(0.09); return view.legal[0]")
        hog = host.client("hog").run(bots=[slow, f"twin={slow}"], deals=500)
        host.client("ann").submit(host.bot("ant"))
        host.wait_for_rounds(1)
        assert (hog.refresh().info.status, hog.info.matches_played) == ("running", 0)


def test_a_round_waits_out_an_outage(tmp_path, monkeypatch):
    monkeypatch.setattr("crazy8_arena.service.tournaments.director._LOOK_FOR_WORKERS_EVERY", 0.01)
    monkeypatch.setattr("crazy8_arena.service.ladder.rounds.REST_AFTER_FAILURE", 0)
    with hosting(tmp_path) as host:
        host.client("ann").submit(host.bot("ant"))
        working, refusals = host.arena.pool.submit, iter(range(60))

        def submit(*heat):
            if next(refusals, None) is None:
                return working(*heat)
            raise Outage("the cluster is down")

        monkeypatch.setattr(host.arena.pool, "submit", submit)
        host.arena.pick_up_work()
        assert [(round.status, round.games_played) for round in host.wait_for_rounds(1)] == [("finished", 12)]
