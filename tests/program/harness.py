"""What the tests of the heddle program share."""
import functools
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

HEDDLE = pathlib.Path(os.environ["HEDDLE_PROGRAM"]).resolve()
ROOT = pathlib.Path(__file__).resolve().parents[2]
SMALL = ("--headless", "--size", "320x200")
PROBE = pathlib.Path(os.environ.get("HEDDLE_GPU_PROBE", HEDDLE.parent / "probe-gpu"))


@functools.cache
def lack_of_gpu(mode="copy"):
    """What this machine lacks for a mode, or "". Fails if its driver is broken, or if it lacks anything and HEDDLE_REQUIRE_GPU=1."""
    done = subprocess.run([PROBE, mode], capture_output=True, text=True, timeout=300)
    if done.returncode:
        raise AssertionError(done.stdout + done.stderr)
    return done.stdout.strip()


@functools.cache
def has_simulator():
    return "Simulator     ready" in subprocess.check_output([HEDDLE, "info", "--backend", "cpu"], text=True)


class ProgramTest(unittest.TestCase):
    """Gives each test a folder to run in, a home of its own, and no display."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="heddle 'é' $%s-")
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)
        self.environment = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
        self.environment.update(HEDDLE_GL_DEBUG="1", XDG_STATE_HOME=str(self.folder / "state"), XDG_DATA_HOME=str(self.folder / "data"),
                                XDG_CACHE_HOME=str(self.folder / "cache"))

    def need_gpu(self, mode="copy"):
        """The only way for a test to skip for want of a GPU."""
        if lack := lack_of_gpu(mode):
            self.skipTest(lack)

    def need_simulator(self):
        if not has_simulator():
            self.skipTest("NVRTC was not found")

    def heddle(self, *arguments, status=0, **environment):
        done = subprocess.run([HEDDLE, *map(str, arguments)], cwd=self.folder, env=self.environment | environment,
                              capture_output=True, text=True, errors="replace", timeout=300)
        self.assertEqual(done.returncode, status, f"{arguments}\n{done.stdout[-20000:]}{done.stderr}")
        return done

    def assert_refused(self, arguments, *texts):
        errors = [line for line in self.heddle(*arguments, status=2).stderr.splitlines() if line.startswith("heddle: error:")]
        self.assertEqual(len(errors), 1, arguments)
        for text in texts:
            self.assertIn(text, errors[0])

    def report(self, *arguments):
        self.heddle(*arguments, "--report", "report.json")
        return json.loads((self.folder / "report.json").read_text())


def main():
    """Runs the calling file's tests. Status 77 tells ctest that all were skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else 77 if len(result.skipped) >= result.testsRun else 0)
