"""Every kernel of the engine and the samples, as a guarded live build, against the unguarded one that is built in."""
import json
import os
import shutil
import subprocess

from harness import HEDDLE, ROOT, SMALL, ProgramTest, main
from pictures import agreement

COUNTS = {"showcase": 3000, "particles": 3000, "galaxy": 1000, "fluid": 2000, "transport": 2000, "crowd": 30, "city": 2000, "ocean": 900, "lab": 4096}


class GuardedTree(ProgramTest):
    def compare(self, sample, backend):
        if not os.environ.get("HEDDLE_EVERY_KERNEL") and (sample, backend) != ("galaxy", "cpu"):
            self.skipTest("HEDDLE_EVERY_KERNEL is not set")
        if backend == "cuda":
            self.need_gpu()
        flags = (sample, *SMALL, "--backend", backend, "--count", COUNTS[sample], "--no-overlay", "--raster", "compute", "--cull", "occlusion", "--deadline", 120)
        self.heddle("run", *flags, "--frames", 3, "--screenshot", "unguarded.png")

        # A Heddle that has been copied elsewhere takes its kernels from the user's folder, where each file gets a comment.
        (self.folder / "bin").mkdir()
        for file in (HEDDLE, *HEDDLE.parent.glob("libheddle*.so.?")):
            shutil.copy(file, self.folder / "bin")
        for file in (*ROOT.glob("cuda/kernels/**/*.cu"), *ROOT.glob("samples/**/*.cu")):
            copy = self.folder / "data/heddle/sources" / file.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(file.read_text() + "// Edited.\n")

        def guarded(*arguments):
            libraries = f"{self.folder}/bin:" + self.environment.get("LD_LIBRARY_PATH", "")
            done = subprocess.run([self.folder / "bin/heddle", *map(str, arguments)], cwd=self.folder, env=self.environment | {"LD_LIBRARY_PATH": libraries},
                                  capture_output=True, text=True, timeout=900)
            self.assertEqual(done.returncode, 0, done.stdout[-5000:] + done.stderr)
            self.assertNotRegex(done.stderr, "cannot guard|not guarded|not reloaded")

        guarded("run", *flags, "--frames", 3, "--screenshot", "guarded.png", "--report", "report.json")
        self.assertTrue(list(self.folder.glob("cache/heddle/builds/*.bin")), "nothing was built")
        self.assertEqual(json.loads((self.folder / "report.json").read_text())["counts"]["kernel_problems"], 0)
        self.assertGreater(agreement(self.folder / "guarded.png", self.folder / "unguarded.png"), 0.995)
        # The picture shows only the variants that run by default. This holds each of the others to the plain kernel.
        self.need_simulator()
        guarded("check", *flags, "--frames", 2)


for name in COUNTS:
    for device in ("cpu", "cuda"):
        setattr(GuardedTree, f"test_{name}_{device}", lambda self, sample=name, backend=device: self.compare(sample, backend))

if __name__ == "__main__":
    main()
