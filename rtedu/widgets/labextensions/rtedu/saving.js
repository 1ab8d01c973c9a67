// Save a course's notebook soon after each edit, and whenever a check runs in it.

const QUIET = 1000; // milliseconds without typing, after which it is saved
const LONGEST = 5000; // that an edit waits while the typing goes on
const AFTER_REFUSAL = 60000; // before a save that failed, or was cancelled, is tried again

// Gives the function to call when a check starts or ends. `wanted()` says whether to save at all.
export function keepSaved(context, contents, wanted) {
  let edits = 0; // in this tab
  let savedEdits = 0;
  let timer, deadline;
  let resume = 0;
  const isEdited = () => edits > savedEdits;

  // Two saves at once would take each other for a change by somebody else.
  let queue = Promise.resolve();
  const inTurn = (task) => (queue = queue.catch(() => {}).then(task));
  const plainSave = context.save.bind(context);
  async function saveNow(...options) {
    const included = edits;
    await plainSave(...options);
    [savedEdits, resume] = [included, 0];
    if (isEdited()) context.model.dirty = true;
  }
  context.save = (...options) => inTurn(() => saveNow(...options));

  const plainRevert = context.revert.bind(context);
  context.revert = async () => {
    await plainRevert();
    [savedEdits, resume] = [edits, 0];
  };

  // A tab with nothing of its own follows the file, and so never puts older work back.
  async function follow() {
    if (isEdited()) return false;
    const { hash } = await contents.get(context.path, { content: false, hash: true });
    if (!hash || hash === context.contentsModel.hash || isEdited()) return false;
    await context.revert();
    return true;
  }

  const isKept = () => !context.isDisposed && context.contentsModel?.writable && wanted();

  function save() {
    clearTimeout(timer);
    deadline = undefined;
    inTurn(async () => {
      if (!isKept() || !(isEdited() || context.model.dirty)) return;
      if (Date.now() < resume) return void (timer = setTimeout(save, resume - Date.now()));
      if (!(await follow().catch(() => false))) await saveNow();
    }).catch(() => (resume = Date.now() + AFTER_REFUSAL)); // JupyterLab has shown why
  }

  function edited() {
    edits++;
    deadline ??= Date.now() + LONGEST;
    clearTimeout(timer);
    timer = setTimeout(save, Math.min(QUIET, deadline - Date.now()));
  }

  const onFocus = () => void inTurn(() => isKept() && follow()).catch(() => {});
  const onBlur = () => isEdited() && save();

  context.ready.then(() => {
    // Outputs are no edit, and nor is what JupyterLab notes about the kernel or a cell's trust.
    const own = ({ cell_type, source, metadata: { trusted, execution, collapsed, ...rest } }) =>
      [cell_type, source, rest]; // prettier-ignore
    const cells = () => context.model.sharedModel.cells;
    const text = () => JSON.stringify(cells().map(own));
    let last = text();
    context.model.contentChanged.connect(() => last !== (last = text()) && edited());
    addEventListener("focus", onFocus);
    addEventListener("blur", onBlur);
  });
  context.disposed.connect(() => {
    removeEventListener("focus", onFocus);
    removeEventListener("blur", onBlur);
  });
  return save;
}
