"""An observation restated for each legal action: what would it leave in my hand, and face the next player with?

No feature names a card or a suit, so what is learnt about hearts holds for spades. That saves most of the games that
a network on the raw observation would need.
"""

from collections import Counter

import numpy as np

from crazy8_sdk.rl import Encoding

EFFECTS = ("skip", "reverse", "play_again", "others_draw", "pick_up")
UNUSUAL = 9
"""So many features, the last, are of things that `classic` lacks."""


class Features:
    def __init__(self, view):
        """For the view's variant and table size."""
        self.encoding = encoding = Encoding.of(view)
        cards, suits, ranks = view.cards, view.suits, list(dict.fromkeys(card.rank for card in view.cards))
        pack = Counter(view.hand + view.discards + view.unseen)
        self.copies = np.float32([pack[card] for card in cards])
        self.in_suit = np.float32([[card.suit == suit for suit in suits] for card in cards])
        self.in_rank = np.float32([[card.rank == rank for rank in ranks] for card in cards])
        # By action: the card that it plays, the suit that it leaves, and what kind of action it is.
        self.played = np.float32([[action.card == card for card in cards] for action in encoding.actions])
        left = [action.suit or (action.card and action.card.suit) for action in encoding.actions]
        self.suit_left = np.float32([[each == suit for suit in suits] for each in left])
        self.acts = np.float32([[view.rules.action_of(card) == effect for effect in EFFECTS] for card in cards])
        self.names_suit = np.float32([action.suit is not None for action in encoding.actions])
        kinds = [(action.card is None, action.call, action.more) for action in encoding.actions]
        self.kinds = np.hstack([np.float32(kinds), self.played @ self.acts])

    def __call__(self, observations, masks):
        """For each legal action, in order: its observation's index, its own index, and its features."""
        game, action = np.nonzero(masks)
        part = {name: observations[:, at] for name, at in self.encoding.layout.items()}
        wild = part["wild_ranks"] @ self.in_rank.T
        hand, unseen = part["hand"] * self.copies, (1 - part["hand"] - part["discards"]) * self.copies
        unseen /= np.maximum(total(unseen), 1)[:, None]
        wilds_unseen = total(unseen * wild)[game]
        unseen *= 1 - wild
        suits_unseen, ranks_unseen = (unseen @ self.in_suit)[game], (unseen @ self.in_rank)[game]

        # The hand that is left. From here on there is a row for each action.
        played, suit = self.played[action], self.suit_left[action]
        kept = hand[game] - played
        plain = kept * (1 - wild)[game]
        size, wilds = total(kept), total(kept - plain)
        suits, ranks = plain @ self.in_suit, plain @ self.in_rank
        has_suit, has_rank = np.minimum(suits, 1), np.minimum(ranks, 1)
        bridges = (plain * ((ranks > 1) @ self.in_rank.T)) @ self.in_suit  # cards that lead to another suit
        follows = np.maximum(has_suit @ self.in_suit.T, has_rank @ self.in_rank.T)  # the cards that it can play on
        rank = played @ self.in_rank
        fits = total(suits_unseen * suit) + total(ranks_unseen * rank)

        columns = [
            1 / (1 + size),
            np.log1p(size) / 2,
            wilds,
            wilds / (1 + size),
            self.names_suit[action],
            total(has_suit) / 2,
            total(suits == 1) / 2,
            np.sqrt(total(suits * suits)) / (1 + size),
            total(ranks - has_rank) / (1 + size) * 2,
            total(np.minimum(bridges, 1)) / 2,
            total(follows * unseen[game]) * 2,
            total(has_suit * suits_unseen) * 2,
            total(suits * suits_unseen) / (1 + size) * 4,
            total(has_suit * suit),
            np.log1p(total(suits * suit)),
            total(suits * suit) / (1 + size) * 2,
            np.minimum(total(bridges * suit), 2),
            total(ranks * rank),
            total(suits_unseen * suit) * 4,
            total(ranks_unseen * rank) * 10,
            wilds_unseen * 10,
            total(part["suit"][game] * suit),
            part["turn"][game, 4] * 2,
        ]
        counts = np.maximum(part["counts"] * 20, 1)
        drew_on = part["drew_on"].reshape(*counts.shape, -1)
        for seat in (1, min(2, counts.shape[1] - 1), -1):  # the next player, the one after, and the one before us
            count, lacks = counts[game, seat], drew_on[game, seat]
            stuck = np.maximum(1 - fits - wilds_unseen, 0) ** count
            columns += [1 / count, np.log(count) / 2, stuck * 2, total(lacks * suit), total(lacks * has_suit)]
        columns.append(total(kept @ self.acts) / 2)
        return game, action, np.hstack([np.array(columns, np.float32).T, self.kinds[action]])


def total(rows):
    """Each row's sum. NumPy's own is slow over short rows."""
    return rows @ np.ones(rows.shape[1], np.float32)
