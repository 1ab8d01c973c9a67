// Read a notebook as slides, and decide what each press of PageDown reveals. Nothing here changes
// the notebook: its text is rendered again, and its code cells get empty places that stage.js fills.
//
// A slide is { index, title, cells, notes, answer, steps }. Its parts carry the number of a step:
//   data-from    it is invisible before that step, but has its room
//   data-answer  it is not there before that step
//   data-until   it is not there from that step on
//   data-opens   it is a fold that opens at that step
import { element } from "./words.js";

const QUESTION = /[?？]|か。/;
const INVITATION = /^(Predict|予想)/;

export const slideType = (cell) => cell.model.getMetadata("slideshow")?.slide_type;
const tagsOf = (cell) => [cell.model.getMetadata("tags") ?? []].flat();

// The paragraphs that ask. A question in a heading, a list, a table or code is only a manner of speech.
function questions(text) {
  const prose = (paragraph) => [...paragraph.childNodes].filter((node) => node.nodeName !== "CODE");
  return [...text.querySelectorAll(":scope > p")].filter(
    (paragraph) =>
      prose(paragraph).some((node) => QUESTION.test(node.textContent)) ||
      INVITATION.test(paragraph.querySelector("strong")?.textContent ?? ""),
  );
}

async function rendered({ model }, rendermime, lab) {
  const resolver = new lab.AttachmentsResolver({ parent: rendermime.resolver, model: model.attachments });
  const renderer = rendermime.clone({ resolver }).createRenderer("text/markdown");
  const data = { "text/markdown": model.sharedModel.getSource() };
  await renderer.renderModel(rendermime.createModel({ data }));
  for (const anchor of renderer.node.querySelectorAll(".jp-InternalAnchorLink")) anchor.remove();
  return renderer.node;
}

function unfolded(fold, className = "") {
  fold.querySelector("summary")?.remove();
  return element("div", { className: `jp-RenderedHTMLCommon jp-RenderedMarkdown ${className}` }, ...fold.childNodes);
}

function shown({ cell, index, text }) {
  const part = (className) => element("div", { className });
  const node = element("div", { className: "rtedu-cell" }, ...(text ? [text] : ["rtedu-code", "rtedu-output"].map(part)));
  Object.assign(node.dataset, { index, tags: tagsOf(cell).join(" ") });
  return node;
}

// The first fold in the skipped text after a question is its answer, unless that text asks anew.
function answerAmong(entries) {
  for (const { text } of entries.filter((entry) => entry.text && entry.type === "skip")) {
    const asking = questions(text);
    const first = [...text.children].find((child) => child.matches("details") || asking.includes(child));
    if (first) return first.matches("details") ? first : null;
  }
  return null;
}

function slideOf(entries, lastTitle) {
  const slide = { index: entries[0].index, cells: [], notes: [], answer: null, steps: 0 };
  const heading = entries[0].text?.querySelector(":scope > :is(h1, h2, h3, h4, h5, h6):first-child");
  slide.title = heading ? element("h1", {}, ...heading.childNodes) : lastTitle;
  heading?.remove();

  let [asked, waiting, folds] = [null, false, []];
  const openFolds = () => folds.splice(0).forEach((fold) => (fold.dataset.opens = ++slide.steps));
  for (const [place, entry] of entries.entries()) {
    const { cell, text, type } = entry;
    if (type === "notes" && text) {
      slide.notes.push(text.firstElementChild?.matches("details:only-child") ? unfolded(text.firstElementChild) : text);
    }
    if (!entry.isShown || (text && !text.children.length)) continue;
    const node = shown(entry);
    if (type === "fragment") openFolds();
    node.dataset.from = type === "fragment" ? ++slide.steps : slide.steps;
    // The room may read the code while it thinks. Only what the code shows has to wait.
    if (waiting && type !== "fragment") (text ? node : node.lastChild).dataset.from = ++slide.steps;
    const asking = text ? questions(text) : [];
    if (asking.length) asked = { place, asking };
    waiting = asking.length > 0 && !tagsOf(cell).includes("show-at-once");
    folds.push(...node.querySelectorAll("details:not([open])"));
    slide.cells.push(node);
  }
  openFolds();

  const fold = asked && answerAmong(entries.slice(asked.place));
  if (fold) {
    slide.answer = unfolded(fold, "rtedu-answer");
    slide.answer.dataset.answer = ++slide.steps;
    for (const paragraph of asked.asking) paragraph.dataset.until = slide.steps;
    asked.asking.at(-1).after(slide.answer);
  }
  return slide;
}

export async function outline({ widgets, rendermime }, lab) {
  const read = async (cell, index) => {
    const [type, kind] = [slideType(cell), cell.model.type];
    const text = kind === "markdown" ? await rendered(cell, rendermime, lab) : null;
    return { cell, index, type, text, isShown: kind !== "raw" && !["skip", "notes"].includes(type) };
  };
  const entries = await Promise.all(widgets.map(read));
  // In a notebook that marks no slides, each heading starts one.
  const isMarked = ({ type }) => ["slide", "subslide"].includes(type);
  const hasHeading = ({ text, isShown }) => isShown && text?.firstElementChild?.matches("h1, h2, h3");
  const starts = entries.some(isMarked) ? isMarked : hasHeading;
  const groups = [];
  for (const entry of entries) {
    if (starts(entry) || (entry.isShown && !groups.length)) groups.push([]);
    groups.at(-1)?.push(entry);
  }
  let title = element("h1");
  return groups.map((group) => {
    const slide = slideOf(group, title);
    title = slide.title;
    return slide;
  });
}

// Show the parts of a slide under `root` as they are at this step.
export function reveal(root, step) {
  const each = (name, act) =>
    root.querySelectorAll(`[data-${name}]:not(.jp-OutputArea *)`).forEach((part) => act(part, step >= Number(part.dataset[name])));
  each("from", (part, reached) => (part.inert = !reached));
  each("answer", (part, reached) => (part.hidden = !reached));
  each("until", (part, reached) => (part.hidden = reached));
  each("opens", (part, reached) => (part.open = reached));
}
