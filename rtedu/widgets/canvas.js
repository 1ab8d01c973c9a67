// The browser's side of canvas.py: ask for a frame, show it, and only then ask for another.

const BUTTONS = ["denoise", "pause", "reset", "save"];
const KEYS = {
  ArrowLeft: { type: "drag", dx: -0.04, dy: 0 },
  ArrowRight: { type: "drag", dx: 0.04, dy: 0 },
  ArrowUp: { type: "drag", dx: 0, dy: -0.04 },
  ArrowDown: { type: "drag", dx: 0, dy: 0.04 },
  "+": { type: "zoom", steps: 1 },
  "=": { type: "zoom", steps: 1 },
  "-": { type: "zoom", steps: -1 },
};
const CLICK_SLACK = 4; // pixels that a click may slip before it is a drag
const LOST_AFTER = 20000; // milliseconds until a pull counts as lost, as after a laptop's sleep

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Even to set a property to its old value can make the browser lay the whole notebook out again.
function update(target, properties) {
  for (const [name, value] of Object.entries(properties)) {
    if (String(target[name]) !== String(value)) target[name] = value;
  }
}

function download(bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
  Object.assign(document.createElement("a"), { href, download: "picture.png" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// Turn the pointer and the keys into events for `emit`.
function listen(canvas, listens, emit) {
  let held = null;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    held = { x: event.clientX, y: event.clientY, dragged: false };
    canvas.setPointerCapture(event.pointerId);
  };
  // The notebook would take the focus for its cell, and a shift-drag for a selection.
  canvas.onmousedown = (event) => {
    event.stopPropagation();
    event.preventDefault();
    canvas.focus({ preventScroll: true });
  };
  canvas.onpointermove = (event) => {
    if (!held) return;
    const [dx, dy] = [event.clientX - held.x, event.clientY - held.y];
    if (!held.dragged && Math.hypot(dx, dy) < CLICK_SLACK) return;
    held = { x: event.clientX, y: event.clientY, dragged: true };
    emit({ type: "drag", dx: dx / canvas.clientHeight, dy: dy / canvas.clientHeight });
  };
  canvas.onpointerup = (event) => {
    const [x, y] = [event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight];
    if (held && !held.dragged) emit({ type: "click", x, y });
    held = null;
  };
  canvas.onpointercancel = () => (held = null);
  // Until the picture is clicked, the wheel scrolls the page as usual.
  canvas.onwheel = (event) => {
    if (document.activeElement !== canvas || !listens.includes("zoom")) return;
    event.preventDefault();
    emit({ type: "zoom", steps: Math.max(-1, Math.min(1, -event.deltaY / 100)) });
  };
  canvas.onkeydown = (event) => {
    const meant = KEYS[event.key];
    if (!listens.includes(meant?.type) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    emit(meant);
  };
}

// Make the elements, and return the function that puts a frame into them.
function build(model, el, emit) {
  const traits = ["width", "height", "listens", "text"];
  const [width, height, listens, text] = traits.map((name) => model.get(name));
  el.classList.add("rtedu-canvas");
  el.classList.toggle("rtedu-exact", model.get("exact"));
  const row = add(el, "div", { className: "rtedu-pictures" });
  const bar = add(el, "div", { className: "rtedu-bar" });
  const status = add(bar, "span", { className: "rtedu-status", textContent: text.starting });
  const notice = add(el, "pre", { className: "rtedu-notice", role: "status" });
  const buttons = {};
  for (const type of BUTTONS.filter((type) => listens.includes(type))) {
    const properties = { textContent: text[type], onclick: () => emit({ type }) };
    buttons[type] = add(bar, "button", { className: "jupyter-button", ...properties });
  }

  function addFigure() {
    const figure = add(row, "figure");
    add(figure, "figcaption");
    const holder = add(figure, "div");
    const canvas = add(holder, "canvas", { width, height, role: "img" });
    canvas.style.aspectRatio = `${width} / ${height}`;
    canvas.ariaLabel = model.get("alt");
    holder.insertAdjacentHTML(
      "beforeend",
      '<svg viewBox="0 0 1 1" preserveAspectRatio="none"><polyline/><polyline/></svg>',
    );
    if (!listens.includes("drag") && !listens.includes("click")) return;
    canvas.tabIndex = 0;
    canvas.title = text.drag;
    if (listens.includes("zoom")) canvas.title += `\n${text.zoom}`;
    listen(canvas, listens, emit);
  }

  // An exact picture covers a whole number of the screen's pixels with each of its own.
  function resize() {
    const ratio = window.devicePixelRatio;
    const zoom = model.get("exact") ? Math.max(1, Math.round(ratio)) / ratio : 1;
    el.style.setProperty("--rtedu-width", width * zoom);
    el.style.setProperty("--rtedu-step", `${1 / Math.max(1, Math.round(ratio))}px`);
  }

  for (let place = 0; place < model.get("count"); place++) addFigure();
  resize();
  return function show(frame, bitmaps) {
    if (frame.waiting) return update(status, { textContent: frame.waiting });
    bitmaps.forEach((bitmap, place) => {
      const figure = row.children[place];
      const canvas = figure.querySelector("canvas");
      update(canvas, { width: bitmap.width, height: bitmap.height });
      canvas.getContext("2d").drawImage(bitmap, 0, 0);
      update(canvas.dataset, { width, lettering: model.get("lettering") });
      bitmap.close();
      update(figure.querySelector("figcaption"), { textContent: frame.pictures[place] });
      for (const line of figure.querySelectorAll("polyline")) {
        const points = frame.outline.join(" ");
        if (line.getAttribute("points") !== points) line.setAttribute("points", points);
      }
    });
    resize();
    update(status, { textContent: frame.status });
    update(notice, { textContent: frame.notice });
    if (buttons.pause) update(buttons.pause, { textContent: frame.paused ? text.resume : text.pause });
    if (buttons.denoise) update(buttons.denoise, { ariaPressed: frame.denoise });
    el.classList.toggle("rtedu-failed", frame.failed);
    el.still = frame; // which stills.js saves with the notebook
    el.dataset.frames = Number(el.dataset.frames ?? 0) + 1;
  };
}

// ipywidgets gives a slider's handle no name, and lets shortcuts take the keys that controls use.
function mendControls(panel) {
  for (const handle of panel.querySelectorAll("[role=slider]:not([aria-label])")) {
    handle.ariaLabel = handle.closest(".widget-slider")?.querySelector("label")?.textContent;
  }
  for (const box of panel.querySelectorAll(".rtedu-number input:not([aria-label])")) {
    box.ariaLabel = box.closest(".widget-hbox").querySelector("label")?.textContent;
  }
  panel.onkeydown = (event) => {
    const kept = event.target.matches("button") ? /^( |Enter)$/ : /^(Arrow|Home|End|Enter)/;
    if (kept.test(event.key) && !event.shiftKey) event.stopPropagation();
  };
}

// Tell the kernel where one use of the panel ends and the next begins, until `signal` says to stop.
function reportGestures(model, el, signal) {
  let held = false;
  function report({ type, target, repeat }) {
    const ends = type === "pointerup" || type === "pointercancel";
    const begins = !ends && !repeat && Boolean(el.closest(".rtedu-panel")?.contains(target));
    if (!begins && !(ends && held)) return;
    if (type !== "focusout") held = type === "pointerdown" && !!target.closest(".noUi-target, canvas");
    model.send({ begins, held });
  }
  // Outside a text box these keys would reach the notebook's own Undo.
  function undo(event) {
    const letter = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (!["z", "y"].includes(letter) || event.target.matches(":read-write")) return;
    if (!el.closest(".rtedu-panel")?.contains(event.target)) return;
    event.preventDefault();
    event.stopPropagation();
    model.send({ key: letter === "y" || event.shiftKey ? "redo" : "undo" });
  }
  window.addEventListener("keydown", undo, { capture: true, signal });
  for (const type of ["pointerdown", "pointerup", "pointercancel", "keydown", "focusout"]) {
    window.addEventListener(type, report, { capture: true, signal });
  }
}

function render({ model, el }) {
  const view = Math.random();
  const events = [];
  let awaited = null; // the pull that the kernel has not answered
  let inSight = false;
  let lost = null;
  let shown = Promise.resolve();

  const watching = () => inSight && !document.hidden;

  // The only place that says whether the canvas is at rest: it is `busy` if a frame is on its way.
  function pull({ urgent, busy = urgent }) {
    clearTimeout(lost);
    el.ariaBusy = busy;
    // A view that has left the page keeps quiet, since its widget may be closed by now.
    if (!watching() && !(awaited && el.isConnected)) return void (awaited = null);
    awaited = watching() ? { id: Math.random(), urgent, events: events.splice(0) } : null;
    model.send({ view, id: null, ...awaited });
    if (awaited && busy) lost = setTimeout(pull, LOST_AFTER, { urgent: true });
  }

  const show = build(model, el, (event) => {
    if (!model.get("listens").includes(event.type)) return;
    events.push(event);
    if (!awaited?.urgent) pull({ urgent: true });
  });

  // Every view of a widget shows every frame, but only those that asked go on to the next.
  async function receive(frame, files) {
    if (frame.waiting) show(frame);
    if (frame.pictures) {
      const decode = (file) => createImageBitmap(new Blob([file]));
      show(frame, await Promise.all(files.slice(0, frame.pictures.length).map(decode)));
      mendControls(el.closest(".rtedu-panel") ?? el);
    }
    if (frame.save_for === view) download(files.at(-1));
    if (!frame.ids.includes(awaited?.id)) return;
    awaited = null;
    const urgent = events.length > 0;
    pull({ urgent, busy: urgent || frame.next_in !== null });
  }

  function onMessage(frame, files) {
    shown = shown.then(() => receive(frame, files)).catch(console.error);
  }

  // Out of sight the pull is taken back, and back in sight there may be a picture to catch up with.
  function onSight() {
    pull({ urgent: true, busy: watching() || el.ariaBusy !== "false" });
  }

  const watcher = new IntersectionObserver((entries) => {
    inSight = entries.at(-1).isIntersecting;
    onSight();
  });
  watcher.observe(el);
  model.on("msg:custom", onMessage);
  const life = new AbortController();
  document.addEventListener("visibilitychange", onSight, { signal: life.signal });
  if (model.get("listens").includes("gesture")) reportGestures(model, el, life.signal);
  return () => {
    inSight = false;
    awaited = null;
    clearTimeout(lost);
    watcher.disconnect();
    model.off("msg:custom", onMessage);
    life.abort();
  };
}

export default { render };
