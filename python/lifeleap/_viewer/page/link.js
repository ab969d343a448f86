// The exchange with the kernel: commands go out in requests, and frames come back. The page sets
// the pace. Few requests are under way at a time; other input waits in a list.

// A round trip takes over 40 ms even on one machine, as TCP holds small packets back. So requests
// overlap while the kernel answers quickly; when it does not, that would only delay a pause.
const MOST_UNDER_WAY = 3;
// During long work, one request in reserve keeps the kernel from standing idle.
const MOST_WHILE_WORKING = 2;
// JupyterLab redraws its busy signs for every request, so fast play asks for several frames in one.
const MOST_REQUESTS_A_SECOND = 15;
const HIDDEN_RETRY_MS = 250;
const PATIENCE_MS = 2000;
const ONLY_THE_LAST_COUNTS = new Set(["point", "select to", "slide"]);

export class Link {
  id = Math.random().toString(36).slice(2);
  /** Whether to ask for step after step. */
  playing = false;
  /** Whether the kernel has long work, which goes on only while it is asked to. */
  working = false;
  /** Whether the kernel has been silent for a while. */
  waiting = false;
  closed = false;

  #commands = [];
  #held = false;
  #stale = true;
  #quick = false;
  #sent = 0;
  #answered = 0;
  #lastPause = 0;
  #width = 0;
  #nextStep = 0;
  #lastPaint = 0;
  #painted = Promise.resolve();
  #nextRequest;
  #patience;

  /** `view` gives `width`, `rate` and `wishes`, and takes `show(reply, picture)` and `update()`. */
  constructor(model, view) {
    this.model = model;
    this.view = view;
  }

  /** Whether some command has not been carried through yet. */
  get isBusy() {
    return this.working || this.#commands.length > 0 || this.#sent > this.#answered;
  }

  /** Queues a command. A run of pointer moves is sent as one. */
  command(...command) {
    const last = this.#commands.at(-1);
    if (command[0] === "pan" && last?.[0] === "pan") {
      last[1] += command[1];
      last[2] += command[2];
    } else {
      if (command[0] === last?.[0] && ONLY_THE_LAST_COUNTS.has(last[0])) this.#commands.pop();
      this.#commands.push(command);
    }
    this.#request();
  }

  refresh() {
    this.#stale = true;
    this.#request();
  }

  play() {
    this.playing = true;
    this.#nextStep = performance.now();
    this.#request();
  }

  /** Stops playing, gives up any work under way, and then does `command`. */
  pause(...command) {
    this.playing = this.working = false;
    // A slide that still waits has its own pause before it, and the next slide takes its place.
    const slidesOn = command[0] === "slide" && this.#commands.at(-1)?.[0] === "slide";
    if (!slidesOn) this.#commands.push(["pause"]);
    this.#lastPause = this.#sent + 1;
    if (command.length) this.command(...command);
    else this.#request();
  }

  /** Holds play back, or lets it go on. */
  hold(held) {
    this.#held = held;
    this.#request();
  }

  /** Stops waiting for answers, which a broken connection may have lost. */
  reconnect() {
    this.#answered = this.#sent;
    this.refresh();
  }

  close() {
    this.closed = true;
    this.playing = this.working = this.waiting = false;
    clearTimeout(this.#patience);
  }

  receive(reply, [png] = []) {
    if (reply.view === this.id) {
      // Frames may be decoded at the same time, but are shown in order.
      const decoding = png && createImageBitmap(new Blob([png], { type: "image/png" }));
      this.#painted = this.#painted.then(() => this.#show(reply, decoding)).catch(console.error);
    } else if (reply.changed) {
      // Python, or another view of the same widget, has changed something.
      this.refresh();
    }
  }

  #request() {
    clearTimeout(this.#nextRequest);
    const most = this.working ? MOST_WHILE_WORKING : this.#quick ? MOST_UNDER_WAY : 1;
    if (this.closed || this.#sent - this.#answered >= most) return;
    // JupyterLab hides cells that are scrolled away, and the whole page while it changes theme.
    // That can be over within a frame, too soon for the resize observer to notice.
    if (!this.view.width && !this.working) return this.#requestIn(HIDDEN_RETRY_MS);
    this.#width = this.view.width || this.#width;
    const frames = this.#moveOn();
    if (!this.#commands.length && !this.#stale) return;
    const request = { view: this.id, number: ++this.#sent, width: this.#width, frames };
    const commands = this.#commands.splice(0);
    this.model.send({ ...request, ...this.view.wishes, commands, stale: this.#stale });
    this.#stale = false;
    if (this.#sent === this.#answered + 1) this.#awaitAnswer();
    if (this.working) this.#request();
  }

  #requestIn(milliseconds) {
    this.#nextRequest = setTimeout(() => this.#request(), milliseconds);
  }

  /** Queues whatever moves time on, if it is due, and returns how many frames to ask for. */
  #moveOn() {
    if (this.#held) return 1;
    if (this.working) {
      this.#commands.push(["continue"]);
      return 1;
    }
    if (!this.playing) return 1;
    const [now, { rate }] = [performance.now(), this.view];
    let frames = 1;
    if (now >= this.#nextStep) {
      if (this.#quick) frames = Math.ceil(rate / MOST_REQUESTS_A_SECOND);
      this.#nextStep = Math.max(this.#nextStep + (1000 * frames) / rate, now);
      this.#commands.push(["step"]);
    }
    this.#requestIn(this.#nextStep - now + 1);
    return frames;
  }

  #awaitAnswer() {
    clearTimeout(this.#patience);
    this.waiting = false;
    if (this.#sent === this.#answered || this.closed) return;
    this.#patience = setTimeout(() => {
      this.waiting = true;
      this.view.update();
    }, PATIENCE_MS);
  }

  async #show(reply, decoding) {
    try {
      const picture = await decoding;
      // Frames that came together are spread out, a little faster than more are asked for.
      const early = this.#lastPaint + 900 / this.view.rate - performance.now();
      if (this.playing && reply.batched && early > 0) {
        await new Promise((resume) => setTimeout(resume, early));
      }
      this.#lastPaint = performance.now();
      this.view.show(reply, picture);
      picture?.close();
    } finally {
      if (!reply.more) this.#answered = Math.max(this.#answered, reply.number);
      this.#awaitAnswer();
      this.#quick = reply.quick;
      this.working = Boolean(reply.progress) && reply.number >= this.#lastPause && !this.closed;
      if (reply.stopped) this.playing = false;
      this.view.update();
      this.#request();
    }
  }
}
