// Two pictures under a wipe. The zoom and the place stay as they are from frame to frame.
const byId = id => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function offer(id, choices, initial) {
  byId(id).replaceChildren(...choices.map(([text, value]) => new Option(text, value ?? text)));
  byId(id).value = initial;
}

const viewer = (() => {
  const SIDES = [["test"], ["reference"], ["difference"], ["heat map"]];
  const ZOOMS = [0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128];
  const GAINS = [1, 4, 16, 64, 256, 1024, 4096, 65536];
  const view = byId("view");
  let exhibit, layer, marks = false, drag;
  let center = { x: 0.5, y: 0.5 }; // in shares of the picture
  let decoded = {}; // the last difference picture that was read

  const zoom = () => Number(byId("zoom").value);
  const fit = () => Math.min(view.clientWidth / exhibit.window.width / exhibit.pixelAspect, view.clientHeight / exhibit.window.height);
  const scale = () => zoom() || fit();

  // Where the whole picture lies in the view. It leaves no gap at an edge that it can reach.
  function placement() {
    const width = exhibit.window.width * exhibit.pixelAspect * scale(), height = exhibit.window.height * scale();
    const start = (size, room, share) => size <= room ? (room - size) / 2 : clamp(room / 2 - share * size, room - size, 0);
    return { left: start(width, view.clientWidth, center.x), top: start(height, view.clientHeight, center.y), width, height };
  }

  function outline(element, box) {
    element.hidden = !box;
    if (!box) return;
    const { left, top, width, height } = placement(), frame = exhibit.window;
    const across = width / frame.width, down = height / frame.height;
    Object.assign(element.style, {
      left: `${left + (box.x - frame.x) * across}px`, top: `${top + (box.y - frame.y) * down}px`,
      width: `${(box.width ?? 1) * across}px`, height: `${(box.height ?? 1) * down}px`,
    });
  }

  async function readCodes(source) {
    const image = Object.assign(new Image(), { src: source });
    await image.decode();
    const { width, height } = image;
    const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, width, height);
  }

  // Each block takes its largest error, so that a lone pixel still shows when the picture is shrunk.
  async function paintDifference(canvas) {
    const block = scale() < 1 ? Math.ceil(2 / scale()) : 1, gain = Number(byId("gain").value), of = layer;
    if (canvas.block === block) return;
    canvas.block = block;
    if (decoded.layer !== of) decoded = { layer: of, codes: readCodes(of.difference) };
    const { data, width, height } = await decoded.codes;
    const shades = Uint8ClampedArray.from({ length: 256 }, (_, code) =>
      code === 255 ? 255 : code && 255 * gain * of.largest * 2 ** ((code - 254) / of.codesPerStop));
    const out = new ImageData(Math.ceil(width / block), Math.ceil(height / block));
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const at = 4 * (Math.floor(y / block) * out.width + Math.floor(x / block));
        out.data[at] = out.data[at + 1] = out.data[at + 2] = Math.max(out.data[at], shades[data[4 * (y * width + x)]]);
        out.data[at + 3] = 255;
      }
    }
    Object.assign(canvas, { width: out.width, height: out.height }).getContext("2d").putImageData(out, 0, 0);
  }

  function place() {
    if (!exhibit) return;
    const box = placement(), wipe = Number(byId("wipe").value);
    for (const [name, value] of Object.entries(box)) view.style.setProperty(`--${name}`, `${value}px`);
    view.style.setProperty("--wipe", `${wipe}%`);
    view.style.setProperty("--rendering", scale() < 1 ? "auto" : "pixelated");
    view.classList.toggle("zoomed", box.width > view.clientWidth + 1 || box.height > view.clientHeight + 1);
    byId("left-name").hidden = wipe === 0;
    byId("right-name").hidden = wipe === 100;
    outline(byId("region"), exhibit.region);
    outline(byId("marker"), marks && layer.worst);
    view.querySelectorAll("canvas").forEach(paintDifference);
  }

  function describe() {
    const { worst } = layer, short = value => Number(Number(value).toPrecision(7));
    const shows = side => [byId("left").value, byId("right").value].includes(side);
    return [
      worst ? `Worst pixel: ${worst.x},${worst.y}, where ${worst.channel} is ${short(worst.test)} against ${short(worst.reference)}.`
        : `${layer.name} is equal on both sides.`,
      "low" in layer && `${layer.name} is drawn from ${short(layer.low)} (dark) to ${short(layer.high)} (light).`,
      exhibit.region && "The dashed box is where noise does not explain the difference.",
      shows("difference") && "White is an error of 1 over the gain.",
      shows("heat map") && "The heat map is FLIP, from black (0) through red to pale yellow (1). Cyan is NaN or infinity.",
    ].filter(Boolean).join(" ");
  }

  function draw() {
    layer = exhibit?.layers[byId("layer").selectedIndex];
    view.hidden = byId("wipe").disabled = byId("controls").disabled = !exhibit;
    byId("absent").hidden = Boolean(exhibit);
    byId("caption").textContent = exhibit ? describe() : "";
    if (!exhibit) return;
    for (const pane of ["left", "right"]) {
      const side = byId(pane).value, picture = document.createElement(side === "difference" ? "canvas" : "img");
      if (side !== "difference") Object.assign(picture, { src: layer[side] ?? exhibit.heat, alt: side, decoding: "sync" });
      if (side === "heat map") picture.style.filter = `brightness(${Math.min(byId("gain").value, 255)})`;
      byId(`${pane}-pane`).replaceChildren(picture);
      byId(`${pane}-name`).textContent = side;
    }
    byId("worst").disabled = !layer.worst;
    place();
  }

  function show(chosen) {
    exhibit = chosen;
    offer("layer", (exhibit?.layers ?? []).map(({ name }, index) => [name, index]), 0);
    draw();
  }

  // Puts the test on the left and the reference on the right, and moves the wipe from end to end.
  function flip() {
    const ready = byId("left").value === "test" && byId("right").value === "reference";
    byId("wipe").value = ready && Number(byId("wipe").value) === 100 ? 0 : 100;
    byId("left").value = "test";
    byId("right").value = "reference";
    (ready ? place : draw)();
  }

  function findWorst() {
    if (!layer?.worst) return;
    const frame = exhibit.window;
    center = { x: (layer.worst.x - frame.x + 0.5) / frame.width, y: (layer.worst.y - frame.y + 0.5) / frame.height };
    byId("zoom").value = Math.max(zoom(), ZOOMS.find(step => step >= Math.max(16, fit())) ?? 0);
    // The wipe must not cut the pixel in two.
    if (byId("wipe").value % 100) byId("wipe").value = 100;
    marks = true;
    place();
  }

  // Keeps the point of the picture that is at (x, y) in the view there.
  function stepZoom(direction, x = view.clientWidth / 2, y = view.clientHeight / 2) {
    if (!exhibit) return;
    const before = placement(), steps = ZOOMS.filter(step => step > fit());
    const next = direction > 0 ? steps.find(step => step > scale()) ?? zoom() : steps.findLast(step => step < scale());
    byId("zoom").value = direction ? next ?? 0 : 0;
    const { width, height } = placement();
    center = {
      x: (x - before.left) / before.width + (view.clientWidth / 2 - x) / width,
      y: (y - before.top) / before.height + (view.clientHeight / 2 - y) / height,
    };
    place();
  }

  const within = event => {
    const { left, top } = view.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  view.onpointerdown = event => {
    if (event.button) return;
    view.setPointerCapture(event.pointerId);
    drag = { from: within(event), box: placement(), pans: event.target !== byId("handle") && view.matches(".zoomed") };
    view.onpointermove(event);
  };
  view.onpointermove = event => {
    if (!drag) return;
    const [x, y] = within(event), { from, box, pans } = drag;
    if (pans)
      center = {
        x: clamp((view.clientWidth / 2 - box.left - x + from[0]) / box.width, 0, 1),
        y: clamp((view.clientHeight / 2 - box.top - y + from[1]) / box.height, 0, 1),
      };
    else byId("wipe").value = 100 * x / view.clientWidth;
    place();
  };
  view.onpointerup = view.onpointercancel = () => { drag = null; };
  view.ondblclick = event => stepZoom(1, ...within(event));
  // A plain wheel scrolls the page until the picture is zoomed.
  view.onwheel = event => {
    if (!event.deltaY || !(event.ctrlKey || zoom())) return;
    event.preventDefault();
    stepZoom(-event.deltaY, ...within(event));
  };

  offer("left", SIDES, "test");
  offer("right", SIDES, "reference");
  offer("zoom", [["fit", 0], ...ZOOMS.map(step => [`${step}×`, step])], 0);
  offer("gain", [...GAINS.map(gain => [`${gain}×`, gain]), ["any difference", 1e60]], 1);
  byId("layer").onchange = byId("left").onchange = byId("right").onchange = draw;
  byId("zoom").onchange = byId("wipe").oninput = place;
  byId("flip").onclick = flip;
  byId("worst").onclick = findWorst;
  byId("gain").onchange = () => {
    if (![byId("left").value, byId("right").value].some(side => side === "difference" || side === "heat map")) {
      byId("right").value = "difference";
      byId("wipe").value = 0;
    }
    draw();
  };
  new ResizeObserver(place).observe(view);
  return { show, flip, findWorst, stepZoom };
})();
