// A widget lives in the kernel. When a notebook is opened without it, show its last picture.

const WIDGET = "application/vnd.jupyter.widget-view+json";

// The saved still, with the pictures and the text that the widget in `node` shows at this moment.
function updated(still, node) {
  const page = new DOMParser().parseFromString(still, "text/html");
  const images = page.querySelectorAll("img");
  const canvases = node.querySelectorAll(".rtedu-canvas[data-frames] canvas");
  if (!images.length || images.length !== canvases.length) return still;
  images.forEach((image, place) => (image.src = canvases[place].toDataURL()));
  for (const part of [".rtedu-status", ".rtedu-notice"]) {
    page.querySelector(part)?.replaceChildren(node.querySelector(part).textContent);
  }
  return page.body.innerHTML;
}

export function keepStills(panel, commands) {
  const { rendermime } = panel.content;
  const createRenderer = rendermime.createRenderer.bind(rendermime);
  const running = new Map(); // a widget's id -> the node that shows it

  async function showStill(node, output) {
    const still = createRenderer("text/html" in output.data ? "text/html" : "image/png");
    await still.renderModel(output);
    const button = Object.assign(document.createElement("button"), {
      className: "jupyter-button",
      textContent: commands.label("notebook:run-all-cells"),
      onclick: () => commands.execute("notebook:run-all-cells"),
    });
    node.replaceChildren(still.node, button);
  }

  rendermime.createRenderer = (type) => {
    const renderer = createRenderer(type);
    if (type !== WIDGET) return renderer;
    const render = renderer.renderModel.bind(renderer);
    renderer.renderModel = async (output) => {
      await render(output);
      if (renderer.isDisposed || !("image/png" in output.data)) return;
      if (!renderer.widgets?.length) return showStill(renderer.node, output);
      const id = output.data[WIDGET].model_id;
      running.set(id, renderer.node);
      renderer.disposed.connect(() => running.get(id) === renderer.node && running.delete(id));
    };
    return renderer;
  };

  // Only what is written to the file changes. To change the output itself would rebuild the widget.
  const { model } = panel.context;
  const toJSON = model.toJSON.bind(model);
  model.toJSON = () => {
    const notebook = toJSON();
    for (const output of notebook.cells.flatMap((cell) => cell.outputs ?? [])) {
      const node = running.get(output.data?.[WIDGET]?.model_id);
      const still = node && output.data["text/html"];
      if (still) output.data = { ...output.data, "text/html": updated([still].flat().join(""), node) };
    }
    return notebook;
  };
}
