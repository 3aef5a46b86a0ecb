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
    if (round !== this.#round) {
      this.#round = round;
      list.replaceChildren(...Array.from({ length: stop - first }, (_, row) => this.#row(first + row)));
    }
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
    const { names } = this.#game.data;
    const faults = (frame.faults ?? []).map(({ seat, text }) => element("span", "remark fault", `${names[seat]} ${text}; the arena plays its seat from here`));
    return frame.note ? [...faults, element("q", "remark", frame.note.text)] : faults;
  }

  #lines(frame) {
    const lines = frame.events.map((event) => this.#line(event, frame));
    if (frame.hands) lines.unshift([this.#name(frame.dealer), " deals and turns up ", this.#chip(frame.starter)]);
    if (frame.end === "out") lines.at(-1).push(" and is out");
    else if (frame.end) lines.push([frame.end === "blocked" ? "nobody can move" : "the move limit is reached"]);
    return lines;
  }

  #line(event, frame) {
    if (event.type === "reshuffle") return ["The discards are reshuffled"];
    const who = this.#name(event.seat);
    const naming = () => [" names ", this.#suit(event.suit)];
    switch (event.type) {
      case "play":
        return [who, " plays ", this.#chip(event.card), ...(event.suit ? naming() : []), event.call ? " and calls “last card”" : ""];
      case "draw":
        return [who, " draws ", event.card ? this.#chip(event.card) : "a card"];
      case "penalty": {
        const missed = frame.events.some((other) => other.type === "play" && other.seat === event.seat);
        return [who, missed ? " missed the call, takes " : " takes ", ...this.#taken(event.cards)];
      }
      case "name_suit":
        return [who, ...naming()];
      default:
        return [who, " passes"];
    }
  }

  #taken(cards) {
    if (!cards.length) return ["nothing: the stock is empty"];
    return cards[0] ? cards.flatMap((card) => [" ", this.#chip(card)]).slice(1) : [`${cards.length} card${cards.length > 1 ? "s" : ""}`];
  }

  #name(seat) {
    return element("b", "", this.#game.data.names[seat]);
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
