// The "Teach it" card, which only a page served with --local has. teach_card.py answers its calls.

function createTeachCard(card, page, panels) {
  const [errorLine, noteLine, editing] = [".error", ".teach-note", ".teach-editing"].map((selector) => card.querySelector(selector));
  let subject = null; // the workspace and the question that the card was filled for
  let sketch = null; // the reading that the editor holds
  let lesson = null; // what the preview on show would save
  let typedAnswers = null; // those that its readings were found for
  let latest = 0;

  function asked() {
    const { workspace, question, gold } = page.shown().state;
    return { workspace, question, gold };
  }

  function say({ error, note }) {
    Object.assign(errorLine, { textContent: error ?? "", hidden: !error });
    noteLine.textContent = note ?? "";
  }

  // Runs some steps, which get a `send` that fills the card. They end at an error, or when later steps have begun.
  async function perform(steps) {
    const turn = ++latest;
    const stopped = Symbol();
    card.setAttribute("aria-busy", "true");
    say({});
    try {
      await steps(async (name, body) => {
        const reply = await page.call(name, { ...asked(), ...body });
        if (turn === latest && reply.error) say(reply);
        if (turn !== latest || reply.error) throw stopped;
        for (const [part, html] of Object.entries(reply.html ?? {})) panels.fill(`teach-${part}`, html);
        return reply;
      });
    } catch (error) {
      if (error !== stopped) throw error;
    }
    if (turn !== latest) return;
    card.setAttribute("aria-busy", "false");
    if (!lesson) panels.fill("teach-preview", "");
  }

  async function start(send) {
    [subject, lesson] = [asked(), null];
    const first = await send("teach_start");
    ({ sketch } = await send("teach_edit", { sketch: first.sketch }));
  }

  async function preview(send, given) {
    lesson = null;
    const reply = await send("teach_preview", { lesson: given });
    lesson = given.question ? { question: given.question, sketch: reply.sketch, learn_words: given.learn_words } : given;
    typedAnswers = given.answers;
    for (const button of card.querySelectorAll("[data-teach-sketch]")) button.setAttribute("aria-pressed", button.dataset.teachSketch === reply.sketch);
    return reply;
  }

  function tryReading(given) {
    return perform(async (send) => {
      const shown = await preview(send, { question: asked().question, ...given });
      ({ sketch } = await send("teach_edit", { sketch: shown.sketch }));
    });
  }

  // After a change, the answer on show and the card are both made again.
  function change(name, body) {
    return perform(async (send) => {
      const { note } = await send(name, body);
      await page.update({ reading: null, selected: null });
      await start(send);
      say({ note });
    });
  }

  async function open(withEditor) {
    card.hidden = false;
    editing.open ||= withEditor;
    card.tabIndex = -1;
    card.focus({ preventScroll: true });
    await perform(start);
    (withEditor ? editing : card).scrollIntoView({ block: "nearest" });
  }

  card.addEventListener("change", ({ target }) => {
    if (!target.dataset.place) return;
    perform(async (send) => {
      lesson = null;
      const place = Number(target.dataset.place);
      ({ sketch } = await send("teach_edit", { sketch, place, choice: target.value }).catch((stop) => {
        if (target.matches("select")) target.value = target.querySelector("[selected]").value;
        throw stop;
      }));
      await preview(send, { question: asked().question, sketch });
    });
  });

  page.on("workspace", () => (card.hidden = true));
  page.on("answer", () => !card.hidden && !sameJson(subject, asked()) && perform(start));
  page.onAction("teach", () => open(false));
  page.onAction("teach-edit", () => open(true));
  page.onAction("teach-close", () => {
    card.hidden = true;
    card.parentElement.querySelector("[data-action=teach]")?.focus();
  });
  page.onClick("teach-sketch", ({ teachSketch }) => tryReading({ sketch: teachSketch }));
  page.onClick("teach-found", ({ teachFound }) => tryReading({ answers: typedAnswers, reading: Number(teachFound) }));
  page.onSubmit("teach-answers", ({ elements }) => {
    const [typed, { gold }] = [elements.answers.value, asked()];
    tryReading({ answers: typed === gold.join(" | ") ? gold : typed.split("|") });
  });
  page.onSubmit("teach-synonym", ({ elements: { words, means } }) => perform((send) => preview(send, { words: words.value, means: means.value })));
  page.onAction("teach-no-words", () => lesson && perform((send) => preview(send, { ...lesson, learn_words: false })));
  page.onAction("teach-save", () => lesson && change("teach_save", { lesson }));
  page.onClick("teach-forget", ({ teachForget }) => change("teach_forget", { number: Number(teachForget) }));
  page.onAction("teach-export", () => perform(async (send) => download(await send("teach_export"))));
}
