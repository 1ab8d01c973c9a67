// The plugin that improves slide shows.
import { improveShows } from "./show.js";

export async function plugins(shared) {
  const { ISettingRegistry } = await shared("@jupyterlab/settingregistry");
  const { MessageLoop } = await shared("@lumino/messaging");
  const sheet = { rel: "stylesheet", href: new URL("slides.css", import.meta.url).href };
  document.head.append(Object.assign(document.createElement("link"), sheet));
  const activate = (app, settings) => void improveShows(app, settings, MessageLoop);
  return [{ id: "rtedu:slides", requires: [ISettingRegistry], activate }];
}
