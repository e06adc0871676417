// The controls of a query's answer: its readings, the parts of "Read as", and the sorting of its table.

function createQueryAnswer(root, page) {
  const collator = new Intl.Collator(undefined, { numeric: true });
  const wordsOf = (element) => element?.dataset.words.split(" ") ?? [];

  // Pointing at a part of the query lights up the words that it came from, and pointing at a word lights up its parts.
  function lightUp({ target }) {
    const words = wordsOf(target.closest?.("[data-words]"));
    for (const element of root.querySelectorAll("[data-words]")) {
      element.classList.toggle("lit", wordsOf(element).some((word) => words.includes(word)));
    }
  }

  // Numbers start with the greatest and texts with A. Empty cells stay last in either direction.
  function sortBy(column, button) {
    const [heading, table] = [button.closest("th"), button.closest("table")];
    const current = heading.getAttribute("aria-sort");
    const descending = current ? current === "ascending" : heading.classList.contains("number");
    const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b));
    const rows = [...table.tBodies[0].rows].map((row) => [JSON.parse(row.cells[column].dataset.value), row]);
    rows.sort(([a], [b]) => (a === null) - (b === null) || (descending ? compare(b, a) : compare(a, b)));
    table.tBodies[0].append(...rows.map(([, row]) => row));
    for (const other of table.querySelectorAll("[aria-sort]")) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  }

  root.addEventListener("pointerover", lightUp);
  root.addEventListener("focusin", lightUp);
  root.addEventListener("click", ({ target }) => {
    const sorter = target.closest("[data-sort]");
    if (sorter) sortBy(Number(sorter.dataset.sort), sorter);
  });
  page.onClick("reading", async ({ reading }) => {
    await page.update({ reading: Number(reading), selected: null });
    root.querySelector(".verdict h2").scrollIntoView({ block: "nearest" });
  });
  page.onAction("first-reading", () => page.update({ reading: null, selected: null }));
  page.onAction("show-words", (part) => {
    part.focus({ preventScroll: true });
    root.querySelector(".card.tree").scrollIntoView({ block: "nearest" });
    requestAnimationFrame(() => lightUp({ target: part }));
  });
}
