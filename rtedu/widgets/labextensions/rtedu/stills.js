// A widget lives in the kernel. When a notebook is opened without it, show its last picture.

const WIDGET = "application/vnd.jupyter.widget-view+json";

// The saved output, with the pictures and the text that the widget in `node` shows at this moment.
// An error is left out, since the code may be fixed before the notebook is next opened.
function updated(data, node) {
  const view = node.querySelector(".rtedu-canvas");
  if (!view?.still || !data["text/html"]) return data;
  const page = new DOMParser().parseFromString([data["text/html"]].flat().join(""), "text/html");
  const { pictures, status, notice, failed } = view.still;
  const [figures, canvases] = [page.querySelectorAll("figure"), view.querySelectorAll("canvas")];
  if (figures.length !== canvases.length) return data;
  pictures.forEach((caption, place) => {
    figures[place].querySelector("figcaption").textContent = caption;
    figures[place].querySelector("img").src = canvases[place].toDataURL();
  });
  page.querySelector(".rtedu-error")?.remove();
  page.querySelector(".rtedu-status").textContent = failed ? "" : status;
  page.querySelector(".rtedu-notice").textContent = failed ? "" : notice;
  const image = figures[0].querySelector("img");
  return {
    ...data,
    "text/html": page.body.innerHTML,
    "text/plain": failed ? image.alt : [image.alt, status, notice].filter(Boolean).join("\n"),
    "image/png": sideBySide(canvases),
  };
}

// One PNG, for viewers that show no HTML.
function sideBySide(canvases) {
  const { width, height } = canvases[0];
  const sheet = Object.assign(document.createElement("canvas"), { height });
  sheet.width = width * canvases.length;
  canvases.forEach((canvas, place) => sheet.getContext("2d").drawImage(canvas, place * width, 0));
  return sheet.toDataURL().split(",")[1];
}

export function keepStills(panel, commands) {
  const { rendermime } = panel.content;
  const createRenderer = rendermime.createRenderer.bind(rendermime);
  const running = new Map(); // a widget's id -> the node that shows it, and its output

  async function showStill(node, { data, metadata, trusted }) {
    const still = createRenderer("text/html" in data ? "text/html" : "image/png");
    await still.renderModel({ data, metadata, trusted });
    still.node.querySelector(".rtedu-error")?.remove(); // as in `updated`
    const button = Object.assign(document.createElement("button"), {
      className: "jupyter-button",
      textContent: commands.label("notebook:run-all-cells"),
      onclick: () => commands.execute("notebook:run-all-cells"),
    });
    node.append(still.node, button);
  }

  rendermime.createRenderer = (type) => {
    const renderer = createRenderer(type);
    if (type !== WIDGET) return renderer;
    const render = renderer.renderModel.bind(renderer);
    renderer.renderModel = async (output) => {
      await render(output);
      if (renderer.isDisposed || !("image/png" in output.data)) return;
      const [{ node }, id] = [renderer, output.data[WIDGET].model_id];
      if (!renderer.widgets?.length) return node.replaceChildren(), showStill(node, output);
      running.set(id, { node, output });
      renderer.disposed.connect(() => running.get(id)?.node === node && running.delete(id));
    };
    return renderer;
  };

  // Controls whose kernel has gone would do nothing. They stay, unseen, for the sake of saving.
  function retire() {
    for (const each of running.values()) {
      if (each.retired) continue;
      const { node, output } = Object.assign(each, { retired: true });
      for (const view of node.children) view.style.display = "none";
      const { metadata, trusted } = output;
      showStill(node, { data: updated(output.data, node), metadata, trusted });
    }
  }
  panel.sessionContext.statusChanged.connect((_, status) => /restarting|dead/.test(status) && retire());
  panel.sessionContext.kernelChanged.connect((_, { oldValue }) => oldValue && retire());

  // Only what is written to the file changes. To change the output itself would rebuild the widget.
  const { model } = panel.context;
  const toJSON = model.toJSON.bind(model);
  model.toJSON = () => {
    const notebook = toJSON();
    for (const output of notebook.cells.flatMap((cell) => cell.outputs ?? [])) {
      const node = running.get(output.data?.[WIDGET]?.model_id)?.node;
      if (node) output.data = updated(output.data, node);
    }
    return notebook;
  };
}
