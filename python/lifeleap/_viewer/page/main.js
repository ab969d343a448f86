// The viewer's page side. It turns input into commands about pixels, and paints the frames that
// the kernel sends back.

import { View } from "./view.js";

function render({ model, el }) {
  const presence = new AbortController();
  const view = new View(model, el.appendChild(document.createElement("div")), presence.signal);
  const receive = (reply, buffers) => view.link.receive(reply, buffers);
  model.on("msg:custom", receive);
  const resizes = new ResizeObserver(() => view.link.refresh());
  resizes.observe(view.root);
  return () => {
    presence.abort();
    model.off("msg:custom", receive);
    resizes.disconnect();
  };
}

export default { render };
