// A sheet of text to read and copy, over the picture.

import { element, iconButton } from "./layout.js";

const LINE_LENGTH = 60;
const MOST_LINES = 4;

function fill(field, text) {
  if (field.value === text) return;
  const lines = Math.max(Math.ceil(text.length / LINE_LENGTH), text.split("\n").length);
  Object.assign(field, { value: text, rows: Math.min(lines, MOST_LINES) });
  if (field.matches(":focus")) field.select();
}

export class Sheet {
  /** Whether it is for the exact numbers, which then come with every frame. */
  followsNumbers = false;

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
    this.followsNumbers = false;
    this.#build(rows);
  }

  /** Opens on the exact numbers, as soon as the kernel sends them. */
  followNumbers() {
    this.close();
    this.followsNumbers = true;
    this.view.link.refresh();
  }

  showNumbers(rows) {
    if (!this.followsNumbers) return;
    if (!this.isOpen) return this.#build(rows);
    // New fields would drop the focus.
    this.root.querySelectorAll("textarea").forEach((field, index) => fill(field, rows[index][1]));
  }

  close() {
    this.followsNumbers = false;
    this.root.hidden = true;
    this.view.focus();
  }

  #build(rows) {
    this.root.querySelector("div").replaceChildren(...rows.map((row) => this.#row(...row)));
    this.root.hidden = false;
    this.root.querySelector("textarea").focus({ preventScroll: true });
  }

  #row(label, text) {
    const field = element("textarea", { readOnly: true });
    fill(field, text);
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
