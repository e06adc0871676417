// Finds a spot for each relation's label on the subgraph's edges, clear of the names and of the other labels.

// An edge has `points` along its curve. A box has left, right, top and bottom. Returns a box with its text for each label.
function placeEdgeLabels(edges, nodeBoxes, textWidth, labelAll) {
  const HEIGHT = 14;
  const placed = [];

  const boxAround = ({ x, y }, width) => ({ left: x - width / 2, right: x + width / 2, top: y - HEIGHT / 2, bottom: y + HEIGHT / 2 });
  const holds = (box, { x, y }) => box.left < x && x < box.right && box.top < y && y < box.bottom;
  const overlap = (a, b) =>
    Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left)) * Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));

  // The best spot covers nothing, is crossed by no other relation's edge, and lies mid-way on a level stretch.
  function bestSpot(group) {
    const text = group[0].label;
    const width = textWidth(text) + 4;
    const others = edges.filter((edge) => edge.hop === group[0].hop && edge.label !== text);
    const spots = group.flatMap(({ points }) => points.slice(1, -1).map((point, index) => {
      const box = boxAround(point, width);
      const covered = [...nodeBoxes, ...placed].reduce((sum, other) => sum + overlap(box, other), 0);
      const crossings = others.filter((edge) => edge.points.some((other) => holds(box, other))).length;
      const [offCentre, slope] = [Math.abs(index + 1 - (points.length - 1) / 2), Math.abs(points[index + 2].y - points[index].y)];
      return { ...box, text, covered, cost: 100 * covered + 20 * crossings + offCentre + slope };
    }));
    return spots.reduce((best, spot) => (spot.cost < best.cost ? spot : best));
  }

  // One label serves all edges of a relation in a hop. Where every edge has its own, the widest edges choose first,
  // and one that finds no room has only its tooltip.
  const highlighted = edges.filter((edge) => !edge.dim).toSorted((a, b) => b.width - a.width);
  for (const group of Map.groupBy(highlighted, (edge) => (labelAll ? edge.id : `${edge.hop}:${edge.label}`)).values()) {
    const spot = bestSpot(group);
    if (!labelAll || !spot.covered) placed.push(spot);
  }
  return placed;
}
