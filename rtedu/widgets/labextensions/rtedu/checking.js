// A check is sent the code that is on the screen, and can ask for cells to be run.
// `rtedu/cells/` is the kernel's side of this.

// `onCheck()` is called when a check is sent, and again when it has ended.
export function sendScreen({ sessionContext, model }, onCheck) {
  function patch(kernel) {
    if (!kernel) return;
    const requestExecute = kernel.requestExecute.bind(kernel);
    kernel.requestExecute = (content, disposeOnDone, metadata) => {
      if (!metadata?.cellId || !/\bcheck\s*\(/.test(content.code)) {
        return requestExecute(content, disposeOnDone, metadata);
      }
      const code = model.sharedModel.cells.filter((cell) => cell.cell_type === "code");
      const rtedu = { cells: code.map((cell) => [cell.id, cell.source]) };
      const future = requestExecute(content, disposeOnDone, { ...metadata, rtedu });
      onCheck();
      future.done.then(() => setTimeout(onCheck)).catch(() => {}); // once the cell has its number
      return future;
    };
  }
  patch(sessionContext.session?.kernel);
  sessionContext.kernelChanged.connect((_, { newValue }) => patch(newValue));
}

// The button of a check that was held back runs the cells that it names, and then the check.
export function answerButtons({ content, sessionContext }, NotebookActions) {
  content.node.addEventListener("click", async ({ target }) => {
    if (!target.matches("button.rtedu-run") || target.disabled) return;
    target.disabled = true;
    const check = content.widgets.find((cell) => cell.node.contains(target));
    const ids = check.model.outputs.toJSON().flatMap((output) => output.metadata?.rtedu?.run ?? []);
    try {
      // One at a time, since an error would cancel those in the queue. If it matters to the
      // answer, the check says so.
      for (const cell of [...content.widgets.filter(({ model }) => ids.includes(model.id)), check]) {
        await NotebookActions.runCells(content, [cell], sessionContext);
        const outputs = cell.model.outputs.toJSON();
        if (outputs.some(({ ename }) => ename === "KeyboardInterrupt")) break;
      }
    } finally {
      target.disabled = false;
    }
  });
}
