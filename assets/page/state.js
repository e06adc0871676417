// The state of the question on show, and the requests that turn it into a view. ask_tab.py has the same fields.

function defaultSwitches() {
  return {
    variant: "full", alpha: null, top_k: null, backward: true, graph: true, learned: null, predicted: null, text: true, book: true,
    reader: true, reading: null, cut: [], add: [], omit: [], force: [],
  };
}

// The fields that belong to one question, and start afresh with the next.
function questionDefaults() {
  return { choices: [], topic: null, selected: null, unfolded: null, gold: [], why_not: null, omit: [], force: [], reading: null };
}

function initialState(workspace) {
  return { workspace, question: "", baseline: {}, ...defaultSwitches(), ...questionDefaults() };
}

function switchesOf(state) {
  return Object.fromEntries(Object.keys(defaultSwitches()).map((name) => [name, state[name]]));
}

// Omitted words, forced relations and a reading's number make sense only for the question that they were chosen for.
function withoutQuestionEdits({ omit, force, reading, ...switches }) {
  return switches;
}

function sameJson(a, b) {
  return JSON.stringify(a) === JSON.stringify(b);
}

// Emits "busy", then "view" for every reply, and at last "settled" with the error, if the last request had one.
function createStore(call, emit) {
  let state = initialState(null);
  let shown = null; // the last state that was drawn, with its view
  let running = null;
  let control = null; // the control that made the last change, beside which an error belongs

  const isShown = () => ["workspace", "question", "choices"].every((name) => sameJson(state[name], shown?.state[name]));

  // One request is sent at a time. Changes made meanwhile are sent next, so the page always ends on the last setting.
  async function run() {
    emit("busy");
    let sent, view;
    while (sent !== state) {
      sent = state;
      view = await call("view", sent);
      if (view.error) continue;
      shown = { state: view.missing ? sent : asAnswered(sent, view), view };
      emit("view", { sent, view });
    }
    // A failed edit is forgotten. A failed question stays, so that the next change asks it again.
    if (!view.error || isShown()) state = shown.state;
    running = null;
    emit("settled", { error: view.error, control, stale: !isShown() });
    return view.error;
  }

  // The server fills in the first example, and spells the edits as the graph does.
  function asAnswered(sent, { question, choices, switches: { cut, added, omitted, forced } }) {
    return { ...sent, fresh: false, question, choices, cut, add: added, omit: omitted, force: forced };
  }

  // Resolves, once the page has caught up, with the error if there was one.
  function update(changes, changedBy = null) {
    const readsAnew = ["variant", "backward", "graph", "reader", "omit", "force", "topic"].some((name) => name in changes);
    state = { ...state, find_cut: false, ...(readsAnew && { reading: null }), ...changes }; // the number would mean another reading
    control = changedBy;
    return (running ??= run());
  }

  return {
    state: () => state,
    shown: () => shown,
    restore: (linked) => (state = linked),
    update,
    append: (list, items, changedBy) => update({ [list]: [...state[list], ...items] }, changedBy),
    remove: (list, item) => update({ [list]: state[list].filter((other) => !sameJson(other, item)) }),
  };
}
