"""What release 0.1.0 stored: presets, tuning, and edited copies of built-in files."""
import json
import os
import pathlib
import re
import shutil
import subprocess
import unittest

from harness import HEDDLE, ROOT, ProgramTest, main

RELEASED = pathlib.Path(os.environ.get("HEDDLE_CORPUS", "")) / "../released/18abf0e"
TINY = ("--headless", "--size", "64x48", "--backend", "cpu", "--frames", "1")

KERNELS = """
animate.cu animate_args.h claim.cu claim_args.h clips.cuh cluster.h cluster_batch.cuh clusters.cu cull.cu cull_args.h
depth_bins.cu direct.cu direct_args.h district_args.h districts.cu judging.cuh lists.cu nearest.cu outline.cu outline_args.h
particles.cu particles_args.h placed_cluster.cuh probe.cu projection.cuh pyramid.cu pyramid_args.h raster.cu raster_args.h
show.cu show_args.h sight.h skin.cu skin_args.h skinning.cuh sort.cu sort_args.h splat.cu splat_args.h stamp.cuh surface.cu
surface_args.h triangle.cuh visibility.cuh warp.cuh""".split()
SHADERS = """
anti_alias appearance atmosphere bloom brush canvas cloud depth_tiles draw_flags effect environment frame host image
large_triangles layers light lighting lines liquid_shade liquid_smooth liquid_start material merge merge_shadows mesh mesh_shadow
mesh_vertex nearest objects points quad rasterised resolve shadow solid_distances spheres splatted_light splatted_solids sprites
srgb still_canvas tone_map transparency triangle_id vertex written_mesh""".split()

HEADER = """
template <int N> __global__ void fill(Span<float> v) { for (auto i : items(v.size)) v[i] = 1; }
VARIANT(fill<3>, fill<0>);
"""
SCENE = """
#include "fill.cuh"
BUFFER(float, v, 64);
TUNABLE(float, speed, 1);
VARIANT(fill<1>, fill<0>);
VARIANT(fill<2>, fill<0>);
EACH_FRAME(fill<0>, 64);
"""


def source_key(texts, instances=()):
    """The key of that release's tuning: FNV-1a of each file, then of the defines and of the template instances."""
    state = 0xCBF29CE484222325
    for text in (*texts, b"", "\n".join(instances).encode()):
        for value in (*text, len(text) + 256):
            state = (state ^ value) * 0x100000001B3 % 2**64
    return f"{state:016x}"


class Stored(ProgramTest):
    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def tune_a_scene(self):
        """Has Heddle write its tuning file, and returns what it calls this machine."""
        self.write("fill.cuh", HEADER)
        self.write("scene.cu", SCENE)
        self.heddle("play", "scene.cu", *TINY[:-1], 2, "--tune", "--tuning", "own.json")
        return self.read("own.json")["choices"][-1]["device"]

    def choice_of(self, kernel, *arguments):
        launch = next(entry["launch"] for entry in self.report(*arguments, *TINY)["kernels"] if entry["name"] == kernel)
        return launch["variant"], launch["chosen_by"]

    def assert_preset_survives(self, path, *scene):
        """Each value reaches a tunable, and is in the file that is saved from those."""
        values = json.loads(path.read_text())["values"]
        said = self.heddle(*scene, *TINY, "--preset", path, "--save-preset", "saved.json").stderr
        self.assertNotIn("warning", said)
        self.assertEqual({name: self.read("saved.json")["values"].get(name) for name in values}, values)
        (self.folder / "saved.json").unlink()


class OwnInput(Stored):
    def test_a_preset_opens_whole(self):
        self.write("fill.cuh", HEADER)
        self.write("scene.cu", SCENE)
        values = {"scene.speed": 2.5, "render.exposure": 1.25, "picture.raster": "gl", "culling.lod": False}
        self.write("preset.json", json.dumps({"format": "heddle-preset", "version": 1, "values": values}))
        self.assert_preset_survives(self.folder / "preset.json", "play", "scene.cu")

    def test_tuning_applies_to_unchanged_text_and_is_kept_when_more_is_stored(self):
        key = source_key([SCENE.encode(), HEADER.encode()], ["fill<1>", "fill<2>", "fill<0>", "fill<3>"])
        choice = {"device": self.tune_a_scene(), "source": key + "-checked", "kernel": "fill<0>", "variant": "fill<2>", "block": 0}
        self.write("t.json", json.dumps({"format": "heddle-tuning", "version": 1, "choices": [choice]}))
        self.assertEqual(self.choice_of("fill<0>", "play", "scene.cu", "--tuning", "t.json"), ("fill<2>", "tuning"))
        self.write("scene.cu", SCENE + "// edited")
        self.heddle("play", "scene.cu", *TINY[:-1], 2, "--tune", "--tuning", "t.json")
        self.assertIn(choice, self.read("t.json")["choices"])
        self.assertEqual(len(self.read("t.json")["choices"]), 2)

    def test_each_copy_of_a_moved_file_is_announced_once_and_left_alone(self):
        # Away from its build folder, the program behaves as an installed one.
        for file in (HEDDLE, *HEDDLE.parent.glob("libheddle*.so.?")):
            shutil.copy(file, self.folder)
        self.environment["LD_LIBRARY_PATH"] = f"{self.folder}:" + self.environment.get("LD_LIBRARY_PATH", "")
        sources = self.folder / "data/heddle/sources"
        copies = [sources / "cuda/kernels" / name for name in KERNELS] + [sources / f"shaders/{name}.glsl" for name in SHADERS]
        for copy in copies:
            self.write(copy, "#error this must not be built\n")
        self.write(sources / "samples/ocean.cu", (ROOT / "samples/ocean.cu").read_text() + "TUNABLE(float, mine, 3);\n")

        done = subprocess.run([self.folder / "heddle", "run", "ocean", *TINY[:-1], "3", "--save-preset", "p.json"], cwd=self.folder,
                              env=self.environment, capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("must not be built", done.stderr)
        self.assertEqual(self.read("p.json")["values"]["ocean.mine"], 3)
        moves = re.findall(r"warning: Your edit of .* has moved to (.*)\. To save .* delete (.*)", done.stderr)
        self.assertCountEqual([pathlib.Path(old) for _, old in moves], copies)
        for new, old in moves:
            self.assertTrue((ROOT / pathlib.Path(new).relative_to(sources)).exists() and os.path.exists(old), new)


@unittest.skipUnless("HEDDLE_CORPUS" in os.environ and RELEASED.is_dir(), "there is no folder `released` beside HEDDLE_CORPUS")
class WrittenByTheRelease(Stored):
    def test_each_samples_preset_opens_whole(self):
        presets = sorted((RELEASED / "presets").glob("*.json"))
        self.assertTrue(presets)
        for preset in presets:
            with self.subTest(preset.stem):
                self.assert_preset_survives(preset, "run", preset.stem, "--count", 1024)

    def test_tuning_is_kept_when_more_is_stored(self):
        shutil.copyfile(RELEASED / "tuning.json", self.folder / "own.json")
        choices = self.read("own.json")["choices"]
        self.tune_a_scene()
        self.assertEqual([choice for choice in self.read("own.json")["choices"] if choice["kernel"] != "fill<0>"], choices)
        self.assertEqual(len(self.read("own.json")["choices"]), len(choices) + 1)

    def test_tuning_applies_on_the_machine_that_it_names(self):
        tuning = json.loads((RELEASED / "tuning.json").read_text())
        (choice,) = tuning["choices"]
        if source_key((ROOT / "samples/galaxy" / name).read_bytes() for name in ("gravity.cu", "gravity.h")) != choice["source"]:
            self.skipTest("the galaxy's kernels have changed since the release, so this tuning is not theirs")
        choice["device"] = self.tune_a_scene()
        self.write("t.json", json.dumps(tuning))
        self.assertEqual(self.choice_of(choice["kernel"], "run", "galaxy", "--count", 1024, "--tuning", "t.json"), (choice["variant"], "tuning"))


if __name__ == "__main__":
    main()
