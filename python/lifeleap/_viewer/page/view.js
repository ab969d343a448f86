// One viewer on the page: its state, and what its actions do.

import { ACTIONS } from "./actions.js";
import { paint } from "./canvas.js";
import { copyText, listenToPaste, pasteFromClipboard } from "./clipboard.js";
import { pageTheme, watchKernel, watchTheme } from "./jupyter.js";
import { focusOnClick, listenToKeys } from "./keys.js";
import { LAYOUT } from "./layout.js";
import { Link } from "./link.js";
import { describeFrame, describeView } from "./panel.js";
import { Pointer } from "./pointer.js";
import { Sheet } from "./sheet.js";
import { Slider } from "./slider.js";
import { Still } from "./still.js";

/** After so long at rest, what frames have left out to be quick is asked for. */
const REST_MS = 300;

export class View {
  tool = "move";
  /** What came with the picture that is on screen. */
  frame = null;
  progress = null;
  /** A complaint or a piece of news, shown until the next command. */
  message = "";
  #theme = null;
  #rest;
  #isMeasured = false;
  #live = new AbortController();

  /** `removed` is a signal that aborts when the view leaves the page. */
  constructor(model, root, removed) {
    Object.assign(this, { root, removed });
    Object.assign(root, { className: "lifeleap-viewer", innerHTML: LAYOUT });
    root.dataset.theme = pageTheme();
    this.canvas = this.find("canvas");
    this.link = new Link(model, this);
    this.pointer = new Pointer(this);
    this.sheet = new Sheet(this);
    this.slider = new Slider(this);
    this.still = new Still(model, this);
    this.#listenToControls();
    focusOnClick(this);
    listenToKeys(this);
    listenToPaste(this);
    watchTheme(() => this.link.refresh(), this.signal);
    const kernelEvents = {
      gone: () => this.#end(),
      reconnected: () => this.link.reconnect(),
      interrupted: () => this.#interrupt(),
    };
    watchKernel(model, kernelEvents, this.signal);
    removed.addEventListener("abort", () => this.#end());
  }

  /** Aborts when the view stops taking input: it is removed, or its kernel is gone. */
  get signal() {
    return this.#live.signal;
  }

  get width() {
    return this.find(".lifeleap-stage").clientWidth;
  }

  get rate() {
    return Number(this.control("rate").value);
  }

  /** What every request says about the frames that it wants. */
  get wishes() {
    return { theme: this.#theme, pageTheme: pageTheme(), exact: this.sheet.followsNumbers };
  }

  get hasFocus() {
    return this.root.querySelector(":focus") !== null;
  }

  get isTyping() {
    return this.root.querySelector(":is(input:not([name=time]), select, textarea):focus") !== null;
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  control(name) {
    return this.find(`[name=${name}]`);
  }

  focus() {
    this.canvas.focus({ preventScroll: true });
  }

  tell(message) {
    this.message = message;
    this.update();
  }

  update() {
    describeView(this);
    this.slider.update();
    clearTimeout(this.#rest);
    if (this.frame?.partial && !this.link.playing && !this.link.isBusy && !this.#isMeasured) {
      this.#rest = setTimeout(() => this.#measure(), REST_MS);
    }
  }

  command(...command) {
    this.link.command(...command);
    this.tell("");
  }

  pause(...command) {
    this.link.pause(...command);
    this.tell("");
  }

  /** A command about the pixels now on screen, which newer frames may be about to replace. */
  edit(...command) {
    this.command("at frame", this.frame.number, command);
  }

  show(reply, picture) {
    if (picture) {
      if (!this.frame) this.still.hide();
      this.frame = reply.frame;
      this.#isMeasured = false;
      paint(this.canvas, picture, reply.frame);
      describeFrame(this, reply.frame);
      this.still.pictureChanged();
    }
    this.root.dataset.answered = "";
    this.progress = reply.progress;
    this.message = reply.message || this.message;
    if (reply.clipboard) copyText(this, reply.clipboard);
    if (reply.numbers) this.sheet.showNumbers(reply.numbers);
  }

  act(name, key) {
    const { send, pause } = ACTIONS[name];
    if (name === "place" && !this.frame?.floating) return;
    if (send) return pause ? this.pause(...send) : this.command(...send);
    switch (name) {
      case "play":
        if (this.link.playing || this.link.working) return this.pause();
        this.link.play();
        return this.tell("");
      case "go":
        return this.control("go").select();
      case "exact":
        return this.sheet.followNumbers();
      case "theme":
        this.#theme = this.root.dataset.theme === "dark" ? "light" : "dark";
        return this.link.refresh();
      case "pen":
        return this.command("pen", key);
      case "paste":
        return pasteFromClipboard(this);
      case "cancel":
        return this.sheet.isOpen ? this.sheet.close() : this.command("cancel");
      case "move":
      case "draw":
      case "select":
        this.tool = name;
        return this.update();
    }
  }

  /** Answers Enter in a field. The others take effect as they change or lose the focus. */
  submit(field) {
    if (field.name === "go" && field.value.trim()) this.pause("go", field.value);
    this.focus();
  }

  #listenToControls() {
    for (const button of this.root.querySelectorAll("fieldset button")) {
      button.addEventListener("click", () => this.act(button.name));
    }
    for (const field of [this.control("stride"), this.control("pen")]) {
      field.addEventListener("change", () => this.command(field.name, field.value));
    }
  }

  #measure() {
    this.#isMeasured = true;
    this.link.command("measure");
  }

  #interrupt() {
    if (!this.link.playing && !this.link.isBusy) return;
    this.pause();
    // The interrupt may have cost the kernel an answer.
    this.link.reconnect();
  }

  #end() {
    this.#live.abort();
    this.link.close();
    // The controls are about to be disabled, which would drop the focus.
    if (this.find("fieldset :focus")) this.focus();
    this.update();
  }
}
