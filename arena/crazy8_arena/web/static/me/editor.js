// The editor of an entrant's page. Its text is saved as it is typed; until the arena has it, this tab keeps a copy.
"use strict";

(() => {
  const SAVE_AFTER_MS = 1500;
  const byId = (id) => document.getElementById(id);
  const form = byId("editor");
  const { text, name } = form.elements;
  const storageKey = `arena-edit ${form.action} ${form.dataset.user}`;
  let unsaved = false;
  let stranded = false; // unsaved, and the arena will not take it
  let timer;
  let sending = Promise.resolve();
  let marked = null;

  const indent = (editor) => editor.execCommand(editor.somethingSelected() ? "indentMore" : "insertSoftTab");
  const editor = CodeMirror.fromTextArea(text, {
    mode: "python",
    theme: "arena",
    indentUnit: 4,
    lineNumbers: true,
    matchBrackets: true,
    screenReaderLabel: text.getAttribute("aria-label"),
    extraKeys: {
      Tab: indent,
      "Shift-Tab": "indentLess",
      Esc: () => editor.addKeyMap(leaving),
      "Ctrl-Enter": () => form.requestSubmit(form.querySelector(".primary")),
      "Cmd-Enter": () => form.requestSubmit(form.querySelector(".primary")),
      "Ctrl-S": () => void save(),
      "Cmd-S": () => void save(),
    },
  });
  // After Escape, Tab belongs to the browser until the editor is left or typed in.
  const leaving = { Tab: false, "Shift-Tab": false };
  for (const event of ["blur", "change"]) editor.on(event, () => editor.removeKeyMap(leaving));

  // Storage can be switched off or full.
  function copy(action) {
    try {
      return action(sessionStorage);
    } catch {
      return null;
    }
  }

  const typed = () => JSON.stringify({ name: name.value, text: editor.getValue() });

  function changed() {
    unsaved = true;
    copy((storage) => storage.setItem(storageKey, typed()));
    byId("saved").textContent = "Not saved yet";
    history.replaceState(null, "", byId("me").dataset.url); // a reload must not start from the template again
    clearTimeout(timer);
    timer = setTimeout(save, SAVE_AFTER_MS);
  }

  function complain(problem) {
    byId("editor-problem").textContent = problem;
    byId("editor-problem").hidden = !problem;
  }

  async function post(deed) {
    editor.save();
    const sent = typed();
    const body = new FormData(form);
    body.set("do", deed);
    try {
      const answer = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } });
      const { problem } = await answer.json();
      if (problem) {
        complain(`${problem[0].toUpperCase()}${problem.slice(1)}. Your text is still here.`);
        stranded = unsaved;
        return answer.status;
      }
    } catch {
      complain("The arena did not answer. Your text is still here; try again in a moment.");
      stranded = unsaved;
      return 0;
    }
    complain("");
    stranded = false;
    if (sent === typed()) {
      unsaved = false;
      copy((storage) => storage.removeItem(storageKey));
      byId("saved").textContent = "Saved";
    }
    return 200;
  }

  // One at a time, so that an older text never overwrites a newer.
  function send(deed) {
    clearTimeout(timer);
    return (sending = sending.then(() => post(deed)));
  }

  const save = () => send("save");

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = event.submitter;
    if (button.value === "save") return save();
    button.disabled = true;
    const status = await send("submit");
    button.disabled = false;
    if (status === 200) dispatchEvent(new Event("submitted"));
    // The answer to the plain form holds the text, and a way to sign in again.
    if (status === 403) {
      stranded = false;
      form.submit();
    }
  });

  // Only while the editor holds the very line that was blamed.
  function markOffendingLine() {
    for (const where of marked ? ["background", "gutter"] : []) editor.removeLineClass(marked, where);
    marked = null;
    const line = Number(byId("blame")?.dataset.line) - 1;
    const blamed = byId("blame")?.querySelector("mark").textContent;
    if (!blamed || editor.getLine(line) !== blamed) return;
    marked = editor.addLineClass(line, "background", "offending");
    editor.addLineClass(line, "gutter", "offending-number");
    editor.scrollTo(null, editor.heightAtLine(line, "local") - editor.getScrollInfo().clientHeight / 2);
  }

  function restore() {
    const kept = JSON.parse(copy((storage) => storage.getItem(storageKey)));
    if ("returned" in form.dataset) return changed();
    if (!kept || location.search) return;
    name.value = kept.name;
    editor.setValue(kept.text);
  }

  editor.on("change", changed);
  name.addEventListener("input", changed);
  addEventListener("checked", markOffendingLine);
  addEventListener("beforeunload", (event) => stranded && event.preventDefault());
  document.addEventListener("visibilitychange", () => document.hidden && unsaved && save());
  byId("keys").hidden = false;
  restore();
  markOffendingLine();
})();
