// The inspector in the browser. Python sends a report on one sample; this draws and steps it.
// Whatever comes from Python goes into the page as text, never as markup.

const LAYOUT = `
  <div class="panels">
    <figure class="render">
      <figcaption>Click a pixel, or use the arrow keys</figcaption>
      <div class="frame">
        <canvas tabindex="0" role="application"
          aria-label="The render. Arrow keys choose a pixel, and Shift moves by ten."></canvas>
        <span class="marker"></span>
      </div>
    </figure>
    <figure class="view"><figcaption></figcaption><svg role="img"></svg></figure>
    <figure class="view"><figcaption></figcaption><svg role="img"></svg></figure>
  </div>
  <div class="controls">
    <label>x <input type="number" name="x" min="0"></label>
    <label>y <input type="number" name="y" min="0"></label>
    <button name="another">Another sample</button>
    <span class="gap"></span>
    <button name="previous">Previous ray</button>
    <button name="next">Next ray</button>
    <button name="all">All rays</button>
    <label><input type="checkbox" name="close"> Close up</label>
  </div>
  <div role="status"><b class="title"></b><div class="remarks"></div></div>
  <pre class="problem" role="alert"></pre>
  <div class="geometry" role="status"></div>
  <div class="tree" tabindex="0" role="group" aria-label="The rays. Up and Down step through them.">
    <table><thead><tr></tr></thead><tbody></tbody></table>
  </div>
  <pre class="notes"></pre>`;

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SIDE = 240; // a view's side, in its own units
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
      (view.lines[i] ?? []).filter((_, end) => (end ? rays[i].sphere !== null : i > 0)),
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

// Rays up to `step` are drawn, and that one boldly. With no step, all are drawn alike.
function drawView(figure, report, which, step, close) {
  const view = report.views[which];
  const shown = [...report.rays.keys()].slice(0, (step ?? Infinity) + 1);
  const { middle, span } = close ? closeUp(report, which, step === null ? shown : [step]) : view;
  const place = (point) => point.map((value, axis) => ((value - middle[axis]) * SIDE) / span);
  const svg = figure.querySelector("svg");
  figure.querySelector("figcaption").textContent = view.title;
  svg.setAttribute("aria-label", `${view.title}. The table lists the same rays.`);
  svg.setAttribute("viewBox", `${-SIDE / 2} ${-SIDE / 2} ${SIDE} ${SIDE}`);
  svg.replaceChildren();

  const struck = new Set(shown.map((i) => report.rays[i].sphere));
  for (const { index, center, radius, color } of view.discs) {
    const [cx, cy] = place(center);
    const hit = step !== null && report.rays[step].sphere === index;
    const r = (radius * SIDE) / span;
    add(svg, "circle", { cx, cy, r, fill: color, class: hit ? "disc struck" : "disc" });
    if (view.discs.length <= MAX_LABELS || struck.has(index)) {
      add(svg, "text", { x: cx, y: cy }, index);
    }
  }
  for (const i of shown.filter((i) => view.lines[i])) {
    const [[x1, y1], [x2, y2]] = view.lines[i].map(place);
    const { kind, stroke, sphere } = report.rays[i];
    const age = step === null ? "" : i === step ? "current" : "earlier";
    const ray = add(svg, "g", { class: `ray ${kind} ${age}`, stroke, fill: stroke });
    add(ray, "line", { x1, y1, x2, y2 });
    if (sphere !== null) add(ray, "circle", { cx: x2, cy: y2, r: 1.5 });
  }
  const [cx, cy] = place(view.eye);
  add(svg, "circle", { cx, cy, r: 3, fill: "currentColor" });
  add(svg, "text", { x: cx, y: cy + 10 }, "eye");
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

  function goTo(number) {
    step = number;
    root.querySelectorAll(".view").forEach((figure, which) => {
      drawView(figure, report, which, step, control("close").checked);
    });
    const rows = [...table.tBodies[0].rows];
    rows.forEach((row, i) => {
      row.setAttribute("aria-current", i === step);
      row.classList.toggle("later", step !== null && i > step);
    });
    find(".geometry").textContent =
      report.rays[step]?.geometry ?? "Press Next ray, or click a row, to follow one ray at a time.";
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
    goTo(null);
  }

  [canvas.width, canvas.height] = report.size;
  [control("x").max, control("y").max] = report.size.map((side) => side - 1);
  find(".frame").style.maxWidth = `${(300 * canvas.width) / canvas.height}px`;
  createImageBitmap(new Blob([model.get("png")])).then((image) => {
    canvas.getContext("2d").drawImage(image, 0, 0);
  });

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
  control("x").onchange = control("y").onchange = () => {
    choose([control("x").valueAsNumber, control("y").valueAsNumber]);
  };
  control("another").onclick = () => ask({ another: true });
  control("previous").onclick = () => stepBy(-1);
  control("next").onclick = () => stepBy(1);
  control("all").onclick = () => goTo(null);
  control("close").onchange = () => goTo(step);
  table.tBodies[0].onclick = ({ target }) => goTo(target.closest("tr")?.sectionRowIndex ?? step);

  model.on("change:report", update);
  model.on("msg:custom", ready);
  update();
  return () => {
    model.off("change:report", update);
    model.off("msg:custom", ready);
  };
}

export default { render };
