// Additions to jupyterlab-slideshow: a clicker's keys, slides that fit, and shows that end.

import { fit, measure } from "./fit.js";

const DECK_SETTINGS = "jupyterlab-slideshow:plugin";
const STEPS = {
  PageDown: { direction: "down", alternate: "forward" },
  PageUp: { direction: "up", alternate: "back" },
};

const presenting = () => document.body.dataset.jpDeckMode === "presenting";
const cellsWith = (notebook, state) =>
  notebook.widgets.filter((cell) => cell.hasClass(`jp-deck-mod-${state}`));

// The deck steps from cell to cell, even within a slide. Go on until the room sees a change.
async function step(commands, notebook, way) {
  const seen = () => cellsWith(notebook, "visible").map((cell) => cell.model.id).join();
  const before = seen();
  notebook.mode = "command"; // or the next slide's text would open for editing
  for (let last; last !== notebook.activeCellIndex && seen() === before; ) {
    last = notebook.activeCellIndex;
    await commands.execute("deck:go", way);
  }
}

// Keep this notebook's slide fitted. Returns the function that undoes it all.
function attend(panel) {
  const notebook = panel.content;
  const stage = notebook.viewportNode;
  let [fitted, frame] = [null, null];

  function refit() {
    const cells = cellsWith(notebook, "onscreen");
    const state = () => cells.map((cell) => cell.model.id).join() + measure(stage);
    if (!cells.length || state() === fitted) return;
    for (const { node, model } of cells) {
      node.dataset.rteduTags = [model.getMetadata("tags") ?? []].flat().join(" ");
      for (const part of [node, ...node.querySelectorAll(".jp-OutputArea")]) sizes.observe(part);
    }
    fit(stage, cells.map((cell) => cell.node));
    fitted = state();
  }
  function soon() {
    cancelAnimationFrame(frame);
    stage.ariaBusy = true;
    frame = requestAnimationFrame(() => {
      refit();
      stage.ariaBusy = false;
    });
  }
  // Shift+Enter can land on a speaker's note, for which the deck shows an empty screen.
  function moved() {
    const isNote = notebook.activeCell?.model.getMetadata("slideshow")?.slide_type === "notes";
    if (isNote) queueMicrotask(() => notebook.activeCellIndex++);
    soon();
  }
  // When a control gets the focus its cell becomes the active one, and the deck focuses that.
  function keepFocus({ target }) {
    const index = notebook.widgets.findIndex((cell) => cell.outputArea?.node.contains(target));
    if (index < 0 || index === notebook.activeCellIndex) return;
    notebook.activeCellIndex = index;
    target.focus({ preventScroll: true });
  }

  const sizes = new ResizeObserver(soon);
  sizes.observe(stage);
  notebook.activeCellChanged.connect(moved);
  panel.node.addEventListener("focusin", keepFocus, true);
  return () => {
    cancelAnimationFrame(frame);
    sizes.disconnect();
    notebook.activeCellChanged.disconnect(moved);
    panel.node.removeEventListener("focusin", keepFocus, true);
    delete stage.dataset.rteduLayout;
    stage.ariaBusy = null;
    for (const name of ["pixel", "text", "column"]) stage.style.removeProperty(`--rtedu-${name}`);
  };
}

// The deck stores "a show is on" among the user's settings, where it outlives the browser's tab.
// Storing "off" is skipped too: the server's late answer would end a show that has begun since.
async function forgetShows(app, registry) {
  const store = registry.set.bind(registry);
  registry.set = async (plugin, key, value) =>
    plugin === DECK_SETTINGS && key === "active" ? undefined : store(plugin, key, value);
  const settings = await registry.load(DECK_SETTINGS);
  if (settings.get("active").user) {
    await app.restored;
    await settings.remove("active");
    setTimeout(() => app.commands.execute("deck:stop")); // once the deck has acted on it
  }
}

export function improveShows(app, registry, MessageLoop) {
  let [panel, leave] = [null, null];

  function endOnClose(_, message) {
    if (message.type === "close-request") app.commands.execute("deck:stop");
    return true;
  }
  function follow() {
    const current = app.shell.currentWidget;
    const shown = presenting() && current?.content?.viewportNode ? current : null;
    if (shown === panel) return;
    if (panel) MessageLoop.removeMessageHook(panel, endOnClose);
    leave?.();
    [panel, leave] = [shown, shown && attend(shown)];
    if (panel) MessageLoop.installMessageHook(panel, endOnClose);
  }
  new MutationObserver(follow).observe(document.body, { attributeFilter: ["data-jp-deck-mode"] });
  app.shell.currentChanged?.connect(follow);

  // Before any slider, list or editor that has the focus can take the key for itself.
  function onKey(event) {
    if (!panel || !STEPS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    step(app.commands, panel.content, STEPS[event.key]);
  }
  window.addEventListener("keydown", onKey, true);
  forgetShows(app, registry).catch(console.warn);
}
