// What the viewer asks of the page round it: the theme, and the life of the kernel.

const KERNEL_ENDS = new Set(["restarting", "autorestarting", "starting", "dead"]);

export function pageTheme() {
  const { dataset, classList } = document.body;
  if (dataset.jpThemeLight) return dataset.jpThemeLight === "true" ? "light" : "dark";
  if (classList.contains("vscode-light")) return "light";
  if (classList.contains("vscode-dark")) return "dark";
  return matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
}

export function watchTheme(changed, until) {
  const observer = new MutationObserver(changed);
  const attributeFilter = ["data-jp-theme-light", "data-vscode-theme-kind"];
  observer.observe(document.body, { attributeFilter });
  until.addEventListener("abort", () => observer.disconnect());
}

/** Listens to one of JupyterLab's signals, which other pages lack. */
export function listenToSignal(signal, listener, until) {
  const slot = (_, value) => listener(value);
  signal?.connect?.(slot);
  until.addEventListener("abort", () => signal?.disconnect?.(slot));
}

/** Tells when the widget's kernel has ended or is interrupted, and when a connection is mended. */
export function watchKernel(model, { gone, reconnected, interrupted }, until) {
  for (const event of ["comm_live_update", "comm:close"]) {
    model.on(event, gone);
    until.addEventListener("abort", () => model.off(event, gone));
  }
  // Widgets hear of a restart, but not of a crash or a shutdown.
  const kernel = model.widget_manager?.kernel;
  listenToSignal(kernel?.statusChanged, (status) => KERNEL_ENDS.has(status) && gone(), until);
  listenToSignal(kernel?.disposed, gone, until);
  const onConnection = (status) => status === "connected" && reconnected();
  listenToSignal(kernel?.connectionStatusChanged, onConnection, until);
  // An interrupt reaches only a kernel's main thread, and only while that is busy. Jupyter has no
  // signal for it, but the page can see the request go by.
  const isInterrupt = ({ name }) => name.includes(`/api/kernels/${kernel?.id}/interrupt`);
  const requests = new PerformanceObserver((list) => {
    if (list.getEntries().some(isInterrupt)) interrupted();
  });
  requests.observe({ type: "resource" });
  until.addEventListener("abort", () => requests.disconnect());
}
