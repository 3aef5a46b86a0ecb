// The viewer's controls: buttons, keys, the clock, and the address, which always names the position in sight.
"use strict";

(() => {
  const MOVE_MS = 950;
  const MOTION_MS = 420;
  const ICONS = { Play: "M8 4.5v15L20 12z", Pause: "M6.5 5h4v14h-4zM13.5 5h4v14h-4z" };
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("game").textContent);
  const table = new CardTable(byId("stage"), byId("board"));
  const stillness = matchMedia("(prefers-reduced-motion: reduce)");
  let game;
  let commentary;
  let at = 0;
  let timer = null;
  let addressTimer = null;

  const speed = () => Number(byId("speed").value);

  function view(seat) {
    game = new Game(data, seat);
    commentary = new Commentary(game);
    byId("view").value = seat ?? "";
    if (byId("swap")) byId("swap").hash = seat === null ? "" : `seat=${seat}`; // hidden hands stay hidden
    table.set(game);
  }

  function show(frame, ms = MOTION_MS / Math.max(1, speed() * 0.6)) {
    at = Math.min(Math.max(frame, 0), game.last);
    const position = game.position(at);
    const words = "move" in position.frame ? `Move ${position.frame.move}` : "The deal";
    table.show(position, stillness.matches ? 0 : ms);
    commentary.list(byId("moves"), at);
    byId("caption").replaceChildren(...commentary.caption(at));
    byId("counter").textContent = words;
    byId("round").value = position.round;
    Object.assign(byId("scrub"), { value: at, ariaValueText: words });
    byId("scrub").parentElement.style.setProperty("--done", at / game.last);
    for (const id of ["first", "back"]) byId(id).ariaDisabled = at === 0;
    for (const id of ["forward", "last"]) byId(id).ariaDisabled = at === game.last;
    // Browsers limit how often the address may change.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(writeAddress, 150);
  }

  function writeAddress() {
    const { move } = game.frames[at];
    const place = move !== undefined ? [`move=${move}`] : at ? [`round=${game.roundOf(at) + 1}`] : [];
    const parts = [...place, ...(game.seat === null ? [] : [`seat=${game.seat}`])];
    history.replaceState(null, "", location.href.split("#")[0] + (parts.length ? `#${parts.join("&")}` : ""));
  }

  function readAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    const number = (name) => (/^\d+$/.test(given.get(name)) ? Number(given.get(name)) : null);
    const [seat, move] = [number("seat"), number("move")];
    setPlaying(false);
    view(seat < data.names.length ? seat : null);
    const frame = move === null ? (game.rounds[number("round") - 1] ?? 0) : game.frames.findIndex((one) => one.move === move);
    show(frame < 0 ? game.last : frame, frame ? 0 : MOTION_MS);
  }

  function setPlaying(playing) {
    clearTimeout(timer);
    // A draw passes quickly, and the end of a round stays long enough to be read.
    const frame = game?.frames[at];
    const weight = frame?.end ? 2.6 : frame?.hands && at ? 1.6 : frame?.events.at(-1)?.type === "draw" ? 0.6 : 1;
    timer = playing && at < game.last ? setTimeout(tick, (MOVE_MS * weight) / speed()) : null;
    const action = timer ? "Pause" : "Play";
    Object.assign(byId("play"), { ariaLabel: action, title: `${action} (Space)` });
    byId("play").querySelector("path").setAttribute("d", ICONS[action]);
    byId("caption").ariaLive = timer ? "off" : "polite";
  }

  function tick() {
    show(at + 1);
    setPlaying(true);
  }

  function toggle() {
    if (timer) return setPlaying(false);
    show(at === game.last ? 0 : at + 1);
    setPlaying(true);
  }

  function go(frame, ms) {
    setPlaying(false);
    show(frame, ms);
  }

  function changeView(seat) {
    view(seat);
    show(at, 0);
  }

  function changeSpeed(by) {
    const menu = byId("speed");
    menu.selectedIndex = Math.min(Math.max(menu.selectedIndex + by, 0), menu.length - 1);
  }

  async function share() {
    writeAddress();
    try {
      await navigator.clipboard.writeText(location.href);
      byId("share").textContent = "Copied";
      setTimeout(() => (byId("share").textContent = "Copy link"), 1500);
    } catch {
      prompt("The link to this move", location.href); // the clipboard is closed to pages without TLS
    }
  }

  const KEYS = {
    " ": toggle,
    ArrowLeft: (event) => go(at - (event.shiftKey ? 10 : 1)),
    ArrowRight: (event) => go(at + (event.shiftKey ? 10 : 1)),
    Home: () => go(0),
    End: () => go(game.last),
    "[": () => go(game.rounds.findLast((start) => start < at) ?? 0),
    "]": () => go(game.rounds.find((start) => start > at) ?? game.last),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    "-": () => changeSpeed(-1),
    v: () => changeView(game.seat === data.names.length - 1 ? null : (game.seat ?? -1) + 1),
    s: () => byId("swap")?.click(),
  };

  function onKey(event) {
    const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    // Space belongs to a focused menu or button, unless that is one of the viewer's own step buttons.
    const taken = event.key === " " && event.target.matches("select, summary, button:not(.controls button)");
    if (!action || taken || event.ctrlKey || event.metaKey || (event.altKey && !"[]".includes(event.key))) return;
    event.preventDefault();
    action(event);
  }

  const on = (id, type, action) => byId(id)?.addEventListener(type, action);
  on("first", "click", KEYS.Home);
  on("back", "click", KEYS.ArrowLeft);
  on("play", "click", toggle);
  on("forward", "click", KEYS.ArrowRight);
  on("last", "click", KEYS.End);
  on("share", "click", share);
  on("scrub", "input", ({ target }) => go(Number(target.value), 120));
  on("round", "change", ({ target }) => go(game.rounds[target.value]));
  on("view", "change", ({ target }) => changeView(target.value ? Number(target.value) : null));
  on("moves", "click", ({ target }) => target.closest("li") && go(Number(target.closest("li").dataset.frame)));
  addEventListener("keydown", onKey);
  addEventListener("hashchange", () => {
    if (location.hash === "#main") return;
    readAddress();
    byId("stage").scrollIntoView({ block: "nearest" });
  });

  const whole = new Game(data, null);
  const goal = data.goal && ` · ${data.goal}`;
  byId("scrub").max = whole.last;
  byId("round").append(...whole.rounds.map((_, round) => new Option(`Round ${round + 1} of ${whole.rounds.length}${goal}`, round)));
  byId("round").hidden = !data.several_rounds;
  new Commentary(whole).chart(byId("chart"));
  readAddress();
})();
