"""No entrant's code runs outside the sandbox. The bots here leave a mark on the host if they ever do."""

import contextlib
import re
import shutil

import pytest

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.base import Limits, RunnerSpec
from crazy8_arena.server.local import running_arena
from crazy8_arena.service import isolation as runners
from crazy8_arena.service.options import Options
from crazy8_sdk import Client
from support.bots import write_bot
from support.hosting import hosting, refused, statuses

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture
def marking(tmp_path):
    mark = tmp_path / "escaped"
    yield f"import contextlib\nwith contextlib.suppress(OSError): open({str(mark)!r}, 'w').close()\n"
    assert not mark.exists()


@contextlib.contextmanager
def without_serving(folder):
    with running_arena(folder / "arena-data", Options(workers=2)) as (_, path), Client(f"unix:{path}", "") as owner:
        yield owner


def test_at_no_step_with_or_without_the_server(tmp_path, marking):
    folder = write_bot(tmp_path / "sly/bot.py", top=marking).parent
    for hook in ("setup.py", "conftest.py", "sitecustomize.py", "__init__.py"):
        (folder / hook).write_text(marking)
    spec = RunnerSpec(limits=Limits(memory_mb=128))
    with hosting(tmp_path, runner_spec=spec) as host:
        ann, teacher = host.client("ann"), host.client("teacher", admin=True)
        assert ann.run(bots=[folder, "random"], deals=1).wait().info.runner == "sandbox"
        assert ann.submit(folder).verdict.runner == "sandbox"
        with refused("PERMISSION_DENIED", "only in the sandbox or docker"):
            teacher.run(bots=["sly", "random"], runner="process")
        teacher.download("sly", tmp_path / "copy.zip")
    with without_serving(tmp_path) as owner:
        hungry = write_bot(tmp_path / "hungry.py", top="held = b'x' * (200 << 20); time.sleep(5)")
        assert "the limit is 128 MB" in owner.check(hungry, ["classic"], [2]).problem
        assert owner.run(bots=["all", "random"], deals=1).wait().info.runner == "sandbox"
        for bot in ("sly", tmp_path / "copy.zip"):
            with refused("PERMISSION_DENIED", "only in the sandbox or docker"):
                owner.check(bot, runner="process")
        emailed = write_bot(tmp_path / "emailed.py", top=marking)
        assert owner.check(emailed, ["classic"], [2]).runner == "sandbox"
        entered = owner.submit(emailed, owner="ann")
        assert (entered.verdict.runner, entered.replaced) == ("sandbox", ("sly",))


def test_what_was_submitted_before_serving_is_isolated_too(tmp_path):
    with without_serving(tmp_path) as owner:
        assert owner.submit(write_bot(tmp_path / "early.py")).verdict.runner == "process"
    with hosting(tmp_path) as host, refused("PERMISSION_DENIED", "only in the sandbox or docker"):
        host.client("teacher", admin=True).check("early", runner="process")


def test_with_neither_runner_submissions_wait_until_one_works(tmp_path, marking, monkeypatch):
    programs, bubblewrap = tmp_path / "bin", shutil.which("bwrap")
    programs.mkdir()
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine.sock")
    with hosting(tmp_path) as host:
        ann, bot = host.client("ann"), host.bot("waiting", top=marking)
        assert (ann.info().runner, ann.info().libraries) == (None, {})
        with refused("PERMISSION_DENIED", r"(?s)apt install bubblewrap.*Docker"):
            ann.submit(bot)
        for attempt in (ann.check, lambda file: ann.run(bots=[file, "random"])):
            with refused("ABORTED", "cannot isolate"):
                attempt(bot)
        assert statuses(ann) == {}

        (programs / "bwrap").symlink_to(bubblewrap)
        monkeypatch.setattr(runners, "RETRY_AFTER", 0)
        assert ann.submit(bot).verdict.runner == "sandbox"
        assert "numpy" in ann.info().libraries


def test_a_runner_that_was_asked_for_must_work(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine.sock")
    with pytest.raises(ArenaFailure, match="cannot reach Docker"), hosting(tmp_path, runner="docker"):
        pass


def test_a_shared_folder_seals_what_is_begun_without_the_server(tmp_path):
    settings = {"bots": ["random", "greedy"], "seed": "7"}
    with without_serving(tmp_path) as owner:
        assert owner.run(**settings, deals=1).wait().info.seed == "7"
    with hosting(tmp_path) as host:
        host.token("ann")
    with without_serving(tmp_path) as owner:
        final = owner.run(**settings, deals=1_000_000)
    with hosting(tmp_path) as host:
        host.arena.pick_up_work()
        seen = host.client("ann").tournament(final.id)
        assert seen.info.seed is None
        with refused("PERMISSION_DENIED", "open when it has ended"):
            seen.games()
        seed = host.client("teacher", admin=True).tournament(final.id).cancel().info.seed
        assert re.fullmatch(r"7\+[0-9a-f]{32}", seed)
