// The card table. `show` puts everything in its place, and CSS transitions carry the cards there.
"use strict";

class CardTable {
  static DISCARDS_SHOWN = 6;
  static NARROW_BELOW = 620;

  #stage;
  #board;
  #game;
  #plan;
  #position;
  #parts;
  #cards = new Map();

  constructor(stage, board) {
    this.#stage = stage;
    this.#board = board;
    new ResizeObserver(() => requestAnimationFrame(() => this.#resize())).observe(stage);
  }

  // Lays a bare table for a game, with the viewer's seat at the bottom.
  set(game) {
    const plan = this.#planFor(game);
    [this.#game, this.#plan] = [game, plan];
    const { stock, discards, follow, scale } = plan.piles;
    const ring = Cards.svg("svg", { viewBox: "-50 -50 100 100" }, ...[0, 180].map((turn) =>
      Cards.svg("path", { d: "M-44-16A47 47 0 0 1 40-25M40-25l-7.5-2.5M40-25l1-8", transform: `rotate(${turn})` })));
    this.#parts = {
      seats: plan.seats.map(({ name }) => this.#at(element("div", "chair"), name, { width: name.width, height: name.height })),
      stock: this.#at(element("div", "stock", element("div", "card", Cards.back(game.data.deck)), element("b")), stock),
      ring: this.#at(element("div", "direction", ring), discards),
      follow: this.#at(element("div", "follow"), follow),
      owed: this.#at(element("div", "owed"), discards),
      banner: this.#at(element("div", "banner"), discards),
    };
    this.#board.replaceChildren(...Object.values(this.#parts).flat());
    this.#board.classList.toggle("narrow-table", plan.narrow);
    Object.assign(this.#board.style, { width: `${plan.width}px`, height: `${plan.height}px` });
    this.#board.style.setProperty("--pile", scale);
    this.#stage.style.aspectRatio = `${plan.width} / ${plan.height}`;
    this.#cards.clear();
    this.#position = null;
    this.#scale();
  }

  // For a game that is still being played: the table is laid again only when a hand outgrows its place.
  follow(game) {
    if (this.#plan?.height === this.#planFor(game).height) return;
    const position = this.#position;
    this.set(game);
    if (position) this.show(position, 0);
  }

  // `ms` is how long cards take to get there.
  show(position, ms) {
    const before = this.#position;
    this.#position = position;
    this.#board.style.setProperty("--motion", `${ms}ms`);
    this.#showCards(position, before, ms);
    position.hands.forEach((_, seat) => this.#showSeat(position, seat));
    this.#showMiddle(position);
  }

  #planFor(game) {
    const narrow = this.#stage.parentElement.clientWidth < CardTable.NARROW_BELOW;
    const largest = game.handSizes().reduce((most, now) => most.map((size, seat) => Math.max(size, now[seat])));
    return Layout.board(largest, game.seat ?? 0, narrow);
  }

  #resize() {
    if (!this.#position) return;
    if (this.#plan.narrow !== this.#stage.parentElement.clientWidth < CardTable.NARROW_BELOW) {
      const position = this.#position;
      this.set(this.#game);
      this.show(position, 0);
    }
    this.#scale();
  }

  #scale() {
    this.#board.style.scale = this.#stage.getBoundingClientRect().width / this.#plan.width;
  }

  #at(node, { x, y }, sizes = {}) {
    for (const [name, value] of Object.entries({ left: x, top: y, ...sizes })) node.style[name] = `${value}px`;
    return node;
  }

  #targets({ hands, discards, frame, round }) {
    const game = this.#game;
    const held = hands.flatMap((hand, seat) => {
      const spots = Layout.hand(hand.length, this.#plan.seats[seat].hand, game.sees(seat));
      const choosing = seat === frame.turn && game.sees(seat);
      return hand.map((piece, at) => {
        const playable = choosing && frame.playable.includes(piece.card);
        const y = spots[at].y - (playable ? 9 * spots[at].scale : 0);
        const wild = Boolean(piece.card) && game.isWild(piece.card, seat, round);
        return { ...piece, ...spots[at], y, layer: 20 + at, where: `seat-${seat}`, wild, playable, idle: choosing && !playable };
      });
    });
    const pile = discards.map((piece, at) => ({ ...piece, ...Layout.discard(this.#plan.piles, at), where: "discards" }));
    return [...held, ...pile.slice(-CardTable.DISCARDS_SHOWN).map((target, at) => ({ ...target, layer: 5 + at }))];
  }

  #showCards(position, before, ms) {
    const targets = this.#targets(position);
    const stock = { ...this.#plan.piles.stock, turn: 0, scale: this.#plan.piles.scale };
    const wasDiscarded = new Set(before?.discards.map((piece) => piece.id));
    const arrivals = targets.filter((target) => !this.#cards.has(target.id)).sort((a, b) => a.layer - b.layer);
    for (const target of arrivals) {
      const node = this.#board.appendChild(element("div", "card"));
      this.#cards.set(target.id, node);
      this.#move(node, wasDiscarded.has(target.id) ? target : stock);
    }
    this.#board.getBoundingClientRect(); // so that new cards start from where they were just put
    for (const target of targets) {
      const node = this.#cards.get(target.id);
      const turn = wasDiscarded.has(target.id) ? -1 : arrivals.indexOf(target);
      const delay = Math.max(0, turn) * Math.min(0.2, 1.2 / arrivals.length) * ms;
      node.style.transitionDelay = `${delay}ms`;
      // A card that waits for its turn to leave the stock must not lie there face up.
      if (ms && turn >= 0) node.animate({ opacity: [0, 1] }, { delay, duration: ms / 4, fill: "backwards" });
      if (ms && node.dataset.where && node.dataset.where !== target.where) node.animate({ zIndex: [300, 300] }, ms);
      this.#dress(node, target);
      this.#move(node, target);
    }
    const kept = new Set(targets.map((target) => target.id));
    const buried = new Set(position.discards.map((piece) => piece.id));
    for (const [id, node] of [...this.#cards].filter(([id]) => !kept.has(id))) {
      this.#cards.delete(id);
      if (buried.has(id) || !ms) {
        node.remove();
      } else {
        this.#dress(node, { card: null, where: "stock", layer: 1 });
        node.style.transitionDelay = "0ms";
        this.#move(node, stock);
        setTimeout(() => node.remove(), ms);
      }
    }
  }

  #move(node, { x, y, turn, scale }) {
    node.style.transform = `translate(${x - 50}px, ${y - 70}px) rotate(${turn}deg) scale(${scale})`;
  }

  #dress(node, { card, where, layer, ...looks }) {
    const { deck, cards } = this.#game.data;
    if (node.dataset.card !== (card ?? "")) {
      node.replaceChildren(card ? Cards.face(deck, ...cards[card]) : Cards.back(deck));
      node.title = card ? Cards.name(...cards[card]) : "";
      node.dataset.card = card ?? "";
    }
    node.dataset.where = where;
    node.style.zIndex = layer;
    for (const look of ["wild", "playable", "idle"]) node.classList.toggle(look, Boolean(looks[look]));
  }

  #showSeat({ at, frame, hands, dealer, scores }, seat) {
    const { data, last, frames } = this.#game;
    const tag = (style, text, title) => Object.assign(element("span", style, text), { title });
    const faulted = frames.slice(0, at + 1).some((earlier) => earlier.faults?.some((fault) => fault.seat === seat));
    const place = at === last && data.places?.[seat];
    const medal = data.wins?.includes(true) ? ` place-${place}` : "";
    const plate = element(
      "div",
      `plate${frame.turn === seat ? " turn" : ""}`,
      place ? tag(`place${medal}`, place, `Place ${place}`) : element("span", `avatar hue-${seat}`, [...data.names[seat]][0].toUpperCase()),
      tag("name", data.names[seat], data.names[seat]),
      tag("held", hands[seat].length, "Cards in hand"),
    );
    if (data.several_rounds) plate.append(tag("score", scores[seat], "Score"));
    if (seat === dealer) plate.append(tag("dealer", "D", "Dealer"));
    if (faulted) plate.append(tag("faulted", "!", "Had a fault: the arena plays this seat"));
    const cry = this.#cry(frame, seat, frames[at - 1]);
    const { below, height } = this.#plan.seats[seat].hand;
    this.#parts.seats[seat].classList.toggle("below", below);
    this.#parts.seats[seat].style.setProperty("--hand", `${height}px`);
    this.#parts.seats[seat].replaceChildren(plate, ...(cry ? [element("span", "cry", cry)] : []));
  }

  #cry(frame, seat, before) {
    const own = frame.events.filter((event) => event.seat === seat);
    const taken = own.flatMap((event) => event.cards ?? []).length;
    if (frame.end) return frame.end === "out" && frame.seat === seat ? "Out!" : `${frame.points[seat]} point${frame.points[seat] === 1 ? "" : "s"}`;
    if (frame.faults?.some((fault) => fault.seat === seat)) return "Fault";
    if (own.some((event) => event.call)) return "Last card!";
    if (taken) return `Takes ${taken}`;
    if (own.some((event) => event.more)) return "And more…";
    if (before?.owed && !frame.owed && own.some((event) => event.type === "play")) return "Cancelled!";
    return own.some((event) => event.type === "pass") ? "Pass" : "";
  }

  #showMiddle(position) {
    const { frame, stock: left } = position;
    const { stock, ring, follow, owed, banner } = this.#parts;
    stock.lastChild.textContent = left;
    stock.title = `${left} in the stock`;
    stock.classList.toggle("bare", left === 0);
    ring.classList.toggle("reversed", frame.direction < 0);
    ring.title = frame.direction < 0 ? "Play goes anticlockwise" : "Play goes clockwise";
    const disc = element("span", `disc${frame.named ? " named" : ""}`, frame.suit ? Cards.icon(frame.suit) : "?");
    follow.replaceChildren(element("small", "", frame.named && frame.suit ? "named" : "follow"), disc, frame.suit ? Cards.suitName(frame.suit) : "to be named");
    ring.hidden = Boolean(frame.end);
    follow.hidden = Boolean(frame.end || frame.played); // within a turn only the rank counts
    owed.textContent = `Pick up ${frame.owed ?? 0}`;
    owed.hidden = !frame.owed;
    banner.hidden = !frame.end;
    this.#board.classList.toggle("ended", Boolean(frame.end));
    banner.replaceChildren(...(frame.end ? this.#verdict(position) : []));
  }

  // It covers the piles, so it shows the last card again.
  #verdict(position) {
    const { deck, cards } = this.#game.data;
    const [title, reason] = position.frame.verdict;
    return [element("div", "card", Cards.face(deck, ...cards[position.discards.at(-1).card])), element("div", "", element("b", "", title), reason)];
  }
}
