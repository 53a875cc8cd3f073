"""nbgrader's Formgrader on a results folder, served to this machine alone."""

import os
import sys
from pathlib import Path

from autograder.core.errors import CourseError

START_PAGE = "/formgrader/gradebook"


def serve(out: Path, port: int | None, browser: bool) -> None:
    """Run until interrupted."""
    # nbgrader reads its settings from the current folder, and runs alembic from PATH.
    os.chdir(out)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"

    from jupyter_server.serverapp import ServerApp
    from nbgrader.server_extensions.formgrader import load_jupyter_server_extension

    app = ServerApp.instance()
    settings = {
        "ip": "127.0.0.1",
        "port": 8888 if port is None else port,
        "port_retries": 50 if port is None else 0,
        "root_dir": os.getcwd(),
        "default_url": START_PAGE,
        "open_browser": browser,
        "allow_root": True,
        "answer_yes": True,
        "log_level": "ERROR",
    }
    # No other extension is loaded, so no page here can run a student's notebook.
    try:
        app.initialize([f"--ServerApp.{k}={v}" for k, v in settings.items()], find_extensions=False)
    except SystemExit:
        raise CourseError(f"Formgrader can't start on port {port}. Try another --port.") from None
    load_jupyter_server_extension(app)
    token = f"?token={app.identity_provider.token}" if app.identity_provider.token else ""
    print(f"Formgrader is at http://127.0.0.1:{app.port}{START_PAGE}{token}", flush=True)
    print("Marks are saved as you make them. Press Ctrl-C when you are done.", flush=True)
    app.start()
