// On every page: the theme, local times, live updates and the filter of games. Pages read well without it.
"use strict";

(() => {
  const POLL_MS = 1500;
  const LEAST_MS_BETWEEN_REDRAWS = 4000;
  const MS_BEFORE_SENDING_AGAIN = 10000;
  const WITH_ZONE = {
    weekday: "long", day: "numeric", month: "long", year: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short",
  };
  const root = document.documentElement;
  const byId = (id) => document.getElementById(id);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  // Storage can be switched off, and the theme then lasts for this page only.
  function remembered(theme) {
    try {
      if (theme) localStorage.setItem("arena-theme", theme);
      return localStorage.getItem("arena-theme");
    } catch {
      return theme;
    }
  }

  function switchTheme() {
    const now = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    root.dataset.theme = remembered(now === "dark" ? "light" : "dark");
  }

  function localiseTimes() {
    for (const time of document.querySelectorAll("time")) {
      time.title = time.dateTime;
      const style = "zoned" in time.dataset ? WITH_ZONE : { dateStyle: "medium", timeStyle: "short" };
      time.textContent = new Date(time.dateTime).toLocaleString([], style);
    }
  }

  // Replaces the content with the server's newest, and keeps the reader's place in it.
  async function redraw() {
    const answer = await fetch(location.href);
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("main");
    if (!fresh || answer.status >= 500) throw new Error(`the page answered ${answer.status}`);
    const all = (selector) => [...byId("main").querySelectorAll(selector)];
    const focusable = "a, summary, .scroll";
    const focused = all(focusable).indexOf(document.activeElement);
    const scrolled = all(".scroll").map((box) => box.scrollLeft);
    const opened = all("details").map((details) => details.open);
    byId("main").replaceChildren(...fresh.childNodes);
    all(".scroll").forEach((box, at) => (box.scrollLeft = scrolled[at] ?? 0));
    all("details").forEach((details, at) => (details.open = opened[at] ?? false));
    all(focusable)[focused]?.focus({ preventScroll: true });
    setUpFinder();
    dispatchEvent(new Event("redrawn"));
  }

  async function progress(url) {
    const answer = await fetch(url);
    if (!answer.ok) return `status ${answer.status}`;
    const { games, games_played: played, stamp } = await answer.json();
    if (byId("progress")?.max === games) {
      byId("progress").value = played;
      byId("games-played").textContent = played.toLocaleString("en");
    }
    return stamp;
  }

  async function watch() {
    let shown = null;
    let drawn = -Infinity;
    while (byId("watch")) {
      await pause(POLL_MS);
      if (document.hidden) continue;
      try {
        const { url } = byId("watch").dataset;
        const stamp = url ? await progress(url) : performance.now();
        if (stamp !== shown && performance.now() - drawn > LEAST_MS_BETWEEN_REDRAWS && getSelection().isCollapsed) {
          await redraw();
          [shown, drawn] = [stamp, performance.now()];
        }
      } catch {
        await pause(3 * POLL_MS); // the arena may be restarting
      }
    }
  }

  // A report has no server, so its sample of games is filtered here.
  function filterSample(form) {
    const wanted = Object.fromEntries(new FormData(form));
    const rows = [...document.querySelectorAll(".games tbody tr")];
    for (const row of rows) {
      const fits = (seat) =>
        (!wanted.bot || seat.dataset.bot === wanted.bot) &&
        (!wanted.result || seat.classList.contains("won") === (wanted.result === "win")) &&
        (!wanted.faults || seat.querySelector(".bad"));
      const differs = (name) => wanted[name] && wanted[name] !== row.dataset[name];
      row.hidden = ["variant", "players", "deal"].some(differs) || ![...row.querySelectorAll(".seat")].some(fits);
    }
    const count = rows.filter((row) => !row.hidden).length;
    if (byId("count")) byId("count").textContent = `${count.toLocaleString("en")} game${count === 1 ? "" : "s"}`;
  }

  function setUpFinder() {
    const form = byId("finder");
    if (!form) return;
    const sample = "sample" in form.dataset;
    const { bot, result } = form.elements;
    for (const [name, value] of sample ? new URLSearchParams(location.search) : []) {
      const field = form.elements.namedItem(name);
      if (field) field[field.type === "checkbox" ? "checked" : "value"] = value;
    }
    const update = () => {
      result.disabled = !bot.value;
      if (sample) filterSample(form);
    };
    form.addEventListener("change", update);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      location.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    });
    update();
  }

  // A double click would abandon the first answer, and with it the only session that a link gives.
  function sendOnce(event) {
    const form = event.target;
    if (!("once" in form.dataset)) return;
    if (form.dataset.once) event.preventDefault();
    form.dataset.once = "sent";
    setTimeout(() => (form.dataset.once = ""), MS_BEFORE_SENDING_AGAIN);
  }

  // Before the first paint, so that the other theme never flashes.
  if (remembered()) root.dataset.theme = remembered();
  addEventListener("redrawn", localiseTimes);
  addEventListener("submit", sendOnce);
  addEventListener("DOMContentLoaded", () => {
    byId("theme").addEventListener("click", switchTheme);
    localiseTimes();
    setUpFinder();
    watch();
  });
})();
