import copy
import pickle

import pytest

from crazy8_sdk import Action, ActionKind, Card


@pytest.mark.parametrize("more", [False, True])
def test_an_action_is_the_four_parts_that_the_first_release_had(more):
    kind, card, suit, call = Action.play("8H", "S", more=more)
    assert (kind, card, suit, call) == (ActionKind.PLAY, Card.parse("8H"), "S", False)
    assert Action.draw() == ("draw", None, None, False)


def test_more_tells_actions_apart_and_survives_copying():
    plain, more = Action.play("5H"), Action.play("5H", more=True)
    assert (plain == more, more == plain, plain != more, more != plain) == (False, False, True, True)
    assert {plain: 0, more: 1}[Action(ActionKind.PLAY, Card.parse("5H"), more=True)] == (plain, more).index(more) == 1
    for action in (plain, more):
        for twin in (pickle.loads(pickle.dumps(action)), copy.deepcopy(action), action._replace(call=False)):
            assert (twin, twin.more) == (action, action.more)
    assert (plain._replace(more=True), more._replace(more=False)) == (more, plain)
    with pytest.raises(AttributeError):
        plain.more = True
