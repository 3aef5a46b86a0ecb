"""One process that meets several opponents."""

import itertools
import time
from dataclasses import replace

from crazy8_arena.match.grpc.connection import GrpcConnection
from crazy8_arena.match.job import HeatJob, Sitting, TimeControl
from crazy8_arena.match.referee import play_heat
from crazy8_sdk import Rules
from support.containers import isolated_spec
from support.matches import sample
from support.probes import LIMITS, PATIENT

SITTINGS = tuple(
    Sitting(seating, range(10 * at, 10 * at + 10))
    for at, table in enumerate(itertools.combinations(range(3), 2))
    for seating in (table, table[::-1])
)
KEEPS_MUCH = """
if not hasattr(self, "table"):
    self.table = b"x" * (5 << 20)
    time.sleep(0.02)  # memory is sampled
self.note(view.move)
return view.legal[-1]
"""


def heat(*bots, sittings=SITTINGS):
    return play_heat(HeatJob("test", Rules(), "test", dict(enumerate(bots)), sittings, TimeControl(reserve_ms=20_000)))


def test_its_games_are_those_of_its_matches_played_apart():
    bots = [sample(name) for name in ("random", "saver", "tracker")]
    assert heat(*bots).matches == [heat(*bots, sittings=(sitting,)).matches[0] for sitting in SITTINGS]


def test_a_process_gets_one_setup_and_numbers_its_own_games_from_0(bots):
    counter = bots.raw("""
        yield greeting(max_batch=100)
        ended = []
        for request in requests:
            assert not request.HasField("setup")
            ended += [result.game for result in request.batch.results]
            yield answers(*[0] * len(request.batch.turns))
        print(setup.seat, sorted(ended))
    """)
    result = heat(sample("random"), sample("saver"), counter)
    assert [seat.log.strip() for seat in result.seats if seat.bot == 2] == [f"{at} {list(range(20))}" for at in (0, 1)]


def test_restarts_and_forfeits_belong_to_the_process(bots):
    result = heat(bots.python("return view.legal[0] if view.seat else os._exit(1)"), sample("random"), sample("saver"))
    assert [(seat.bot, seat.seat, seat.faults) for seat in result.seats if seat.faults] == [(0, 0, 20)]
    kinds = [fault.kind for match in result.matches for fault in match.faults]
    assert 6 < kinds.count("crash") <= 11 and "forfeit" in kinds, "five restarts for each of its two matches"
    assert [bool(match.faults) for match in result.matches] == [sitting.seating[0] == 0 for sitting in SITTINGS]


def test_a_bot_whose_memory_suffices_for_one_match_has_no_faults_in_many(bots, sandbox):
    keeper = bots.python(KEEPS_MUCH, "print('started', flush=True)")
    sittings = tuple(Sitting((0, at), range(12 * at, 12 * at + 12)) for at in range(1, 6))
    field = {0: keeper} | dict.fromkeys(range(1, 6), sample("random"))
    job = HeatJob("test", Rules(), "test", field, sittings, PATIENT)
    confined = play_heat(replace(job, runner=isolated_spec("sandbox", limits=LIMITS)))
    assert confined.seats[0].log.count("started") > 1, "it did run out"
    assert confined.matches == play_heat(job).matches


def test_the_time_that_the_host_stands_still_is_not_a_bots_overrun(bots, monkeypatch):
    receive, stalls = GrpcConnection.receive, iter([0] * 4 + [2.5])

    def stalling(self, timeout):
        time.sleep(next(stalls, 0) if reports else 0)
        return receive(self, timeout)

    monkeypatch.setattr(GrpcConnection, "receive", stalling)
    job = HeatJob("test", Rules(), "test", dict.fromkeys((0, 1), sample("random")), SITTINGS[:1], PATIENT)
    reports = []
    result = play_heat(replace(job, allowances={(0, 0): 2, (1, 1): 2}), reports.append)
    assert result.matches and next(stalls, None) is None

    slow = {0: bots.python("time.sleep(0.05); return view.legal[0]"), 1: sample("random")}
    assert play_heat(replace(job, bots=slow, allowances={(0, 0): 0.1})).seats[0].overran


def test_time_lost_to_time_outs_is_part_of_a_bots_pace(bots):
    field = {0: bots.python("time.sleep(99)"), 1: sample("random")}
    clock = TimeControl(start_s=120, reserve_ms=300)
    hung, _ = play_heat(HeatJob("test", Rules(), "test", field, (Sitting((0, 1), range(1)),), clock)).seats
    assert hung.faults == 1 and hung.pace.choice_seconds >= 0.3


def test_a_bots_processes_load_together(bots, tmp_path):
    """Each waits until all four have begun."""
    (marks := tmp_path / "marks").mkdir()
    top = f"""
        open(os.path.join({str(marks)!r}, str(os.getpid())), "w").close()
        while len(os.listdir({str(marks)!r})) < 4:
            time.sleep(0.01)
    """
    sittings = [Sitting(tuple((at + turn) % 4 for at in range(4)), range(1)) for turn in range(4)]
    result = heat(sample("random"), bots.python(top=top), sample("saver"), sample("greedy"), sittings=sittings)
    assert not any(seat.start_error or seat.faults for seat in result.seats) and len(list(marks.iterdir())) == 4


def test_an_idle_bots_threads_do_not_run_on_anothers_clock(bots, tmp_path):
    beats = tmp_path / "beats"
    top = f"""
        import threading
        def beat():
            with open({str(beats)!r}, "ab", buffering=0) as file:
                while file.write(b"."):
                    time.sleep(0.001)
        threading.Thread(target=beat, daemon=True).start()
    """
    # A pause takes a moment to arrive, so this waits for a quiet spell, which a running thread would never leave.
    watch = f"""
        for _ in range(0 if SEEN else 100):
            before = os.path.getsize({str(beats)!r})
            time.sleep(0.1)
            if os.path.getsize({str(beats)!r}) == before:
                SEEN.append(print("quiet"))
                break
        return view.legal[0]
    """
    result = heat(bots.python(top=top), bots.python(watch, "SEEN = []"), sittings=SITTINGS[:1])
    assert result.seats[1].log == "quiet\n"
