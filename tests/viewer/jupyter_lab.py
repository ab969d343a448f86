"""Starts Jupyter on loopback, and drives a viewer in JupyterLab or Notebook 7 in Chromium."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from urllib.parse import urlsplit

import nbformat

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 180  # Seconds. Only a failure waits this long.

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def _address(folder):
    """The server's address, once it has written all of the file that tells it."""
    for details in (folder / ".JUPYTER_RUNTIME_DIR").glob("jpserver-*.json"):
        with contextlib.suppress(json.JSONDecodeError):
            return json.loads(details.read_text())["url"]
    return None


@contextlib.contextmanager
def _server(folder):
    """Yields the server's address and token. Its settings and state all stay in `folder`."""
    token = secrets.token_hex(16)
    places = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    environment = os.environ | {name: str(folder / f".{name}") for name in places}
    settings = folder / ".JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--JupyterNotebookApp.expose_app_in_browser=True",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    log = folder / ".server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command,
            cwd=folder,
            env=environment | {"JUPYTER_TOKEN": token},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while not (url := _address(folder)):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield url, token
    finally:
        server.terminate()
        try:
            server.wait(30)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


@contextlib.contextmanager
def start_jupyter(folder):
    """Yields a `Jupyter`: one server and one browser, for any number of notebooks."""
    from playwright.sync_api import sync_playwright

    with _server(folder) as (url, token), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield Jupyter(folder, url, token, browser)
        browser.close()


class Jupyter:
    def __init__(self, folder, url, token, browser):
        self.folder, self.url, self.token, self.browser = folder, url, token, browser

    @contextlib.contextmanager
    def new_notebook(self, app="lab"):
        """Yields a `Notebook` with one empty cell and a running kernel, in "lab" or "notebook"."""
        blank = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("")])
        blank.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        path = self.folder / f"{app}.ipynb"
        nbformat.write(blank, path)
        context = self.browser.new_context(
            viewport={"width": 1280, "height": 900},
            permissions=["clipboard-read", "clipboard-write"],
        )
        context.set_default_timeout(1000 * PATIENCE)
        route = {"lab": "lab/tree", "notebook": "notebooks"}[app]
        address = f"{self.url}{route}/{path.name}?token={self.token}"
        with contextlib.closing(context):
            notebook = Notebook(context.new_page(), path, address)
            notebook.open()
            yield notebook


_PANEL = "window.jupyterapp?.shell.currentWidget"
_KERNEL = f"{_PANEL}?.sessionContext?.session?.kernel"


class Notebook:
    def __init__(self, page, path, address):
        self.page, self.path, self._address = page, path, address
        self.viewer = page.locator(".lifeleap-viewer")
        self.canvas = self.viewer.locator("canvas")
        self.still = page.locator(".lifeleap-still")
        self.outputs = page.locator(".jp-Cell-outputArea")
        self.hosts = set()
        self.errors = []
        page.on("request", lambda request: self.hosts.add(urlsplit(request.url).hostname))
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        page.on("dialog", lambda dialog: dialog.accept())

    def open(self):
        """Loads the page afresh, and with it the notebook's file."""
        self.page.goto(self._address)
        self._await_kernel()

    def open_with_widgets(self):
        """The same, until the viewer is back. Under load, Jupyter may fail to restore widgets."""
        for _ in range(3):
            self.open()
            deadline = time.monotonic() + PATIENCE / 6
            while time.monotonic() < deadline:
                if self.viewer.count():
                    return
                self.page.wait_for_timeout(100)
        raise AssertionError(self.outputs.text_content())

    def _await_kernel(self):
        self.page.wait_for_function(f"{_KERNEL}?.connectionStatus === 'connected'")
        self.run("import lifeleap as ll; glider = ll.named('glider')")

    def restart_kernel(self):
        self.page.evaluate(f"{_PANEL}.sessionContext.restartKernel()")
        self._await_kernel()

    def crash_kernel(self):
        """Ends the kernel's process, and waits for the server to start another."""
        self.page.evaluate(f"""() => new Promise((restarting) => {{
            const kernel = {_KERNEL};
            kernel.statusChanged.connect((_, status) => /restarting/.test(status) && restarting());
            kernel.requestExecute({{ code: "import os; os._exit(1)" }}).done.catch(() => {{}});
        }})""")
        self.page.locator(".jp-Dialog .jp-mod-accept").click()
        self.page.wait_for_function(f"{_KERNEL}.status === 'idle'")
        self._await_kernel()

    def interrupt_kernel(self):
        self.page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel')")

    def reconnect(self):
        self.page.evaluate(f"{_KERNEL}.reconnect()")

    def shut_down_kernel(self):
        self.page.evaluate(f"{_PANEL}.sessionContext.shutdown()")

    def save(self):
        """Presses Ctrl+S, and returns the notebook that it wrote."""
        self.page.evaluate(f"""() => {{
            window.saved = false;
            const {{ context }} = {_PANEL};
            context.saveState.connect((_, state) => {{ saved ||= state === "completed"; }});
        }}""")
        self.page.keyboard.press("Control+s")
        self.page.wait_for_function("saved")
        return nbformat.read(self.path, 4)

    def run(self, code):
        """Runs code in the kernel, and returns what it printed."""
        script = f"""async (code) => {{
            let printed = "";
            const run = {_KERNEL}.requestExecute({{ code }});
            run.onIOPub = ({{ content }}) => {{ printed += content.text ?? ""; }};
            return [(await run.done).content, printed];
        }}"""
        reply, printed = self.page.evaluate(script, code)
        assert reply["status"] == "ok", reply
        return printed.strip()

    def run_cell(self, code):
        script = """async (code) => {
            const { content } = jupyterapp.shell.currentWidget;
            content.activeCellIndex = 0;
            content.activeCell.model.sharedModel.setSource(code);
            await jupyterapp.commands.execute("notebook:run-cell");
        }"""
        self.page.evaluate(script, code)

    def show(self, expression):
        """Shows a viewer, under the name `viewer`, and waits for its first frame."""
        self.run_cell(f"viewer = {expression}\nviewer")
        self.viewer.locator("[data-fact=generation]").wait_for()
        self.canvas.focus()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def drag(self, start, end):
        """Drags between two places, each given in pixels from the centre."""
        x, y = self.centre()
        self.page.mouse.move(x + start[0], y + start[1])
        self.page.mouse.down()
        self.page.mouse.move(x + end[0], y + end[1], steps=3)
        self.page.mouse.up()

    def until_true(self, expression):
        self.until(lambda: self.run(f"print({expression})") == "True")

    def press(self, name):
        self.viewer.locator(f"[name={name}]").click()

    def go_to(self, text):
        self.viewer.locator("[name=go]").fill(text)
        self.viewer.locator("[name=go]").press("Enter")

    def generation(self):
        return int(self.fact("generation").replace(",", ""))

    def fact(self, label):
        return self.viewer.locator(f"[data-fact={label}]").inner_text().removeprefix(f"{label} ")

    def note(self):
        return self.viewer.locator(".lifeleap-note span").text_content()

    def picture(self):
        return self.canvas.evaluate("canvas => canvas.toDataURL()")

    def centre(self):
        box = self.canvas.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def set_theme(self, name):
        script = "theme => jupyterapp.commands.execute('apputils:change-theme', { theme })"
        self.page.evaluate(script, f"JupyterLab {name}")

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, (self.outputs.all_inner_texts(), self.errors)
            self.page.wait_for_timeout(30)
