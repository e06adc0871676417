// The switches, the sliders, the list of variants and the baseline, which the Ask and Errors tabs share.

function createSwitches(aside, page) {
  const find = (selector) => aside.querySelector(selector);

  function sync({ switches, unavailable, hidden, max_top_k, changed, pinned, can_pin }) {
    find("[data-switch=top_k]").max = max_top_k;
    for (const input of aside.querySelectorAll("[data-switch]")) {
      const [name, label] = [input.dataset.switch, input.closest("label")];
      input.disabled = name in unavailable;
      label.hidden = hidden.includes(name);
      if (input.type === "radio") input.checked = input.value === switches.variant;
      else if (input.type === "checkbox") {
        input.checked = switches[name] && !input.disabled;
        label.querySelector("small").textContent = unavailable[name] ?? "";
      } else {
        input.value = switches[name];
        label.querySelector("output").textContent = input.disabled ? "–" : switches[name];
      }
    }
    const focused = document.activeElement;
    find("[data-action=reset]").hidden = !changed;
    find("[data-action=pin]").hidden = !can_pin;
    find("[data-action=unpin]").hidden = !pinned;
    find(".pinned small").textContent = pinned ? `Baseline: ${pinned}` : "";
    if (focused.hidden && aside.contains(focused)) (find(".pinned button:not([hidden])") ?? find("label:not([hidden]) :enabled")).focus({ preventScroll: true });
  }

  page.on("answer", ({ view }) => sync(view));
  page.onAction("reset", () => page.update(defaultSwitches()));
  page.onAction("pin", () => page.update({ baseline: switchesOf(page.state()) }));
  page.onAction("unpin", () => page.update({ baseline: {} }));
  page.onClick("undo", ({ undo, item }) => page.remove(undo, JSON.parse(item)));
  page.onSubmit("edit", (form, button) => page.append(button.value, [form.elements.edge.value], form));

  aside.addEventListener("input", ({ target }) => {
    if (!target.dataset.switch) return;
    if (target.type === "range") target.nextElementSibling.textContent = target.value;
    const value = { checkbox: target.checked, range: target.valueAsNumber, radio: target.value }[target.type];
    page.update({ [target.dataset.switch]: value }, target);
  });
}
