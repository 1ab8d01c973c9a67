// The slide on the screen. It borrows its cells' outputs from the notebook, so that widgets stay
// live and keep their state, and it keeps the whole fitted to the screen.
import { fit, measure } from "./fit.js";
import { reveal } from "./outline.js";
import { element } from "./words.js";

export class Stage {
  node = element("div", { className: "rtedu-stage" });
  #title = element("header", { className: "jp-RenderedHTMLCommon" });
  screen = element("section", { className: "rtedu-slide" }, this.#title, this.node);
  #sizes = new ResizeObserver(() => this.#fitSoon());
  #code = []; // for each code cell on the slide: { index, node, editor, marker, output }
  #notebook;
  #slide;
  #chosen;
  #fitted;
  #frame;

  constructor(notebook) {
    this.#notebook = notebook;
  }

  show(slide, step) {
    if (slide !== this.#slide) {
      this.clear();
      this.#slide = slide;
      this.#title.replaceChildren(slide.title);
      this.node.replaceChildren(...slide.cells);
      this.#code = slide.cells.filter((node) => node.querySelector(":scope > .rtedu-code")).map((node) => this.#borrow(node));
      this.#chosen = this.#code[0];
      for (const part of [this.node, ...this.node.querySelectorAll(".rtedu-cell, .jp-OutputArea")]) this.#sizes.observe(part);
    }
    reveal(this.node, step);
    this.#fitted = null;
    this.#fitSoon();
  }

  #borrow(node) {
    const index = Number(node.dataset.index);
    const { model, outputArea } = this.#notebook.widgets[index];
    const host = element("div", { inert: true }); // so that no click, key or drop can reach it
    node.firstChild.replaceChildren(host);
    const editor = this.#notebook.contentFactory.editorFactory({ host, model, config: { lineNumbers: false, lineWrap: false } });
    const code = { index, node, editor, marker: new Comment(), output: outputArea.node };
    code.output.replaceWith(code.marker);
    node.lastChild.replaceChildren(code.output);
    node.onpointerdown = () => (this.#chosen = code);
    node.firstChild.ondblclick = () => this.openCode();
    return code;
  }

  // Give back what was borrowed.
  clear() {
    this.closeCode();
    cancelAnimationFrame(this.#frame);
    this.#sizes.disconnect();
    for (const { editor, marker, output } of this.#code.splice(0)) {
      editor.dispose();
      marker.replaceWith(output);
    }
    [this.#slide, this.#chosen] = [null, null];
  }

  // The code cell that was last clicked, or else the slide's first.
  get chosen() {
    return this.#chosen;
  }

  // Whether the slide has code that has not run, and is not waiting to run.
  get needsRun() {
    const isUnrun = ({ model }) => model.executionCount === null && model.executionState !== "running" && model.sharedModel.getSource();
    return this.#code.some(({ index }) => isUnrun(this.#notebook.widgets[index]));
  }

  get openEditor() {
    return this.#code.find(({ editor }) => !editor.host.inert)?.editor;
  }

  openCode() {
    if (!this.#chosen || this.#chosen.node.inert) return;
    this.closeCode();
    this.#chosen.editor.host.inert = false;
    this.#chosen.editor.focus();
  }

  closeCode() {
    for (const { editor } of this.#code) editor.host.inert = true;
  }

  #fitSoon() {
    cancelAnimationFrame(this.#frame);
    this.node.ariaBusy = true;
    this.#frame = requestAnimationFrame(() => {
      if (measure(this.node) !== this.#fitted) fit(this.node);
      this.#fitted = measure(this.node);
      this.node.ariaBusy = false;
    });
  }
}
