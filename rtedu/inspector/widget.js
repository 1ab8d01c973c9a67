// The inspector in the browser. Python sends a report on one sample; this draws and steps it.
// Whatever comes from Python goes into the page as text, never as markup.

// Elements get their words from Python, by the keys in data-text and data-label.
const LAYOUT = `
  <div class="panels">
    <figure class="render">
      <figcaption data-text="choose"></figcaption>
      <div class="frame">
        <canvas tabindex="0" role="application" data-label="render"></canvas>
        <span class="marker"></span>
      </div>
    </figure>
    <figure class="view"><figcaption></figcaption><svg role="img"></svg></figure>
    <figure class="view"><figcaption></figcaption><svg role="img"></svg></figure>
  </div>
  <div class="controls">
    <div class="pixel">
      <label>x <input type="number" name="x" min="0"></label>
      <label>y <input type="number" name="y" min="0"></label>
      <button name="another" data-text="another"></button>
    </div>
    <div class="steps">
      <button name="previous" data-text="previous"></button>
      <button name="next" data-text="next"></button>
      <button name="all" data-text="all"></button>
      <label><input type="checkbox" name="close"> <span data-text="close"></span></label>
    </div>
  </div>
  <div class="summary" role="status"><b class="title"></b><div class="remarks"></div></div>
  <div class="details">
    <pre class="problem" role="alert"></pre>
    <div class="geometry" role="status"></div>
    <div class="tree" tabindex="0" role="group" data-label="tree">
      <table><thead><tr></tr></thead><tbody></tbody></table>
    </div>
    <pre class="notes"></pre>
  </div>`;

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MAX_LABELS = 12;

const clamp = (value, last) => Math.max(0, Math.min(last, Math.floor(value) || 0));

function add(parent, tag, attributes = {}, text = "") {
  const child = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

// The middle and the span that frame the hits of these rays, in the view numbered `which`.
function closeUp({ views, rays }, which, numbers) {
  const boxes = views.map((view) => {
    const points = numbers.flatMap((i) =>
      (view.lines[i] ?? []).filter((_, end) => (end ? rays[i].shape !== null : i > 0)),
    );
    return [0, 1].map((axis) => points.map((point) => point[axis]));
  });
  if (!boxes[0][0].length) return views[which];
  const extent = Math.max(...boxes.flat().map((xs) => Math.max(...xs) - Math.min(...xs)));
  return {
    middle: boxes[which].map((xs) => (Math.max(...xs) + Math.min(...xs)) / 2),
    span: Math.max(1.6 * extent, views[which].span / (extent ? 50 : 5)),
  };
}

// Write each label at the first of a few spots near its point that is in view and still free.
function placeLabels(svg, labels) {
  const { width, height } = svg.viewBox.baseVal;
  const taken = [];
  for (const { text, at, beside } of labels) {
    if (Math.abs(at[0]) > width / 2 || Math.abs(at[1]) > height / 2) continue;
    const label = add(svg, "text", {}, text);
    const box = label.getBBox();
    const [w, h] = [box.width + 3, box.height];
    const spot = [[0, 0], [0, 1], [1, 0], [-1, 0], [0, -1]]
      .slice(beside ? 1 : 0)
      .map(([dx, dy]) => ({ x: at[0] + dx * w, y: at[1] + dy * h, w, h }))
      .filter(({ x, y }) => 2 * Math.abs(x) + w < width && 2 * Math.abs(y) + h < height)
      .find((a) => taken.every((b) => apart(a, b)));
    if (spot) {
      taken.push(spot);
      for (const axis of "xy") label.setAttribute(axis, spot[axis]);
    } else label.remove();
  }
}

const apart = (a, b) => 2 * Math.abs(a.x - b.x) >= a.w + b.w || 2 * Math.abs(a.y - b.y) >= a.h + b.h;

// Rays up to `step` are drawn, and that one boldly. With no step, all are drawn alike.
function drawView(figure, report, which, step, close, text) {
  const view = report.views[which];
  const shown = [...report.rays.keys()].slice(0, (step ?? Infinity) + 1);
  const { middle, span } = close ? closeUp(report, which, step === null ? shown : [step]) : view;
  const svg = figure.querySelector("svg");
  figure.querySelector("figcaption").textContent = view.title;
  svg.setAttribute("aria-label", `${view.title}\n${text.view}`);
  // One unit is one pixel of the page, so that text keeps its size.
  const [width, height] = [svg.clientWidth, svg.clientHeight];
  const scale = Math.min(width, height) / span;
  const place = (point) => point.map((value, axis) => (value - middle[axis]) * scale);
  svg.setAttribute("viewBox", `${-width / 2} ${-height / 2} ${width} ${height}`);
  svg.replaceChildren();

  const struck = new Set(shown.map((i) => report.rays[i].shape));
  const labels = [];
  const shapes = [...view.polygons, ...view.discs];
  for (const { index, center, radius, points, color } of shapes) {
    const [cx, cy] = place(center);
    const hit = step !== null && report.rays[step].shape === index;
    const look = { fill: color, class: hit ? "disc struck" : "disc" };
    if (points) add(svg, "polygon", { points: points.map(place).join(" "), ...look });
    else add(svg, "circle", { cx, cy, r: radius * scale, ...look });
    if (struck.has(index)) labels.unshift({ text: index, at: [cx, cy] });
    else if (shapes.length <= MAX_LABELS) labels.push({ text: index, at: [cx, cy] });
  }
  for (const i of shown.filter((i) => view.lines[i])) {
    const [[x1, y1], [x2, y2]] = view.lines[i].map(place);
    const { kind, stroke, shape } = report.rays[i];
    const age = step === null ? "" : i === step ? "current" : "earlier";
    const ray = add(svg, "g", { class: `ray ${kind} ${age}`, stroke, fill: stroke });
    add(ray, "line", { x1, y1, x2, y2 });
    if (shape !== null) add(ray, "circle", { cx: x2, cy: y2, r: 1.5 });
  }
  const [cx, cy] = place(view.eye);
  add(svg, "circle", { cx, cy, r: 3, fill: "currentColor" });
  placeLabels(svg, [{ text: text.eye, at: [cx, cy], beside: true }, ...labels]);
}

function fillTable(table, { headings, rays }) {
  const [head, body] = [table.tHead.rows[0], table.tBodies[0]];
  head.replaceChildren();
  body.replaceChildren();
  for (const heading of headings) add(head, "th", { scope: "col" }, heading);
  for (const { cells, kind, stroke, swatch } of rays) {
    const row = add(body, "tr");
    const [name, , , returns] = cells.map((text) => add(row, "td", {}, text));
    add(name, "span", { class: `key ${kind}` }).style.color = stroke;
    if (swatch) {
      returns.prepend(add(returns, "span", { class: "swatch" }));
      returns.firstChild.style.background = swatch;
    }
  }
}

function render({ model, el }) {
  const root = add(el, "div", { class: "rtedu-inspector", "data-lm-suppress-shortcuts": "true" });
  root.innerHTML = LAYOUT;
  const text = model.get("text");
  for (const node of root.querySelectorAll("[data-text]")) node.textContent = text[node.dataset.text];
  for (const node of root.querySelectorAll("[data-label]")) node.ariaLabel = text[node.dataset.label];
  const find = (selector) => root.querySelector(selector);
  const control = (name) => find(`[name=${name}]`);
  const [canvas, tree, table] = ["canvas", ".tree", "table"].map(find);
  let [report, pixel, step] = [model.get("report"), null, null];

  // One request at a time, and only the latest waits, so a held key builds no queue.
  let [busy, waiting] = [false, null];
  function ask(request) {
    if (busy && request) return void (waiting = request);
    [busy, waiting] = [request !== null, null];
    root.setAttribute("aria-busy", busy);
    if (request) model.send(request);
  }
  function ready() {
    busy = false;
    ask(waiting);
  }

  function mark(point) {
    pixel = point.map((value, axis) => clamp(value, report.size[axis] - 1));
    [control("x").value, control("y").value] = pixel;
    const [left, top] = pixel.map((value, axis) => `${(100 * (value + 0.5)) / report.size[axis]}%`);
    Object.assign(find(".marker").style, { left, top });
  }
  function choose(point) {
    mark(point);
    ask({ pixel });
  }

  function drawViews() {
    root.querySelectorAll(".view").forEach((figure, which) => {
      drawView(figure, report, which, step, control("close").checked, text);
    });
  }
  function goTo(number) {
    step = number;
    drawViews();
    const rows = [...table.tBodies[0].rows];
    rows.forEach((row, i) => {
      row.setAttribute("aria-current", i === step);
      row.classList.toggle("later", step !== null && i > step);
    });
    find(".geometry").textContent = report.rays[step]?.geometry ?? text.follow;
    // Not scrollIntoView, which would scroll the notebook too.
    tree.scrollTop = step === null ? 0 : rows[step].offsetTop - tree.clientHeight / 2;
  }
  function stepBy(change) {
    const count = report.rays.length;
    goTo(((step ?? (change > 0 ? -1 : 0)) + change + count) % count);
  }

  function update() {
    report = model.get("report");
    if (!busy) mark(report.pixel); // an answer must not undo what was typed while it came
    for (const part of ["title", "remarks", "problem", "notes"]) {
      find(`.${part}`).textContent = report[part];
    }
    fillTable(table, report);
    root.style.setProperty("--rows", table.rows.length);
    goTo(null);
  }

  [canvas.width, canvas.height] = report.size;
  [control("x").max, control("y").max] = report.size.map((side) => side - 1);
  root.style.setProperty("--aspect", canvas.width / canvas.height);
  async function paint() {
    canvas.getContext("2d").drawImage(await createImageBitmap(new Blob([model.get("png")])), 0, 0);
  }

  canvas.onclick = ({ clientX, clientY }) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    choose([((clientX - left) / width) * canvas.width, ((clientY - top) / height) * canvas.height]);
  };
  root.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow || ![canvas, tree].includes(event.target)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.target === tree) stepBy(arrow[0] + arrow[1]);
    else choose(pixel.map((value, axis) => value + arrow[axis] * (event.shiftKey ? 10 : 1)));
  };
  for (const box of [control("x"), control("y")]) {
    box.onchange = () => choose([control("x").valueAsNumber, control("y").valueAsNumber]);
    // The notebook cancels Enter, and with it the change that the browser would report.
    box.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      event.stopPropagation();
      box.onchange();
    };
  }
  control("another").onclick = () => ask({ another: true });
  control("previous").onclick = () => stepBy(-1);
  control("next").onclick = () => stepBy(1);
  control("all").onclick = () => goTo(null);
  control("close").onchange = () => goTo(step);
  table.tBodies[0].onclick = ({ target }) => goTo(target.closest("tr")?.sectionRowIndex ?? step);

  model.on("change:report", update);
  model.on("msg:custom", ready);
  model.on("change:png", paint);
  update();
  paint();
  const sizes = new ResizeObserver(drawViews);
  sizes.observe(find("svg"));
  return () => {
    sizes.disconnect();
    model.off("change:png", paint);
    model.off("change:report", update);
    model.off("msg:custom", ready);
  };
}

export default { render };
