//! Keep the wild cards, and leave the pile in the suit that we hold most of.

use std::cmp::Reverse;

use crate::proto::{Action, Setup, Turn};

/// A position in `turn.legal`.
pub fn choose(setup: &Setup, turn: &Turn) -> usize {
    // Of equals the first is taken, and a play that calls "last card" comes before its silent form.
    (0..turn.legal.len())
        .min_by_key(|&position| {
            let action = &setup.actions[turn.legal[position] as usize];
            Reverse(worth(setup, turn, action))
        })
        .unwrap_or(0)
}

/// Compared from the left: playing at all, not spending a wild, the length of the suit, the points shed.
fn worth(setup: &Setup, turn: &Turn, action: &Action) -> (bool, bool, usize, u32) {
    let card = action.card.map(|card| &setup.cards[card as usize]);
    let named = action.suit.map(|suit| suit as i32);
    let suit = named.or(card.map(|card| card.suit));
    let held = turn
        .hand
        .iter()
        .filter(|&&held| Some(setup.cards[held as usize].suit) == suit);
    let points = card.map_or(0, |card| card.points);
    (card.is_some(), named.is_none(), held.count(), points)
}
