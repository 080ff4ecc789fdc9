"use strict";
// Adds the wipe and the plot above the table. File names are only ever copied as text.
const SIDES = ["test", "reference", "heat map"];
const byId = id => document.getElementById(id);
const pictures = JSON.parse(byId("pictures").textContent);
const rows = [...document.querySelectorAll("tbody tr")];
const inOrder = [...rows].sort((a, b) => a.dataset.index - b.dataset.index);
const labels = [...document.querySelectorAll("th.score")].map(cell => cell.textContent);
const frameNumber = row => row.cells[0].textContent;
let chosen = rows.find(row => pictures[row.dataset.index]) ?? rows[0];

document.querySelector("main").innerHTML = `
  <section>
    <div class="controls">
      <strong id="shown"></strong>
      <label>left <select id="left"></select></label>
      <label>right <select id="right"></select></label>
      <label>zoom <select id="zoom"></select></label>
    </div>
    <div id="view"><div id="stage"><img alt="left of the wipe"><img alt="right of the wipe"></div></div>
    <input id="wipe" type="range" min="0" max="100" step="any" value="50" aria-label="wipe">
    <div id="hint" class="hint"></div>
  </section>
  <section>
    <div class="controls"><label>plot <select id="metric"></select></label></div>
    <svg id="plot" viewBox="0 0 520 300" role="img" aria-label="the score of each frame"></svg>
  </section>`;
const [leftImage, rightImage] = byId("stage").children;

function offer(id, choices, initial, onchange) {
  byId(id).append(...choices.map(choice => new Option(choice)));
  byId(id).value = initial;
  byId(id).onchange = onchange;
}

function showPictures() {
  const sources = pictures[chosen.dataset.index];
  byId("shown").textContent = `Frame ${frameNumber(chosen)}`;
  byId("view").hidden = byId("wipe").hidden = !sources;
  byId("hint").textContent = sources
    ? "The heat map shows FLIP, from black (0) through red to pale yellow (1). Cyan is NaN or infinity."
    : "No pictures: this frame could not be compared, or is not among the worst (see --report-frames).";
  if (sources) {
    leftImage.src = sources[byId("left").selectedIndex];
    rightImage.src = sources[byId("right").selectedIndex];
  }
}

function applyZoom() {
  const zoom = parseInt(byId("zoom").value);
  const aspect = leftImage.naturalWidth / leftImage.naturalHeight;
  byId("stage").style.width = zoom ? `${zoom * leftImage.naturalWidth}px` : `min(100%, ${69 * aspect}vh)`;
}

function applyWipe() {
  byId("stage").style.setProperty("--wipe", `${byId("wipe").value}%`);
}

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

// Infinite scores sit on the top line.
function drawPlot() {
  const [left, right, top, bottom] = [70, 505, 12, 270];
  const points = inOrder
    .map((row, place) => {
      const text = row.querySelectorAll(".score")[byId("metric").selectedIndex].textContent;
      const x = left + (right - left) * (place + 0.5) / rows.length;
      return { row, text, x, score: text === "inf" ? Infinity : Number(text) };
    })
    .filter(point => !Number.isNaN(point.score));
  const finite = points.map(point => point.score).filter(Number.isFinite);
  const least = finite.reduce((a, b) => Math.min(a, b), 0);
  const greatest = finite.reduce((a, b) => Math.max(a, b), 0) || 1;
  const step = roundStep((greatest - least) / 5);
  const low = step * Math.floor(least / step), high = step * (Math.floor(greatest / step) + 1);
  const height = score => bottom - (bottom - top) * Math.min((score - low) / (high - low), 1);

  byId("plot").replaceChildren();
  for (let line = 0; line <= Math.round((high - low) / step); line++) {
    const score = step * Math.round(low / step + line), y = height(score);
    draw("line", { x1: left, x2: right, y1: y, y2: y });
    draw("text", { x: left - 6, y: y + 4, "text-anchor": "end" }, Number(score.toPrecision(3)));
  }
  draw("polyline", { points: points.map(point => [point.x, height(point.score)]).join(" ") });
  points.forEach(({ row, text, x, score }, place) => {
    const dot = draw("circle", { cx: x, cy: height(score), r: rows.length > 60 ? 2.5 : 5, class: row.className });
    draw("title", {}, `frame ${frameNumber(row)}: ${text}`, dot);
    dot.onclick = () => choose(row);
    if (place % Math.ceil(points.length / 8) === 0)
      draw("text", { x, y: bottom + 20, "text-anchor": "middle" }, frameNumber(row));
  });
}

function choose(row) {
  chosen.classList.remove("chosen");
  chosen = row;
  chosen.classList.add("chosen");
  showPictures();
  drawPlot();
}

offer("left", SIDES, "test", showPictures);
offer("right", SIDES, "reference", showPictures);
offer("zoom", ["fit", "1x", "2x", "4x", "8x"], "fit", applyZoom);
offer("metric", labels, "FLIP", drawPlot);
leftImage.onload = applyZoom;
byId("wipe").oninput = applyWipe;
byId("stage").onpointerdown = byId("stage").onpointermove = event => {
  if (!event.buttons) return;
  byId("wipe").value = 100 * event.offsetX / byId("stage").offsetWidth;
  applyWipe();
};
for (const row of rows) {
  row.onclick = () => {
    choose(row);
    byId("shown").scrollIntoView({ block: "nearest" });
  };
  row.onkeydown = event => event.key === "Enter" && row.click();
}
applyWipe();
choose(chosen);
