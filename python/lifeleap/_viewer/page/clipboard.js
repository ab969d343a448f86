// The system's clipboard. A browser may refuse it, as it does on a page without https.

// Jupyter's server drops the connection at a message of 10 MB.
const LONGEST_PASTE = 8e6;

export async function copyText(view, text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    view.sheet.open([["RLE", text]]);
    view.tell("The browser did not allow the copy. Press Ctrl+C to copy this text.");
  }
}

export async function pasteFromClipboard(view) {
  try {
    pasteText(view, await navigator.clipboard.readText());
  } catch {
    view.tell("The browser did not allow the button to paste. Press Ctrl+V.");
  }
}

/** Takes what is pasted while the viewer has the focus, which needs no permission. */
export function listenToPaste(view) {
  const onPaste = (event) => {
    if (!view.hasFocus || view.isTyping) return;
    event.preventDefault();
    event.stopPropagation();
    if (!view.link.closed) pasteText(view, event.clipboardData.getData("text/plain"));
  };
  window.addEventListener("paste", onPaste, { capture: true, signal: view.removed });
}

function pasteText(view, text) {
  if (new Blob([JSON.stringify(text)]).size > LONGEST_PASTE) {
    return view.tell("That is too long to paste. Save it in a file, and read it with ll.load.");
  }
  view.pause("paste", text, view.pointer.position);
}
