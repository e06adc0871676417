// The Errors tab. It shares the workspace, the switches and the baseline with the Ask tab.

function createErrorsTab(container, page) {
  const section = container.querySelector(".error-analysis");
  const find = (selector) => section.querySelector(selector);
  const [source, panel] = [find("[data-question-set]"), find(".analysis")];
  const tab = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const noFilters = () => ({ filters: { search: "", show: "wrong" }, page: 0 });
  const opening = () => ({ split: null, upload: null, system: "kgqa", against: null, link: null, start: null, ...noFilters() });
  const systems = new Map(); // the uploaded files of predictions, by key
  let state = opening();
  let [busy, again, timer, revealsList] = [false, false, null, false];
  let drawn = null; // the HTML on show
  let maxBytes = Infinity; // of an upload, once the server has told it

  const request = (more) => page.call("analysis", { tab, ...state, ...page.settings(), ...more });

  function showError(error) {
    Object.assign(find(".error"), { textContent: error ?? "", hidden: !error });
  }

  // One request at a time, repeated for as long as the analysis runs.
  async function refresh(changes = {}) {
    state = { ...state, ...changes };
    clearTimeout(timer);
    again = true;
    if (busy) return;
    busy = true;
    section.setAttribute("aria-busy", "true");
    let view;
    while (again) {
      again = false;
      view = await request();
    }
    busy = false;
    draw(view);
    if (view.running) timer = setTimeout(refresh, 250);
    else section.setAttribute("aria-busy", "false");
  }

  // A file of predictions that has gold answers brings its own questions.
  function drawSystems() {
    const files = [...systems].map(([key, { label }]) => [label, key]);
    const unchosen = state.system === "kgqa" ? "its baseline" : "nothing";
    for (const [side, choices] of [["system", []], ["against", [[unchosen, ""]]]]) {
      const others = [["kgqa", "kgqa"], ...files].filter(([, key]) => side === "system" || key !== state.system);
      const select = find(`[data-side=${side}]`);
      if (select.dataset.drawn !== (select.dataset.drawn = [unchosen, ...others].join())) select.replaceChildren(...[...choices, ...others].map(([label, key]) => new Option(label, key)));
      select.value = state[side] ?? "";
    }
    find(".systems").hidden = !systems.size;
    find(".linking").hidden = ![state.system, state.against].includes("kgqa");
    source.hidden = !source.options.length || [state.system, state.against].some((key) => systems.get(key)?.hasGold);
  }

  function draw({ error, splits, split, link, max_bytes, running, share, html }) {
    showError(error);
    if (error) state.start = false;
    maxBytes = max_bytes ?? maxBytes;
    if (splits && splits.join() !== source.dataset.splits) {
      source.dataset.splits = splits.join();
      source.querySelectorAll("option:not([data-upload])").forEach((option) => option.remove());
      source.prepend(...splits.map((name) => new Option(name === "natural" ? "natural questions" : `${name} split`, name)));
      source.value = state.upload ?? split;
    }
    if (splits) find("[type=checkbox]").checked = link;
    find("[data-analysis=start]").hidden = Boolean(running || html) || (!source.value && state.system === "kgqa" && !state.against);
    drawSystems();
    for (const part of [find("[data-analysis=cancel]"), find("progress")]) part.hidden = !running;
    find("progress").value = share ?? 0;
    find(".hint").hidden = Boolean(running || html);
    panel.classList.toggle("stale", Boolean(running && !html));
    if (running && (!html || html === drawn)) return; // the first questions are shown while the rest are asked
    drawn = html;
    const [typing, active] = [find("#search"), document.activeElement];
    const [searching, select] = [active === typing, active.dataset?.select];
    panel.innerHTML = html ?? "";
    if (html && searching) {
      find("#search").replaceWith(typing); // it keeps its caret
      typing.focus({ preventScroll: true });
    } else if (html && select) find(`[data-select=${select}]`).focus({ preventScroll: true });
    if (revealsList) find(".listing tbody tr:nth-child(-n+3):last-child, .listing tbody tr:nth-child(3)")?.scrollIntoView({ block: "nearest" });
    revealsList = false;
  }

  function filter(name, value) {
    refresh({ filters: { ...state.filters, [name]: value }, page: 0 });
  }

  async function upload(file, predictions) {
    if (file.size > maxBytes) return showError(`${file.name} is larger than ${maxBytes / 1e6} MB. Split it.`);
    const reader = new FileReader();
    await new Promise((done) => Object.assign(reader, { onloadend: done }).readAsDataURL(file));
    const { error, key, questions, has_gold } = await page.call("upload_questions", { name: file.name, predictions, content: (reader.result ?? "").split(",")[1] ?? "" });
    if (error) return showError(error);
    const label = `${file.name} (${questions.toLocaleString("en")})`;
    if (predictions) {
      systems.set(key, { label, hasGold: has_gold });
      return refresh({ system: key, against: state.system === "kgqa" ? null : state.system, link: null, start: true, ...noFilters() });
    }
    find("[data-upload]")?.remove();
    source.add(new Option(label, key, false, true));
    source.lastChild.dataset.upload = "";
    const needsGold = systems.get(state.system)?.hasGold === false;
    refresh({ upload: key, ...(!needsGold && { system: "kgqa", against: null }), link: null, start: true, ...noFilters() });
  }

  const actions = {
    start: () => refresh({ start: true }),
    cancel: () => refresh({ start: false }),
    clear: () => refresh(noFilters()),
    upload: () => find("[type=file]").click(),
    uploadPredictions: () => find("[data-predictions]").click(),
  };

  section.addEventListener("click", async ({ target }) => {
    const data = target.closest("[data-analysis], [data-filter], [data-page], [data-download], [data-list]")?.dataset ?? {};
    if (data.analysis) actions[data.analysis]();
    else if (data.page) refresh({ page: Number(data.page) });
    else if (data.list) refresh({ page: 0, filters: { ...("unfiltered" in data ? noFilters() : state).filters, cause: null, misreading: null, show: data.list } });
    else if (data.filter) {
      const value = JSON.parse(data.value);
      if (["cause", "misreading"].includes(data.filter) && state.filters.show === "right") state.filters.show = "wrong";
      filter(data.filter, sameJson(state.filters[data.filter], value) ? undefined : value);
      revealsList = true;
    } else if (data.download) {
      const view = await request({ download: data.download });
      if (view.file) download(view);
      else showError(view.error ?? "The analysis is no longer held. Run it again.");
    }
  });

  section.addEventListener("input", ({ target }) => {
    if (target.id === "search") filter("search", target.value);
    else if (target.dataset.select) filter(target.dataset.select, JSON.parse(target.value));
    else if (target.type === "checkbox") refresh({ link: target.checked });
    else if (target.dataset.side) {
      const { system, against } = { ...state, [target.dataset.side]: target.value || null };
      refresh({ system, against: against === system ? state.system : against, link: null, start: true, ...noFilters() });
    } else if (target === source) {
      const uploaded = "upload" in source.selectedOptions[0].dataset;
      refresh({ ...(uploaded ? { upload: source.value } : { split: source.value, upload: null }), link: null, ...noFilters() });
    } else if (target.files?.length) upload(target.files[0], "predictions" in target.dataset).finally(() => (target.value = ""));
  });

  container.addEventListener("click", ({ target }) => {
    const row = target.closest("[data-open]");
    if (row) page.openQuestion(JSON.parse(row.dataset.open));
  });

  page.on("workspace", () => {
    [state, drawn] = [opening(), null];
    delete source.dataset.splits;
    panel.innerHTML = "";
    clearTimeout(timer);
  });
  for (const event of ["tab", "answer"]) page.on(event, () => page.tab() === "errors" && refresh());

  const notes = container.querySelector(".notes-list");
  if (notes) createNotesList(notes, page);
}
