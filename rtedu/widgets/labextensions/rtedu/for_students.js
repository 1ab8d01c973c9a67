// The plugin that looks after a student's notebooks.
import { answerButtons, sendScreen } from "./checking.js";
import { decodeFragments } from "./links.js";
import { keepProgress } from "./progress.js";
import { keepSaved } from "./saving.js";

// A lesson, its exercises and their solutions have one name. The style sheet puts the folder
// before it, because to change a tab's label would rename the file.
function showFolder({ title, context }) {
  const show = () => (title.dataset = { ...title.dataset, folder: context.path.split("/").at(-2) ?? "" });
  context.pathChanged.connect(show);
  show();
}

export async function plugins(shared) {
  const { IDocumentManager } = await shared("@jupyterlab/docmanager");
  const { NotebookActions } = await shared("@jupyterlab/notebook");
  const { MessageLoop } = await shared("@lumino/messaging");
  const sheet = { rel: "stylesheet", href: new URL("students.css", import.meta.url).href };
  document.head.append(Object.assign(document.createElement("link"), sheet));

  function activate({ docRegistry, serviceManager: { contents } }, documents) {
    const known = new WeakSet(); // two views of a notebook share its context
    function createNew(panel, context) {
      if (!known.has(context)) {
        known.add(context);
        const isOurs = () => context.model.sharedModel.cells.some((cell) => /\brtedu\b/.test(cell.source));
        sendScreen(context, keepSaved(context, contents, () => documents.autosave && isOurs()));
      }
      answerButtons(panel, NotebookActions);
      decodeFragments(panel);
      keepProgress(panel, contents, MessageLoop);
      showFolder(panel);
    }
    docRegistry.addWidgetExtension("Notebook", { createNew });
  }
  return [{ id: "rtedu:students", requires: [IDocumentManager], activate }];
}
