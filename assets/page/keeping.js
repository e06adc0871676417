// The card that keeps and shares the question on show: its link, its exports and its note.

function createKeeping(card, call, current) {
  const form = card.querySelector("form");
  let [subject, dirty] = [null, false]; // the question that the form is about, and whether it has unsaved text

  function tell(text) {
    card.querySelector(".done").textContent = text;
  }

  async function save() {
    if (!dirty) return;
    dirty = false;
    const body = { ...subject, tags: form.elements.tags.value, text: form.elements.text.value };
    const { error } = await call("save_note", body);
    dirty ||= Boolean(error);
    tell(error ?? "Note saved.");
  }

  card.addEventListener("click", async ({ target: { dataset } }) => {
    if (dataset.action === "copy") {
      const copied = await navigator.clipboard?.writeText(current().link).then(() => true, () => false);
      tell(copied ? "Link copied." : current().link);
    } else if (dataset.export) {
      const file = await call("export_file", { ...current().state, form: dataset.export });
      if (file.error) tell(file.error);
      else download(file);
    }
  });
  form?.addEventListener("input", () => (dirty = true));
  form?.addEventListener("focusout", save);
  form?.addEventListener("submit", save);

  return function show(workspace, question, note) {
    if (subject?.workspace === workspace && subject.question === question) return;
    save();
    subject = { workspace, question };
    tell(note.error ?? "");
    if (form) [form.elements.tags.value, form.elements.text.value] = [note.tags ?? "", note.text ?? ""];
  };
}
