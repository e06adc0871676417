// The header's two rows of buttons, and the theme.

// A row is one stop for the Tab key, and the arrow keys move along it.
function createButtonRow(row, field) {
  const buttons = () => [...row.querySelectorAll("button")];

  row.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    buttons().at((buttons().indexOf(event.target) + step) % buttons().length).focus();
  });

  return {
    has: (value) => buttons().some((button) => button.dataset[field] === value),
    press(value) {
      const pressed = buttons().find((button) => button.dataset[field] === value);
      const moved = pressed && pressed.getAttribute("aria-pressed") !== "true";
      for (const button of buttons()) {
        button.setAttribute("aria-pressed", button === pressed);
        button.tabIndex = button === (pressed ?? buttons()[0]) ? 0 : -1;
      }
      if (moved) row.scrollLeft = pressed.offsetLeft - (row.clientWidth - pressed.offsetWidth) / 2;
    },
  };
}

// The page follows the system's theme until the visitor chooses one, which the browser then remembers.
function createTheme(page) {
  const KEY = "kgqa-theme";

  function withStorage(use) {
    try {
      use(localStorage);
    } catch {
      // A page in a frame may be denied storage. The choice then lasts until it is closed.
    }
  }

  withStorage((storage) => storage[KEY] && document.body.classList.toggle("dark", storage[KEY] === "dark"));
  page.onAction("theme", () => {
    const dark = document.body.classList.toggle("dark");
    withStorage((storage) => storage.setItem(KEY, dark ? "dark" : "light"));
  });
}
