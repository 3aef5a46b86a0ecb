"""The bracket in terminals of every width."""

import pytest
from rich.cells import cell_len

from crazy8_arena.cli.render.bracket import draw_bracket
from support.knockouts import favourite, simulated

NAMES = ["八番の切り札", "a very long name for a card playing bot", "Émile", "عائشة", *(f"bot{n}" for n in range(12))]


def test_a_bye_runs_through_to_the_second_round():
    played = simulated(["ann", "bo", "cy"], lambda seating, deal: max(seating), deals=5)
    assert draw_bracket(played, 80) == [
        "1 ann ──────────── 0 ┐",
        "                     ├ cy",
        "2 bo ─── 0 ┐         │",
        "           ├ cy ─ 10 ┘",
        "3 cy ── 10 ┘",
    ]


@pytest.mark.parametrize("bots", [2, 5, 16])
@pytest.mark.parametrize("width", [200, 80, 55])
def test_it_fits_and_its_lines_join_whatever_the_names(bots, width):
    lines = draw_bracket(simulated(NAMES[:bots], favourite, deals=50), width)
    assert len(lines) == 2 * bots - 1
    assert max(map(cell_len, lines)) <= width
    assert "1 八番の" in lines[0]
    joints = [{cell_len(line[:at]): sign for at, sign in enumerate(line) if sign in "┐│├┘"} for line in lines]
    for above, below in zip(joints, [*joints[1:], {}], strict=True):
        assert all(below.get(column) in ("│", "├", "┘") for column, sign in above.items() if sign != "┘")


def test_it_is_left_out_where_it_cannot_fit():
    assert draw_bracket(simulated(NAMES, favourite, deals=50), 30) == []
