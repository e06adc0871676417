// The Your graph tab: choose files, see how they read, train, and go on to ask.

function createStudio(section, { call, upload }, onTrained) {
  if (!section) return () => {};
  const find = (selector) => section.querySelector(selector);
  const { elements } = find("form");
  const files = { graph: [], questions: [], phrases: [] }; // each { name, key }
  let [turn, timer, readable, running, named] = [0, null, false, false, false];

  const order = () => ({
    graph: files.graph.map(({ key }) => key), questions: files.questions[0]?.key, phrases: files.phrases[0]?.key,
    columns: elements.columns.value, name: elements.name.value, all_variants: elements.variants.checked, replace: elements.replace.checked,
  });

  function complain(error) {
    Object.assign(find(".error"), { textContent: error ?? "", hidden: !error });
    if (error?.includes("replace it")) find(".replace").hidden = false;
  }

  function sync(busy = false) {
    for (const [part, own] of Object.entries(files)) {
      find(`[data-files=${part}]`).replaceChildren(...own.map(({ name }, place) => {
        const chip = Object.assign(document.createElement("button"), { type: "button", className: "chip", textContent: `${name} ×`, title: "Remove this file" });
        Object.assign(chip.dataset, { part, place });
        return chip;
      }));
    }
    find("[data-studio=train]").disabled = busy || running || !readable;
    find(".reading").hidden = !busy;
    section.setAttribute("aria-busy", busy);
  }

  async function preview() {
    const own = ++turn;
    sync(true);
    const { error, html } = files.graph.length ? await call("preview", order()) : {};
    if (own !== turn) return;
    complain(error);
    find(".preview").innerHTML = html ?? "";
    readable = Boolean(html);
    sync();
  }

  async function add(part, chosen) {
    sync(true);
    for (const file of chosen) {
      const { error, key } = await upload(file);
      if (error) return complain(`${file.name}: ${error}`), sync();
      files[part] = [...(part === "graph" ? files.graph.filter(({ name }) => name !== file.name) : []), { name: file.name, key }];
    }
    if (!named && files.graph.length) elements.name.value = files.graph[0].name.split(".")[0].replace(/[^\p{L}\p{N}_ -]/gu, "-").slice(0, 40);
    preview();
  }

  function show({ error, running: name, steps = [], share, html }) {
    clearTimeout(timer);
    const ended = running && !name;
    running = Boolean(name);
    if (error) complain(error);
    find(".running").hidden = !running;
    find(".running h2 span").textContent = `Training ${name}`;
    find(".running ol").replaceChildren(...steps.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
    if (share == null) find(".running progress").removeAttribute("value");
    else find(".running progress").value = share;
    find(".outcome").innerHTML = html ?? "";
    sync(!find(".reading").hidden);
    if (running) timer = setTimeout(watch, 400);
    else if (ended && html) onTrained();
  }

  const watch = async (body) => show(await call("training", body));

  section.addEventListener("click", async ({ target: { dataset } }) => {
    if (dataset.part) {
      files[dataset.part].splice(dataset.place, 1);
      preview();
    } else if (dataset.choose) elements[dataset.choose].click();
    else if (dataset.studio === "cancel") watch({ cancel: true });
    else if (dataset.studio === "download") download(await call("preview", { ...order(), download: true }));
  });
  section.addEventListener("submit", async () => {
    complain(null);
    show(await call("train", order()));
  });
  section.addEventListener("change", ({ target }) => {
    if (target.files) add(target.name, [...target.files]).finally(() => (target.value = ""));
    else if (target === elements.columns) preview();
    else if (target === elements.name) named = true;
  });
  section.addEventListener("dragover", (event) => event.preventDefault());
  section.addEventListener("drop", (event) => {
    event.preventDefault();
    add(event.target.closest("[data-drop]")?.dataset.drop ?? "graph", [...event.dataTransfer.files]);
  });
  return watch;
}
