// Puts the page together, and moves between its tabs and workspaces. Gradio supplies `element`.
//
// All scripts in this folder are joined into one, with this one last. The others only declare functions.
// Each part gets `page`, and listens with `page.on` for these events:
//   "tab"        a tab is shown; it gets the tab's name
//   "workspace"  another workspace was chosen; it gets the name
//   "answer"     the page has caught up with its state; it gets { state, view }
// state.js emits three more while it waits for the server.

const root = element.querySelector("#kgqa");
const $ = (selector) => root.querySelector(selector);
const { emit, ...events } = createEvents(root);
const calls = createCalls($(".password"));
const store = createStore(calls.call, emit);
const link = createLink();
const panels = createPanels(root);
const tabButtons = createButtonRow($("nav.views"), "view");
const workspaceButtons = createButtonRow($("nav.workspaces"), "workspace");
let firstWorkspace = null;

const page = {
  ...calls,
  ...events,
  ...store,
  showError: panels.showError,
  listWorkspaces,
  showTab,
  tab: () => root.dataset.tab,
  link: () => link.address(store.shown().state),

  // The settings that hold for any question, which are those that the Errors tab asks with.
  settings() {
    const state = store.state();
    return { workspace: state.workspace, switches: withoutQuestionEdits(switchesOf(state)), baseline: withoutQuestionEdits(state.baseline) };
  },

  openQuestion({ question, choices = [], gold = [], switches = {} }) {
    showTab("ask");
    askTab.open(question, choices, { ...switches, gold });
    scrollTo(0, 0);
    $("#question").focus({ preventScroll: true });
  },
};

const askTab = createAskTab(root, page, panels);
createQueryAnswer(root, page);
createSwitches($("aside"), page);
createOpening(root, page);
if ($(".tour")) {
  createShowMe(root, page, panels, askTab);
  createTour(root, page);
}
createSharing($(".shared"), page);
createTheme(page);
createErrorsTab($(".errors-tab"), page);
createNotes($(".notes"), page);
if ($(".teach")) createTeachCard($(".teach"), page, panels);
if ($(".upload-tab")) createUploadTab($(".upload-tab"), page);

function showTab(name) {
  root.dataset.tab = tabButtons.has(name) ? name : "ask";
  tabButtons.press(page.tab());
  if (firstWorkspace) emit("tab", page.tab());
}

function remember() {
  link.write({ ...store.state(), tab: page.tab() });
}

// Every switch starts at its default, since the variants and the edges are another graph's.
function openWorkspace(workspace, { question, choices }) {
  askTab.showQuestion(question, choices);
  store.update({ ...initialState(workspace), question, choices, fresh: true });
  workspaceButtons.press(workspace);
  emit("workspace", workspace);
}

async function listWorkspaces() {
  const { html, first, error } = await page.call("workspaces");
  if (error) return page.showError(error);
  panels.fill("workspaces", html);
  firstWorkspace = first;
  const { workspace } = store.state();
  if (store.shown() && !workspaceButtons.has(workspace)) openWorkspace(first, askTab.typedQuestion());
  else workspaceButtons.press(workspace);
}

// Returns the state that the address describes, and shows its question at once.
function readLink() {
  const { tab, ...linked } = link.read();
  const state = { ...initialState(firstWorkspace), ...linked, fresh: true };
  askTab.showQuestion(state.question, Array.isArray(state.choices) ? state.choices : []);
  return { tab, state, isBare: !Object.keys(linked).length };
}

// The page is served before the model has loaded, and a question that is asked meanwhile must not be lost.
async function start() {
  const { tab, state, isBare } = readLink();
  store.restore(state);
  showTab(tab);
  if (window.top === window && matchMedia("(pointer: fine)").matches) $("#question").focus({ preventScroll: true });
  await listWorkspaces();
  const error = await store.update({ workspace: store.state().workspace ?? firstWorkspace });
  if (error && !store.shown() && !isBare) {
    openWorkspace(firstWorkspace, { question: "", choices: [] });
    await store.update({});
    page.showError(`The link could not be followed. ${error}`);
  }
  emit("tab", page.tab());
}

function followHistory() {
  const [previous, { tab, state }] = [store.state().workspace, readLink()];
  store.update(state);
  if (previous !== state.workspace) emit("workspace", state.workspace);
  showTab(tab);
}

page.on("busy", () => root.setAttribute("aria-busy", "true"));
page.on("settled", ({ error, control, stale }) => {
  const shown = store.shown();
  workspaceButtons.press(store.state().workspace);
  panels.markStale(stale);
  panels.showError(error, control);
  if (shown) remember();
  if (!stale && !shown.view.missing) emit("answer", shown);
  root.setAttribute("aria-busy", "false");
});
page.onAction("tab", (button) => {
  const shown = store.shown()?.state;
  // A question that failed would fail again with every switch that is flipped in the Errors tab.
  if (root.classList.contains("stale-answer") && shown?.workspace === store.state().workspace) askTab.open(shown.question, shown.choices);
  showTab(button.dataset.view);
  if (shown) remember();
});
page.onClick("workspace", ({ workspace, question }) => {
  if (page.tab() === "upload") showTab("ask");
  openWorkspace(workspace, question ? { question, choices: [] } : askTab.typedQuestion());
});
addEventListener("popstate", followHistory);
start();
