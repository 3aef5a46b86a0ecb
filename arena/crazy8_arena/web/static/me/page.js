// Keeps an entrant's page up to date around the editor, which it never touches.
"use strict";

(() => {
  const WHILE_CHECKING_MS = 1000;
  const WHILE_CHANGING_MS = 3000;
  const OTHERWISE_MS = 60000;
  const byId = (id) => document.getElementById(id);
  const regions = (page) => [...page.querySelectorAll("[data-live]")];
  const served = new Map();
  let timer;
  let latest = 0;

  function redraw(fresh) {
    for (const region of regions(fresh)) {
      const [shown, html] = [byId(region.id), region.outerHTML];
      if (served.get(region.id) === html) continue;
      // Someone is choosing or reading there.
      if (region.id !== "check" && shown.querySelector("select:focus, details[open]")) continue;
      const chosen = [...shown.querySelectorAll("select")].map((select) => select.value);
      served.set(region.id, html);
      shown.toggleAttribute("data-changing", region.hasAttribute("data-changing"));
      shown.replaceChildren(...region.childNodes);
      shown.querySelectorAll("select").forEach((select, at) => {
        if ([...select.options].some((option) => option.value === chosen[at])) select.value = chosen[at];
      });
      if (region.id === "check") dispatchEvent(new Event("checked"));
    }
    byId("compare").hidden = fresh.getElementById("compare").hidden;
    dispatchEvent(new Event("redrawn"));
  }

  async function update() {
    const turn = ++latest;
    try {
      const answer = await fetch(byId("me").dataset.url, { redirect: "manual" });
      const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
      if (turn === latest && fresh.getElementById("me")) redraw(fresh);
    } catch {
      // The arena may be restarting.
    }
    plan();
  }

  function plan() {
    const changing = byId("standing").hasAttribute("data-changing");
    const wait = byId("checking") ? WHILE_CHECKING_MS : changing ? WHILE_CHANGING_MS : OTHERWISE_MS;
    clearTimeout(timer);
    timer = setTimeout(() => document.hidden || update(), wait);
  }

  // Before it is sent, since the refusal would come only after the wait.
  function checkSize({ target: input }) {
    const limit = byId("upload").dataset.mb;
    input.setCustomValidity(input.files[0]?.size > limit * 2 ** 20 ? `This is over the limit of ${limit} MB.` : "");
    input.reportValidity();
  }

  addEventListener("submitted", async () => {
    await update();
    byId("check").scrollIntoView({ block: "nearest" });
  });
  document.addEventListener("visibilitychange", () => document.hidden || update());
  byId("upload").elements.file.addEventListener("change", checkSize);
  for (const region of regions(document)) served.set(region.id, region.outerHTML);
  plan();
})();
