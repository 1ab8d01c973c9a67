// The course map shows the learner's progress whenever it comes into view, with no cell to run.

// It is fixed, and imports nothing from the notebook's folder, so that opening a notebook from
// somebody else runs none of their code.
const ASK = `
import sys
path = sys.path[:]
sys.path[:] = [folder for folder in path if folder not in ("", ".")]
try:
    from rtedu.classroom.course_map import show_unasked
    show_unasked()
finally:
    sys.path[:] = path`;

export async function keepProgress(panel, contents, MessageLoop) {
  const { content, context, sessionContext } = panel;
  await context.ready;
  const isProgress = ({ model }) =>
    model.type === "code" && model.getMetadata("tags")?.includes("progress");
  if (!context.path.endsWith("course_map.ipynb") || !content.widgets.some(isProgress)) return;

  async function refresh() {
    const kernel = sessionContext.session?.kernel;
    if (!kernel || !panel.isVisible) return;
    const code = `exec(${JSON.stringify(ASK)}, {})`;
    const future = kernel.requestExecute({ code, store_history: false, stop_on_error: false });
    future.onIOPub = ({ header, content: { data } }) => {
      const cell = content.widgets.find(isProgress);
      if (header.msg_type !== "display_data" || !cell) return;
      cell.addClass("rtedu-progress");
      const { outputs } = cell.model;
      const { dirty } = context.model;
      outputs.trusted = true;
      outputs.fromJSON(data["text/html"] ? [{ output_type: "display_data", data, metadata: {} }] : []);
      context.model.dirty = dirty; // it is made afresh each time, so there is nothing to save
    };
  }

  refresh();
  MessageLoop.installMessageHook(panel, (_, { type }) => {
    if (type === "after-show") setTimeout(refresh);
    return true;
  });
  sessionContext.kernelChanged.connect(refresh);
  const onSave = (_, { type, newValue }) => type === "save" && newValue.path !== context.path && refresh();
  contents.fileChanged.connect(onSave);
  addEventListener("focus", refresh);
  panel.disposed.connect(() => {
    contents.fileChanged.disconnect(onSave);
    removeEventListener("focus", refresh);
  });
}
