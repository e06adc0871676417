// The row of choices under the question: none, or two to eight text boxes.

function createChoices(row, addButton) {
  const MAX_CHOICES = 8;
  const boxes = () => [...row.querySelectorAll("input")];

  function add(text = "") {
    const choice = row.querySelector("template").content.firstElementChild.cloneNode(true);
    choice.querySelector("input").value = text;
    row.querySelector("[data-clear]").before(choice);
    return choice.querySelector("input");
  }

  function refresh() {
    row.hidden = !boxes().length;
    addButton.disabled = boxes().length >= MAX_CHOICES;
    boxes().forEach((box, index) => box.setAttribute("aria-label", `Choice ${index + 1}`));
  }

  function set(texts) {
    boxes().forEach((box) => box.parentElement.remove());
    texts.forEach((text) => add(text));
    refresh();
  }

  addButton.addEventListener("click", () => {
    const box = add();
    if (boxes().length === 1) add();
    refresh();
    box.focus();
  });

  row.addEventListener("click", ({ target }) => {
    if ("clear" in target.dataset) set([]);
    else if ("remove" in target.dataset) target.parentElement.remove();
    else return;
    refresh();
    addButton.focus();
  });

  return { set, get: () => boxes().map((box) => box.value) };
}
