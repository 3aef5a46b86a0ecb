import asyncio

from crazy8_arena.bots.runners.base import RunnerSpec
from crazy8_arena.cluster.roster import Roster
from crazy8_arena.errors import ArenaFailure

PROCESS, SANDBOX = RunnerSpec(), RunnerSpec("sandbox")


class Matches:
    """Each takes a seat and keeps it until it is ended."""

    def __init__(self, threads, most=None):
        self.unfit = {"bare"}
        self.roster = Roster(self._vet, patience=60, most=most)
        self.roster.update(threads)
        self.seated, self._tasks = {}, {}

    async def _vet(self, member, runner):
        if member.address in self.unfit and runner == SANDBOX:
            raise ArenaFailure("no sandbox")

    async def _play(self, name, runner):
        async with self.roster.seat(runner) as self.seated[name]:
            await asyncio.Event().wait()

    async def begin(self, names, runner=PROCESS):
        self._tasks |= {name: asyncio.create_task(self._play(name, runner)) for name in names}
        return await self.places()

    async def end(self, name):
        self._tasks.pop(name).cancel()
        self.seated.pop(name, None)
        return await self.places()

    async def places(self):
        for _ in range(10):
            await asyncio.sleep(0)
        return {name: member.address for name, member in self.seated.items()}


def test_matches_start_in_order_and_within_the_limit():
    async def scenario():
        matches = Matches({"one": 2, "two": 2}, most=2)
        assert matches.roster.capacity == 2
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
        monkeypatch.setattr("crazy8_arena.cluster.roster._VET_AGAIN_AFTER", -1)
        matches.roster.update(threads)
        assert (await matches.places())["b"] == "bare"

    asyncio.run(scenario())


def test_a_worker_that_failed_is_passed_over_unless_it_is_the_only_one():
    async def scenario():
        matches = Matches({"broken": 1, "sound": 1})
        assert await matches.begin("ab") == {"a": "broken", "b": "sound"}
        matches.seated["a"].rest()
        await matches.end("a")
        assert await matches.begin("c") == {"b": "sound"}
        matches.roster.update({"broken": 1})
        assert (await matches.places())["c"] == "broken"

    asyncio.run(scenario())
