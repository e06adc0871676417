// The form for the tags and note of the question on show, and the Errors tab's list of all notes.

// A note is saved shortly after each keystroke. Until the server has it, it is a draft in the browser tab's storage,
// which survives a reload. A draft lists the versions that it may replace, so it never overwrites one it has not seen.
function createNotes(card, page) {
  const form = card.querySelector("form");
  if (!form) return;
  const SAVE_DELAY = 500; // ms
  const [status, conflict] = [card.querySelector(".note-status"), card.querySelector(".note-conflict")];
  const fields = [form.elements.tags, form.elements.text];
  let address = null; // the workspace and question that the form is about
  let stored = null; // its note, as the server last had it
  let timer = null;
  let saving = Promise.resolve();

  const keyOf = (about) => `kgqa note ${JSON.stringify(about)}`;
  const draftOf = (about) => JSON.parse(sessionStorage.getItem(keyOf(about)));
  const keepDraft = (about, draft) => sessionStorage.setItem(keyOf(about), JSON.stringify(draft));
  const typed = () => ({ tags: fields[0].value, text: fields[1].value });
  const fill = ({ tags, text }) => ([fields[0].value, fields[1].value] = [tags, text]);

  function edit(replaces = draftOf(address)?.replaces ?? [stored]) {
    keepDraft(address, { ...typed(), replaces });
    status.textContent = "Not saved yet.";
    clearTimeout(timer);
    timer = setTimeout(save, SAVE_DELAY, address);
  }

  // Saves run one after another, so that an older text cannot arrive last.
  function save(about) {
    clearTimeout(timer);
    saving = saving.then(() => send(about));
  }

  async function send(about) {
    const draft = draftOf(about);
    if (!draft) return;
    const sent = { tags: draft.tags, text: draft.text };
    // A reload may lose the reply, and then the server has either the version that was read or one of those last sent.
    const [read, ...earlier] = draft.replaces;
    keepDraft(about, { ...draft, replaces: [read, ...earlier.slice(-1), sent] });
    const { error, newer } = await page.call("save_note", { ...about, ...draft });
    const [latest, saved] = [draftOf(about), !error && !newer];
    const typedOn = latest && (latest.tags !== sent.tags || latest.text !== sent.text);
    if (saved && typedOn) keepDraft(about, { ...latest, replaces: [sent] });
    else if (saved) sessionStorage.removeItem(keyOf(about));
    if (keyOf(about) !== keyOf(address)) {
      if (!saved) status.textContent = `Your note on “${about.question}” is not saved. Ask that again to see it.`;
      return;
    }
    stored = newer ?? (saved ? sent : stored);
    conflict.hidden = !newer;
    conflict.querySelector("blockquote").textContent = [newer?.tags, newer?.text].filter(Boolean).join("\n") || "(removed)";
    status.textContent = error ? `Not saved. ${error}` : saved && !typedOn ? "Note saved." : "Not saved yet.";
  }

  async function load(about) {
    await saving;
    const note = await page.call("note", about);
    if (about !== address) return;
    if (note.error) return (status.textContent = note.error);
    const draft = draftOf(about);
    stored = note;
    fill(draft ?? note);
    for (const field of fields) field.disabled = false;
    if (draft) save(about);
  }

  page.on("answer", ({ state: { workspace, question } }) => {
    if (keyOf({ workspace, question }) === keyOf(address)) return;
    if (address) save(address);
    [address, stored, status.textContent, conflict.hidden] = [{ workspace, question }, null, "", true];
    fill({ tags: "", text: "" });
    for (const field of fields) field.disabled = true;
    if (question.trim()) load(address);
  });

  form.addEventListener("input", () => edit());
  form.addEventListener("focusout", () => save(address));
  form.addEventListener("submit", () => {
    if (!stored) return;
    edit();
    save(address);
  });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) save(address);
    else if (stored) load(address);
  });

  conflict.addEventListener("click", ({ target: { dataset: { resolve } } }) => {
    if (!resolve) return;
    const mine = typed();
    const join = (name, separator) => [...new Set([stored[name], mine[name]])].filter(Boolean).join(separator);
    fill({ mine, newer: stored, both: { tags: join("tags", ", "), text: join("text", "\n") } }[resolve]);
    edit([stored]);
    save(address);
  });
}

function createNotesList(card, page) {
  const [search, list] = [card.querySelector("input"), card.querySelector("div")];
  let latest = null; // the last request; replies to earlier ones are dropped

  async function refresh() {
    const request = (latest = { workspace: page.settings().workspace, search: search.value });
    const { html, error } = await page.call("search_notes", request);
    if (request === latest) Object.assign(list, error ? { textContent: error } : { innerHTML: html });
  }

  search.addEventListener("input", refresh);
  card.querySelector("[data-download-notes]").addEventListener("click", async () => {
    const file = await page.call("search_notes", { workspace: page.settings().workspace, download: true });
    if (file.error) list.textContent = file.error;
    else download(file);
  });
  for (const event of ["tab", "answer"]) page.on(event, () => page.tab() === "errors" && refresh());
}
