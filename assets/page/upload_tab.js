// The Your graph tab: choose files, see and correct how they are read, and ask them at once or after training.

function createUploadTab(tab, page) {
  const section = tab.querySelector(".upload");
  const find = (selector) => section.querySelector(selector);
  const [form, editor, errorBox] = [find(".upload-form"), find(".column-editor"), find(":scope > .error")];
  const { elements } = form;
  const remembered = JSON.parse(sessionStorage.getItem("kgqa-upload") ?? "{}"); // so that a reload loses no corrections
  const uploads = createUploadedFiles(section, page, remembered.files);
  const workspaces = createWorkspaceList(find(".my-workspaces"), page, () => {
    find(".saved").replaceChildren();
    page.listWorkspaces();
    training.refresh();
  });
  const training = createTrainingCard(section, page, (state) => {
    if (state === "done") page.listWorkspaces().then(workspaces.refresh);
    updateControls();
  });
  let { tables = {}, typedName = "" } = remembered; // `tables` holds the user's corrections, as in a mapping file
  let [latestPreview, pending, readable] = [0, 0, false];
  elements.columns.value = remembered.columns ?? "";
  elements.name.value = typedName || uploads.suggestedName();

  const reading = () => ({ ...uploads.keys(), columns: elements.columns.value, mapping: { tables } });

  function showError(error) {
    Object.assign(errorBox, { textContent: error ?? "", hidden: !error });
  }

  function updateControls() {
    find("[data-upload=save]").disabled = pending > 0 || !readable;
    find("[data-upload=train]").disabled = pending > 0 || training.isRunning() || !readable;
    find(".reading").hidden = !pending;
    section.setAttribute("aria-busy", pending > 0);
    sessionStorage.setItem("kgqa-upload", JSON.stringify({ files: uploads.files, tables, typedName, columns: elements.columns.value }));
  }

  // Anything that the user does withdraws an offer to replace a workspace, so that it never applies to other files.
  async function whileBusy(work) {
    pending += 1;
    find(".replacing").hidden = true;
    updateControls();
    try {
      await work();
    } finally {
      pending -= 1;
      updateControls();
    }
  }

  const preview = () => whileBusy(async () => {
    const number = ++latestPreview;
    if (!uploads.files.graph.length) [tables, typedName, elements.columns.value] = [{}, "", ""];
    if (document.activeElement !== elements.name) elements.name.value = typedName || uploads.suggestedName();
    const { error, html = "", columns } = uploads.files.graph.length ? await page.call("preview", reading()) : {};
    if (number !== latestPreview) return;
    showError(error);
    readable = Boolean(html);
    find(".preview").innerHTML = html;
    if (columns !== undefined || !Object.keys(tables).length) drawEditor(columns ?? ""); // else it is needed to undo a correction
    find(".undo-corrections").hidden = !error || !Object.keys(tables).length;
    if (error) errorBox.scrollIntoView({ block: "nearest" });
  });

  // Redrawing keeps which tables are open, and the control that has the focus with what is being typed in it.
  function drawEditor(html) {
    const open = new Map([...editor.querySelectorAll("details")].map((details) => [details.dataset.table, details.open]));
    const active = editor.contains(document.activeElement) ? document.activeElement : null;
    const top = active?.getBoundingClientRect().top;
    editor.innerHTML = html.trim();
    for (const details of editor.querySelectorAll("details")) details.open = open.get(details.dataset.table) ?? details.open;
    const successor = active?.id && document.getElementById(active.id);
    if (!successor) return;
    if (active.type === "text" && active.value !== active.defaultValue) successor.value = active.value;
    successor.focus({ preventScroll: true });
    scrollBy(0, successor.getBoundingClientRect().top - top);
  }

  function correct({ dataset: { table, column, setting }, value }) {
    const { columns = {}, ...settings } = Object.hasOwn(tables, table) ? tables[table] : {};
    const kept = (object, keep) => Object.fromEntries(Object.entries(object).filter(([, given]) => keep(given)));
    const withoutEmpty = (object) => kept(object, (given) => typeof given !== "object" || Object.keys(given).length);
    const chosen = setting === "separator" && value === "none" ? "" : value.trim() || undefined; // undefined is guessed again
    const changed = (old) => kept({ ...old, [setting]: chosen }, (given) => given !== undefined);
    const corrected = column === undefined
      ? { ...changed(settings), columns: setting === "role" ? {} : columns }
      : { ...settings, columns: withoutEmpty({ ...columns, [column]: changed(columns[column]) }) };
    tables = withoutEmpty({ ...tables, [table]: withoutEmpty(corrected) });
    preview();
  }

  const add = (part, listing) => whileBusy(async () => {
    const chosen = await listing;
    if (part === "graph") find(".saved").replaceChildren(); // it is about the earlier files
    const error = chosen.length ? await uploads.add(part, chosen) : "There are no files in that.";
    await (error ? showError(error) : preview());
  });

  // The corrections of a file's tables go with it.
  function remove(part, top) {
    const isFromFile = ({ source }) => part === "graph" && ["/", ",", "\n"].some((after) => `${source}\n`.startsWith(top + after));
    const gone = [...editor.querySelectorAll("details")].map(({ dataset }) => dataset).filter(isFromFile).map(({ table }) => table);
    tables = Object.fromEntries(Object.entries(tables).filter(([name]) => !gone.includes(name)));
    uploads.remove(part, top);
    preview();
  }

  const loadMapping = (file) => whileBusy(async () => {
    const uploaded = await page.upload(file);
    const { error, mapping } = uploaded.error ? uploaded : await page.call("read_mapping", { keys: [uploaded.key] });
    if (error) return showError(error);
    // A mapping of one table fits a table of any name, so further corrections must go under this one's.
    const [shown, loaded] = [editor.querySelectorAll("details"), Object.values(mapping.tables ?? {})];
    tables = shown.length === 1 && loaded.length === 1 ? { [shown[0].dataset.table]: loaded[0] } : (mapping.tables ?? {});
    await preview();
  });

  // Makes a workspace with `make`, which is "save" or "train". The server first asks before it replaces one.
  const makeWorkspace = (make, replace) => whileBusy(async () => {
    const request = { ...reading(), name: elements.name.value, all_variants: elements.variants.checked, replace };
    const { error, exists, saved, html } = await (make === "train" ? training.start(request) : page.call("save_graph", request));
    showError(error);
    find(".saved").innerHTML = saved ? html : "";
    if (saved) {
      await Promise.all([page.listWorkspaces(), workspaces.refresh(), training.refresh()]);
      find(".saved [data-workspace]").click();
    } else if (exists) {
      find(".replacing").hidden = false;
      find(".replacing span").textContent = `You have a workspace called ${exists}. Choose another name, or`;
      Object.assign(find("[data-upload=replace]"), { value: exists, textContent: `replace ${exists}` }).dataset.make = make;
    }
  });

  async function fetchFile(what) {
    const reply = await page.call("preview", { ...reading(), download: what });
    if (reply.error) showError(reply.error);
    else download(reply);
  }

  const actions = {
    replace: (button) => makeWorkspace(button.dataset.make, button.value),
    cancel: training.cancel,
    download: (button) => fetchFile(button.value),
    reset: () => ((tables = {}), preview()),
  };

  section.addEventListener("click", ({ target, detail: clickCount }) => {
    const { part, top, pick, upload } = target.dataset;
    if (clickCount > 1) return;
    if (pick) elements[pick].click();
    else if (top) remove(part, top);
    else if (target.dataset.download) fetchFile(target.dataset.download);
    else actions[upload]?.(target);
  });
  elements.columns.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // it means "read them so", and not "ask it now"
    preview();
  });
  form.addEventListener("submit", ({ submitter }) => pending || makeWorkspace(submitter.dataset.upload));
  elements.name.addEventListener("input", () => {
    typedName = elements.name.value;
    find(".replacing").hidden = true;
    updateControls();
  });
  section.addEventListener("change", ({ target }) => {
    if (target.dataset.setting) correct(target);
    else if (target === elements.columns) preview();
    else if (target.files?.length) {
      if (target === elements.mapping) loadMapping(target.files[0]);
      else add(target === elements.folder ? "graph" : target.name, pickedFiles(target.files));
      target.value = "";
    }
  });
  section.addEventListener("dragover", (event) => event.preventDefault());
  section.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    add(event.target.closest("[data-drop]")?.dataset.drop ?? "graph", droppedFiles(event.dataTransfer));
  });

  page.on("tab", (name) => {
    if (name !== "upload") return;
    training.refresh();
    workspaces.refresh();
    if (!latestPreview && uploads.files.graph.length) preview();
  });
  training.refresh(); // a training that ends while another tab is shown must still reach the header
}
