// The progress of a workspace that is being opened, and the button that fetches its missing data.

function createOpening(root, page) {
  const POLL_MS = 300;
  const [box, label, bar] = [".opening", ".opening span", ".opening progress"].map((selector) => root.querySelector(selector));
  let timer = null;

  function showProgress(workspace, { step, share } = {}) {
    label.textContent = `Opening ${workspace}${step ? ` · ${step}` : ""}`;
    if (share) bar.value = share;
    else bar.removeAttribute("value");
    box.hidden = false;
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const progress = await page.call("progress", page.state().workspace);
      if (!box.hidden) showProgress(page.state().workspace, progress);
    }, POLL_MS);
  }

  page.on("busy", () => page.state().fresh && showProgress(page.state().workspace));
  page.on("workspace", (workspace) => showProgress(workspace));
  page.on("settled", () => {
    clearTimeout(timer);
    box.hidden = true;
  });

  page.onClick("fetch", async ({ fetch: workspace }, button) => {
    const progress = button.nextElementSibling;
    [button.disabled, progress.hidden] = [true, false];
    page.showError(null);
    const { error } = await page.call("fetch_data", workspace);
    [button.disabled, progress.hidden] = [false, true];
    if (error) page.showError(error);
    else page.update({});
  });
}
