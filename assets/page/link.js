// The page's state in its address, so that a link, a reload and the Back button restore it.

function createLink() {
  const TEXTS = ["tab", "workspace", "question", "variant", "why_not"];
  const VALUES = ["choices", "topic", "gold", "alpha", "top_k", "backward", "graph", "learned", "predicted", "text", "book", "reader", "reading", "cut", "add", "omit", "force", "baseline"];
  const MAX_GOLD = 30;
  let entry = null; // what the current entry of the browser's history is about; null if it may be overwritten
  let pending = null; // an address that waits to be written
  let timer = null;

  function parse(text) {
    try {
      return JSON.parse(text);
    } catch {
      return text; // the server says what is wrong with it
    }
  }

  // Returns the fields that the address sets. The next write replaces this entry instead of adding one.
  function read() {
    [entry, pending] = [null, null];
    const query = [...new URLSearchParams(location.search)].filter(([name]) => [...TEXTS, ...VALUES].includes(name));
    return Object.fromEntries(query.map(([name, text]) => [name, TEXTS.includes(name) ? text : parse(text)]));
  }

  // Fields at their defaults are left out. Parameters that are not the page's own stay.
  function address(fields) {
    const [query, defaults] = [new URLSearchParams(location.search), { ...initialState(null), tab: "ask" }];
    for (const name of [...TEXTS, ...VALUES]) {
      const value = name === "gold" ? fields.gold.slice(0, MAX_GOLD) : fields[name] ?? defaults[name];
      if (sameJson(value, defaults[name])) query.delete(name);
      else query.set(name, TEXTS.includes(name) ? value : JSON.stringify(value));
    }
    return new URL(`?${query}`, location.href).href;
  }

  function flush() {
    if (pending) history.replaceState(null, "", pending);
    pending = null;
  }

  // A new question, workspace or tab is a new entry. Other changes wait until the page is still, because
  // a slider makes many of them, and changing the address takes as long as drawing an answer.
  function write(fields) {
    const previous = entry;
    entry = JSON.stringify([fields.tab, fields.workspace, fields.question, fields.choices]);
    clearTimeout(timer);
    if (previous && previous !== entry) {
      flush();
      history.pushState(null, "", address(fields));
    } else {
      pending = address(fields);
      timer = setTimeout(flush, previous ? 200 : 0);
    }
  }

  return { read, write, address };
}
