// Everything that a button or a key can ask for. `send` is a command for the kernel; an action
// without one is carried out by the view. Actions that `pause` stop play first.

const KEY_PAN = 60;

export const ACTIONS = {
  play: { title: "Play or pause", keys: ["Space"] },
  back: { title: "Step back", keys: ["B"], send: ["back"], pause: true },
  step: { title: "Step", keys: ["N"], send: ["step"], pause: true },
  reset: { title: "Reset", keys: ["R"], send: ["reset"], pause: true },
  slower: { title: "Halve the step", keys: ["["], send: ["slower"] },
  faster: { title: "Double the step", keys: ["]"], send: ["faster"] },
  go: { title: "Go to a generation", keys: ["G"] },
  exact: { title: "Exact numbers", keys: ["E"] },

  left: { keys: ["ArrowLeft"], send: ["pan", -KEY_PAN, 0] },
  right: { keys: ["ArrowRight"], send: ["pan", KEY_PAN, 0] },
  up: { keys: ["ArrowUp"], send: ["pan", 0, -KEY_PAN] },
  down: { keys: ["ArrowDown"], send: ["pan", 0, KEY_PAN] },
  out: { title: "Zoom out", keys: ["-"], send: ["zoom", -1] },
  in: { title: "Zoom in", keys: ["+", "="], send: ["zoom", 1] },
  fit: { title: "Fit", keys: ["F"], send: ["fit"] },
  follow: { title: "Keep it fitted", keys: ["A"], send: ["follow"] },
  activity: { title: "Jump to where cells change", keys: ["J"], send: ["activity"], pause: true },
  theme: { title: "Light or dark", keys: ["T"] },

  move: { title: "Move: a drag pans, a click toggles", keys: ["M"] },
  draw: { title: "Draw", keys: ["D"] },
  select: { title: "Select", keys: ["S"] },
  pen: { keys: [..."0123456789"] },
  all: { keys: ["Ctrl+A"], send: ["select all"] },
  copy: { title: "Copy as RLE", keys: ["Ctrl+C"], send: ["copy"] },
  cut: { title: "Cut as RLE", keys: ["Ctrl+X"], send: ["cut"], pause: true },
  paste: { title: "Paste", keys: ["Ctrl+V"] },
  place: { keys: ["Enter"], send: ["place"], pause: true },
  cancel: { keys: ["Escape"] },
  anticlockwise: { title: "Turn anticlockwise", keys: ["<"], send: ["turn", -1], pause: true },
  clockwise: { title: "Turn clockwise", keys: [">"], send: ["turn", 1], pause: true },
  mirrorX: { title: "Mirror left to right", keys: ["X"], send: ["mirror", "x"], pause: true },
  mirrorY: { title: "Mirror top to bottom", keys: ["Y"], send: ["mirror", "y"], pause: true },
  clear: { title: "Clear", keys: ["Delete", "Backspace"], send: ["clear"], pause: true },
  undo: { title: "Undo", keys: ["Ctrl+Z"], send: ["undo"], pause: true },
  redo: { title: "Redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], send: ["redo"], pause: true },
};
