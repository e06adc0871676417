// This stands in for calls.js in a gallery. The views were computed beforehand, and come as scripts, which load even from a folder.
// gallery.py describes their format.

window.kgqaViews = {};

function createCalls() {
  const [index, loaded] = [new Map(GALLERY.index), new Map()];

  async function load(src) {
    const packed = await new Promise((resolve, onerror) => {
      kgqaViews[src] = resolve;
      document.head.append(Object.assign(document.createElement("script"), { src, onerror }));
    });
    const bytes = new Blob([Uint8Array.from(atob(packed), (char) => char.charCodeAt(0))]);
    return new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }

  async function view(state) {
    const { files, panels: workspacePanels } = index.get(state.workspace);
    const [, src] = state.question ? files.find(([question]) => question === state.question) : files[0];
    if (!loaded.has(src)) loaded.set(src, await load(src));
    const { settings, views, texts } = loaded.get(src);
    const selections = views[settings[JSON.stringify(GALLERY.switches.map((name) => state[name]))]];
    const [, panels, network, rest] = selections.find(([name]) => name === state.selected) ?? selections[0];
    const text = (position) => JSON.parse(texts[position]);
    const html = Object.fromEntries(Object.entries(panels).map(([panel, position]) => [panel, text(position)]));
    return { ...text(rest), network: text(network), html: { ...html, ...(state.fresh && workspacePanels) } };
  }

  const calls = { view, workspaces: async () => GALLERY.workspaces, progress: async () => ({}) };
  return { call: async (name, body) => (await calls[name]?.(body).catch(() => ({ error: "This gallery does not hold that explanation." }))) ?? {} };
}
