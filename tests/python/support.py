"""What the tests of the Python module share. PYTHONPATH must lead to the module."""
import importlib
import os
import pathlib
import subprocess
import sys
import tempfile
import textwrap
import unittest

import numpy as np

import heddle

ROOT = pathlib.Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples/python"
HOME = tempfile.TemporaryDirectory(prefix="heddle-home-")
os.environ.update({f"XDG_{kind}_HOME": f"{HOME.name}/{kind}" for kind in ("DATA", "STATE")}, XLA_PYTHON_CLIENT_PREALLOCATE="false")
os.environ.pop("DISPLAY", None)
REQUIRES_GPU = os.environ.get("HEDDLE_REQUIRE_GPU") == "1"


class EngineTest(unittest.TestCase):
    """The engine runs on a GPU if there is one."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="heddle é-")
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)
        self._view = None

    @property
    def view(self):
        if self._view is None:
            self._view = heddle.Engine(size=(128, 96), backend="cuda" if REQUIRES_GPU else "auto", deadline=1)
            self.addCleanup(self._view.close)
            self._view.set_background((0, 0, 0))
        return self._view

    def library(self, name):
        try:
            return importlib.import_module(name)
        except ImportError:
            self.skipTest(name + " is not installed")

    def need_gpu(self):
        if self.view.backend != "cuda":
            self.skipTest("there is no GPU")

    def need_simulator(self, report):
        if "NVRTC was not found" in report and not REQUIRES_GPU:
            self.skipTest("NVRTC was not found")

    def picture_of(self, add, *arguments, **options):
        drawing = add(*arguments, legend=False, axes=False, **options)
        picture = self.view.screenshot()
        drawing.remove()
        return picture

    def python(self, *arguments, code=None, status=0):
        words = ["-c", textwrap.dedent(code)] if code else []
        done = subprocess.run([sys.executable, "-B", *words, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done


def lit(picture):
    return np.asarray(picture)[..., :3].max(axis=2) > 30


def main():
    """Status 77 tells ctest that all were skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else 77 if len(result.skipped) >= result.testsRun else 0)
