// The viewer's markup. Only what is here is ever set as markup; all from the kernel is set as text.

import { ACTIONS } from "./actions.js";
import { ICONS } from "./icons.js";

const RATES = [2, 5, 15, 30, 60];

export function iconButton(name, title) {
  return `<button type="button" name="${name}" title="${title}" aria-label="${title}">
    <svg viewBox="0 0 16 16" aria-hidden="true"><path d="${ICONS[name]}"/></svg></button>`;
}

function buttons(...names) {
  const titled = (name) => iconButton(name, `${ACTIONS[name].title} (${ACTIONS[name].keys[0]})`);
  return names.map(titled).join("");
}

export const LAYOUT = `
  <fieldset class="lifeleap-controls">
    <div class="lifeleap-bar">
      <span>${buttons("play", "back", "step", "reset")}</span>
      <span>${buttons("slower")}
        <label title="Generations a frame, such as 12 or 2^20"><i>step</i>
          <input name="stride" autocomplete="off" spellcheck="false"></label>
        ${buttons("faster")}</span>
      <select name="rate" title="Most frames a second" aria-label="Most frames a second">
        ${RATES.map((rate) => `<option value="${rate}" selected>${rate} fps</option>`).join("")}
      </select>
      <input name="go" placeholder="Go to generation" aria-label="Go to generation"
        title="Such as 5000, +100, 2^64 or 12*10^30 (G)" autocomplete="off" spellcheck="false">
      <span class="lifeleap-right">
        ${buttons("out", "in", "fit", "follow", "activity", "theme")}</span>
    </div>
    <div class="lifeleap-bar">
      <span>${buttons("move", "draw", "select")}</span>
      <label title="The state that the pen draws"><i>pen</i> <span class="lifeleap-swatch"></span>
        <input name="pen" inputmode="numeric" autocomplete="off">
        <i class="lifeleap-pen-name"></i></label>
      <span class="lifeleap-right">${buttons("copy", "cut", "paste")}</span>
      <span>${buttons("anticlockwise", "clockwise", "mirrorX", "mirrorY", "clear")}</span>
      <span>${buttons("undo", "redo")}</span>
    </div>
  </fieldset>
  <div class="lifeleap-stage">
    <canvas tabindex="0" role="img" aria-label="The pattern"></canvas>
    <div class="lifeleap-note" role="status"><span></span><progress hidden></progress></div>
    <div class="lifeleap-sheet" role="dialog" aria-label="Text to copy" hidden>
      ${iconButton("close", "Close (Escape)")}<div></div>
    </div>
  </div>
  <fieldset class="lifeleap-time">
    <i></i><input type="range" name="time" min="0" max="0" aria-label="Generation"
      title="Go to a generation that has been run"><i></i>
  </fieldset>
  <fieldset class="lifeleap-status">
    <span class="lifeleap-facts"></span><i class="lifeleap-place"></i>${buttons("exact")}
  </fieldset>`;

/** A new element with these properties and children. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
