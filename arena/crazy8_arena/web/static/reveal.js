// A knockout, one tie at a time. Even steps show the bracket so far, odd steps the next tie, and the last the winner.
"use strict";

(() => {
  const PAUSE_MS = 1500;
  const RUN_MS = 6000;
  const byId = (id) => document.getElementById(id);
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const numbers = (text) => text.split(" ").map(Number);
  const ties = all("template.scene");
  const last = ties.length ? 2 * ties.length + 1 : 0;
  const scene = byId("scene");
  const stillness = matchMedia("(prefers-reduced-motion: reduce)");
  const uncovered = new Map();
  let step = 0;
  let running = null; // the timer, while a score is being counted

  function showBracket(decided) {
    for (const cover of all("template[data-after]")) {
      for (const node of uncovered.get(cover) ?? []) node.remove();
      uncovered.set(cover, Number(cover.dataset.after) <= decided ? [...cover.content.cloneNode(true).childNodes] : []);
      cover.before(...uncovered.get(cover));
    }
    for (const tie of all(".tie")) tie.classList.toggle("next", last > 0 && tie.id === `tie-${decided + 1}`);
    byId(`tie-${Math.min(decided + 1, ties.length)}`)?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  function showScore(tie, point) {
    const deals = numbers(tie.dataset.deals);
    const end = deals.length - 1;
    const at = Math.min(point, end);
    for (const count of all(".count", scene)) count.textContent = numbers(count.dataset.values)[at].toLocaleString("en");
    scene.style.setProperty("--done", `${(100 * deals[at]) / deals[end]}%`);
    clearTimeout(running);
    running = null;
    if (at < end) {
      const then = stillness.matches ? end : at + 1;
      running = setTimeout(showScore, at ? Math.min(RUN_MS / end, 700) : PAUSE_MS, tie, then);
    } else {
      const verdict = scene.querySelector(".verdict");
      verdict.append(verdict.querySelector("template").content);
      scene.className = "settled";
    }
  }

  // A tie's score runs only when it is reached going forward.
  function go(wanted, counting = false) {
    clearTimeout(running);
    running = null;
    step = Math.min(Math.max(wanted, 0), last);
    const tie = step % 2 ? ties[(step - 1) / 2] : null;
    const shown = step % 2 ? (tie ?? byId("ending")) : null;
    scene.className = "";
    scene.replaceChildren(...(shown ? [shown.content.cloneNode(true)] : []));
    scene.hidden = !shown;
    byId("overview").hidden = Boolean(shown);
    if (tie) showScore(tie, counting ? 0 : Infinity);
    else if (!shown) showBracket(step / 2);
    byId("back").ariaDisabled = step === 0;
    byId("next").ariaDisabled = step === last;
    history.replaceState(null, "", location.href.split("#")[0] + (step ? `#step=${step}` : ""));
  }

  const next = () => (running ? go(step) : go(step + 1, true));
  const back = () => go(step - 1);
  const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.());
  const readAddress = () => go(Number(/^#step=(\d+)$/.exec(location.hash)?.[1] ?? 0));
  // A presenter's remote sends Page Down and Page Up.
  const KEYS = {
    " ": next, Enter: next, ArrowRight: next, PageDown: next,
    ArrowLeft: back, PageUp: back, Home: () => go(0),
    r: () => byId("replay")?.click(), f: fullScreen,
  };

  addEventListener("keydown", (event) => {
    const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const taken = [" ", "Enter"].includes(event.key) && event.target.matches("a, button");
    if (!action || taken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) action(); // a key that is held must not run through to the winner
  });
  byId("main").addEventListener("click", ({ target, detail }) => {
    if (target.closest("a")) return;
    const button = target.closest("button");
    if (detail) button?.blur(); // so that Space goes on afterwards, rather than pressing it again
    (({ back, full: fullScreen })[button?.id] ?? next)();
  });
  addEventListener("hashchange", readAddress);
  readAddress();
})();
