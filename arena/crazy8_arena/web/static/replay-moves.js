// The game in words: the list of moves, the caption under the table, and the chart of hand sizes.
"use strict";

class Commentary {
  #game;
  #round = null;

  constructor(game) {
    this.#game = game;
  }

  // Only the round in sight is listed, which bounds the list in the longest game.
  list(list, at) {
    const round = this.#game.roundOf(at);
    const [first, stop] = this.#game.span(round);
    if (round !== this.#round) list.replaceChildren();
    this.#round = round;
    for (let row = first + list.children.length; row < stop; row++) list.append(this.#row(row));
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = list.children[at - first];
    row.setAttribute("aria-current", "step");
    const [top, room] = [row.offsetTop - list.scrollTop, list.clientHeight - row.offsetHeight];
    if (top < 0 || top > room * 0.8) list.scrollTop = row.offsetTop - room * 0.4;
  }

  caption(at) {
    const frame = this.#game.frames[at];
    const lines = this.#lines(frame).flatMap((line, number) => (number ? ["; ", ...line] : line));
    return [element("span", "", ...lines), ...this.#remarks(frame)];
  }

  chart(chart) {
    const sizes = this.#game.handSizes();
    const most = sizes.reduce((most, now) => Math.max(most, ...now), 1);
    const rule = (at, style) => Cards.svg("path", { d: `M${at} 0v${most}`, class: style });
    const line = (_, seat) => Cards.svg("polyline", { points: sizes.map((now, at) => `${at},${most - now[seat]}`).join(" "), class: `hue-${seat}` });
    chart.setAttribute("viewBox", `0 0 ${this.#game.last} ${most}`);
    chart.replaceChildren(
      ...this.#game.rounds.slice(1).map((at) => rule(at, "new-round")),
      ...this.#game.data.names.map(line),
      ...this.#game.frames.flatMap((frame, at) => (frame.faults ? [rule(at, "at-fault")] : [])),
    );
  }

  #row(at) {
    const frame = this.#game.frames[at];
    const lines = this.#lines(frame).map((line) => element("div", "", ...line));
    const row = element("li", frame.hands ? "deal" : `hue-${frame.seat}`, element("span", "number", frame.move ?? ""), element("div", "", ...lines, ...this.#remarks(frame)));
    if (frame.forced) row.append(Object.assign(element("small", "", "forced"), { title: "The only legal move" }));
    row.dataset.frame = at;
    return row;
  }

  #remarks(frame) {
    const faults = (frame.faults ?? []).map(({ text }) => element("span", "remark fault", text));
    return frame.note ? [...faults, element("q", "remark", frame.note.text)] : faults;
  }

  #lines(frame) {
    const word = (part) => (part.card ? this.#chip(part.card) : part.suit ? this.#suit(part.suit) : part);
    const name = (seat) => (seat === undefined ? [] : [element("b", "", this.#game.data.names[seat]), " "]);
    return frame.lines.map(({ seat, words }) => [...name(seat), ...words.map(word)]);
  }

  #chip(card) {
    const [rank, suit] = this.#game.data.cards[card];
    const chip = this.#labelled(Cards.name(rank, suit), Cards.shortRank(rank), suit ? Cards.icon(suit) : "");
    chip.dataset.card = card;
    return chip;
  }

  #suit(suit) {
    return this.#labelled(Cards.suitName(suit), Cards.icon(suit));
  }

  #labelled(words, ...children) {
    return Object.assign(element("span", "chip", ...children), { role: "img", ariaLabel: words, title: words });
  }
}
