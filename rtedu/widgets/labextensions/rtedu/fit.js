// Lay out one slide so that all of it is on the screen, and its picture is as large as can be.
// slides.css does the layout. This tries values for its variables, and measures.

const TEXT_SIZES = [3.4, 3.0, 2.7]; // in vh. At the last, a subscript is still over 2 vh
const ROOMY_TEXT = [4.4, 4]; // for a slide with no picture
const COLUMNS = [0.3, 0.4, 0.55]; // shares of the width that text may take, beside the picture
const GOOD_SHARE = 0.4; // of the slide. For a smaller picture, smaller text is worth a try
const WORTHWHILE = 1.15; // how much more picture a less plain layout has to give
const LEAST_ZOOMS = [0.2, 0.6]; // under a tiny picture, captions and buttons may wrap until they overflow
const MOST_ZOOM = 8;

const PICTURES = ".jp-OutputArea :is(img, canvas)";
const WIDGETS = ".rtedu-panel, .rtedu-inspector";
const BLOCKS = ".jp-RenderedMarkdown, .jp-OutputArea-output, .cm-scroller, mjx-container[display], pre";

const area = (node) => node.offsetWidth * node.offsetHeight;

// The sizes of a slide's parts, as text that changes when the slide needs fitting again.
export function measure(stage) {
  const parts = stage.querySelectorAll(".rtedu-cell, .jp-OutputArea");
  return [stage, ...parts].map((part) => `${part.offsetWidth}x${part.offsetHeight}`).join();
}

export function fit(stage) {
  const all = (selector) => [...stage.querySelectorAll(selector)];
  const set = (name, value) => stage.style.setProperty(`--rtedu-${name}`, value);
  const pictures = all(PICTURES);
  for (const image of pictures.filter((picture) => picture.matches("img"))) {
    image.style.setProperty("--rtedu-width", image.getAttribute("width") ?? image.naturalWidth);
  }
  const outputs = all(".rtedu-output").filter((o) => o.querySelector(PICTURES));
  const blocks = all(BLOCKS);

  function apply({ text, column, zoom }) {
    stage.dataset.rteduLayout = column ? "beside" : "stacked";
    set("text", `${text}vh`);
    set("column", `${100 * column}%`);
    set("pixel", `${zoom}px`);
  }
  function fits(layout) {
    apply(layout);
    return (
      stage.scrollHeight <= stage.clientHeight &&
      stage.scrollWidth <= stage.clientWidth &&
      outputs.every((output) => output.offsetHeight <= stage.clientHeight) &&
      blocks.every((block) => block.scrollWidth <= block.clientWidth + 1)
    );
  }
  // This layout at its largest zoom, with the share of the slide that the pictures then cover.
  function enlarged(layout) {
    let [low, high] = [LEAST_ZOOMS.find((zoom) => fits({ ...layout, zoom })), MOST_ZOOM];
    if (!low) return null;
    while (pictures.length && high / low > 1.02) {
      const zoom = Math.sqrt(low * high);
      [low, high] = fits({ ...layout, zoom }) ? [zoom, high] : [low, zoom];
    }
    apply({ ...layout, zoom: low });
    const share = pictures.reduce((sum, picture) => sum + area(picture), 0) / area(stage);
    return { ...layout, zoom: low, share };
  }

  // A widget has its controls beside it already.
  const columns = outputs.length === 1 && !all(WIDGETS).length ? [0, ...COLUMNS] : [0];
  let best = null;
  for (const text of pictures.length ? TEXT_SIZES : [...ROOMY_TEXT, ...TEXT_SIZES]) {
    for (const layout of columns.map((column) => enlarged({ text, column }))) {
      if (layout && (!best || layout.share > WORTHWHILE * best.share)) best = layout;
    }
    if (best && (!pictures.length || best.share > GOOD_SHARE)) break;
  }
  apply(best ?? { text: TEXT_SIZES.at(-1), column: 0, zoom: 1 }); // too much: the slide scrolls
}
