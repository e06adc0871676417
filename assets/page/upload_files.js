// The files that are chosen on the Your graph tab. Each is { name, key }, and a folder's files have its name in theirs.

function maxUploadedFiles() {
  return 1000;
}

// Lists what was dropped as { name, file }, with the files inside any dropped folder.
async function droppedFiles({ items, files }) {
  async function walk(entry) {
    if (entry.isFile) return [{ name: entry.fullPath.slice(1), file: await new Promise((resolve, reject) => entry.file(resolve, reject)) }];
    const [reader, found] = [entry.createReader(), []];
    for (let batch; found.length <= maxUploadedFiles() && (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
      for (const inner of batch) if (!inner.name.startsWith(".")) found.push(...(await walk(inner)));
    }
    return found;
  }
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  return entries.length ? (await Promise.all(entries.map(walk))).flat() : pickedFiles(files);
}

function pickedFiles(files) {
  return [...files].map((file) => ({ name: file.webkitRelativePath || file.name, file })).filter(({ name }) => !name.includes("/."));
}

function createUploadedFiles(section, { call, upload }, remembered) {
  const files = { graph: [], questions: [], phrases: [], ...remembered };
  const topName = ({ name }) => name.split("/")[0];

  // A folder has one chip, whatever the number of its files.
  function draw() {
    for (const [part, list] of Object.entries(files)) {
      section.querySelector(`[data-files=${part}]`).replaceChildren(...[...new Set(list.map(topName))].map((top) => {
        const inside = list.filter(({ name }) => name.startsWith(`${top}/`)).length;
        const textContent = `${top}${inside ? ` (${inside} files)` : ""} ×`;
        const chip = Object.assign(document.createElement("button"), { type: "button", className: "chip", textContent, title: "Remove it" });
        Object.assign(chip.dataset, { part, top });
        return chip;
      }));
    }
  }

  function remove(part, isRemoved) {
    const keys = files[part].filter(isRemoved).map(({ key }) => key);
    files[part] = files[part].filter((file) => !isRemoved(file));
    if (keys.length) call("forget_uploads", { keys });
    draw();
  }

  // Returns an error's text, if there is one. A file or folder takes the place of one with its name.
  async function add(part, chosen) {
    if (part !== "graph") chosen = chosen.slice(0, 1);
    if (chosen.length > maxUploadedFiles()) return `That is more than ${maxUploadedFiles()} files, which is the limit.`;
    const added = [];
    for (const { name, file } of chosen) {
      const { error, key } = await upload(new File([file], name));
      if (error) return `${name}: ${error}`;
      added.push({ name, key });
    }
    const tops = new Set(added.map(topName));
    remove(part, (file) => part !== "graph" || tops.has(topName(file)));
    files[part].push(...added);
    draw();
  }

  draw();
  return {
    files,
    add,
    remove: (part, top) => remove(part, (file) => topName(file) === top),
    keys: () => ({ graph: files.graph.map(({ key }) => key), questions: files.questions[0]?.key, phrases: files.phrases[0]?.key }),
    suggestedName: () => topName(files.graph[0] ?? { name: "" }).split(".")[0].replace(/[^\p{L}\p{N}_ -]/gu, "-").replace(/^[ -]+/, "").slice(0, 40),
  };
}
