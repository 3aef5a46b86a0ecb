"""A game as the replay viewer reads it. The engine supplies every position, and the narrator every line."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

from crazy8_arena.match.moments import Moment
from crazy8_arena.records.story import Story
from crazy8_arena.text import printable
from crazy8_arena.web.pages.templates import fault_words
from crazy8_sdk.game import events
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.exported import event_json
from crazy8_sdk.game.narrate import ENDINGS, PAGE, RESHUFFLED, Suit, Word, deed
from crazy8_sdk.game.scoring import wins
from crazy8_sdk.game.table import NO_SUIT, Table
from crazy8_sdk.game.visibility import as_seen_by, position_seen_by

Frame = dict[str, Any]


def replay_data(game: Mapping[str, Any], names: Sequence[str], you: int | None = None) -> dict[str, Any]:
    story = Story(game)
    framer = Framer(story.table, names, you)
    frames = list(_frames(story, framer))
    by_move = {frame["move"]: frame for frame in frames if "move" in frame}
    for note in game["notes"]:
        by_move.get(note["move"], frames[-1])["note"] = {"seat": note["seat"], "text": printable(note["text"])}
    for fault in game["faults"]:
        faults = by_move.get(fault["move"], frames[-1]).setdefault("faults", [])
        faults.append(framer.fault(fault["seat"], fault["kind"]))
    outcome = framer.conclude(frames[-1], len(game["rounds"]), game["places"], [f["seat"] for f in game["faults"]])
    return framer.setting() | outcome | {"frames": frames}


def _frames(story: Story, framer: Framer) -> Iterator[Frame]:
    state = story.state

    def moment(mover: int | None, happened: tuple[events.Event, ...]) -> Moment:
        return Moment(mover, happened, state.seat, position_seen_by(state, state.seat))

    yield from framer.frames(moment(None, story.opening))
    direction = state.direction
    for step in story.steps():
        frame, *deal = framer.frames(moment(step.seat, step.events))
        yield frame | ({"forced": True} if step.forced else {}) | ({"direction": direction} if "end" in frame else {})
        yield from deal
        direction = state.direction


class Framer:
    """A card that a moment does not show is null in its frames. `you` is the seat of the person who reads them."""

    def __init__(self, table: Table, names: Sequence[str], you: int | None = None) -> None:
        self._table, self._names, self._you = table, names, you

    def setting(self) -> dict[str, Any]:
        table = self._table
        return {
            "names": list(self._names),
            "deck": table.rules.deck,
            "pack": len(table.pack),
            "several_rounds": table.scoring.several_rounds,
            "goal": table.scoring.goal.format(target=table.target),
            "cards": {str(card): card for card in table.deck.cards},
            "cancels": [str(card) for card in compress(table.deck.cards, table.cancels)],
        }

    def frames(self, moment: Moment) -> list[Frame]:
        """One for each deal and each move. A move that ends a round is shown before the next deal."""
        if moment.mover is None:
            return [self._deal(moment.events, moment)]
        frame: Frame = {"move": moment.position.move - 1, "seat": moment.mover}
        if moment.fault:
            frame["faults"] = [self.fault(moment.mover, moment.fault)]
        closing = next(((at, e) for at, e in enumerate(moment.events) if isinstance(e, events.RoundEnd)), None)
        if closing is None:
            return [frame | self._told(moment.events) | self._position(moment)]
        at, end = closing
        frame |= self._told(moment.events[:at])
        if end.end == "out":
            frame["lines"][-1]["words"].append(" and are out" if moment.mover == self._you else " and is out")
        else:
            frame["lines"].append({"words": [ENDINGS[end.end].lower()]})
        frame |= {"end": end.end, "points": end.points, "scores": moment.position.scores}
        if opening := moment.events[at + 1 :]:
            frame["verdict"] = f"Round {moment.position.round} is over", self._why_it_ended(frame)
            return [frame, self._deal(opening, moment)]
        return [frame]

    def fault(self, seat: int, kind: str) -> Frame:
        return {"seat": seat, "text": f"{self._names[seat]} {fault_words(kind)}; the arena plays its seat from here"}

    def conclude(self, last: Frame, rounds: int, places: Sequence[int], faulted: Collection[int]) -> dict[str, Any]:
        """Gives the last frame its verdict, and returns the result."""
        won, out, why = wins(places), last["end"] == "out", self._why_it_ended(last)
        winners = list(compress(self._names, won))
        plural = winners[1:] or (self._you is not None and won[self._you])
        title = f"{' and '.join(winners)} win{'' if plural else 's'}" if winners else "A tie"
        if out and last["seat"] in faulted:
            why = f"{why}, but had a fault"
        elif rounds > 1:
            why = f"with a score of {last['scores'][places.index(1)]} after {rounds} rounds"
        elif out:
            why = f"going out on move {last['move']}"
        last["verdict"] = title, why
        return {"places": places, "wins": won}

    def _why_it_ended(self, frame: Frame) -> str:
        return f"{self._names[frame['seat']]} went out" if frame["end"] == "out" else ENDINGS[frame["end"]]

    def _deal(self, opening: Sequence[events.Event], moment: Moment) -> Frame:
        deal, *effects = opening
        assert isinstance(deal, events.Deal)
        scores, hands = moment.position.scores, zip(deal.hands, deal.counts, strict=True)
        return {
            "dealer": deal.dealer,
            "hands": [[*map(str, hand)] if hand else [None] * size for hand, size in hands],
            "starter": str(deal.starter),
            "wild": [self._table.holding(score).wild_ranks for score in scores],
            "scores": scores,
            "events": list(map(_event, effects)),
            "lines": [self._line(event) for event in opening],
        } | self._position(moment)

    def _told(self, happened: Sequence[events.Event]) -> Frame:
        played = {event.seat for event in happened if isinstance(event, events.Play)}
        return {"events": list(map(_event, happened)), "lines": [self._line(event, played) for event in happened]}

    def _line(self, event: events.Event, played: Collection[int] = ()) -> Frame:
        """`veiled` stands in for `words` in another seat's view."""
        if isinstance(event, events.Reshuffle):
            return {"words": [RESHUFFLED]}
        assert not isinstance(event, events.RoundEnd)
        seat = event.dealer if isinstance(event, events.Deal) else event.seat
        words, veiled = (
            list(map(_word, deed(seen, PAGE, you=seat == self._you, missed=seat in played)))
            for seen in (event, as_seen_by(event, None))
        )
        return {"seat": seat, "words": words} | ({"veiled": veiled} if veiled != words else {})

    def _position(self, moment: Moment) -> Frame:
        table, seen = self._table, moment.position
        playable = dict.fromkeys(table.actions[action].card for action in seen.legal)
        position: Frame = {"turn": moment.turn, "direction": seen.direction}
        position["playable"] = [str(card) for card in playable if card]
        if seen.suit != NO_SUIT:
            position["suit"] = table.deck.suits[seen.suit]
        if seen.top_is_wild:
            position["named"] = True
        if seen.pick_up:
            position["owed"] = seen.pick_up
        if seen.played:
            position["played"] = seen.played
        return position


def _event(event: events.Event) -> Frame:
    unseen = {"cards": [None] * event.count} if isinstance(event, events.Penalty) else {}
    return unseen | event_json(event)


def _word(word: Word) -> object:
    return {"card": str(word)} if isinstance(word, Card) else {"suit": word.name} if isinstance(word, Suit) else word
