// The buttons that copy the answer's link or its SPARQL, and export it.

function createSharing(status, page) {
  // Where the browser denies the clipboard, the text is shown or selected for the visitor to copy.
  const copy = (text) => navigator.clipboard?.writeText(text).then(() => true, () => false);

  page.onAction("copy", async () => {
    status.textContent = (await copy(page.link())) ? "Link copied." : page.link();
  });

  page.onAction("copy-sparql", async (button) => {
    const sparql = button.closest("details").querySelector("pre");
    if (await copy(sparql.textContent)) button.textContent = "Copied";
    else getSelection().selectAllChildren(sparql);
  });

  page.onClick("export", async ({ export: form }, button) => {
    const file = await page.call("export_file", { ...page.shown().state, form });
    page.showError(file.error, button);
    if (!file.error) download(file);
  });

  page.on("view", () => (status.textContent = ""));
}

function download({ file, content, base64 }) {
  const href = URL.createObjectURL(new Blob([base64 ? Uint8Array.from(atob(content), (char) => char.charCodeAt(0)) : content]));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
}
