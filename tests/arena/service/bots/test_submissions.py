import hashlib
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import grpc
import pytest

from crazy8_arena.service.bots import trial as check
from crazy8_sdk.v1 import arena_pb2 as pb
from crazy8_sdk.v1.arena_pb2_grpc import ArenaServiceStub
from support.bots import bot_source, write_bot
from support.cli import wait_until
from support.hosting import SMALL_LADDER, after_storing, hosting, refused, statuses
from support.zips import Link, write_zip, zip_contents

pytestmark = pytest.mark.usefixtures("sandbox")


def versions(client, name):
    return [(bot.version, bot.status) for bot in client.bots(all_versions=True) if bot.bot == name]


def test_versions_follow_the_content_and_never_change(host, tmp_path):
    ann = host.client("ann")
    first = ann.submit(host.bot("steps", top="print('hello from the sandbox')"))
    assert (first.version, first.verdict.runner, first.verdict.games) == (1, "sandbox", 10)
    assert "hello from the sandbox" in first.verdict.output
    again = ann.submit(host.folder / "files/steps.py", "STEPS")
    assert (again.bot, again.version, again.hash, again.unchanged) == ("steps", 1, first.hash, True)
    assert ann.submit(host.bot("steps", "return view.legal[-1]")).version == 2
    assert versions(ann, "steps") == [(1, "superseded"), (2, "active")]
    ann.download("steps@1", tmp_path / "first.zip")
    assert b"hello from the sandbox" in zip_contents(tmp_path / "first.zip")["steps.py"]


def test_a_failed_upload_leaves_the_old_version_in_play(host, tmp_path):
    bob = host.client("bob")
    bob.submit(host.bot("steady"))
    kept = set(host.arena.store.packages.folder.iterdir())
    faulty = bob.submit(host.bot("steady", "print('thinking'); return 1 / 0"), raise_on_rejection=False)
    assert (faulty.accepted, faulty.version) == (False, None)
    assert "ZeroDivisionError" in faulty.verdict.problem
    assert "thinking" in faulty.verdict.output
    with refused("INVALID_ARGUMENT", "No module named 'torch'"):
        bob.submit(host.bot("steady", top="import torch"))
    with refused("INVALID_ARGUMENT", "leaves it"):
        bob.submit(write_zip(tmp_path / "steady.zip", {"bot.py": bot_source(), "../out.py": ""}))
    with refused("INVALID_ARGUMENT", "link that leaves"):
        bob.submit(write_zip(tmp_path / "steady.zip", {"bot.py": bot_source(), "db": Link("../../arena.db")}))
    assert versions(bob, "steady") == [(1, "active")]
    assert set(host.arena.store.packages.folder.iterdir()) == kept
    assert not list((host.arena.store.folder / "incoming").iterdir())


def test_a_zip_from_a_desktop_runs_its_script(host, tmp_path):
    files = {
        "My Bot\\bot.toml": 'name = "zipped"\r\ncommand = ["run.sh"]\r\n',
        "My Bot\\run.sh": "#!/bin/sh\nexec python -m crazy8_sdk.serving src/main.py\n",
        "My Bot\\src\\main.py": bot_source(),
        "__MACOSX/My Bot/._run.sh": "junk",
    }
    assert host.client("cy").submit(write_zip(tmp_path / "Archive.zip", files)).bot == "zipped"


def test_a_50_mb_model_loads_with_numpy(host, tmp_path):
    weights = random.Random(0).randbytes(50 << 20)
    loading = """
        import hashlib, numpy, pathlib
        weights = numpy.fromfile(pathlib.Path(__file__).with_name("model.bin"), numpy.uint8)
        print(hashlib.sha256(weights).hexdigest())
    """
    write_bot(tmp_path / "net/bot.py", top=loading)
    (tmp_path / "net/model.bin").write_bytes(weights)
    assert hashlib.sha256(weights).hexdigest() in host.client("dee").submit(tmp_path / "net").verdict.output


def test_the_server_cuts_off_an_endless_upload(host):
    pieces = iter(lambda: pb.SubmitBotRequest(upload=pb.Upload(ref="big", data=bytes(1 << 20))), None)
    with grpc.insecure_channel(host.address) as channel, pytest.raises(grpc.RpcError) as refusal:
        ArenaServiceStub(channel).SubmitBot(pieces, metadata=[("authorization", f"Bearer {host.token('eve')}")])
    assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert "100 MB" in refusal.value.details()


def test_a_running_tournament_keeps_its_versions(host, teacher):
    fay = host.client("fay")
    first = fay.submit(host.bot("kept", top="print('the first version')"))
    # The tournament's next match waits here until the second version is in.
    gate = threading.Event()
    with pytest.MonkeyPatch.context() as patch:
        after_storing(patch, gate.wait)
        tournament = teacher.run(bots=["kept", "random"], deals=3, workers=1)
        try:
            fay.submit(host.bot("kept", top="print('the second version')"))
            fay.withdraw("kept")
        finally:
            gate.set()
        tournament.wait()
    assert {game["hashes"][game["seats"].index("kept")] for game in tournament.records()} == {first.hash}
    assert [log.text.strip() for log in fay.logs("kept", tournament.id).matches] == ["the first version"] * 2


def test_an_admin_enters_and_replaces_a_students_bot_after_the_deadline(host, teacher, request):
    gus = host.client("Gus")
    teacher.admin.set_deadline(datetime(2020, 1, 1))
    request.addfinalizer(lambda: teacher.admin.set_deadline(None))
    with refused("PERMISSION_DENIED", "closed"):
        gus.submit(host.bot("late"))
    teacher.submit(host.bot("late"), owner="gus")
    teacher.submit(host.bot("late", "return view.legal[-1]"))
    assert [(bot.owner, bot.version) for bot in gus.bots() if bot.bot == "late"] == [("Gus", 2)]
    with refused("NOT_FOUND", "did you mean 'Gus'"):
        teacher.submit(host.bot("late"), owner="guss")


def test_only_an_admin_submits_for_someone_else(host):
    with refused("PERMISSION_DENIED", "only an admin"):
        host.client("framer").submit(host.bot("framed"), owner="teacher")


@pytest.mark.parametrize("name", ["Greedy", "all", "ladder", "a@2", "=cmd()", "a/b", "x" * 41, "\x1b[2J"])
def test_reserved_and_unsafe_names_are_refused(host, name):
    hal = host.client("hal")
    with refused("INVALID_ARGUMENT", "name"):
        hal.submit(host.bot("fine"), name)
    assert name not in statuses(hal)


def test_one_users_checks_leave_the_pool_to_others(host, monkeypatch):
    hog, release, checking = host.client("hog"), threading.Event(), []
    real_check = check.Trial.check

    def slow_check(trial, name, *rest):
        checking.append(name)
        if name == "slow":
            release.wait()
        return real_check(trial, name, *rest)

    monkeypatch.setattr(check.Trial, "check", slow_check)
    slow = host.bot("slow")
    with ThreadPoolExecutor(3) as threads:
        try:
            checks = [threads.submit(hog.check, slow) for _ in range(3)]
            wait_until(lambda: checking, "the first check")
            assert host.client("ivy").submit(host.bot("prompt")).accepted
            assert checking == ["slow", "prompt"]
            assert len(list((host.arena.store.folder / "incoming").iterdir())) <= 2
        finally:
            release.set()
    assert all(each.result().passed for each in checks)


def test_a_long_check_stops_between_matches(host, monkeypatch):
    monkeypatch.setattr(check, "_ENOUGH_SECONDS", 0)
    verdict = host.client("jo").check(host.bot("long"), ["classic", "action"], [2, 3])
    assert (verdict.passed, verdict.played) == (True, ("classic for 2",))


@pytest.mark.parametrize(
    "code", [{"top": "open('model.bin')"}, {"choose": "open('model.bin')"}, {"top": "import helper"}]
)
def test_a_file_that_misses_its_neighbours_is_told_why(host, code):
    assert "give their folder instead" in host.client("lone").check(host.bot("lone", **code)).problem


def test_a_bot_that_only_its_reserve_saves_is_warned(tmp_path):
    with hosting(tmp_path, SMALL_LADDER + "[clock]\nmove_ms = 2\nreserve_ms = 600_000") as host:
        verdict = host.client("ann").submit(host.bot("slow", "time.sleep(0.005); return view.legal[0]")).verdict
    assert verdict.move_ms >= 5
    assert "the clock allows 2 on average" in verdict.warning


def test_info_shows_limits_and_libraries(host):
    info = host.client("kim").info()
    assert (info.user, info.admin, info.runner, info.closed) == ("kim", False, "sandbox", None)
    assert {"python", "numpy"} <= info.libraries.keys()
    wanted = {"upload_mb": 100, "unpacked_mb": 250, "files": 2000, "memory_mb": 512, "uploads_per_hour": 30}
    assert wanted.items() <= info.limits.items()


def test_after_the_deadline_only_an_admin_withdraws(host, teacher, request):
    ida = host.client("ida")
    ida.submit(host.bot("stays"))
    teacher.admin.set_deadline(datetime(2020, 1, 1))
    request.addfinalizer(lambda: teacher.admin.set_deadline(None))
    with refused("PERMISSION_DENIED", "closed at .* ask an admin"):
        ida.withdraw("stays")
    assert statuses(ida)["stays"] == "active"
    teacher.withdraw("stays")
    assert statuses(ida)["stays"] == "withdrawn"


def test_a_disqualified_bot_plays_only_in_an_admins_private_tournament(host, teacher):
    host.client("cheat").submit(host.bot("marked"))
    teacher.admin.disqualify("marked")
    for field in ({"bots": ["marked", "random"]}, {"bots": "random", "gauntlet": "Marked@1"}):
        with refused("PERMISSION_DENIED", "disqualified, so it cannot play in a public"):
            teacher.run(**field, deals=1)
    assert teacher.run(bots=["marked", "random"], deals=1, private=True).wait().info.status == "finished"


def test_an_entrys_logs_are_not_those_of_a_namesake(host, teacher):
    jo, kit = host.client("jo"), host.client("kit")
    jo.submit(host.bot("common"))
    entered = jo.run(bots=["common", "random"], deals=1).wait()
    namesake = kit.run(bots=[host.bot("common", "return view.legal[-1]"), "random"], deals=1).wait()
    assert [user.logs("common").tournament for user in (teacher, jo, kit)] == [entered.id, entered.id, namesake.id]
    assert teacher.logs("common", namesake.id).tournament == namesake.id


def test_a_client_at_the_top_of_a_bots_file_gets_a_hint(host):
    script = f"from crazy8_sdk import Client\nwith Client({host.address!r}, 'c8_none') as arena:\n    arena.info()"
    verdict = host.client("lee").check(host.bot("scripted", top=script))
    assert "cannot reach the arena" in verdict.problem
    assert verdict.problem.endswith('under `if __name__ == "__main__":`.')
