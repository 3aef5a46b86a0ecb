// The form that deals a game: it offers one more opponent than are chosen, and only the seats that there will be.
"use strict";

(() => {
  const form = document.getElementById("lobby");
  if (!form) return;
  const { bot: bots, seat, variant } = form.elements;

  function update() {
    const chosen = [...bots].map((menu) => Boolean(menu.value));
    bots.forEach((menu, at) => (menu.parentElement.hidden = at > chosen.lastIndexOf(true) + 1));
    for (const option of seat.options) option.hidden = option.disabled = Number(option.value) > chosen.filter(Boolean).length;
    if (seat.selectedOptions[0].disabled) seat.value = "";
    document.getElementById("summary").textContent = variant.selectedOptions[0].dataset.summary;
  }

  form.addEventListener("change", update);
  addEventListener("pageshow", update); // after the browser has restored the form
  update();
})();
