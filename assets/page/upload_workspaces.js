// The list of the user's workspaces on the Your graph tab, where each can be renamed or deleted.

function createWorkspaceList(card, page, onChange) {
  async function request(name, body) {
    const { html, note, error } = await page.call(name, body);
    if (html !== undefined) card.innerHTML = html.trim();
    card.querySelector(".message")?.remove();
    if (note || error) {
      card.append(Object.assign(document.createElement("p"), { className: `message ${error ? "error" : "note"}`, role: "status", textContent: note ?? error }));
    }
    if (body && !error) onChange();
  }

  card.addEventListener("click", ({ target, detail: clickCount }) => {
    const row = target.closest("form");
    if (!row || clickCount > 1) return;
    if ("delete" in target.dataset) request("delete_workspace", { name: row.dataset.name });
    else if (target.dataset.toMode) {
      row.dataset.mode = target.dataset.toMode;
      row.querySelector(`.${row.dataset.mode} :is(input, button)`).focus();
    }
  });
  card.addEventListener("submit", ({ target: row }) => request("rename_workspace", { name: row.dataset.name, new_name: row.elements.new_name.value }));
  return { refresh: () => request("my_workspaces") };
}
