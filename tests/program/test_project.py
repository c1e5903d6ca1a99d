"""Holds the tree and the library to what the docs say of them."""
import ctypes
import json
import re
import struct
import subprocess

import standard_headers
from harness import HEDDLE, ROOT, ProgramTest, main

# The rows of docs/architecture.md, from the bottom.
ROWS = (("core",), ("profile",), ("compute", "gl"), ("interop", "assets"), ("scene",), ("particles", "fields", "visibility"), ("scene_file",),
        ("render",), ("platform",), ("frame",), ("api",))
LEVELS = {layer: level for level, row in enumerate(ROWS) for layer in row}


def includes(*folders):
    for folder in folders:
        for file in (ROOT / folder).rglob("*"):
            if file.suffix in (".h", ".cpp", ".cu", ".cuh"):
                yield from ((file, name) for name in re.findall(r'^#include [<"](.+?)[>"]', file.read_text(), re.M))


class Project(ProgramTest):
    def test_a_layer_uses_only_those_below_it(self):
        self.assertEqual({path.name for path in (ROOT / "engine/src").iterdir()}, set(LEVELS) | {"overlay", "serve"})
        for layer, level in LEVELS.items():
            allowed = {name for name in LEVELS if LEVELS[name] < level} | {layer}
            if layer == "assets":
                allowed -= {"compute", "gl"}
            for file, name in includes("engine/src/" + layer):
                self.assertNotIn(name.split("/")[0], set(LEVELS) - allowed, file)
                self.assertNotIn("imgui", name, file)

    def test_public_code_uses_only_public_headers(self):
        for file, name in includes("engine/include", "engine/src/overlay", "engine/src/serve", "engine/python", "engine/cli", "samples", "bench", "cuda"):
            self.assertFalse((ROOT / "engine/src" / name).exists(), file)
        for file, name in includes("engine/include"):
            self.assertRegex(name, r"^(heddle/.*|[a-z_]+)$", file)
        for file, name in includes("cuda"):
            self.assertFalse((ROOT / "engine/include" / name).exists(), file)

    def test_shaders_take_their_binding_slots_from_the_one_header(self):
        slots = set(re.findall(r"(\w+) = \d+", (ROOT / "shaders/include/bindings.glsl").read_text()))
        used = {name for file in (ROOT / "shaders").rglob("*.glsl") for name in re.findall(r"binding = (\w+)", file.read_text())}
        self.assertEqual(used, {name for name in slots if not name.endswith("_count") and not name.startswith("max_")})

    def test_links_in_the_docs_lead_to_files_and_headings(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
            for path, anchor in re.findall(r"\]\((?!http)([^)# ]*)#?([^) ]*)\)", re.sub(r"```.*?```", "", page.read_text(), flags=re.S)):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], page)

    def test_each_file_includes_the_standard_headers_that_it_uses(self):
        files = [file for folder in ("assets", "bench", "cuda", "engine", "samples", "tests") for file in (ROOT / folder).rglob("*")
                 if file.suffix in (".h", ".cpp") and "build" not in file.relative_to(ROOT).parts]
        self.assertGreater(len(files), 400)
        self.assertEqual([f"{file}: <{name}>" for file in files for name in standard_headers.missing(ROOT, file)], [])

        (self.folder / "a.h").write_text("#include <vector>\n")
        (self.folder / "a.cpp").write_text('#include "a.h"\n// std::map\nint n = std::min(std::vector{"std::set"}.size(), 1UL);\n')
        self.assertEqual(standard_headers.missing(self.folder, self.folder / "a.cpp"), {"algorithm"})

    def test_the_library_needs_no_driver_and_hides_its_dependencies(self):
        library = HEDDLE.parent / "libheddle.so"
        self.assertNotRegex(subprocess.check_output(["readelf", "-d", library], text=True), r"libcuda|libnvrtc|libGL|libEGL|libglfw")
        self.assertNotRegex(subprocess.check_output(["nm", "-DC", "--defined-only", library], text=True), r"glad|stbi|ImGui|nlohmann")

    def test_the_library_can_be_opened_at_run_time(self):
        ctypes.CDLL(HEDDLE.parent / "libheddle.so")

    def test_the_committed_creature_is_what_its_generator_makes(self):
        def structure(path):
            data = path.read_bytes()
            root = json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]], parse_float=lambda text: round(float(text), 3))
            return root["accessors"], root["nodes"], root["animations"], root["materials"]

        subprocess.run([HEDDLE.parent / "make-creature", self.folder / "c.glb"], check=True)
        self.assertEqual(structure(self.folder / "c.glb"), structure(ROOT / "assets/creature.glb"))


if __name__ == "__main__":
    main()
