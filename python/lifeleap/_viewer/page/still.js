// The still picture that follows the viewer among its cell's outputs, and is saved with them.
// The page keeps it up to date, since a kernel may be busy or gone when the notebook is saved.

import { listenToSignal } from "./jupyter.js";
import { element } from "./layout.js";

const SETTLED_MS = 600;

export class Still {
  #outdated = false;
  #timer;

  constructor(model, view) {
    this.view = view;
    this.name = model.get("_still_name");
    this.notebook = model.widget_manager?.context;
    const onSave = (state) => state === "started" && this.#store();
    listenToSignal(this.notebook?.saveState, onSave, view.removed);
  }

  /** Hides the still for as long as the view is on the page. */
  hide() {
    const rule = `.${this.name}, .jp-OutputArea-child:has(.${this.name}) { display: none }`;
    this.view.root.append(element("style", {}, rule));
  }

  pictureChanged() {
    this.#outdated = true;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#store(), SETTLED_MS);
  }

  #store() {
    if (!this.#outdated || this.notebook?.isDisposed) return;
    this.#outdated = false;
    for (const { outputs } of this.notebook?.model?.cells ?? []) {
      for (let index = 0; index < (outputs?.length ?? 0); index++) {
        const html = outputs.get(index).data["text/html"];
        if (html?.includes(this.name)) this.#replace(outputs, index, String(html));
      }
    }
  }

  #replace(outputs, index, html) {
    const { canvas, frame } = this.view;
    const template = element("template", { innerHTML: html });
    const [width, height] = frame.size;
    const src = canvas.toDataURL();
    Object.assign(template.content.querySelector("img"), { src, width, height });
    const facts = frame.facts.map((fact) => fact.join(" ")).join(", ");
    template.content.querySelector("figcaption span").textContent = facts;
    // An output that is set anew marks the notebook as unsaved.
    if (template.innerHTML === html) return;
    const output = outputs.get(index).toJSON();
    const data = { "text/html": template.innerHTML, "image/png": src.split(",")[1] };
    outputs.set(index, { ...output, data: { ...output.data, ...data } });
  }
}
