"""Public models and reference poses, from the folder that HEDDLE_CORPUS names."""
import json
import os
import pathlib
import subprocess
import sys
import unittest

from harness import HEDDLE, SMALL, ProgramTest, main

CORPUS = pathlib.Path(os.environ.get("HEDDLE_CORPUS", ""))
# Files that need morph targets or an extension.
UNSUPPORTED = ("morph", "draco", "meshopt", "instancing")


@unittest.skipUnless("HEDDLE_CORPUS" in os.environ, "HEDDLE_CORPUS is not set")
class Corpus(ProgramTest):
    def test_poses_match_the_reference(self):
        poses = [pose | {"file": str(CORPUS / pose["file"])} for pose in json.loads((CORPUS / "poses.json").read_text())
                 if pose["file"].lower().endswith((".glb", ".gltf")) and not any(word in pose["file"].lower() for word in UNSUPPORTED)]
        self.assertGreater(len(poses), 40)
        (self.folder / "poses.json").write_text(json.dumps(poses))
        done = subprocess.run([sys.executable, CORPUS.parent / "tools/check-poses", HEDDLE, self.folder / "poses.json"],
                              env=self.environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_broken_files_are_refused_by_name(self):
        files = sorted((CORPUS / "cases/bad").iterdir())
        self.assertTrue(files)
        for file in files:
            self.assert_refused(["view", file, *SMALL, "--frames", 1], file.name)


if __name__ == "__main__":
    main()
