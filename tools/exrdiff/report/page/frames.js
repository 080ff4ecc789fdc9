// Chooses a frame by table, plot, key or address. File names are only ever copied as text.
const exhibits = JSON.parse(byId("exhibits").textContent);
const body = document.querySelector("tbody");
const headings = [...document.querySelectorAll("th:not(.notes)")];
const measures = headings.filter(heading => heading.matches(".score"));
const noun = headings[0].textContent; // "frame" or "file"
const ranked = [...body.rows];
const inOrder = [...ranked].sort((a, b) => a.dataset.index - b.dataset.index);
const nameOf = row => row.cells[0].textContent;
const scoreOf = cell => cell.textContent === "inf" ? Infinity : Number(cell.textContent);
const element = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });
let chosen;

// Two streams may give one number twice.
const repeats = new Map();
const addresses = new Map(inOrder.map(row => {
  const repeat = (repeats.get(nameOf(row)) ?? 0) + 1;
  repeats.set(nameOf(row), repeat);
  return [row, `${noun}=${nameOf(row)}${repeat > 1 ? `~${repeat}` : ""}`];
}));
const linkTo = row => `#${encodeURI(addresses.get(row))}`;

function addressed() {
  try {
    const wanted = decodeURI(location.hash.slice(1));
    return inOrder.find(row => addresses.get(row) === wanted);
  } catch {
    return undefined; // a stray % in the address
  }
}

function plot() {
  const heading = measures[byId("metric").selectedIndex];
  drawPlot(inOrder.map(row => {
    const cell = row.cells[heading.cellIndex];
    return { name: nameOf(row), score: scoreOf(cell), text: cell.textContent, className: row.className, onclick: () => choose(row) };
  }), { limit: Number(heading.dataset.limit), infinity: heading.dataset.better === "higher" ? "equal" : "infinite" });
}

function summarize(row) {
  const kind = document.querySelector("#thresholds code") ? "general threshold" : "threshold"; // layers have their own
  byId("summary").className = row.matches(".fail") ? "fail" : "pass";
  byId("verdict").textContent = row.matches(".fail") ? "failed" : "passed";
  Object.assign(byId("shown"), { textContent: noun === "frame" ? `Frame ${nameOf(row)}` : nameOf(row), href: linkTo(row) });
  byId("scores").replaceChildren(...measures.flatMap(heading => {
    const cell = row.cells[heading.cellIndex], { limit } = heading.dataset;
    const text = cell.textContent + (limit ? ` (${kind} ${limit})` : "");
    return [element("dt", heading.textContent), element("dd", text, cell.className)];
  }));
  byId("failures").replaceChildren(...[...row.querySelectorAll("div")].map(line => line.cloneNode(true)));
}

// Only the chosen row is a stop for Tab, so that one more Tab leaves the table.
function choose(row, keepsAddress = false) {
  if (!row) return;
  const hadFocus = body.contains(document.activeElement), before = chosen;
  before?.classList.remove("chosen");
  chosen = row;
  row.classList.add("chosen");
  row.tabIndex = 0;
  if (hadFocus) row.focus({ preventScroll: true });
  if (before !== row) before?.removeAttribute("tabindex");
  summarize(row);
  viewer.show(exhibits[row.dataset.index]);
  plot();
  if (!keepsAddress) location.replace(linkTo(row));
}

// The first click gives the frames in order, or the worst first; the next turns that round.
function sortBy(heading) {
  const column = heading.cellIndex, was = heading.ariaSort;
  const ascending = was ? was === "descending" : heading.dataset.better !== "lower";
  const keys = new Map(ranked.map((row, rank) =>
    [row, column === 0 ? Number(row.dataset.index) : column === 1 ? rank : scoreOf(row.cells[column])]));
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = ascending ? "ascending" : "descending";
  for (const row of [...ranked].sort((first, second) => {
    const a = keys.get(first), b = keys.get(second);
    return Number.isNaN(a) - Number.isNaN(b) || ((a > b) - (a < b)) * (ascending ? 1 : -1);
  })) body.append(row);
}

const step = by => choose(inOrder[inOrder.indexOf(chosen) + by]);
const reveal = () => document.querySelector("main").scrollIntoView({ block: "nearest" });

// Every key that is not listed here, and every one with a modifier, stays the browser's.
document.onkeydown = event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const action = {
    f: viewer.flip, F: viewer.flip, w: viewer.findWorst, W: viewer.findWorst,
    "+": () => viewer.stepZoom(1), "=": () => viewer.stepZoom(1), "-": () => viewer.stepZoom(-1), 0: () => viewer.stepZoom(0),
    ...event.target !== byId("wipe") && { ArrowLeft: () => step(-1), ArrowRight: () => step(1) },
    ...body.contains(event.target) && {
      ArrowUp: () => choose(chosen.previousElementSibling), ArrowDown: () => choose(chosen.nextElementSibling), Enter: reveal,
    },
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
};

body.onclick = event => {
  if (!getSelection().isCollapsed) return;
  choose(event.target.closest("tr"));
  chosen.focus({ preventScroll: true });
  reveal();
};
for (const heading of headings) {
  heading.replaceChildren(element("button", heading.textContent));
  heading.onclick = () => sortBy(heading);
}
headings[1].ariaSort = "ascending";
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("metric").onchange = plot;
window.onhashchange = () => addressed() !== chosen && choose(addressed(), true);

const first = addressed() ?? ranked.find(row => row.className === ranked[0].className && exhibits[row.dataset.index]) ?? ranked[0];
const plotted = measures.find(heading => first.cells[heading.cellIndex].matches(".missed"))
  ?? measures.find(heading => heading.dataset.limit) ?? measures.find(heading => heading.textContent === "FLIP");
offer("metric", measures.map(heading => [heading.textContent]), plotted.textContent);
document.querySelector("main").hidden = false;
choose(first, true);
