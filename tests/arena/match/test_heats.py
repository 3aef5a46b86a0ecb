"""One process that meets several opponents."""

import itertools

from crazy8_arena.match.job import HeatJob, Sitting, TimeControl
from crazy8_arena.match.referee import play_heat
from crazy8_sdk import Rules
from support.matches import sample

SITTINGS = tuple(
    Sitting(seating, range(10 * at, 10 * at + 10))
    for at, table in enumerate(itertools.combinations(range(3), 2))
    for seating in (table, table[::-1])
)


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
    assert kinds.count("crash") <= 6 < kinds.count("forfeit")
    assert [bool(match.faults) for match in result.matches] == [sitting.seating[0] == 0 for sitting in SITTINGS]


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
