// The person's legal actions as buttons. Keys and clicks on the table only ever press one of these.
"use strict";

class Choices {
  #box;
  #prompt;
  #game;
  #choose;
  #legal = [];
  #frame;
  #wild = null; // the card that waits for its suit
  #calling = false;

  // `choose` is given a position in the legal actions.
  constructor(box, prompt, game, choose) {
    [this.#box, this.#prompt, this.#game, this.#choose] = [box, prompt, game, choose];
  }

  offer(legal, frame) {
    this.#legal = legal.map((action, choice) => ({ ...action, choice }));
    [this.#frame, this.#wild, this.#calling] = [frame, null, false];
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
    this.#wild = card;
    this.#draw();
  }

  #draw(focus = 0) {
    const naming = this.#wild ? this.#plays(this.#wild) : this.#legal.filter((action) => action.kind === "name_suit");
    const buttons = naming.length ? this.#suits(naming) : [...this.#cards(), ...this.#others()];
    if (this.#legal.some((action) => action.call)) buttons.push(this.#call(buttons.length));
    const focused = this.#box.contains(document.activeElement) || document.activeElement === this.#prompt;
    this.#box.replaceChildren(...buttons);
    this.#prompt.textContent = naming.length ? "Name a suit." : `Your turn: ${this.#advice()}.`;
    if (focused) buttons[focus].focus({ preventScroll: true });
  }

  #advice() {
    const words = { play: this.#frame.owed ? "pass the pick-up on" : "play a card", draw: "draw", pass: "pass", take: `pick up ${this.#frame.owed}` };
    return [...new Set(this.#legal.map((action) => words[action.kind]))].join(", or ");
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
    const buttons = actions.map(({ suit, choice }, at) => {
      const button = this.#button(at + 1, () => this.#choose(choice), Cards.icon(suit), element("span", "roomy", Cards.suitName(suit)));
      return Object.assign(button, { className: "offer paper", ariaLabel: `Name ${Cards.suitName(suit)}` });
    });
    const back = () => {
      this.#wild = null;
      this.#draw();
    };
    return this.#wild ? [...buttons, this.#button("Escape", back, "Back")] : buttons;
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
