"""Public models and reference poses, from the folder that HEDDLE_CORPUS names."""
import concurrent.futures
import itertools
import json
import os
import pathlib
import subprocess
import sys
import unittest

from harness import HEDDLE, SMALL, ProgramTest, main
from pictures import agreement

CORPUS = pathlib.Path(os.environ.get("HEDDLE_CORPUS", ""))
# Its reference was read from the LF of the header's last CR LF, a byte early, and is 1e-43 across. It is a unit cube.
MISREAD = "mesh/cube_binary_header_with_RN_newline.ply"


@unittest.skipUnless("HEDDLE_CORPUS" in os.environ, "HEDDLE_CORPUS is not set")
class Corpus(ProgramTest):
    def test_poses_match_the_reference(self):
        poses = [pose | {"file": str(CORPUS / pose["file"])} for pose in json.loads((CORPUS / "poses.json").read_text())
                 if pose["file"] != MISREAD]
        self.assertGreater(len(poses), 60)
        (self.folder / "poses.json").write_text(json.dumps(poses))
        done = subprocess.run([sys.executable, CORPUS.parent / "tools/check-poses", HEDDLE, self.folder / "poses.json"],
                              env=self.environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_pictures_show_what_their_files_hold(self):
        for path in ("gl", "compute"):
            done = subprocess.run([sys.executable, CORPUS.parent / "tools/check-pictures", HEDDLE, "--", "--raster", path],
                                  env=self.environment, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_rasteriser_agrees_with_gl(self):
        # These folders hold files that must be refused, or that another test shows.
        apart = {"bad", "faults", "pictures"}
        files = [file for file in sorted(CORPUS.rglob("*"))
                 if file.suffix.lower() in (".gltf", ".glb", ".obj", ".ply") and not apart & set(file.relative_to(CORPUS).parts)]

        def draw_twice(index):
            for path in ("gl", "compute"):
                self.heddle("view", files[index], *SMALL, "--frames", 1, "--no-overlay", "--raster", path, "--screenshot", f"{index}-{path}.png",
                            "--report", f"{index}.json", "--allow", CORPUS, OMP_NUM_THREADS="1")
            counts = json.loads((self.folder / f"{index}.json").read_text())["counts"]
            share = agreement(self.folder / f"{index}-gl.png", self.folder / f"{index}-compute.png")
            print(f"{share:.4f} {files[index].name}", flush=True)
            return share, counts["clusters_rasterised"]

        with concurrent.futures.ThreadPoolExecutor(min(os.cpu_count(), 6)) as pool:
            results = list(pool.map(draw_twice, range(len(files))))
        for file, (share, _) in zip(files, results):
            with self.subTest(file=file.name):
                self.assertGreaterEqual(share, 0.99)
        self.assertGreater(sum(clusters > 0 for _, clusters in results), 20)

    def test_the_misread_cube_is_a_unit_cube(self):
        self.heddle("view", CORPUS / MISREAD, *SMALL, "--frames", 1, "--export", "cube.obj")
        corners = {tuple(map(float, line.split()[1:])) for line in (self.folder / "cube.obj").read_text().splitlines() if line.startswith("v ")}
        self.assertEqual(corners, set(itertools.product((0, 1), repeat=3)))

    def test_broken_files_are_refused_by_name(self):
        files = sorted((CORPUS / "cases/bad").iterdir())
        self.assertTrue(files)
        for file in files:
            self.assert_refused(["view", file, *SMALL, "--frames", 1], file.name)


if __name__ == "__main__":
    main()
