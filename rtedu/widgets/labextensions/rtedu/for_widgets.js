// The plugin that serves live pictures.
import { keepStills } from "./stills.js";

export async function plugins() {
  function activate(app) {
    const createNew = (panel) => void keepStills(panel, app.commands);
    app.docRegistry.addWidgetExtension("Notebook", { createNew });
  }
  return [{ id: "rtedu:widgets", activate }];
}
