// The page's own events, and its clicks and forms, which are found by their data attributes.

function createEvents(root) {
  const bus = new EventTarget();
  const [clicks, actions, forms] = [new Map(), new Map(), new Map()];
  clicks.set("action", ({ action }, button) => actions.get(action)?.(button));

  // The first click of a double click redraws the page, so the second would land on whatever took the control's place.
  root.addEventListener("click", ({ target, detail: clickCount }) => {
    for (const [name, handle] of clicks) {
      const control = target.closest(`[data-${name}]`);
      if (!root.contains(control)) continue;
      if (clickCount < 2 || control.closest("header")) handle(control.dataset, control);
      return;
    }
  });

  // A word of the tree is drawn in SVG, so the browser does not give it a button's keys.
  root.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key) || !event.target.matches("[role=button], [data-panel] button")) return;
    if (event.repeat || event.target.matches("[role=button]")) event.preventDefault();
    if (!event.repeat && event.target.matches("[role=button]")) event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  });

  root.addEventListener("submit", (event) => {
    event.preventDefault();
    forms.get(event.target.dataset.form)?.(event.target, event.submitter);
  });

  return {
    emit: (name, detail) => bus.dispatchEvent(new CustomEvent(name, { detail })),
    on: (name, handle) => bus.addEventListener(name, ({ detail }) => handle(detail)),
    onClick: (attribute, handle) => clicks.set(attribute, handle), // for an element with data-ATTRIBUTE
    onAction: (name, handle) => actions.set(name, handle), // for a button with data-action="NAME"
    onSubmit: (name, handle) => forms.set(name, handle), // for a form with data-form="NAME"
  };
}
