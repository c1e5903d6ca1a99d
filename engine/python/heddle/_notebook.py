"""Shows an engine in Jupyter, and keeps a live one drawing between cells."""
from __future__ import annotations

import asyncio
import base64
import html
import os
import pathlib
import sys
import tempfile
import threading
import time
import urllib.parse
import weakref

from . import _heddle


def is_running() -> bool:
    """Whether this is a Jupyter kernel's main thread, whose event loop runs between cells."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel") and threading.current_thread() is threading.main_thread()


def draw_between_cells(engine: _heddle.Engine) -> None:
    loop, reference = asyncio.get_event_loop(), weakref.ref(engine)

    def draw() -> None:
        alive, start = reference(), time.monotonic()
        if alive is None or alive.closed:
            return
        try:
            if alive.watched and not alive.draw():
                return alive.close()
        except Exception:
            loop.call_later(5, draw)
            raise
        # Half of the time is left for the notebook's own requests.
        taken = time.monotonic() - start
        loop.call_later(max(1 / 60 - taken, taken) if alive.watched else 0.1, draw)

    loop.call_soon(draw)


def describe(engine: _heddle.Engine) -> dict[str, str]:
    """The live page if it is served, and otherwise a picture."""
    if engine.url is None:
        with tempfile.TemporaryDirectory() as folder:
            picture = pathlib.Path(folder, "picture.png")
            engine.save_png(picture)
            return {"image/png": base64.b64encode(picture.read_bytes()).decode()}
    address, prefix = urllib.parse.urlsplit(engine.url), os.environ.get("JUPYTERHUB_SERVICE_PREFIX")
    url = f"{prefix}proxy/{address.port}/?{address.query}" if prefix else engine.url
    return {"text/html": f'<iframe src="{html.escape(url)}" style="width: 100%; height: 600px; border: 0" allow="fullscreen; gamepad"></iframe>'}
