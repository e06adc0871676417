// The page's state in the query string, so that a link restores it. What is at its default is left out.

const LINKED_TEXTS = ["workspace", "question", "variant", "why_not"];
const LINKED_JSON = ["choices", "topic", "gold", "alpha", "top_k", "backward", "graph", "learned", "predicted", "text", "book", "cut", "add", "omit", "force", "baseline"];

function readLink() {
  const given = new URLSearchParams(location.search);
  const found = LINKED_TEXTS.filter((name) => given.has(name)).map((name) => [name, given.get(name)]);
  for (const name of LINKED_JSON.filter((name) => given.has(name))) {
    try {
      found.push([name, JSON.parse(given.get(name))]);
    } catch {
      found.push([name, given.get(name)]); // the server says what is wrong with it
    }
  }
  return Object.fromEntries(found);
}

let writing = null;

// Changing the address takes as long as drawing an answer, so it waits until the page is still.
function writeLink(state, usual) {
  const query = new URLSearchParams(location.search);
  for (const name of [...LINKED_TEXTS, ...LINKED_JSON]) {
    const value = name === "gold" ? state.gold.slice(0, 30) : state[name] ?? null;
    if (JSON.stringify(value) === JSON.stringify(usual[name] ?? null)) query.delete(name);
    else query.set(name, LINKED_TEXTS.includes(name) ? value : JSON.stringify(value));
  }
  clearTimeout(writing);
  writing = setTimeout(() => history.replaceState(null, "", `?${query}`), 200);
  return new URL(`?${query}`, location.href).href;
}

function download({ file, content }) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
}
