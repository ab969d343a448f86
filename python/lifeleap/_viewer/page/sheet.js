// A sheet of text to read and copy, over the picture.

import { element, iconButton } from "./layout.js";

const LINE_LENGTH = 60;
const MOST_LINES = 4;

export class Sheet {
  constructor(view) {
    this.view = view;
    this.root = view.find(".lifeleap-sheet");
    view.control("close").addEventListener("click", () => this.close());
  }

  get isOpen() {
    return !this.root.hidden;
  }

  /** Shows each `[label, text]`, with the first text selected. */
  open(rows) {
    this.root.querySelector("div").replaceChildren(...rows.map((row) => this.#row(...row)));
    this.root.hidden = false;
    this.root.querySelector("textarea").focus({ preventScroll: true });
  }

  close() {
    this.root.hidden = true;
    this.view.focus();
  }

  #row(label, text) {
    const lines = Math.max(Math.ceil(text.length / LINE_LENGTH), text.split("\n").length);
    const rows = Math.min(lines, MOST_LINES);
    const field = element("textarea", { value: text, readOnly: true, rows });
    field.addEventListener("focus", () => field.select());
    const copy = element("span", { innerHTML: iconButton("copy", "Copy") }).firstChild;
    copy.name = "copyText";
    copy.addEventListener("click", () => {
      field.focus({ preventScroll: true });
      // Unlike its successor, this works on a page that is served without https.
      document.execCommand("copy");
    });
    return element("label", {}, element("i", {}, label), field, copy);
  }
}
