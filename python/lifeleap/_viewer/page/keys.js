// The keyboard. While the viewer has the focus, live or dead, it keeps nearly every key from the
// notebook, where a single letter cuts the cell or changes its type.

import { ACTIONS } from "./actions.js";

const ACTION_OF_KEY = new Map(
  Object.entries(ACTIONS).flatMap(([name, { keys }]) => keys.map((key) => [key, name])),
);

/** Saving, running the cell, and the command palette. */
const NOTEBOOKS_KEYS = new Set([
  ...["Ctrl+S", "Ctrl+Shift+S", "Ctrl+Shift+C"],
  ...["Shift+Enter", "Ctrl+Enter", "Alt+Enter"],
]);
const PEN_CHANGES = { ArrowUp: "+1", ArrowDown: "-1" };

/** A key as `ACTIONS` spells it. A Mac's Command counts as Ctrl. */
function spell(event) {
  let key = event.key === " " ? "Space" : event.key.replace(/^.$/, (c) => c.toUpperCase());
  // A letter of another alphabet stands for the Latin one on the same key.
  if (/^(?![A-Z])\p{L}$/u.test(key)) key = /^Key(.)$/.exec(event.code)?.[1] ?? key;
  // Keyboards differ in what a sign such as ] takes: Shift, Option, or AltGr, which is Ctrl and Alt.
  const isSign = /^[^A-Z]$/.test(key);
  const ctrl = event.metaKey || (event.ctrlKey && !(isSign && event.altKey));
  const others = isSign ? [] : [event.altKey && "Alt", event.shiftKey && "Shift"];
  return [ctrl && "Ctrl", ...others, key].filter(Boolean).join("+");
}

function keyInField(view, key, field) {
  if (key === "Enter") view.submit(field);
  if (key === "Escape") view.sheet.close();
  if (field.name === "pen" && key in PEN_CHANGES) view.command("pen", PEN_CHANGES[key]);
}

function keyOnPicture(view, key, event) {
  const name = ACTION_OF_KEY.get(key);
  const pressesButton = view.find("button:focus") && (key === "Space" || key === "Enter");
  const movesSlider = view.find("[name=time]:focus") && key.startsWith("Arrow");
  // The browser answers Ctrl+V with a paste event, which brings the text.
  if (!name || pressesButton || movesSlider || name === "paste") return;
  event.preventDefault();
  if (!view.link.closed) view.act(name, key);
}

export function listenToKeys(view) {
  const onKey = (event) => {
    if (!view.hasFocus) return;
    const key = spell(event);
    if (NOTEBOOKS_KEYS.has(key)) return;
    event.stopPropagation();
    if (view.isTyping) keyInField(view, key, view.find(":focus"));
    else keyOnPicture(view, key, event);
  };
  // Jupyter listens on the document, so only the window hears a key sooner.
  window.addEventListener("keydown", onKey, { capture: true, signal: view.removed });
}

/** Makes any click in the viewer give it the keys: to the field clicked, or else the picture. */
export function focusOnClick(view) {
  view.root.addEventListener("mousedown", (event) => {
    // The notebook would take the focus, and with Shift it would select cells.
    event.stopPropagation();
    if (event.target.closest("input, select, textarea")) return;
    event.preventDefault();
    view.focus();
  });
}
