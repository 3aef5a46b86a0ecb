import asyncio
import contextlib

from crazy8_arena.cluster.members import Members
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.base import RunnerSpec

PROCESS, SANDBOX = RunnerSpec(), RunnerSpec("sandbox")


class Matches:
    """Each takes a seat and keeps it until it is ended."""

    def __init__(self, threads, most=None):
        self.unfit = {"bare"}
        self.members = Members(self._vet, patience=60, most=most)
        self.members.update(threads)
        self.seated, self._tasks, self._outcomes = {}, {}, {}

    async def _vet(self, member, runner):
        if member.address in self.unfit and runner == SANDBOX:
            raise ArenaFailure("no sandbox")

    async def _play(self, name, runner):
        self._outcomes[name] = asyncio.Future()
        with contextlib.suppress(ArenaFailure):
            async with self.members.seat(runner, name) as self.seated[name]:
                await self._outcomes[name]

    async def begin(self, names, runner=PROCESS):
        self._tasks |= {name: asyncio.create_task(self._play(name, runner)) for name in names}
        return await self.places()

    async def end(self, name):
        self._tasks.pop(name).cancel()
        self.seated.pop(name, None)
        return await self.places()

    async def fail(self, name):
        self._outcomes[name].set_exception(ArenaFailure("the disk is full"))
        del self.seated[name]
        return await self.places()

    async def places(self):
        for _ in range(10):
            await asyncio.sleep(0)
        return {name: member.address for name, member in self.seated.items()}


def test_matches_start_in_order_and_within_the_limit():
    async def scenario():
        matches = Matches({"one": 2, "two": 2}, most=2)
        assert matches.members.capacity == 2
        assert list(await matches.begin("abcde")) == ["a", "b"]
        assert list(await matches.end("c")) == ["a", "b"]
        assert list(await matches.end("a")) == ["b", "d"]

    asyncio.run(scenario())


def test_an_unfit_worker_gets_other_matches_and_is_reconsidered(monkeypatch):
    async def scenario():
        threads = {"bare": 2, "full": 1}
        matches = Matches(threads)
        assert await matches.begin("ab", SANDBOX) == {"a": "full"}
        assert await matches.begin("c") == {"a": "full", "c": "bare"}
        matches.unfit.clear()
        monkeypatch.setattr("crazy8_arena.cluster.members._VET_AGAIN_AFTER", -1)
        matches.members.update(threads)
        assert (await matches.places())["b"] == "bare"

    asyncio.run(scenario())


def test_a_worker_that_failed_is_passed_over_unless_it_is_the_only_one():
    async def scenario():
        matches = Matches({"broken": 1, "sound": 1})
        assert await matches.begin("ab") == {"a": "broken", "b": "sound"}
        await matches.fail("a")
        assert await matches.begin("c") == {"b": "sound"}
        matches.members.update({"broken": 1})
        assert (await matches.places())["c"] == "broken"

    asyncio.run(scenario())


def test_a_replay_waits_for_another_worker_however_long_that_one_is_busy(monkeypatch):
    async def scenario():
        matches = Matches({"broken": 1, "sound": 1})
        assert await matches.begin("ab") == {"a": "broken", "b": "sound"}
        await matches.fail("a")
        assert await matches.begin("ac") == {"b": "sound", "c": "broken"}
        assert await matches.end("b") == {"a": "sound", "c": "broken"}
        await matches.fail("a")
        assert await matches.begin("a") == {"a": "sound", "c": "broken"}

    monkeypatch.setattr("crazy8_arena.cluster.members._REST_AFTER_FAILURE", 0)
    asyncio.run(scenario())


def test_a_worker_whose_runner_breaks_gets_nothing_until_it_is_mended(monkeypatch):
    async def scenario():
        matches = Matches({"only": 1})
        assert await matches.begin("a", SANDBOX) == {"a": "only"}
        matches.unfit.add("only")
        await matches.fail("a")
        assert await matches.begin("a", SANDBOX) == {}
        matches.unfit.clear()
        monkeypatch.setattr("crazy8_arena.cluster.members._VET_AGAIN_AFTER", -1)
        matches.members.update({"only": 1})
        assert await matches.places() == {"a": "only"}

    asyncio.run(scenario())
