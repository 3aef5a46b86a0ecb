// The person's legal actions as buttons. Keys and clicks on the table only ever press one of these.
"use strict";

class Choices {
  #box;
  #prompt;
  #game;
  #choose;
  #legal = [];
  #frame;
  #picked = null; // the card that waits for its suit, or for whether more will follow
  #calling = false;

  // `choose` is given a position in the legal actions.
  constructor(box, prompt, game, choose) {
    [this.#box, this.#prompt, this.#game, this.#choose] = [box, prompt, game, choose];
  }

  offer(legal, frame) {
    this.#legal = legal.map((action, choice) => ({ ...action, choice }));
    [this.#frame, this.#picked, this.#calling] = [frame, null, false];
    this.#draw();
  }

  withdraw() {
    if (this.#box.contains(document.activeElement)) this.#prompt.focus({ preventScroll: true });
    this.#legal = [];
    this.#box.replaceChildren();
  }

  pressKey(key) {
    const button = [...this.#box.children].find((button) => button.ariaKeyShortcuts?.toLowerCase() === key.toLowerCase());
    button?.click();
    return Boolean(button);
  }

  pressCard(card) {
    if (this.#legal.some((action) => action.card === card)) this.#pick(card);
  }

  step(by) {
    const buttons = [...this.#box.children];
    const at = buttons.indexOf(document.activeElement);
    buttons.at(at < 0 ? Math.min(by, 0) : (at + by) % buttons.length)?.focus();
    return buttons.length > 0;
  }

  // The forms of playing a card, with or without the call as the person has chosen.
  #plays(card) {
    const forms = this.#legal.filter((action) => action.card === card);
    const wanted = forms.filter((action) => action.call === this.#calling);
    return wanted.length ? wanted : forms;
  }

  #pick(card) {
    const plays = this.#plays(card);
    if (plays.length === 1) return this.#choose(plays[0].choice);
    this.#picked = card;
    this.#draw();
  }

  #draw(focus = 0) {
    const [prompt, buttons] = this.#question();
    if (this.#legal.some((action) => action.call)) buttons.push(this.#call(buttons.length));
    const focused = this.#box.contains(document.activeElement) || document.activeElement === this.#prompt;
    this.#box.replaceChildren(...buttons);
    this.#prompt.textContent = prompt;
    if (focused) buttons[focus].focus({ preventScroll: true });
  }

  // What the person is asked, and the buttons that answer it.
  #question() {
    const forms = this.#picked ? this.#plays(this.#picked) : this.#legal.filter((action) => action.kind === "name_suit");
    if (!forms.length) return [`Your turn: ${this.#advice()}.`, [...this.#cards(), ...this.#others()]];
    const back = this.#picked ? [this.#back()] : [];
    if (!forms[0].more) return ["Name a suit.", [...this.#suits(forms), ...back]];
    const ways = forms.map(({ more, choice }, at) => this.#button(at + 1, () => this.#choose(choice), more ? "Yes, go on" : "No, stop there"));
    return [`Play another ${this.#rankName(this.#picked)} after it?`, [...ways, ...back]];
  }

  #advice() {
    const { owed, played } = this.#frame;
    if (played) return `play another ${this.#rankName(this.#legal[0].card)}`;
    const playing = (card) => (!owed ? "play a card" : this.#game.data.cancels.includes(card) ? "cancel the pick-up" : "pass the pick-up on");
    const words = { draw: "draw", pass: "pass", take: `pick up ${owed}` };
    return [...new Set(this.#legal.map(({ kind, card }) => (card ? playing(card) : words[kind])))].join(", or ");
  }

  #rankName(card) {
    return Cards.name(this.#game.data.cards[card][0]);
  }

  #cards() {
    const { order, data } = this.#game;
    const cards = [...new Set(this.#legal.map((action) => action.card).filter(Boolean))].sort((a, b) => order.get(a) - order.get(b));
    return cards.map((card, at) => {
      const [rank, suit] = data.cards[card];
      const button = this.#button(at + 1, () => this.#pick(card), Cards.shortRank(rank), suit ? Cards.icon(suit) : "");
      return Object.assign(button, { className: "offer paper", ariaLabel: `Play ${Cards.name(rank, suit)}` });
    });
  }

  #others() {
    const looks = { draw: ["D", "Draw"], pass: ["P", "Pass"], take: ["D", `Pick up ${this.#frame.owed}`] };
    return this.#legal.filter(({ card }) => !card).map(({ kind, choice }) => this.#button(looks[kind][0], () => this.#choose(choice), looks[kind][1]));
  }

  #suits(actions) {
    return actions.map(({ suit, choice }, at) => {
      const button = this.#button(at + 1, () => this.#choose(choice), Cards.icon(suit), element("span", "roomy", Cards.suitName(suit)));
      return Object.assign(button, { className: "offer paper", ariaLabel: `Name ${Cards.suitName(suit)}` });
    });
  }

  #back() {
    const back = () => {
      this.#picked = null;
      this.#draw();
    };
    return this.#button("Escape", back, "Back");
  }

  #call(position) {
    const toggle = () => {
      this.#calling = !this.#calling;
      this.#draw(position);
    };
    return Object.assign(this.#button("L", toggle, "Call “last card”"), { ariaPressed: this.#calling });
  }

  #button(key, press, ...children) {
    const button = element("button", "offer", ...children);
    if (key > 9) key = null;
    if (key) Object.assign(button, { ariaKeyShortcuts: key, title: `Key: ${key}` });
    // The second half of a double click would land on whatever has come to be there.
    button.addEventListener("click", (event) => event.detail > 1 || press());
    return button;
  }
}
