// The time slider. Its notches are shares of what has been run: only the kernel counts generations.

export class Slider {
  /** Whether the thumb shows where the user wants to be, rather than where the picture is. */
  #leads = false;

  constructor(view) {
    this.view = view;
    this.input = view.control("time");
    this.input.addEventListener("input", () => {
      if (this.input.max === "0") return;
      this.#leads = true;
      view.pause("slide", this.input.valueAsNumber, Number(this.input.max));
    });
    this.input.addEventListener("change", () => this.update());
  }

  update() {
    const { input, view: { link, frame } } = this;
    this.#leads &&= !link.playing && (link.isBusy || input.matches(":active"));
    if (this.#leads || !frame) return;
    const { notch, notches, ends, now } = frame.slider;
    Object.assign(input, { max: notches, value: notch, ariaValueText: now });
    [input.previousSibling.textContent, input.nextSibling.textContent] = ends;
  }
}
