"""JupyterLab as `attention-course start` opens it, in a real Chromium."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

# Generous, since it is only ever reached by a failure.
PATIENCE_MS = 600_000
NOTEBOOK = "window.jupyterapp.shell.currentWidget"


class Lab:
    def __init__(self, page):
        self.page = page
        self.panel = page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")

    def do(self, command, **arguments):
        script = "async ([id, args]) => { await window.jupyterapp.commands.execute(id, args) }"
        self.page.evaluate(script, [command, arguments])

    def wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.status === 'idle'", polling=200)

    def settle(self):
        """Wait until the kernel has dealt with everything that the page has sent it."""
        kernel = f"{NOTEBOOK}.sessionContext.session.kernel"
        self.page.evaluate(f"async () => {{ await {kernel}.requestExecute({{code: ''}}).done }}")

    def open(self, path):
        """Show this notebook alone. Only one kernel lives at a time, to spare the memory."""
        current = self.page.evaluate(f"{NOTEBOOK}.context.path")
        if current != path:
            self.page.evaluate(f"{NOTEBOOK}.sessionContext.shutdown()")
            self.page.evaluate(f"{NOTEBOOK}.dispose()")
            self.do("docmanager:open", path=path)
            self.page.wait_for_function(f"{NOTEBOOK}?.context?.path === {json.dumps(path)}")
        self.wait_for_kernel()

    def cell(self, id):
        index = self.page.evaluate(
            f"id => {NOTEBOOK}.content.widgets.findIndex(cell => cell.model.id === id)", id
        )
        assert index >= 0, f"The notebook has no cell {id}."
        return self.panel.locator(".jp-Cell").nth(index)

    def run(self, cell, code=None):
        """Click into a cell, type over it if there is code, and press Ctrl-Enter."""
        prompt = cell.locator(".jp-InputPrompt")
        before = prompt.inner_text()
        cell.locator(".cm-content").click(position={"x": 5, "y": 5})
        if code is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(code)
        self.page.keyboard.press("ControlOrMeta+Enter")
        expect(prompt).not_to_have_text(before)
        expect(prompt).not_to_contain_text("*")
        return cell.locator(".jp-OutputArea")

    def errors(self):
        """Tracebacks, warnings, and widgets that failed."""
        kinds = ("application/vnd.jupyter.stderr", "application/vnd.jupyter.error")
        selectors = [f'[data-mime-type="{kind}"]' for kind in kinds]
        selectors += [".course-explorer-error", ".jupyter-widgets-error-widget"]
        return self.panel.locator(", ".join(selectors)).all_inner_texts()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _environment(home, token):
    settings = home / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True, exist_ok=True)
    # Otherwise cells out of sight are not in the page.
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    # The tests save when they mean to. An autosave could race with closing a notebook.
    manager = settings.with_name("docmanager-extension")
    manager.mkdir(exist_ok=True)
    (manager / "plugin.jupyterlab-settings").write_text('{"autosave": false}')
    config = {"LabApp": {"expose_app_in_browser": True}, "ServerApp": {"port_retries": 0}}
    (home / "jupyter_lab_config.json").write_text(json.dumps(config))
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    return {
        **os.environ,
        **dict.fromkeys(folders, str(home)),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTER_TOKEN": token,
        # As if the environment had not been activated.
        "PATH": os.defpath,
    }


@contextlib.contextmanager
def jupyterlab(work, home, scale=1, **variables):
    """Run `start` on the folder `work`, and open the page that it serves."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("There is no chromium on PATH.")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    token, log = secrets.token_hex(), home / "server.log"
    environment = _environment(home, token) | variables
    start = [sys.executable, "-m", "autograder", "start", work, "--no-browser", f"--port={port}"]
    with log.open("w") as file:
        server = psutil.Popen(
            start, env=environment, cwd=home, stdin=subprocess.DEVNULL, stdout=file, stderr=file
        )
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not _listening(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
            size = {"width": 1280, "height": 900}
            page = browser.new_page(viewport=size, device_scale_factor=scale)
            page.set_default_timeout(PATIENCE_MS)
            expect.set_options(timeout=PATIENCE_MS / 5)
            # Lessons must need no network.
            page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
            page.goto(f"http://127.0.0.1:{port}/?token={token}")
            lab = Lab(page)
            lab.server = server
            lab.wait_for_kernel()
            yield lab
            browser.close()
    finally:
        family = server.children(recursive=True) if server.poll() is None else []
        server.terminate()
        for process in psutil.wait_procs([server, *family], timeout=20)[1]:
            process.kill()
