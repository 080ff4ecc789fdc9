// One measure over all frames. Each point has a `name`, a `score`, its `text`, a `className` and an `onclick`.
function drawPlot(points, { limit, infinity }) {
  function draw(tag, attributes, text = "", parent = byId("plot")) {
    const shape = document.createElementNS(parent.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    shape.textContent = text;
    return parent.appendChild(shape);
  }

  function roundStep(least) {
    const decade = 10 ** Math.floor(Math.log10(least));
    return decade * ([1, 2, 5].find(digit => digit * decade >= least) ?? 10);
  }

  // Infinite scores have a line of their own, above the scale.
  const hasInfinity = points.some(point => point.score === Infinity);
  const [left, right, top, bottom, beyond] = [62, 392, hasInfinity ? 44 : 16, 194, 12];
  const finite = [limit, ...points.map(point => point.score)].filter(Number.isFinite);
  const least = finite.reduce((a, b) => Math.min(a, b), 0);
  const greatest = finite.reduce((a, b) => Math.max(a, b), 0) || 1;
  const step = roundStep((greatest - least) / 4);
  const low = step * Math.floor(least / step), high = step * (Math.floor(greatest / step) + 1);
  const height = score => score === Infinity ? beyond : bottom - (bottom - top) * (score - low) / (high - low);
  const across = place => left + (right - left) * (place + 0.5) / points.length;
  const rule = (score, label) => {
    draw("line", { x1: left, x2: right, y1: height(score), y2: height(score) });
    draw("text", { x: left - 6, y: height(score) + 4, "text-anchor": "end" }, label);
  };

  byId("plot").replaceChildren();
  for (let line = 0; finite.length && line <= Math.round((high - low) / step); line++) {
    const score = step * Math.round(low / step + line);
    rule(score, score && Math.abs(Math.log10(Math.abs(score))) > 4 ? score.toExponential(1) : Number(score.toPrecision(3)));
  }
  if (hasInfinity) rule(Infinity, infinity);
  if (Number.isFinite(limit)) {
    draw("line", { x1: left, x2: right, y1: height(limit), y2: height(limit), class: "limit" });
    draw("text", { x: right, y: height(limit) - 4, "text-anchor": "end", class: "limit" }, `threshold ${limit}`);
  }
  const runs = [[]];
  points.forEach(({ score }, place) => Number.isFinite(score) ? runs.at(-1).push([across(place), height(score)]) : runs.push([]));
  for (const run of runs) if (run.length > 1) draw("polyline", { points: run.join(" ") });
  const isNumbered = points.every(({ name }) => name.length < 8);
  points.forEach(({ name, score, text, className, onclick }, place) => {
    if (isNumbered && place % Math.ceil(points.length / 8) === 0)
      draw("text", { x: across(place), y: bottom + 20, "text-anchor": "middle" }, name);
    if (Number.isNaN(score)) return;
    const dot = draw("circle", { cx: across(place), cy: height(score), r: points.length > 40 ? 2.5 : 5, class: className });
    draw("title", {}, `${name}: ${text}`, dot);
    dot.onclick = onclick;
  });
}
