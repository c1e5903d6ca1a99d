"""No run harms a user's files, leaks a private one, or loses what it prints."""
import json
import os
import shutil
import struct
import subprocess

from desktop import WindowTest
from harness import HEDDLE, ProgramTest, main

BRIEF = ("--headless", "--size", "64x48", "--frames", 1, "--no-overlay")
TRIANGLE = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)
RED_TGA = struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, 1, 1, 24, 0) + b"\0\0\xff"
SCENE = """#include <heddle/scene.cuh>
#include "outer.h"
TUNABLE(float, speed, 1.F, 0.F, 9.F);  // %s
BUFFER(float, cells, 4);
__global__ void fill(Span<float> cells) { cells[0] = speed * scale; %s }
EACH_FRAME(fill, 1);
"""


def gltf(buffer="m.bin", **more):
    return json.dumps({"asset": {"version": "2.0"}, "buffers": [{"uri": buffer, "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
                       "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
                       "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "nodes": [{"mesh": 0}]} | more)


def preset(values, version=1):
    return json.dumps({"format": "heddle-preset", "version": version, "values": values})


class FileTest(ProgramTest):
    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def read_json(self, name):
        return json.loads((self.folder / name).read_bytes().decode())

    def write_model(self):
        self.write("m.bin", TRIANGLE)
        self.write("m.gltf", gltf())

    def write_scene(self, name="s.cu", help_text="", statement=""):
        self.write(name, SCENE % (help_text, statement))
        self.write("outer.h", '#include "inner.h"\n')
        self.write("inner.h", "constexpr float scale = 2;\n")

    def assert_harmless(self, arguments, *texts):
        """It is refused, and no file comes, goes or changes."""
        def files():
            return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file() and self.folder / "cache" not in path.parents}

        before = files()
        # A run that started would not end in time.
        self.assert_refused([*arguments, *BRIEF, "--frames", "1G"], *texts)
        self.assertEqual(files(), before, arguments)


class Outputs(FileTest):
    def test_none_replaces_a_file_that_a_model_names(self):
        self.write_model()
        self.write("m.gltf", gltf(images=[{"uri": "Unused%20Skin.tga"}, {"uri": "missing.png"}, 7, {"uri": 7}]))
        self.write("m.obj", "mtllib looks/m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        self.write("looks/m.mtl", "newmtl a\nmap_Kd color.tga\nmap_Ks -s 2 2 shine.tga\ndisp heights.tga\n")
        self.write("m.ply", "ply\nformat ascii 1.0\ncomment TextureFile scan.tga\nelement vertex 1\nproperty float x\nproperty float y\n"
                            "property float z\nend_header\n0 0 0\n")
        for name in ("unused skin.tga", "looks/color.tga", "looks/shine.tga", "looks/heights.tga", "scan.tga"):
            self.write(name, RED_TGA)
        (self.folder / "soft.mp4").symlink_to("m.bin")
        os.link(self.folder / "m.bin", self.folder / "hard")
        for model, flag, output in [("m.gltf", "--export", "looks/../m.bin"), ("m.gltf", "--report", "hard"), ("m.gltf", "--trace", "soft.mp4"),
                                    ("m.gltf", "--tuning", "m.bin"), ("m.gltf", "--screenshot", "unused skin.tga"),
                                    ("m.gltf", "--screenshot", "missing.png"), ("m.obj", "--export", "looks/m.mtl"),
                                    ("m.obj", "--screenshot", "looks/color.tga"), ("m.obj", "--screenshot", "looks/shine.tga"),
                                    ("m.obj", "--screenshot", "looks/heights.tga"), ("m.ply", "--screenshot", "scan.tga"),
                                    *[("m.gltf", "--record", "soft.mp4")] * bool(shutil.which("ffmpeg"))]:
            self.assert_harmless(["view", model, flag, output], "cannot write", f"the model {model} names")

    def test_none_replaces_a_source_a_preset_a_panorama_or_the_tuning(self):
        self.write_scene()
        self.write("p.json", preset({}))
        self.write("sky.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + b"\x80" * 32)
        for name in ("t.json", "data/heddle/tuning.json"):
            self.write(name, '{"format": "heddle-tuning", "version": 1, "choices": []}')
        for *arguments, role in [("--dump", "cells=inner.h", "a source file"), ("--report", "./s.cu", "being shown"),
                                 ("--preset", "p.json", "--report", "p.json", "a preset"),
                                 ("--env", "sky.hdr", "--screenshot", "sky.hdr", "the panorama"),
                                 ("--tuning", "t.json", "--trace", "t.json", "t.json"), ("--report", "data/heddle/tuning.json", "tuning")]:
            self.assert_harmless(["play", "s.cu", *arguments], role)

    def test_two_do_not_share_a_file(self):
        (self.folder / "here").symlink_to(".")
        (self.folder / "dangling").symlink_to("new")
        for arguments in [("--report", "new", "--trace", "here/new"), ("--screenshot", "dangling", "--save-preset", "new"),
                          ("--dump", "a=new", "--dump", "b=./new"), ("--record", "new.mp4", "--report", "new.mp4")]:
            self.assert_harmless(["run", "lab", *arguments], "cannot write")

    def test_a_video_is_not_renamed_over_a_pipe(self):
        os.mkfifo(self.folder / "pipe.mp4")
        self.assert_harmless(["run", "lab", "--record", "pipe.mp4"], "needs a file")

    def test_the_unasked_picture_takes_a_name_that_is_free(self):
        self.write_model()
        self.write("m.gltf", gltf(images=[{"uri": "heddle-m.png"}]))
        (self.folder / "heddle-m-2.png").symlink_to("elsewhere")
        self.assertIn("Wrote heddle-m-4.png", self.heddle("view", "m.gltf", *BRIEF[:3], "--report", "heddle-m-3.png").stdout)
        self.assertEqual(self.read_json("heddle-m-3.png")["version"], 1)

    def test_streams_may_be_shared_and_are_added_to(self):
        self.write_model()
        done = self.heddle("view", "m.gltf", *BRIEF, "--screenshot", "/dev/null", "--trace", "/dev/null", "--report", "/dev/stdout")
        self.assertEqual(json.loads(done.stdout)["frames"], 1)
        self.assertIn("1 frames on", done.stderr)
        for flags, status in [(("--export", "/dev/stdout", "--save-preset", "/dev/stdout"), 0), (("--report", "log"), 2)]:
            log = self.write("log", "earlier\n")
            with open(log, "a") as stream:
                done = subprocess.run([HEDDLE, "view", "m.gltf", *map(str, BRIEF), *flags], cwd=self.folder, env=self.environment, stdout=stream,
                                      stderr=subprocess.PIPE)
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertRegex(log.read_text(), r"(?s)\Aearlier\n" + (r".*heddle-preset.*\nf \d" if status == 0 else r"\Z"))


class AtAWindow(FileTest, WindowTest):
    def end_with_refusal(self, role):
        self.process.terminate()
        self.assertEqual(self.process.wait(90), 2, self.log())
        self.assertIn(role, self.log())
        self.assertEqual(self.read_json("report.json")["version"], 1)

    def test_a_header_that_an_edit_includes_is_not_replaced(self):
        self.write_scene()
        late = self.write("late.h", "#error it is included\n")
        self.open("play", "s.cu", "--size", "320x200", "--save-preset", "p.json", "--dump", "cells=late.h")
        self.write("outer.h", '#include "late.h"\n')
        self.wait_for("the build", lambda: "it is included" in self.log())
        self.end_with_refusal("a source file")
        self.assertIn("#error", late.read_text())

    def test_a_dropped_model_is_held_to_the_same_rules(self):
        self.write("private/m.bin", TRIANGLE)
        kept = self.write("allowed/m.bin", TRIANGLE)
        self.open("run", "ocean", "--size", "320x200", "--allow", "allowed", "--screenshot", "allowed/m.bin")
        self.drop(self.write("download/bad.gltf", gltf("../private/m.bin")))
        self.wait_for("the refusal", lambda: "--allow" in self.log())
        self.drop(self.write("download/good.gltf", gltf("../allowed/m.bin", extensionsUsed=["now_shown"])))
        self.wait_for("the model", lambda: "now_shown" in self.log())
        self.end_with_refusal("good.gltf names")
        self.assertEqual(kept.read_bytes(), TRIANGLE)

    def test_the_overlay_does_not_save_over_an_input(self):
        self.write_scene()
        kept = self.write("trace.json", preset({}))
        self.open("play", "s.cu", "--size", "1100x600", "--preset", "trace.json", "--profile", "timeline")
        for x in (1015, 1015, 920):  # Save for Perfetto, again as if to confirm, and the end of the name.
            self.click(x, 77)
        self.xdotool("type", "2")
        self.click(1015, 77)
        self.wait_for("the save under another name", (self.folder / "trace.json2").exists)
        self.assertEqual(kept.read_text(), preset({}))
        self.close()


class Presets(FileTest):
    def test_saving_keeps_what_the_scene_lacks(self):
        self.write_scene()
        self.write("a.json", preset({"s.speed": 3, "other.tint": [1, 0.5, 0], "other.size": 1}))
        self.write("b.json", preset({"s.speed": 5, "other.size": 2, "third.on": True}))
        for name, wanted in [("b.json", {"other.size": 2, "third.on": True}), ("new.json", {"other.size": 1}), ("a.json", {"other.size": 1})]:
            self.heddle("play", "s.cu", *BRIEF, "--preset", "a.json", "--set", "speed=4", "--save-preset", name)
            self.assertLessEqual((wanted | {"s.speed": 4, "other.tint": [1, 0.5, 0]}).items(), self.read_json(name)["values"].items())

    def test_another_kind_of_file_is_refused_before_the_run(self):
        for text, cause in [("notes", "not a preset"), (preset({}, version=2), "version 2")]:
            self.write("p.json", text)
            self.assert_harmless(["run", "lab", "--save-preset", "p.json"], cause)

    def test_a_scene_whose_name_is_not_utf8_reads_its_own_back(self):
        names = [os.fsdecode(name) for name in (b"caf\xe9.cu", b"caf\xe8.cu")]
        for speed, name in enumerate(names, 3):
            self.write_scene(name)
            self.heddle("play", name, *BRIEF, "--set", f"speed={speed}", "--save-preset", "p.json", "--report", "r.json", "--trace", "t.json")
            self.assertTrue(self.read_json("r.json")["kernels"] and self.read_json("t.json")["traceEvents"])
        self.write("old.json", preset({"caf\ufffd.speed": 7}))
        for name, file, speed in [(names[0], "p.json", 3), (names[1], "p.json", 4), (names[0], "old.json", 7)]:
            self.assertIn(f".speed={speed} ", self.heddle("play", name, *BRIEF, "--preset", file, "--set", "help").stdout)


class Encodings(FileTest):
    def test_a_scene_and_its_header_may_be_utf16_and_are_named_if_malformed(self):
        texts = {"scene.cu": SCENE % ("é 😀", ""), "outer.h": "constexpr float scale = 2;\r\n"}
        saved = {name: ("\ufeff" + text).encode(form) for (name, text), form in zip(texts.items(), ("utf-16-le", "utf-16-be"))}
        for broken in ("", *saved):
            for name, data in saved.items():
                (self.folder / name).write_bytes(data + b"\xd8\xd8" * (name == broken))
            said = self.heddle("play", "scene.cu", *BRIEF, status=2 if broken else 0).stderr
            if broken:
                self.assertRegex(said, broken + ".*not valid UTF-16")


class Printing(FileTest):
    def test_a_failed_write_is_an_error_and_files_are_still_written(self):
        self.write_model()
        unread, pipe = os.pipe()
        os.close(unread)
        self.addCleanup(os.close, pipe)
        for redirect, stream in [(">/dev/full", None), (">&-", None), ("", pipe)]:
            for words in [["--help"], ["--version"], ["view", "--help"], ["list"], ["info"], ["new", "s.cu"],
                          ["view", "m.gltf", *BRIEF, "--set", "help"], ["view", "m.gltf", *BRIEF, "--report", "r.json"]]:
                done = subprocess.run(["sh", "-c", f'exec "$@" {redirect}', "sh", HEDDLE, *map(str, words)], cwd=self.folder, env=self.environment,
                                      stdout=stream, stderr=subprocess.PIPE, text=True)
                self.assertEqual(done.returncode, 1, (redirect, words))
                self.assertIn("cannot write to standard output", done.stderr)
            self.assertEqual(self.read_json("r.json")["frames"], 1)
            (self.folder / "r.json").unlink()
            (self.folder / "s.cu").unlink()

    def test_control_characters_from_files_are_escaped(self):
        evil = "\x1b[2J\x07\x7f\x9b"
        self.write_model()
        self.write("m.gltf", gltf(extensionsUsed=[evil], cameras=[{"name": evil, "type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
                                  nodes=[{"mesh": 0, "camera": 0}]))
        self.write("p.json", preset({evil: 1}))
        self.write_scene(evil + ".cu")
        self.write_scene("s.cu", evil, r'printf("\033[2J\a\177\302\233\n");')
        self.write("broken.cu", f"#error {evil}\n")
        self.write("plain.gltf", gltf())
        for status, *arguments in [(0, "view", "m.gltf"), (2, "view", "m.gltf", "--file-camera", "none"), (0, "view", "plain.gltf", "--preset", "p.json"),
                                   (2, "view", evil), (0, "play", "s.cu", "--frames", 4), (0, "play", "s.cu", "--set", "help"),
                                   (0, "play", evil + ".cu", "--set", "help"), (2, "play", "broken.cu")]:
            done = self.heddle(*arguments[:2], *BRIEF, *arguments[2:], status=status)
            self.assertNotRegex(done.stdout + done.stderr, r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
            self.assertIn(r"\x1b[2J", done.stdout + done.stderr, arguments)


class Downloads(FileTest):
    def test_a_buffer_outside_the_folder_needs_allowing(self):
        private = self.write("download-private/secret", TRIANGLE)
        (self.folder / "download").mkdir()
        (self.folder / "download/link.bin").symlink_to(private)
        (self.folder / "download/linked").symlink_to(private.parent)
        for uri in ["../download-private/secret", str(private), "%2e%2E%2fdownload-private%2Fsecret", "..\\download-private\\secret",
                    "../DOWNLOAD-PRIVATE/Secret", "absent/../download-private/secret", f"absent/{private}", "link.bin", "C:\\art\\LINK.BIN",
                    "linked/secret", "linked/../download-private/secret"]:
            self.write("download/m.gltf", gltf(uri))
            self.assert_harmless(["view", "download/m.gltf", "--export", "o.obj"], "outside the model's folder", f"--allow {private.parent.resolve()}")
        for uri in [private.as_uri(), "../download-private/secret%00/../../download/m.gltf"]:
            self.write("download/m.gltf", gltf(uri))
            self.assert_harmless(["view", "download/m.gltf", "--export", "o.obj"], "cannot be read")

        self.write("download/m.gltf", gltf("link.bin"))
        self.assert_harmless(["check", "download/m.gltf"], "--allow")
        self.assert_harmless(["run", "crowd", "--model", "download/m.gltf"], "--allow")
        self.assert_harmless(["run", "crowd", "--model", "download/m.gltf", "--allow", "download-private"], "no clip")
        self.heddle("view", "--allow", "download/linked", "--allow", "download", "download/m.gltf", *BRIEF, "--export", "o.obj")
        self.assertIn("v 0 1 0", (self.folder / "o.obj").read_text())

    def test_a_linked_folder_and_those_below_it_are_the_models_own(self):
        self.write("real/data/m.bin", TRIANGLE)
        self.write("real/m.gltf", gltf("../real/data/m.bin"))
        (self.folder / "link").symlink_to("real")
        self.heddle("view", "link/m.gltf", *BRIEF)

    def test_images_and_materials_may_be_outside_and_other_files_are_not_taken_for_them(self):
        self.write("shared/red.tga", RED_TGA)
        self.write("shared/m.mtl", "newmtl a\nmap_Kd red.tga\n")
        self.write("private/ledger", RED_TGA)
        self.write("private/notes", "map_Kd hunter2\nKd hunter2\nhunter2\n")
        self.write("download/own.mtl", "newmtl a\nmap_Kd ../private/ledger\nmap_Ke ../private/notes\n")

        def warnings(library):
            self.write("download/m.obj", f"mtllib {library}\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
            return "".join(line for line in self.heddle("view", "download/m.obj", *BRIEF).stderr.splitlines() if "m.obj" in line)

        self.assertEqual(warnings("../shared/m.mtl"), "")
        self.assertIn("ledger shows as a chequerboard", warnings("own.mtl"))
        self.assertNotIn("hunter2", warnings("own.mtl") + warnings("../private/notes"))


if __name__ == "__main__":
    main()
