// The plugin that looks after a student's notebooks.
import { decodeFragments } from "./links.js";

export async function plugins() {
  function activate(app) {
    app.docRegistry.addWidgetExtension("Notebook", { createNew: decodeFragments });
  }
  return [{ id: "rtedu:students", activate }];
}
