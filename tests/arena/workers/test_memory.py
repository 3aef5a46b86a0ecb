import threading

from crazy8_arena.service.tournaments import drafts
from crazy8_arena.workers.memory import MemoryGate
from support.bots import write_bot
from support.cli import wait_until


def test_heats_pass_in_order_while_they_fit_and_one_always_does():
    gate, passed, ends = MemoryGate(lambda: 100), [], {}

    def heat(name, size):
        def play():
            with gate.holding(size, ends[name].is_set):
                passed.append(name)
                ends[name].wait()

        ends[name] = threading.Event()
        waiting = len(gate._waiting)
        threading.Thread(target=play, daemon=True).start()
        wait_until(lambda: name in passed or len(gate._waiting) > waiting, name)

    for name, size in (("a", 60), ("b", 30), ("huge", 500), ("small", 5)):
        heat(name, size)
    assert passed == ["a", "b"]
    ends["a"].set()
    ends["b"].set()
    wait_until(lambda: passed == ["a", "b", "huge"], "the huge heat")
    ends["huge"].set()
    wait_until(lambda: passed[3:] == ["small"], "the small heat")
    ends["small"].set()


def test_large_bots_get_smaller_heats_and_the_same_games(local_arena, tmp_path, monkeypatch):
    arena, client = local_arena
    bots = [write_bot(tmp_path / f"big{number}.py", top=f"held = b'{number}' * (40 << 20)") for number in range(4)]
    asked, holding = [], MemoryGate.holding
    monkeypatch.setattr(MemoryGate, "holding", lambda *given: asked.append(given[1]) or holding(*given))

    def played():
        games = client.run(bots=bots, deals=2, seed="s").wait().records()
        return sorted((game["deal"], game["seats"], str(game["rounds"])) for game in games)

    usual = played()
    assert 8 * 40 << 20 < max(asked) < 8 * 100 << 20
    asked.clear()
    monkeypatch.setattr(drafts, "most_for_one_heat", lambda: 250 << 20)
    assert played() == usual
    assert max(asked) < 300 << 20
    assert arena.store.tournaments.get(2).plan.schedule.heats.processes <= 5
