"""See an array, and try a CUDA kernel on it, where it already lives.

    view = heddle.Engine()
    view.points(x, values=v)    # NumPy, PyTorch, CuPy, JAX or Numba
    while view.step():
        x += v[:, None] * 0.01
"""
from __future__ import annotations

import os
import sys
import time
from typing import Any

# PyTorch and CuPy bring NVRTC in wheels, beside themselves.
os.environ.setdefault("HEDDLE_SITE_PACKAGES", os.pathsep.join(path for path in sys.path if os.path.isdir(os.path.join(path, "nvidia"))))

from . import _heddle, _notebook  # noqa: E402
from ._heddle import Camera, Drawing, Error, Kernel, KernelError, Launcher, Model, Recording, Scene, Slider, Timed, __version__  # noqa: E402

__all__ = ["Camera", "Drawing", "Engine", "Error", "Kernel", "KernelError", "Launcher", "Model", "Recording", "Report", "Scene", "Slider", "Timed",
           "__version__"]


class Report(str):
    """The text of `Kernel.check` or `Kernel.explain`. It is true if that found nothing to mend."""

    passed: bool

    def __new__(cls, text: str, passed: bool = True) -> Report:
        report = super().__new__(cls, text)
        report.passed = passed
        return report

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return str(self)


class Engine(_heddle.Engine):
    """Shows arrays, and runs kernels. Use it on the thread that made it.

    size, title     Of the window or the picture.
    window          By default there is one if there is a display, except in a notebook.
    serve           True or a port shows it in a browser. `allowed_hosts` names the proxies that it is opened through.
    overlay         By default the panels are shown in a window or a browser.
    backend, device "auto", "cuda" or "cpu", and the number of the CUDA device.
    build, deadline "checked" guards kernels, and stops a launch after `deadline` seconds. "fast" does not.
    fixed_dt        The seconds that each frame of a scene file simulates. With 0 they follow the clock.
    """

    def __init__(self, **options: Any) -> None:
        if _notebook.is_running():
            options.setdefault("window", False)
            options.setdefault("size", (800, 450))
        super().__init__(**options)
        if _notebook.is_running() and self.interactive:
            _notebook.draw_between_cells(self)

    def show(self) -> None:
        """Draws until the window is closed, or Ctrl+C. With no window and no server, it returns at once."""
        while self.interactive:
            start = time.monotonic()
            if not self.draw():
                return
            time.sleep(max(start + 1 / 60 - time.monotonic(), 0))

    def __enter__(self) -> Engine:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return {} if self.closed else _notebook.describe(self)
