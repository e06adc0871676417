// The Ask tab: the question, its examples, and the controls in the panels that explain the answer.

function createAskTab(root, page, panels) {
  const MEASURE_AFTER_MS = 150;
  const find = (selector) => root.querySelector(selector);
  const box = find("#question");
  const examples = () => [...root.querySelectorAll("[data-example]")];
  const choices = createChoices(find(".choices"), find(".add-choice"));
  const subgraph = createSubgraph(find("#network"), {
    onEdge: root.classList.contains("gallery") ? null : (triple, byTouch) => (byTouch ? offerCut(triple) : page.append("cut", [triple])),
    onNode: select,
  });
  let measuring = null;
  let onNewQuestion = () => {};

  function showQuestion(question, givenChoices) {
    box.value = question;
    choices.set(givenChoices);
  }

  // Asking the same question again keeps its topic, its omitted words and its forced relations.
  function ask(question, givenChoices, changes = {}) {
    if (question !== page.state().question) onNewQuestion();
    const state = page.state();
    const reset = question === state.question ? { selected: null, why_not: null } : startAfresh(state);
    const gold = sameJson(givenChoices, state.choices) ? {} : { gold: [] };
    page.update({ ...reset, ...gold, question, choices: givenChoices, ...changes });
  }

  function startAfresh({ baseline }) {
    return { ...questionDefaults(), baseline: withoutQuestionEdits(baseline) };
  }

  function open(question, givenChoices, changes = {}) {
    showQuestion(question, givenChoices);
    onNewQuestion();
    ask(question, givenChoices, { ...startAfresh(page.state()), choices: givenChoices, ...changes });
  }

  // What the visitor typed, as opposed to an example, which belongs to its workspace.
  function typedQuestion() {
    const isExample = examples().some((chip) => chip.dataset.example === box.value);
    return isExample ? { question: "", choices: [] } : { question: box.value, choices: choices.get() };
  }

  function select(name) {
    page.update({ selected: page.state().selected === name ? null : name, unfolded: null });
  }

  function setTopic(position, name) {
    const topic = [...page.shown().view.topics];
    topic[position] = name;
    page.update({ topic, selected: null });
  }

  // A finger is too blunt to cut at once, so a tap first names the edge that it hit.
  function offerCut(triple) {
    const offer = find(".tapped-edge");
    offer.querySelector("span").textContent = triple.join(" → ");
    offer.querySelector("button").dataset.sever = JSON.stringify([triple]);
    offer.hidden = false;
    offer.scrollIntoView({ block: "nearest" });
  }

  async function probe(changes) {
    await page.update(changes, find(".probing"));
    find(".probing").scrollIntoView({ block: "nearest" });
  }

  async function measureWords(callName) {
    const sent = page.state();
    const { tree, error } = await page.call(callName, sent);
    if (sent !== page.state()) return;
    if (tree) panels.fill("tree", tree);
    else if (error && callName === "effects") page.showError(error);
  }

  page.on("busy", () => clearTimeout(measuring));
  page.on("view", ({ sent, view }) => {
    root.classList.toggle("lacking", Boolean(view.missing));
    panels.fill("missing", view.missing ?? "");
    if (view.missing) return;
    root.classList.toggle("untrained", !view.trained);
    root.classList.toggle("by-query", view.by_query);
    root.classList.toggle("unfolded", view.unfolded);
    for (const [name, html] of Object.entries(view.html)) panels.fill(name, html);
    if (sent.fresh && !sent.question && !box.value && sent.workspace === page.state().workspace) {
      showQuestion(view.question, view.choices);
      if (document.activeElement === box) box.select();
    }
    for (const chip of examples()) chip.setAttribute("aria-pressed", chip.dataset.example === view.question);
    for (const key of root.querySelectorAll(".legend [data-source]")) key.hidden = view.hidden.includes(key.dataset.source);
    find(".tapped-edge").hidden = true;
    subgraph.draw(view.network, JSON.stringify([sent.workspace, view.question, view.choices, view.topics, view.unfolded && sent.unfolded]));
  });
  page.on("answer", ({ view }) => {
    if (view.measure) measuring = setTimeout(measureWords, MEASURE_AFTER_MS, "effects?unprompted");
  });
  new MutationObserver(subgraph.paint).observe(document.body, { attributeFilter: ["class"] });

  page.onSubmit("ask", () => ask(box.value, choices.get()));
  page.onSubmit("topic", ({ dataset, elements }) => setTopic(dataset.position, elements.name.value));
  page.onSubmit("why", ({ elements }) => probe({ why_not: elements.name.value }));
  page.onSubmit("force", (form) => page.append("force", [`${form.elements.hop.value}|${form.elements.relation.value}`], form));
  page.onClick("example", ({ example, choices: givenChoices }) => open(example, JSON.parse(givenChoices)));
  page.onClick("candidate", ({ candidate }) => select(candidate));
  page.onClick("unfold", async ({ unfold }) => {
    await page.update({ unfolded: JSON.parse(unfold) });
    find(".card.graph").scrollIntoView({ block: "nearest" });
  });
  page.onClick("topic", ({ topic, position }) => setTopic(position, topic));
  page.onClick("omit", ({ omit }) => page.append("omit", [omit]));
  page.onClick("omit-all", ({ omitAll }) => page.append("omit", JSON.parse(omitAll)));
  page.onClick("why", ({ why }) => probe({ why_not: why }));
  page.onClick("mend", ({ mend }, button) => page.append("add", [JSON.parse(mend)], button));
  page.onClick("sever", ({ sever }, button) => page.append("cut", JSON.parse(sever), button));
  page.onAction("restore-words", () => page.update({ omit: [] }));
  page.onAction("cut", () => probe({ find_cut: true }));
  page.onAction("measure", () => measureWords("effects"));

  return { open, showQuestion, typedQuestion, beforeNewQuestion: (handle) => (onNewQuestion = handle) };
}
