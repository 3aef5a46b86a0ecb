// A game against bots: it fetches the moves, shows them one by one, and sends the person's own.
"use strict";

(() => {
  const MOTION_MS = 420;
  const POLL_MS = { waiting: 250, turn: 4000, lost: 2000 };
  const MOST_SHOWN_SINGLY = 150; // a tab that is further behind jumps to the present
  const byId = (id) => document.getElementById(id);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const { news: first, seat, ...setting } = JSON.parse(byId("game").textContent);
  const { address } = byId("table").dataset;
  const game = new Game({ ...setting, frames: [] }, seat);
  const table = new CardTable(byId("stage"), byId("board"));
  const commentary = new Commentary(game);
  const choices = new Choices(byId("choices"), byId("prompt"), game, choose);
  const stillness = matchMedia("(prefers-reduced-motion: reduce)");
  let wake = () => {};
  let chosen = null; // kept until it can be sent, for news may be on its way
  let told = 0;
  let legal = [];

  const pace = () => Number(byId("pace").value);
  const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (text.includes("\n") ? "" : ".");

  function enter(state, words) {
    byId("table").dataset.state = state;
    if (state !== "turn") choices.withdraw();
    if (words) byId("prompt").textContent = words;
  }

  function show(ms) {
    const position = game.position(game.last);
    table.follow(game);
    table.show(position, stillness.matches ? 0 : ms);
    commentary.list(byId("moves"), game.last);
    byId("caption").replaceChildren(...commentary.caption(game.last));
    byId("round").textContent = setting.several_rounds ? [`Round ${position.round + 1}`, setting.goal].filter(Boolean).join(" · ") : "";
    byId("position").textContent = inWords(position);
  }

  // The table, for those who do not see it.
  function inWords({ hands, discards, frame, stock, scores }) {
    const name = ({ card }) => Cards.name(...setting.cards[card]);
    const score = (at) => (setting.several_rounds ? `, with a score of ${scores[at]}` : "");
    const others = hands.flatMap((hand, at) => (at === seat ? [] : `${setting.names[at]} holds ${hand.length}${score(at)}.`));
    const follow = frame.named && frame.suit ? `, and the named suit is ${Cards.suitName(frame.suit)}` : "";
    const own = hands[seat].map(name).join(", ") || "nothing";
    return `The top card is ${name(discards.at(-1))}${follow}. You hold ${own}${score(seat)}. ${others.join(" ")} The stock has ${stock}.`;
  }

  // Each frame stays in sight long enough to be read before the next: a draw briefly, and the end of a round longer.
  async function showFrames({ frames, result }, singly) {
    for (const frame of frames) {
      const before = game.frames.at(-1);
      const weight = before?.end ? 4 : before?.hands ? 1.6 : before?.events.at(-1)?.type === "draw" ? 0.55 : 1;
      if (singly && before && pace() && (frame.seat !== seat || frame.hands)) await pause(weight * pace());
      game.add(frame);
      if (frame === frames.at(-1)) Object.assign(game.data, result);
      if (singly || frame === frames.at(-1)) show(singly ? Math.min(MOTION_MS, pace()) : 0);
    }
  }

  // Returns whether the game goes on.
  async function take(news, singly) {
    if (news.frames.length) {
      enter("waiting", "\u00a0");
      [told, legal] = [news.told, news.legal];
      await showFrames(news, singly && news.frames.length <= MOST_SHOWN_SINGLY);
    }
    if (news.result) return end("over", `${game.frames.at(-1).verdict.join(", ")}.`);
    if (news.closed) return end("closed", sentence(news.closed));
    if (legal.length && byId("table").dataset.state !== "turn") {
      enter("turn");
      choices.offer(legal, game.frames.at(-1));
    } else if (!legal.length && told) {
      enter("waiting", "The bots are playing…");
    }
    if (news.refused) byId("prompt").prepend(`${sentence(news.refused)} `);
    return true;
  }

  function end(state, words) {
    const focused = byId("choices").contains(document.activeElement) || document.activeElement === byId("prompt");
    enter(state, words);
    byId("leave").hidden = true;
    byId("afterwards").hidden = false;
    byId("replay").hidden = state !== "over";
    if (focused) byId("prompt").focus({ preventScroll: true });
    return false;
  }

  // Having begun to draw, the person need not ask for each further card that the rules force on them.
  function goesWithoutSaying() {
    const frame = game.frames.at(-1);
    return legal.length === 1 && ["draw", "pass"].includes(legal[0].kind) && frame.seat === seat && frame.events.at(-1).type === "draw";
  }

  function choose(choice) {
    chosen = { choice, after: told };
    enter("waiting", "\u00a0");
    wake();
  }

  // The person's choice, or null when it is time to ask for news: another tab may have moved, or the table closed.
  async function awaitChoice() {
    const { state } = byId("table").dataset;
    if (state === "turn" && goesWithoutSaying()) {
      enter("waiting", "\u00a0");
      return pause(pace() * 0.55).then(() => 0);
    }
    if (!chosen) {
      await new Promise((resolve) => {
        wake = resolve;
        setTimeout(resolve, state === "waiting" && told && !pace() ? 20 : POLL_MS[state]);
      });
    }
    const choice = chosen?.after === told ? chosen.choice : null;
    chosen = null;
    return choice;
  }

  // A move names the position that it was chosen in, so the arena never makes it twice, or in another.
  async function ask(choice) {
    const headers = { Accept: "application/json" };
    const body = new URLSearchParams({ after: told, choice, proof: byId("leave").elements.proof.value });
    const moving = choice !== null;
    if (moving) enter("waiting", "\u00a0");
    const answer = await (moving ? fetch(`${address}/move`, { method: "POST", headers, body }) : fetch(`${address}/news?after=${told}`, { headers }));
    if (answer.status >= 500 || answer.status === 429) throw new Error(`the arena answered ${answer.status}`);
    const news = await answer.json();
    return answer.ok ? news : { frames: [], closed: news.problem };
  }

  async function play() {
    for (let goesOn = await take(first, first.told <= 1); goesOn; ) {
      const news = await ask(await awaitChoice()).catch(() => enter("lost", "The arena does not answer. Trying again…"));
      if (news) goesOn = await take(news, true);
    }
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    // A key that is held down must not go on to make the next move.
    const used = by ? choices.step(by) : event.repeat ? byId("choices").contains(event.target) && event.key !== "Tab" : choices.pressKey(event.key);
    if (used) event.preventDefault();
  }

  byId("board").addEventListener("click", ({ target, detail }) => {
    if (detail > 1) return;
    if (target.closest(".stock")) choices.pressKey("D");
    else if (target.closest(".playable")) choices.pressCard(target.closest(".playable").dataset.card);
  });
  addEventListener("keydown", onKey);
  addEventListener("focus", () => wake());
  play();
})();
