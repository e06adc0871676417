// "Show me" beside a switch or variant. Its example changes the settings, which come back when the example is left.

function createShowMe(root, page, panels, askTab) {
  const card = root.querySelector("[data-panel=show-me]");
  let before = null; // the state to return to, while an example is shown
  let measured = [];

  function close() {
    before = null;
    panels.fill("show-me", "");
  }

  page.on("view", ({ view }) => {
    measured = view.effects ?? measured;
    for (const button of root.querySelectorAll("[data-show]")) button.hidden = !measured.includes(button.dataset.show);
  });
  page.on("workspace", close);

  page.onClick("show", async ({ show: name }, button) => {
    const { workspace } = page.state();
    const { html, question, gold, switches, baseline, error } = await page.call("show_me", { workspace, name });
    if (error) return page.showError(error, button);
    if (workspace !== page.state().workspace) return;
    if (question) {
      const saved = before ?? page.state();
      page.openQuestion({ question, gold, switches: { ...defaultSwitches(), ...switches, baseline } });
      before = saved;
    } else {
      leave();
      page.showTab("ask");
    }
    panels.fill("show-me", html);
    card.scrollIntoView({ block: "nearest" });
  });

  function leave() {
    const saved = before;
    close();
    if (!saved) return;
    askTab.showQuestion(saved.question, saved.choices);
    page.update(saved);
  }

  // Another question leaves the example too, and is asked with the visitor's own settings.
  askTab.beforeNewQuestion(() => {
    if (before) page.restore(before);
    close();
  });
  page.onAction("leave-example", leave);
}
