// Draws the pyvis network with vis-network, and keeps each node in its place for as long as the question stands.

function createSubgraph(container, { onEdge, onNode }) {
  const ROW = 35;
  const DASHES = { stated: false, learned: [9, 5], predicted: [2, 6], added: [12, 4, 2, 4] };
  const nodes = new vis.DataSet();
  const edges = new vis.DataSet();
  const network = new vis.Network(container, { nodes, edges }, {
    physics: false,
    interaction: { dragNodes: false, dragView: false, zoomView: false, hover: Boolean(onEdge), selectConnectedEdges: false, tooltipDelay: 120 },
    nodes: { margin: { top: 6, bottom: 6, left: 9, right: 9 }, shapeProperties: { borderRadius: 7 }, chosen: false },
    edges: {
      smooth: { type: "cubicBezier", forceDirection: "horizontal", roundness: 0.62 },
      arrowStrikethrough: false,
      arrows: { to: { scaleFactor: 0.4 }, from: { scaleFactor: 0.4 } },
    },
  });
  let scene = null;
  let rowOf = new Map();
  let columns = [];
  let drawn = { nodes: [], edges: [], rows: 0 };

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

  // Each hop's x. A gap is wide enough for its relation's label between nodes of the usual length.
  function placeColumns(data) {
    const span = ({ label }) => label.length + 0.4 * (label.match(/\p{Lu}(?=\p{Lu})/gu) ?? []).length; // CAPITALS are wider
    const letters = (items, hop) => items.filter((item) => item.hop === hop).map(span);
    const usual = (lengths) => lengths.sort((a, b) => a - b)[Math.floor(lengths.length / 2)] ?? 0;
    const least = data.nodes.some((node) => node.hop > 2) ? 150 : data.nodes.some((node) => node.hop > 1) ? 195 : 280;
    const places = [0];
    for (const hop of [0, 1, 2]) {
      const [from, to, label] = [letters(data.nodes, hop), letters(data.nodes, hop + 1), letters(data.edges, hop)].map(usual);
      places.push(places[hop] + Math.max(least, 3.4 * (from + to) + 6 * label + 52));
    }
    return places;
  }

  const middle = (edge) => (rowOf.get(edge.from) + rowOf.get(edge.to)) / 2;

  // Among concepts a hop mixes many relations, so every lit edge shows its label, unless a wider one has that spot.
  function mixedLabels() {
    const widestLast = drawn.edges.filter((edge) => !edge.dim).toSorted((a, b) => a.width - b.width);
    return new Set(new Map(widestLast.map((edge) => [`${edge.hop}:${middle(edge)}`, edge])).values());
  }

  // One lit edge for each hop and relation shows its label: the one whose middle is clearest of other edges and long names.
  function labelledEdges() {
    const slope = (edge) => Math.abs(rowOf.get(edge.from) - rowOf.get(edge.to));
    const crowding = (edge) => slope(edge) + (nodes.get(edge.from).label.length + nodes.get(edge.to).label.length) / 2;
    const clearance = (edge) => Math.min(1, ...drawn.edges
      .filter((other) => other.hop === edge.hop && other.label !== edge.label)
      .map((other) => Math.abs(middle(other) - middle(edge))));
    const groups = Map.groupBy(drawn.edges.filter((edge) => !edge.dim), (edge) => `${edge.hop}:${edge.label}`);
    return new Set([...groups.values()].map((group) => group.sort((a, b) => clearance(b) - clearance(a) || crowding(a) - crowding(b))[0]));
  }

  function paint() {
    const style = getComputedStyle(container);
    const colour = (name) => style.getPropertyValue(`--${name}`).trim();
    const fills = { topic: "ink", answer: "answer-fill", candidate: "card", step: "sunken" };
    const borders = { topic: "ink", answer: "answer-line", candidate: "muted", step: "line" };
    edges.clear();
    nodes.remove(nodes.getIds().filter((id) => !drawn.nodes.some((node) => node.id === id)));
    nodes.update(drawn.nodes.map((node) => ({
      ...node,
      x: columns[node.hop],
      y: rowOf.get(node.id) * ROW,
      color: { background: colour(node.dim ? "card" : fills[node.role]), border: colour(node.dim ? "line" : borders[node.role]) },
      font: { size: 13, face: style.fontFamily, color: colour(node.role === "topic" ? "card" : node.dim ? "muted" : "ink") },
    })));
    const labelled = drawn.mixed ? mixedLabels() : labelledEdges();
    const layer = (edge) => !edge.dim + labelled.has(edge); // later edges are drawn on top
    edges.add(drawn.edges.toSorted((a, b) => layer(a) - layer(b)).map((edge) => ({
      ...edge,
      label: labelled.has(edge) ? edge.label : "",
      title: onEdge ? `${edge.title}\nClick to cut it.` : edge.title,
      dashes: DASHES[edge.origin],
      color: { color: colour(edge.origin), hover: colour("warn"), highlight: colour(edge.origin), opacity: edge.dim ? 0.16 : 0.85 },
      font: { size: 12, face: style.fontFamily, color: colour("ink"), background: colour("card"), strokeWidth: 0, align: "horizontal" },
    })));
    frame();
  }

  function frame() {
    if (!nodes.length || !container.clientWidth) return;
    const boxes = nodes.getIds().map((id) => network.getBoundingBox(id)).filter(Boolean);
    const left = Math.min(...boxes.map((box) => box.left));
    const right = Math.max(...boxes.map((box) => box.right));
    const scale = Math.min(1.1, container.clientWidth / (right - left + 8), container.clientHeight / (drawn.rows * ROW));
    network.moveTo({ position: { x: (left + right) / 2, y: ((drawn.rows - 1) * ROW) / 2 }, scale });
  }

  network.on("resize", frame);
  network.on("hoverEdge", () => (container.style.cursor = onEdge ? "pointer" : ""));
  network.on("blurEdge", () => (container.style.cursor = ""));
  network.on("click", (click) => {
    network.unselectAll();
    if (click.nodes.length) onNode(nodes.get(click.nodes[0]).candidate);
    else if (click.edges.length) onEdge?.(edges.get(click.edges[0]).triple);
  });
  container.network = network;

  return {
    paint,
    draw(data, key) {
      if (key !== scene) {
        scene = key;
        rowOf = new Map();
        columns = placeColumns(data);
        nodes.clear();
      }
      drawn = data;
      assignRows();
      paint();
    },
  };
}
