import pytest

from crazy8_arena.errors import BadInput
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_sdk import Rules


def test_a_house_variant_is_its_base_with_changes():
    tables = {
        "House": {"base": "Action", "DRAW": "One", "pick_up": {"2": 2, "5": 5}},
        "more": {"base": "house", "wild": 7},
    }
    house = Rules.preset("action").changed(draw="one", pick_up={"2": 2, "5": 5})
    assert resolve_variants(["MAU_MAU", "house", "more", "house"], tables, [2]) == {
        "mau-mau": Rules.preset("mau-mau"),
        "house": house,
        "more": house.changed(wild=["7"]),
    }


def test_a_house_rule_keeps_a_name_that_a_later_preset_took():
    tables = {"Pesten": {"base": "action"}, "child": {"base": "pesten", "wild": 7}}
    action = Rules.preset("action")
    assert resolve_variants(["pesten", "child"], tables, [2]) == {"pesten": action, "child": action.changed(wild=7)}
    assert resolve_variants(["pesten"], {}, [2], kept={"pesten": action}) == {"pesten": action}
    own_base = resolve_variants(None, {"pesten": {"base": "pesten", "jokers": 4}}, [2])
    assert own_base == {"pesten": Rules.preset("pesten").changed(jokers=4)}


def test_without_a_list_the_files_own_variants_are_played():
    assert list(resolve_variants(None, {"house": {}}, [2])) == ["house"]
    assert list(resolve_variants(None, {}, [2])) == ["classic"]


def test_a_sweep_gives_every_combination_a_name():
    tables = {"s": {"base": "action", "sweep": {"draw": ["one", "up_to"], "must_play": [True, False]}}}
    swept = resolve_variants(["s"], tables, [2])
    assert list(swept) == [f"s:draw={draw},must_play={must}" for draw in ("one", "up_to") for must in ("true", "false")]
    assert swept["s:draw=up_to,must_play=false"] == Rules.preset("action").changed(draw="up_to", must_play=False)
    assert list(resolve_variants(["S:draw=one,must_play=TRUE"], tables, [2])) == ["s:draw=one,must_play=true"]


def test_lists_and_tables_can_be_swept():
    tables = {"s": {"sweep": {"wild": [[], 8, ["8", "J"]], "pick_up": [{"2": 2}]}}}
    assert list(resolve_variants(None, tables, [2])) == [f"s:wild={w},pick_up=2x2" for w in ("none", "8", "8+j")]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"h": {"drow": "one"}}, "rules.h: unknown setting 'drow'; did you mean 'draw'"),
        ({"h": {"base": "acton"}}, "did you mean 'action'"),
        ({"h": {"base": "h"}}, "leads back to h"),
        ({"pesten": {"base": "h"}, "h": {"base": "pesten"}}, "leads back to pesten"),
        ({"h": {"base": "mau-mau", "skip": "2"}}, "which the short deck lacks"),
        ({"h": {"hand_size": 30}}, "h cannot be played by 2: too few cards"),
        ({"h": {"sweep": {"draw": []}}}, "lists no values for draw"),
        ({"h": {"sweep": {"draw": ["one", "two"]}}}, "unknown draw value 'two'"),
        ({"h": {"sweep": {"hand_size": list(range(1, 20)), "draw_limit": list(range(1, 20))}}}, "the limit is 128"),
        ({"h": {"sweep": {"draw": ["one"], "Draw": ["up_to"]}}}, "lists a setting twice"),
        ({"classic": {}}, "already a variant called classic"),
        ({"<b>": {}}, "cannot name a variant"),
    ],
)
def test_a_bad_variant_is_refused_with_its_cause(tables, message):
    with pytest.raises(BadInput, match=message):
        resolve_variants(None, tables, [2])
