// The keyboard. The viewer keeps its own keys, and leaves all others to the notebook.

import { ACTIONS } from "./actions.js";

const ACTION_OF_KEY = new Map(
  Object.entries(ACTIONS).flatMap(([name, { keys }]) => keys.map((key) => [key, name])),
);

/** A key as `ACTIONS` spells it. A Mac's Command counts as Ctrl. */
function spell(event) {
  const key = event.key === " " ? "Space" : event.key.replace(/^.$/, (c) => c.toUpperCase());
  // Keyboards differ in what a sign such as ] takes: Shift, Option, or AltGr, which is Ctrl and Alt.
  const isSign = /^[^A-Z]$/.test(key);
  const ctrl = event.metaKey || (event.ctrlKey && !(isSign && event.altKey));
  const others = isSign ? [] : [event.altKey && "Alt", event.shiftKey && "Shift"];
  return [ctrl && "Ctrl", ...others, key].filter(Boolean).join("+");
}

/** In a field, keys are the field's, but for the likes of Ctrl+S and Shift+Enter. */
function keyInField(view, key, event) {
  if (/^Ctrl\+(?!(Shift\+)?([ACVXYZ]$|Arrow))|\+Enter$/.test(key)) return;
  event.stopPropagation();
  if (key === "Enter") view.submit(event.composedPath()[0]);
  if (key === "Escape") view.sheet.close();
}

function keyOnPicture(view, key, event) {
  const name = ACTION_OF_KEY.get(key);
  if (view.root.querySelector("button:focus") && (key === "Space" || key === "Enter")) {
    return event.stopPropagation();
  }
  if (!name || !view.wantsKeyFor(name)) return;
  event.stopPropagation();
  // The browser answers this key with a paste event, which brings the text.
  if (name === "paste") return;
  event.preventDefault();
  view.act(name, key);
}

export function listenToKeys(view) {
  const onKey = (event) => {
    if (view.hasFocus) (view.isTyping ? keyInField : keyOnPicture)(view, spell(event), event);
  };
  // Jupyter listens on the document, so only the window hears a key sooner.
  window.addEventListener("keydown", onKey, { capture: true, signal: view.signal });
}
