// Draws the pyvis network with vis-network, and keeps each node in its row for as long as the question stands.

function createSubgraph(container, { onEdge, onNode }) {
  const [HEIGHT, ROW_HEIGHT, LINE_HEIGHT] = [262, 35, 13];
  const NODE_PADDING = 9;
  const BEND = 17; // pixels between the middles of two edges that join the same nodes
  const MIN_SCALE = 0.64; // below this the names cannot be read, so the card scrolls sideways instead
  const DOUBLE_CLICK_MS = 400;
  const DASHES = { stated: false, learned: [9, 5], predicted: [2, 6], added: [12, 4, 2, 4] };
  const nodes = new vis.DataSet();
  const edges = new vis.DataSet();
  const network = new vis.Network(container, { nodes, edges }, {
    physics: false,
    interaction: { dragNodes: false, dragView: false, zoomView: false, hover: Boolean(onEdge), selectConnectedEdges: false, tooltipDelay: 120 },
    nodes: { margin: { top: 6, bottom: 6, left: NODE_PADDING, right: NODE_PADDING }, shapeProperties: { borderRadius: 7 }, chosen: false },
    edges: { arrowStrikethrough: false, arrows: { to: { scaleFactor: 0.4 }, from: { scaleFactor: 0.4 } } },
  });
  const ruler = document.createElement("canvas").getContext("2d");
  let drawn = { nodes: [], edges: [], rows: 0 };
  let subject = null; // the question that is drawn
  let rowOf = new Map();
  let firstDistances = []; // between the columns, when the question was first drawn
  let columns = [0]; // each hop's x
  let rowHeight = ROW_HEIGHT; // greater where a condition stands under a name
  let labels = null; // placed when the edges are next drawn, since only then are their curves known
  let theme = null;
  let lastClick = -Infinity;

  function readTheme() {
    const style = getComputedStyle(container);
    theme = { face: style.fontFamily, colour: (name) => style.getPropertyValue(`--${name}`).trim() };
  }

  function textWidth(text, size) {
    ruler.font = `${size}px ${theme.face}`;
    return Math.max(...text.split("\n").map((line) => ruler.measureText(line).width));
  }

  const widest = (items, hop, size) => Math.max(0, ...items.filter((item) => item.hop === hop).map(({ label }) => textWidth(label, size)));
  const columnWidth = (hop) => widest(drawn.nodes, hop, 13) + 2 * NODE_PADDING;

  // Nodes on screen keep their rows. One that comes back gets its old row if that is free, or else the nearest.
  function assignRows() {
    for (const members of Map.groupBy(drawn.nodes, (node) => node.hop).values()) {
      const staying = members.filter((node) => nodes.get(node.id));
      const free = new Set([...Array(drawn.rows).keys()]);
      staying.forEach((node) => free.delete(rowOf.get(node.id)));
      const arriving = members.filter((node) => !staying.includes(node));
      for (const node of arriving.sort((a, b) => rowOf.has(b.id) - rowOf.has(a.id))) {
        const wanted = rowOf.get(node.id) ?? Math.floor((drawn.rows - members.length) / 2) + members.indexOf(node);
        const row = [...free].sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted))[0];
        free.delete(row);
        rowOf.set(node.id, row);
      }
    }
  }

  // The longest label fits between the longest names. A column moves only if longer ones arrive.
  function placeColumns() {
    const hops = Math.max(0, ...drawn.nodes.map((node) => node.hop));
    const least = Math.min(280, (0.75 * container.parentElement.clientWidth) / hops);
    columns = [0];
    for (let hop = 0; hop < hops; hop++) {
      const widths = [columnWidth(hop), columnWidth(hop + 1)];
      const bent = drawn.edges.some((edge) => edge.hop === hop && edge.bend); // such edges are apart only half-way
      const names = bent ? Math.max(...widths) : (widths[0] + widths[1]) / 2;
      const needed = Math.ceil(Math.max(least, names + widest(drawn.edges, hop, 12) + 40));
      firstDistances[hop] ??= needed;
      columns.push(columns[hop] + Math.max(needed, firstDistances[hop]));
    }
  }

  // vis-network turns the control point of a bent edge by `roundness` right angles, at about half of the edge's length.
  function curve({ bend, hop, span }) {
    if (span > 1) return { type: "curvedCW", roundness: (5 * ROW_HEIGHT) / (columns[hop + span] - columns[hop]) }; // clear of the nodes between
    if (!bend) return { type: "cubicBezier", forceDirection: "horizontal", roundness: 0.62 };
    return { type: bend < 0 ? "curvedCW" : "curvedCCW", roundness: (2.3 * BEND * Math.abs(bend)) / (columns[hop + 1] - columns[hop]) };
  }

  function paint() {
    readTheme();
    const { colour, face } = theme;
    const fills = { topic: "ink", answer: "answer-fill", candidate: "card", step: "sunken" };
    const borders = { topic: "ink", answer: "answer-line", candidate: "muted", step: "line" };
    edges.clear();
    nodes.remove(nodes.getIds().filter((id) => !drawn.nodes.some((node) => node.id === id)));
    nodes.update(drawn.nodes.map((node) => ({
      ...node,
      x: columns[node.hop],
      y: rowOf.get(node.id) * rowHeight,
      color: { background: colour(node.dim ? "card" : fills[node.role]), border: colour(node.dim ? "line" : borders[node.role]) },
      font: { size: 13, face, color: colour(node.dim ? "muted" : node.role === "topic" ? "card" : "ink") },
    })));
    edges.add(drawn.edges.toSorted((a, b) => b.dim - a.dim).map((edge) => ({ // later edges are drawn on top
      ...edge,
      label: "",
      smooth: curve(edge),
      dashes: DASHES[edge.origin],
      color: { color: colour(edge.origin), hover: colour("warn"), highlight: colour("warn"), opacity: edge.dim ? 0.16 : 0.85 },
    })));
    labels = null;
    fit();
  }

  function nodeBox({ id, hop, label }) {
    const [halfWidth, y] = [textWidth(label, 13) / 2 + NODE_PADDING, rowOf.get(id) * rowHeight];
    const halfHeight = 6.5 + (LINE_HEIGHT * label.split("\n").length) / 2;
    return { left: columns[hop] - halfWidth, right: columns[hop] + halfWidth, top: y - halfHeight, bottom: y + halfHeight };
  }

  function placeLabels() {
    const STEPS = 24;
    const pointsOf = ({ id }) => Array.from({ length: STEPS + 1 }, (_, step) => network.body.edges[id].edgeType.getPoint(step / STEPS));
    const curves = drawn.edges.map((edge) => ({ ...edge, points: pointsOf(edge) }));
    return placeEdgeLabels(curves, drawn.nodes.map(nodeBox), (text) => textWidth(text, 12), drawn.label_all);
  }

  function drawLabels(context) {
    if (!theme || edges.length !== drawn.edges.length) return;
    container.labels = labels ??= placeLabels();
    Object.assign(context, { font: `12px ${theme.face}`, textAlign: "center", textBaseline: "middle" });
    for (const { left, right, top, bottom, text } of labels) {
      context.fillStyle = theme.colour("card");
      context.fillRect(left, top, right - left, bottom - top);
      context.fillStyle = theme.colour("ink");
      context.fillText(text, (left + right) / 2, (top + bottom) / 2);
    }
  }

  function fit() {
    if (!drawn.nodes.length || !container.clientWidth) return;
    const [left, right] = [-columnWidth(0) / 2 - 4, columns.at(-1) + columnWidth(columns.length - 1) / 2 + 4];
    container.style.minWidth = `${Math.floor(MIN_SCALE * (right - left))}px`;
    const scale = Math.min(1.1, container.clientWidth / (right - left), container.clientHeight / (drawn.rows * rowHeight));
    network.moveTo({ position: { x: (left + right) / 2, y: ((drawn.rows - 1) * rowHeight) / 2 }, scale });
  }

  network.on("afterDrawing", drawLabels);
  network.on("resize", () => queueMicrotask(fit)); // vis-network rescales the view just after this event
  network.on("hoverEdge", () => (container.style.cursor = onEdge ? "pointer" : ""));
  network.on("blurEdge", () => (container.style.cursor = ""));
  network.on("click", ({ event, nodes: [node], edges: [edge] }) => {
    const [byTouch, repeated] = [event.pointerType !== "mouse", event.timeStamp - lastClick < DOUBLE_CLICK_MS];
    lastClick = event.timeStamp;
    if (!byTouch || node || !onEdge) network.unselectAll();
    if (repeated) return;
    if (node) onNode(nodes.get(node).candidate);
    else if (edge) onEdge?.(edges.get(edge).triple, byTouch);
  });
  container.network = network;

  return {
    paint,
    draw(data, question) {
      if (question !== subject || data.rows !== drawn.rows) {
        [subject, rowOf, firstDistances] = [question, new Map(), []];
        edges.clear();
        nodes.clear();
      }
      drawn = data;
      rowHeight = ROW_HEIGHT + LINE_HEIGHT * Math.max(0, ...data.nodes.map(({ label }) => label.split("\n").length - 1));
      Object.assign(container.style, { minWidth: "", height: `${Math.max(HEIGHT, Math.round(0.93 * data.rows * rowHeight))}px` });
      readTheme();
      assignRows();
      placeColumns();
      paint();
    },
  };
}
