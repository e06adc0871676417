// The page's state, and the controls that change it. Gradio supplies `element`.

const $ = (selector) => element.querySelector(selector);
const $$ = (selector) => element.querySelectorAll(selector);
const root = $("#kgqa");
const defaults = () => ({
  variant: "full", alpha: null, top_k: null, backward: true, graph: true, learned: null, predicted: null, cut: [], add: [],
  text: true, book: true, omit: [], force: [],
});
const unasked = () => ({ choices: [], topic: null, selected: null, gold: [], why_not: null });
const calls = createCalls($(".password"));
const { call } = calls;
let first = null; // the workspace that the page opens on
const opening = () => ({ workspace: first, question: "", baseline: {}, ...unasked(), ...defaults() });
const switchesOf = (source) => Object.fromEntries(Object.keys(defaults()).map((name) => [name, source[name]]));
let state = { ...opening(), ...readLink(), fresh: true };
let measuring = null; // the timer that asks for the words' effects, once the page has been still for a moment
let shown = null; // the last state that was drawn, with its view
let busy = false;

const subgraph = createSubgraph($("#network"), {
  onEdge: root.classList.contains("gallery") ? null : (triple) => update({ cut: [...state.cut, triple] }),
  onNode: choose,
});
const choices = createChoices($(".choices"), $(".add-choice"));
const events = new EventTarget();
const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

// What the Errors tab, the notes and the Your graph tab may use of the page.
const page = {
  ...calls,
  on: (name, handle) => events.addEventListener(name, ({ detail }) => handle(detail)),
  tab: () => root.dataset.tab,
  shown: () => shown,
  settings: () => ({
    workspace: state.workspace,
    switches: { ...switchesOf(state), omit: [], force: [] },
    baseline: { ...state.baseline, omit: [], force: [] },
  }),
  update,
  listWorkspaces,
  openQuestion({ question, choices: given = [], gold = [] }) {
    showView("ask");
    choices.set(given);
    ask(question, given, { gold, omit: [], force: [] });
    scrollTo(0, 0);
  },
};

if (typeof createErrorsTab === "function") createErrorsTab($(".errors-tab"), page);
else {
  const bench = createBench($(".bench"), call, { settings: page.settings, onOpen: page.openQuestion });
  page.on("workspace", bench.reset);
  for (const name of ["tab", "answer"]) page.on(name, () => page.tab() === "errors" && bench.refresh());
}
if (typeof createNotes === "function") createNotes($(".notes"), page);
else {
  const showNote = createKeeping($(".notes"), call, () => shown);
  page.on("answer", ({ state, view }) => showNote(state.workspace, state.question, view.note));
}
if ($(".upload-tab") && typeof createUploadTab === "function") createUploadTab($(".upload-tab"), page);
else if ($(".upload-tab")) {
  const watchTraining = createStudio($(".studio"), calls, listWorkspaces);
  page.on("tab", (tab) => tab === "upload" && watchTraining());
}
createSharing($(".keeping > .row"), page);

// One request at a time. Changes made meanwhile are sent next, so the page always ends on the last setting.
async function update(changes) {
  state = { ...state, find_cut: false, ...changes };
  clearTimeout(measuring);
  if (busy) return;
  busy = true;
  root.setAttribute("aria-busy", "true");
  let sent, view;
  while (sent !== state) {
    sent = state;
    view = await call("view", sent);
    if (!view.error) draw(sent, view);
  }
  if (view.error && shown) state = shown.state;
  else if (!view.error && !view.missing) {
    const { cut, added: add, omitted: omit, forced: force } = view.switches;
    state = { ...state, fresh: false, question: view.question, choices: view.choices, cut, add, omit, force };
    if (view.measure) measuring = setTimeout(measure, 150, "effects?unprompted");
  }
  if (!view.error) shown = { state, view };
  if (shown) syncControls(shown.view);
  if (shown) shown.link = writeLink(state, { ...opening(), workspace: null });
  complain(view.error);
  $(".opening").hidden = true;
  if (shown && !shown.view.missing) emit("answer", shown);
  root.setAttribute("aria-busy", "false");
  busy = false;
  if (view.error && !shown && Object.keys(readLink()).length) ignoreLink(view.error);
}

async function listWorkspaces() {
  const listed = await call("workspaces");
  if (listed.html) [$("[data-panel=workspaces]").innerHTML, first] = [listed.html, listed.first];
  if (shown) syncControls(shown.view);
}

async function ignoreLink(error) {
  state = { ...opening(), fresh: true };
  history.replaceState(null, "", location.pathname);
  await update({});
  complain(`The link could not be followed. ${error}`);
}

async function measure(name) {
  const sent = state;
  const { tree } = await call(name, sent);
  if (tree && sent === state) $("[data-panel=tree]").innerHTML = tree;
}

function showView(view) {
  root.dataset.tab = view;
  for (const tab of $$("[data-view]")) tab.setAttribute("aria-pressed", tab.dataset.view === view);
  emit("tab", view);
}

async function probe(changes) {
  await update(changes);
  $(".probing").scrollIntoView({ block: "nearest" });
}

// Says what the server is loading, for as long as the request that opens a workspace takes.
async function showOpening(workspace) {
  const [box, label, bar] = [".opening", ".opening span", ".opening progress"].map($);
  label.textContent = `Opening ${workspace}`;
  bar.removeAttribute("value");
  if (!box.hidden) return;
  box.hidden = false;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 300));
    if (box.hidden) return;
    const { step, share } = await call("progress", state.workspace);
    if (step) label.textContent = `Opening ${state.workspace} · ${step}`;
    if (share) bar.value = share;
    else bar.removeAttribute("value");
  }
}

function complain(error) {
  const line = Object.assign($(page.tab() === "errors" ? ".errors-tab .error" : ".asking .error"), { textContent: error ?? "", hidden: !error });
  if (error) line.scrollIntoView({ block: "nearest" });
}

async function fetchData(workspace) {
  const [button, progress] = [$("[data-fetch]"), $(".missing progress")];
  [button.disabled, progress.hidden] = [true, false];
  complain(null);
  const { error } = await call("fetch_data", workspace);
  [button.disabled, progress.hidden] = [false, true];
  if (error) return complain(error);
  showOpening(workspace);
  update({});
}

function draw(sent, view) {
  root.classList.toggle("lacking", Boolean(view.missing));
  $("[data-panel=missing]").innerHTML = view.missing ?? "";
  if (view.missing) return;
  const focused = document.activeElement.closest("[data-panel=scores] [data-candidate]")?.dataset.candidate;
  for (const [panel, html] of Object.entries(view.html)) $(`[data-panel=${panel}]`).innerHTML = html;
  [...$$("tr[data-candidate]")].find((row) => row.dataset.candidate === focused)?.querySelector("button").focus({ preventScroll: true });
  if (sent.fresh) {
    $("#question").value = view.question;
    choices.set(view.choices);
  }
  subgraph.draw(view.network, JSON.stringify([sent.workspace, view.question, view.choices, view.topics]));
}

function syncControls({ switches, unavailable, absent, most_k, changed, pinned, can_pin, missing }) {
  for (const tab of $$("nav [data-workspace]")) tab.setAttribute("aria-pressed", tab.dataset.workspace === state.workspace);
  if (missing) return;
  $("[data-switch=top_k]").max = most_k;
  for (const key of $$("[data-source]")) key.hidden = absent.includes(key.dataset.source);
  for (const input of $$("[data-switch]")) {
    const name = input.dataset.switch;
    const control = input.closest("label");
    input.disabled = name in unavailable;
    control.hidden = absent.includes(name);
    if (input.type === "radio") input.checked = input.value === switches.variant;
    else if (input.type === "checkbox") {
      input.checked = switches[name] && !input.disabled;
      control.querySelector("small").textContent = unavailable[name] ?? "";
    } else {
      input.value = switches[name];
      control.querySelector("output").textContent = input.disabled ? "–" : switches[name];
    }
  }
  for (const chip of $$("[data-example]")) chip.setAttribute("aria-pressed", chip.dataset.example === state.question);
  $("[data-action=reset]").hidden = !changed;
  $("[data-action=pin]").hidden = !can_pin;
  $("[data-panel=pinned]").textContent = pinned === "full" ? "" : `Baseline: ${pinned}`;
}

function ask(question, given, changes = {}) {
  $("#question").value = question;
  const same = question === state.question; // edits to its words and hops belong to one question
  update({ ...unasked(), ...(same ? { gold: state.gold } : { omit: [], force: [] }), question, choices: given, ...changes });
}

function choose(name) {
  update({ selected: state.selected === name ? null : name });
}

function setTopic(place, name) {
  const topic = [...shown.view.topics];
  topic[place] = name;
  update({ topic, selected: null });
}

const actions = {
  reset: () => update(defaults()),
  pin: () => update({ baseline: switchesOf(state) }),
  cut: () => probe({ find_cut: true }),
  theme: () => document.body.classList.toggle("dark"),
  measure: () => measure("effects"),
};

const clicks = {
  workspace: ({ workspace, question = "" }) => {
    if (page.tab() === "upload") showView("ask");
    showOpening(workspace);
    emit("workspace", workspace);
    ask(question, [], { workspace, fresh: true, baseline: {}, ...defaults() });
  },
  fetch: ({ fetch }) => fetchData(fetch),
  example: ({ example, choices: given, graph }) => {
    choices.set(JSON.parse(given));
    ask(example, choices.get(), { ...defaults(), graph: graph === "true" });
  },
  candidate: ({ candidate }) => choose(candidate),
  topic: ({ topic, place }) => setTopic(place, topic),
  undo: ({ undo, place }) => update({ [undo]: state[undo].toSpliced(place, 1) }),
  omit: ({ omit }) => update({ omit: [...state.omit, omit] }),
  why: ({ why }) => probe({ why_not: why }),
  mend: ({ mend }) => update({ add: [...state.add, JSON.parse(mend)] }),
  sever: ({ sever }) => update({ cut: [...state.cut, ...JSON.parse(sever)] }),
  view: ({ view }) => showView(view),
  action: ({ action }) => actions[action]?.(),
};

root.addEventListener("click", (event) => {
  for (const [name, handle] of Object.entries(clicks)) {
    const target = event.target.closest(`[data-${name}]`);
    if (target && root.contains(target)) return handle(target.dataset);
  }
});

root.addEventListener("keydown", ({ key, target }) => key === "Enter" && target.dataset.omit && clicks.omit(target.dataset));

root.addEventListener("input", ({ target }) => {
  const values = { checkbox: target.checked, range: target.valueAsNumber, radio: target.value };
  if (target.type === "range") target.nextElementSibling.textContent = target.value;
  if (target.dataset.switch) update({ [target.dataset.switch]: values[target.type] });
});

root.addEventListener("submit", (event) => {
  event.preventDefault();
  const { dataset, elements } = event.target;
  if (dataset.form === "ask") ask($("#question").value, choices.get());
  else if (dataset.form === "topic") setTopic(dataset.place, elements.name.value);
  else if (dataset.form === "why") probe({ why_not: elements.name.value });
  else if (dataset.form === "force") update({ force: [...state.force, `${elements.hop.value}|${elements.relation.value}`] });
  else if (dataset.form === "edit") update({ [event.submitter.value]: [...state[event.submitter.value], elements.edge.value] });
});

new MutationObserver(subgraph.paint).observe(document.body, { attributeFilter: ["class"] });
$(".opening").hidden = false;
listWorkspaces().then(() => {
  state.workspace ??= first;
  $(".opening").hidden = true;
  showOpening(state.workspace);
  update({});
});
