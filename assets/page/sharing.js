// The buttons that copy a link to the answer on show, and export it.

function createSharing(status, page) {
  // Where the browser denies the clipboard, the link is shown for the visitor to copy.
  page.onAction("copy", async () => {
    const copied = await navigator.clipboard?.writeText(page.link()).then(() => true, () => false);
    status.textContent = copied ? "Link copied." : page.link();
  });

  page.onClick("export", async ({ export: form }, button) => {
    const file = await page.call("export_file", { ...page.shown().state, form });
    page.showError(file.error, button);
    if (!file.error) download(file);
  });

  page.on("view", () => (status.textContent = ""));
}

function download({ file, content }) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
}
