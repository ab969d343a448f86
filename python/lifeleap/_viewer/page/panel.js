// Keeping the bars, the status line and the note in step with the kernel.

import { ICONS } from "./icons.js";
import { element } from "./layout.js";

const TOOLS = ["move", "draw", "select"];
const GONE = "The kernel is gone. Run this cell to bring the viewer back.";

/** Shows what came with a frame. */
export function describeFrame(view, frame) {
  view.root.dataset.theme = frame.theme;
  view.find(".lifeleap-place").textContent = frame.place;
  view.control("follow").setAttribute("aria-pressed", frame.following);
  fillIn(view.control("stride"), frame.step);
  describePen(view, frame.pen);
  const selected = Boolean(frame.selection);
  const shaped = selected || Boolean(frame.floating);
  const possible = {
    ...{ copy: selected, cut: selected, clear: selected, undo: frame.undo, redo: frame.redo },
    ...{ anticlockwise: shaped, clockwise: shaped, mirrorX: shaped, mirrorY: shaped },
  };
  // A button that is really disabled would drop the focus, and with it the keys.
  for (const name in possible) view.control(name).setAttribute("aria-disabled", !possible[name]);
  const facts = frame.facts.map(([label, value]) => {
    const fact = element("span", {}, element("i", {}, label), " ", value);
    fact.dataset.fact = label;
    return fact;
  });
  view.find(".lifeleap-facts").replaceChildren(...facts);
}

function describePen(view, { state, states, colour, name }) {
  const input = view.control("pen");
  input.hidden = states === 2;
  fillIn(input, state);
  view.find(".lifeleap-swatch").style.background = colour;
  view.find(".lifeleap-pen-name").textContent = name;
}

/** Sets a field, unless the user is typing another value into it. */
function fillIn(input, value) {
  if (input.matches(":focus") && input.value !== input.defaultValue) return;
  input.value = input.defaultValue = value;
}

/** Shows what the page itself knows: whether it is playing, the tool, and the note. */
export function describeView(view) {
  const { link, root } = view;
  const running = link.playing || link.working;
  view.control("play").setAttribute("aria-pressed", running);
  view.find("[name=play] path").setAttribute("d", running ? ICONS.pause : ICONS.play);
  for (const tool of TOOLS) view.control(tool).setAttribute("aria-pressed", tool === view.tool);
  root.dataset.tool = view.tool;
  for (const controls of root.querySelectorAll("fieldset")) controls.disabled = link.closed;

  view.find(".lifeleap-note span").textContent = noteText(view);
  const bar = view.find("progress");
  bar.hidden = !link.working;
  // Without a value, the bar only shows that work goes on.
  if (view.progress?.share) bar.value = view.progress.share;
  else bar.removeAttribute("value");
}

function noteText({ link, message, progress, frame }) {
  if (link.closed) return GONE;
  if (link.waiting) return "Waiting for the kernel…";
  if (link.working) return `${progress.text} Space stops it.`;
  if (frame?.floating) return `${message} Click to place it; Escape cancels.`.trim();
  return message || (frame?.lost ? "No cells in view. Press F to fit." : "");
}
