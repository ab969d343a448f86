// The mouse, pen or finger on the picture. What a drag does is a gesture, chosen when it starts.

const DRAG_FROM = 4;
const DOUBLE_CLICK_MS = 500;
const WHEEL_NOTCH = 50;
const SHIFT_FACTOR = 8;

/** Pans. If the pointer hardly moves, it is a click instead. */
function panning(view, start, click) {
  let [last, dragging] = [start, false];
  return {
    move(at) {
      const [across, down] = [last[0] - at[0], last[1] - at[1]];
      if (!dragging && Math.hypot(across, down) < DRAG_FROM) return;
      [last, dragging] = [at, true];
      view.canvas.style.cursor = "grabbing";
      view.command("pan", across, down);
    },
    end: () => dragging || click?.(),
  };
}

function drawing(view, start) {
  view.edit("draw", ...start);
  return { move: (at) => view.command("draw to", ...at) };
}

function selecting(view, start) {
  view.edit("select", ...start);
  return { move: (at) => view.command("select to", ...at) };
}

function gestureFor(view, event, at) {
  if (event.button === 1) return panning(view, at);
  if (view.frame.floating) return panning(view, at, () => view.edit("place", ...at));
  if (event.shiftKey || view.tool === "select") return selecting(view, at);
  if (view.tool === "draw") return drawing(view, at);
  return panning(view, at, () => view.edit("draw", ...at));
}

function isDoubleClick(first, second) {
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return second.timeStamp - first.timeStamp < DOUBLE_CLICK_MS && distance < 2 * DRAG_FROM;
}

export class Pointer {
  /** The pixel under the pointer, if it is over the picture. */
  position = null;
  #gesture = null;
  #turned = 0;
  /** The last press, if it was on something that covered the cells: a paste, or the sheet. */
  #pressOnCover = null;

  constructor(view) {
    this.view = view;
    const { signal } = view;
    const on = (type, handle, options) =>
      view.canvas.addEventListener(type, handle, { ...options, signal });
    view.root.addEventListener("pointerdown", (event) => this.#press(event), { signal });
    on("pointermove", (event) => this.#move(event));
    on("pointerup", () => this.#gesture?.end?.());
    on("lostpointercapture", () => this.#release());
    on("pointerleave", () => (this.position = null));
    on("wheel", (event) => this.#turn(event), { passive: false });
  }

  #pixel(event) {
    const { left, top } = this.view.canvas.getBoundingClientRect();
    return [Math.floor(event.clientX - left), Math.floor(event.clientY - top)];
  }

  #press(event) {
    // The first half of a double click may take a cover away. The second must not edit the cells.
    const repeats = this.#pressOnCover && isDoubleClick(this.#pressOnCover, event);
    const onPicture = event.target === this.view.canvas;
    this.#pressOnCover = repeats || !onPicture || this.view.frame?.floating ? event : null;
    if (repeats || !onPicture || event.button > 1 || !this.view.frame || this.#gesture) return;
    this.view.focus();
    this.view.canvas.setPointerCapture(event.pointerId);
    // Play waits, so that the cells stay under the pen.
    this.view.link.hold(event.button === 0 && (event.shiftKey || this.view.tool !== "move"));
    this.#gesture = gestureFor(this.view, event, this.#pixel(event));
  }

  #move(event) {
    this.position = this.#pixel(event);
    if (this.#gesture) this.#gesture.move(this.position);
    if (this.view.frame?.floating) this.view.link.command("point", ...this.position);
  }

  #release() {
    this.#gesture = null;
    this.view.canvas.style.cursor = "";
    this.view.link.hold(false);
  }

  #turn(event) {
    event.preventDefault();
    // With Shift held, some systems report the wheel as turning sideways.
    const delta = event.deltaY || (event.shiftKey ? event.deltaX : 0);
    // A touchpad sends many small deltas where a wheel sends one large one.
    this.#turned += event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? delta : delta * WHEEL_NOTCH;
    if (Math.abs(this.#turned) < WHEEL_NOTCH) return;
    const levels = -Math.sign(this.#turned) * (event.shiftKey ? SHIFT_FACTOR : 1);
    this.#turned = 0;
    this.view.command("zoom", levels, ...this.#pixel(event));
  }
}
