// The slide on the screen. It borrows its cells' outputs from the notebook, so that widgets stay
// live and keep their state, and it keeps the whole fitted to the screen.
import { fit, measure } from "./fit.js";
import { reveal } from "./outline.js";
import { element } from "./words.js";

function copySource({ sharedModel: from }, { sharedModel: to }) {
  if (to.getSource() !== from.getSource()) to.setSource(from.getSource());
}

export class Stage {
  node = element("div", { className: "rtedu-stage" });
  #title = element("header", { className: "jp-RenderedHTMLCommon" });
  screen = element("section", { className: "rtedu-slide" }, this.#title, this.node);
  #sizes = new ResizeObserver(() => this.#fitSoon());
  #code = []; // for each code cell on the slide: { index, node, model, editor, marker, output }
  #notebook;
  #lab;
  #slide;
  #chosen;
  #fitted;
  #frame;

  constructor(notebook, lab) {
    [this.#notebook, this.#lab] = [notebook, lab];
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
    // Typing goes into a copy, so that code which was opened by mistake cannot spoil the lesson.
    const draft = new this.#lab.CodeEditor.Model({ mimeType: model.mimeType });
    copySource(model, draft);
    draft.sharedModel.clearUndoHistory();
    const editor = this.#notebook.contentFactory.editorFactory({ host, model: draft, config: { lineNumbers: false, lineWrap: false } });
    const code = { index, node, model, editor, marker: new Comment(), output: outputArea.node };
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
      editor.model.dispose();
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

  // Write the chosen code into its cell.
  keepCode() {
    copySource(this.#chosen.editor.model, this.#chosen.model);
  }

  // Typing that was not kept is taken back. The editor's Undo can still bring it back.
  closeCode() {
    for (const { editor, model } of this.#code) {
      editor.host.inert = true;
      if (!model.isDisposed) copySource(model, editor.model);
    }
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
