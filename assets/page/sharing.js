// The buttons that copy a link to the answer on show, and export it.

function createSharing(row, page) {
  const tell = (text) => (row.querySelector("[role=status]").textContent = text);

  row.addEventListener("click", async ({ target: { dataset } }) => {
    const { link, state } = page.shown();
    if (dataset.action === "copy") {
      const copied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
      tell(copied ? "Link copied." : link);
    } else if (dataset.export) {
      const file = await page.call("export_file", { ...state, form: dataset.export });
      tell(file.error ?? "");
      if (!file.error) download(file);
    }
  });
}
