// Puts the server's HTML into the page's panels, and shows errors beside the controls that caused them.

function createPanels(root) {
  const panel = (name) => root.querySelector(`[data-panel=${name}]`);
  const controlsOf = (element) => [...element.querySelectorAll("button, input, select, summary, [tabindex]")];
  const identity = (control) => JSON.stringify([control.tagName, control.name, control.closest("[data-candidate]")?.dataset.candidate, control.dataset]);

  // The focus returns to the same control. If that is gone, it goes to the one now in its position, or to the card.
  function focusKeeper(element) {
    const focused = document.activeElement;
    const position = controlsOf(element).indexOf(focused);
    if (position < 0) return () => {};
    return () => {
      const controls = controlsOf(element);
      const distance = (control) => Math.abs(controls.indexOf(control) - position);
      const twins = controls.filter((control) => identity(control) === identity(focused)).sort((a, b) => distance(a) - distance(b));
      const target = twins[0] ?? controls[Math.min(position, controls.length - 1)] ?? element.closest(".card");
      if (target?.matches(".card")) target.tabIndex = -1;
      target?.focus({ preventScroll: true });
    };
  }

  function fill(name, html) {
    const element = panel(name);
    const restoreFocus = focusKeeper(element);
    const opened = [...element.querySelectorAll("details[open]")].map((details) => details.className);
    element.innerHTML = html;
    for (const details of element.querySelectorAll("details")) details.open = opened.includes(details.className);
    restoreFocus();
  }

  // Without a control, the error goes under the question, or beside the switches while another tab hides that.
  function showError(error, control = null) {
    const lines = [...root.querySelectorAll(".error[data-for-view]")];
    const visible = lines.filter((line) => line.parentElement.offsetParent);
    const chosen = visible.find((line) => line.parentElement.contains(control)) ?? visible[0] ?? lines[0];
    for (const line of lines) Object.assign(line, { textContent: line === chosen ? error ?? "" : "", hidden: !error || line !== chosen });
    if (error) chosen.scrollIntoView({ block: "nearest" });
  }

  // Results that belong to an earlier question are dimmed, and cannot be clicked or focused.
  function markStale(stale) {
    root.classList.toggle("stale-answer", stale);
    for (const card of root.querySelectorAll(".result")) card.inert = stale;
  }

  return { fill, showError, markStale };
}
