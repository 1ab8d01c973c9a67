// What must work in JupyterLab before any cell has run. These files need no build step: this one
// is the "module federation container" that JupyterLab expects, and the rest are ES modules.
// They are not in a folder named `static`, which browsers are told to cache for ever.
{
  // Each of these exports `plugins(shared)`, which returns a list of JupyterLab plugins.
  const PARTS = ["for_slides.js", "for_widgets.js", "for_students.js"];
  const here = document.currentScript.src;
  let packages; // JupyterLab's own, by name and then by version

  async function shared(name) {
    const [version] = Object.values(packages[name]);
    return (await version.get())();
  }

  async function plugins() {
    const load = async (part) => (await import(new URL(part, here).href)).plugins(shared);
    const made = await Promise.all(PARTS.map(load));
    return made.flat().map((plugin) => ({ autoStart: true, ...plugin }));
  }

  (window._JUPYTERLAB ??= {}).rtedu = {
    init: (scope) => void (packages = scope),
    get: () => plugins().then((made) => () => ({ __esModule: true, default: made })),
  };
}
