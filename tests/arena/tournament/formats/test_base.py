"""A format is one class and one line that registers it, even if its pairings depend on its results."""

import json
from dataclasses import dataclass, replace

import pytest

from crazy8_arena.errors import Newer
from crazy8_arena.service.people.access import OWNER
from crazy8_arena.service.tournaments.drafts import Order
from crazy8_arena.tournament.formats.base import Arrangement, StagedFormat
from crazy8_arena.tournament.formats.registry import FORMATS
from crazy8_arena.tournament.schedule import Match, Schedule
from crazy8_arena.verify.report import verify


@dataclass(frozen=True)
class HillSchedule(Schedule):
    def table_count(self, size):
        return self.bots - 1


class Hill(StagedFormat):
    """The winner stays on, and meets the next bot."""

    NAME, SCHEDULE, FORESEEN = "hill", HillSchedule, False
    king = 0

    @classmethod
    def arrange(cls, request):
        bots, deals = len(request.names), request.config.deals
        return Arrangement(range(bots), HillSchedule(bots, request.variants, (2,), deals, deals))

    def stages(self):
        deals = self.schedule.deals
        for tie in range(self.schedule.bots - 1):
            seatings = enumerate([(self.king, tie + 1), (tie + 1, self.king)], start=2 * tie)
            own = range(tie * deals, (tie + 1) * deals)
            yield [(Match(number, "classic", seating, own, number * deals),) for number, seating in seatings]

    def judge(self, stage):
        first, second = (played.places[::2].count(1) for played in stage)
        self.king = stage[second > first].seating[0]


@pytest.fixture
def hill(local_arena):
    arena, client = local_arena
    FORMATS.append(Hill)
    arena.drafts.start(OWNER, Order({"bots": ["random", "saver", "greedy"], "deals": 40, "seed": "s"}, format=Hill))
    yield client.tournament().wait()
    FORMATS.remove(Hill)


def verified(games, folder):
    (folder / "export").write_text("".join(json.dumps(game) + "\n" for game in games))
    return verify(folder / "export")


def test_it_runs_resumes_exports_and_verifies(hill, local_arena, tmp_path):
    arena, client = local_arena
    games = list(hill.records())
    assert [game["seats"] for game in games[::80]] == [["random", "saver"], ["saver", "greedy"]]
    assert verified(games[::-1], tmp_path).verified

    with arena.store.database.write() as sql:
        sql.execute("DELETE FROM matches WHERE number >= 2")
        sql.execute("DELETE FROM games WHERE id & 255 >= 80")
        sql.execute(
            "UPDATE tournaments SET status = 'interrupted', ended = NULL, games_played = 80, matches_played = 2"
        )
    assert list(client.resume().wait().records()) == games

    for game in games[80:]:
        game["seats"] = [name.replace("saver", "random") for name in game["seats"]]
    assert any("t1-g80: the seating is" in problem for problem in verified(games, tmp_path).problems)


def test_a_release_that_lacks_it_says_to_upgrade(hill, local_arena, tmp_path):
    games, plan = list(hill.records()), local_arena[0].store.tournaments.get(1).plan
    with pytest.raises(Newer, match="does not know the tournament format later; upgrade"):
        verified([game | {"schedule": game["schedule"] | {"kind": "later"}} for game in games], tmp_path)
    with pytest.raises(Newer, match="does not know the tournament format later; upgrade"):
        plan.from_json(replace(plan, format=type("Later", (Hill,), {"NAME": "later"})).to_json())
