// A game as one viewer knows it. Hidden cards are dropped here, and everything else is drawn from what is left.
"use strict";

class Game {
  // `seat` is whose view this is, or null for all hands.
  constructor(data, seat) {
    this.data = data;
    this.seat = seat;
    this.frames = [];
    this.rounds = [];
    for (const frame of data.frames) this.add(frame);
    this.order = new Map(Object.keys(data.cards).map((card) => [card, this.#sortKey(card)]));
  }

  add(frame) {
    this.last = this.frames.push(this.#seen(frame)) - 1;
    if (frame.hands) this.rounds.push(this.last);
  }

  sees(seat) {
    return this.seat === null || this.seat === seat;
  }

  roundOf(at) {
    return this.rounds.findLastIndex((start) => start <= at);
  }

  // The frames of a round, as [first, past the last].
  span(round) {
    return [this.rounds[round], this.rounds[round + 1] ?? this.frames.length];
  }

  isWild(card, seat, round) {
    return this.frames[this.rounds[round]].wild[seat].includes(this.data.cards[card][0]);
  }

  // Where every card is after a frame. A card keeps its `id` through a round, which lets it be seen to move.
  position(at) {
    const round = this.roundOf(at);
    const deal = this.frames[this.rounds[round]];
    let count = 0;
    const piece = (card) => ({ id: `${round}.${count++}`, card });
    const hands = deal.hands.map((hand) => hand.map(piece));
    let discards = [piece(deal.starter)];
    let scores = deal.scores;
    for (const frame of this.frames.slice(this.rounds[round], at + 1)) {
      scores = frame.scores ?? scores;
      for (const event of frame.events) {
        const hand = hands[event.seat];
        if (event.type === "play") {
          // A hidden hand always gives its last card: which one it really was would show when it was drawn.
          const [played] = hand.splice(hand.findIndex((held) => held.card === event.card), 1);
          discards.push({ id: played.id, card: event.card });
        } else if (event.type === "reshuffle") {
          discards = discards.slice(-1);
        } else {
          hand?.push(...Game.taken(event).map(piece));
        }
      }
    }
    hands.forEach((hand, seat) => this.sees(seat) && hand.sort((a, b) => this.order.get(a.card) - this.order.get(b.card)));
    const stock = this.data.pack - discards.length - hands.flat().length;
    return { at, round, frame: this.frames[at], dealer: deal.dealer, hands, discards, stock, scores };
  }

  // For each frame, the size of every hand.
  handSizes() {
    let sizes = [];
    return this.frames.map((frame) => {
      sizes = frame.hands ? frame.hands.map((hand) => hand.length) : [...sizes];
      for (const event of frame.events.filter((event) => "seat" in event)) {
        sizes[event.seat] += event.type === "play" ? -1 : Game.taken(event).length;
      }
      return sizes;
    });
  }

  static taken(event) {
    return event.type === "draw" ? [event.card] : (event.cards ?? []);
  }

  #seen(frame) {
    const seen = { ...frame, events: frame.events.map((event) => this.#seenEvent(event)) };
    seen.lines = frame.lines.map(({ seat, words, veiled }) => ({ seat, words: this.sees(seat) ? words : (veiled ?? words) }));
    if (frame.hands) seen.hands = frame.hands.map((hand, seat) => (this.sees(seat) ? hand : hand.map(() => null)));
    if (!this.sees(frame.turn)) seen.playable = [];
    if (!this.sees(frame.seat)) delete seen.forced;
    if (!this.sees(frame.note?.seat)) delete seen.note;
    return seen;
  }

  #seenEvent(event) {
    if (this.sees(event.seat)) return event;
    if (event.type === "draw") return { ...event, card: null };
    return event.type === "penalty" ? { ...event, cards: event.cards.map(() => null) } : event;
  }

  // By suit, with black and red alternating, and then in the deck's order of ranks.
  #sortKey(card) {
    const cards = Object.values(this.data.cards);
    const [rank, suit] = this.data.cards[card];
    const suits = [...new Set(["C", "D", "S", "H", ...cards.map((one) => one[1]).filter(Boolean), null])];
    const number = Number.parseInt(rank, 10);
    return 1000 * suits.indexOf(suit) + (Number.isNaN(number) ? 100 + cards.findIndex((one) => one[0] === rank) : number);
  }
}

// Users' text only ever becomes text nodes.
function element(tag, className = "", ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}
