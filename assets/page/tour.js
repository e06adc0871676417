// A tour of the four views, which starts by itself on a first visit.

function createTour(root, page) {
  const SEEN = "kgqa-tour-seen";
  const tour = root.querySelector(".tour");
  const steps = [...tour.querySelectorAll("[data-card]")];
  let position = 0;
  let isDue = true;

  // A browser that refuses storage, as some do in a frame, gets the tour only when it is asked for.
  try {
    isDue = !localStorage.getItem(SEEN);
  } catch {
    isDue = false;
  }

  function show(next) {
    position = next;
    root.querySelector(".toured")?.classList.remove("toured");
    tour.hidden = position >= steps.length;
    if (tour.hidden) return;
    steps.forEach((step, index) => (step.hidden = index !== position));
    tour.querySelector("small").textContent = `${position + 1} of ${steps.length}`;
    tour.querySelector("[data-action=tour-next]").textContent = position + 1 < steps.length ? "Next" : "Done";
    const card = root.querySelector(`.card.${steps[position].dataset.card}`);
    card.classList.add("toured");
    if (position) card.scrollIntoView({ block: "center" });
  }

  page.on("answer", () => {
    if (!isDue || page.tab() !== "ask") return;
    isDue = false;
    localStorage.setItem(SEEN, "yes");
    show(0);
  });
  page.on("tab", (tab) => tab === "ask" || show(steps.length));
  page.onAction("tour", () => {
    page.showTab("ask");
    show(0);
    tour.querySelector("[data-action=tour-next]").focus();
  });
  page.onAction("tour-next", () => show(position + 1));
  page.onAction("tour-close", () => show(steps.length));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && show(steps.length));
}
