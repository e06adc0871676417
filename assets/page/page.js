// The page's state, and the controls that change it. Gradio supplies `element` and `server`.

const $ = (selector) => element.querySelector(selector);
const $$ = (selector) => element.querySelectorAll(selector);
const root = $("#kgqa");
const defaults = () => ({
  variant: "full", alpha: null, top_k: null, backward: true, graph: true, learned: null, predicted: null, cut: [], add: [],
  text: true, book: true,
});
const NO_ANSWER = { error: "The server did not answer. Is it still running?" };
let state = { workspace: $("[data-workspace]").dataset.workspace, question: "", choices: [], fresh: true, ...defaults() };
let shown = null; // the last state that was drawn, with its view
let busy = false;

const subgraph = createSubgraph($("#network"), {
  onEdge: (triple) => update({ cut: [...state.cut, triple] }),
  onNode: choose,
});
const choices = createChoices($(".choices"), $(".add-choice"));

// One request at a time. Changes made meanwhile are sent next, so the page always ends on the last setting.
async function update(changes) {
  state = { ...state, ...changes };
  if (busy) return;
  busy = true;
  root.setAttribute("aria-busy", "true");
  let sent, view;
  while (sent !== state) {
    sent = state;
    view = await server.view(sent).catch(() => null);
    view ??= NO_ANSWER;
    if (!view.error) draw(sent, view);
  }
  if (view.error && shown) state = shown.state;
  else if (!view.error && !view.missing) state = { ...state, fresh: false, question: view.question, choices: view.choices, cut: view.switches.cut, add: view.switches.added };
  if (!view.error) shown = { state, view };
  if (shown) syncControls(shown.view);
  complain(view.error);
  $(".opening").hidden = true;
  root.setAttribute("aria-busy", "false");
  busy = false;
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
    const { step, share } = (await server.progress(state.workspace).catch(() => null)) ?? {};
    if (step) label.textContent = `Opening ${state.workspace} · ${step}`;
    if (share) bar.value = share;
    else bar.removeAttribute("value");
  }
}

function complain(error) {
  $(".error").textContent = error ?? "";
  $(".error").hidden = !error;
}

async function fetchData(workspace) {
  const [button, progress] = [$("[data-fetch]"), $(".missing progress")];
  [button.disabled, progress.hidden] = [true, false];
  complain(null);
  const { error } = (await server.fetch_data(workspace).catch(() => null)) ?? NO_ANSWER;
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

function syncControls({ switches, unavailable, absent, most_k, changed, missing }) {
  for (const tab of $$("[data-workspace]")) tab.setAttribute("aria-pressed", tab.dataset.workspace === state.workspace);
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
}

function ask(question, given, changes = {}) {
  $("#question").value = question;
  update({ question, choices: given, topic: null, selected: null, ...changes });
}

function choose(name) {
  update({ selected: state.selected === name ? null : name });
}

function setTopic(place, name) {
  const topic = [...shown.view.topics];
  topic[place] = name;
  update({ topic, selected: null });
}

const clicks = {
  workspace: ({ workspace }) => {
    showOpening(workspace);
    ask("", [], { workspace, fresh: true, ...defaults() });
  },
  fetch: ({ fetch }) => fetchData(fetch),
  example: ({ example, choices: given, graph }) => {
    choices.set(JSON.parse(given));
    ask(example, choices.get(), { ...defaults(), graph: graph === "true" });
  },
  candidate: ({ candidate }) => choose(candidate),
  topic: ({ topic, place }) => setTopic(place, topic),
  undo: ({ undo, place }) => update({ [undo]: state[undo].toSpliced(place, 1) }),
  action: ({ action }) => (action === "reset" ? update(defaults()) : document.body.classList.toggle("dark")),
};

root.addEventListener("click", (event) => {
  for (const [name, handle] of Object.entries(clicks)) {
    const target = event.target.closest(`[data-${name}]`);
    if (target && root.contains(target)) return handle(target.dataset);
  }
});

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
  else update({ [event.submitter.value]: [...state[event.submitter.value], elements.edge.value] });
});

new MutationObserver(subgraph.paint).observe(document.body, { attributeFilter: ["class"] });
showOpening(state.workspace);
update({});
