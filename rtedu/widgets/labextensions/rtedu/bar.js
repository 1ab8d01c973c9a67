// The buttons in the corner of a show, with the slide's number, and the list of slides.
import { element, say } from "./words.js";

export class Bar {
  list = element("nav", { hidden: true });
  #hint = element("span", { role: "status" });
  #show;

  constructor(show) {
    this.#show = show;
    this.number = this.#button("", () => show.list(), "Go to a slide", "G");
    const buttons = [
      this.#button("×", () => show.stop(), "Stop Deck", "Esc"),
      this.#button(say("Notes"), () => show.openPresenter(), "Presenter's window", "S"),
      this.#button("‹", () => show.step(-1), "Back", "PageUp"),
      this.#button("›", () => show.step(1), "Forward", "PageDown"),
    ];
    this.node = element("footer", {}, this.#hint, ...buttons, this.number);
  }

  #button(text, act, words, key) {
    const onmousedown = (event) => event.preventDefault(); // or it would keep the focus, and the space bar
    const names = words && { ariaLabel: say(words), title: `${say(words)} (${key})` };
    return element("button", { ...names, onmousedown, onclick: () => this.#show.obey(act) }, text);
  }

  fillList(slides) {
    for (const [place, { title }] of slides.entries()) {
      const entry = this.#button(element("b", {}, place + 1), () => this.#show.jump(place));
      entry.append(...title.cloneNode(true).childNodes);
      this.list.append(entry);
    }
  }

  mark(slide) {
    [...this.list.children].forEach((entry, place) => (entry.ariaCurrent = place === slide));
  }

  // Show a few words until the next step. With `act`, they are a button.
  hint(text = "", act = null) {
    this.#hint.replaceChildren(act ? this.#button(text, act) : text);
  }
}
