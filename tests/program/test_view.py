import base64
import json
import shutil
import struct
import subprocess
import unittest

from desktop import WindowTest
from harness import ROOT, SMALL, ProgramTest, main
from pictures import agreement

CREATURE = ROOT / "assets/creature.glb"


def square(color):
    return "".join(f"v {x} {y} 0 {color}\n" for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))) + "f 1 2 3 4\n"


def ride(lux):
    """A triangle, a camera and a light, which a clip carries 60 metres in a second."""
    data = struct.pack("<17f", -1, 0, 0, 1, 0, 0, 0, 2, 0, 0, 1, 0, 0, 0, 60, 0, 0)
    return json.dumps({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [{"bufferView": 0, "byteOffset": start, "componentType": 5126, "count": count, "type": kind}
                      for start, count, kind in ((0, 3, "VEC3"), (36, 2, "SCALAR"), (44, 2, "VEC3"))],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.8, "znear": 0.1}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 9 * lux}]}},
        "nodes": [{"mesh": 0, "children": [1]}, {"camera": 0, "translation": [0, 1, 3], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
        "animations": [{"samplers": [{"input": 1, "output": 2}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]})


class View(ProgramTest):
    def picture(self, *arguments):
        self.assertEqual(self.report("view", *arguments, *SMALL, "--frames", 1, "--no-overlay", "--screenshot", "a.png")["counts"]["gl_errors"], 0)
        return (self.folder / "a.png").read_bytes()

    def test_each_debug_view_shows_something_else(self):
        views = ("shaded", "wireframe", "normals", "joints", "bounds")
        self.assertEqual(len({self.picture(CREATURE, "--set", f"picture.show={view}") for view in views}), len(views))
        self.assert_refused(["view", CREATURE, *SMALL, "--set", "picture.show=bones"], "bones")

    def test_points_and_lines_draw_in_every_view(self):
        (self.folder / "a.obj").write_text(square("1 0 0") + "l 1 3\np 2 4\n")
        self.assertEqual(len({self.picture("a.obj", "--set", f"picture.show={view}") for view in ("shaded", "wireframe", "normals")}), 3)

    def test_a_camera_and_a_light_ride_with_their_clip(self):
        (self.folder / "a.gltf").write_text(ride(1))
        for name, flags in (("first", ["--frames", 1]), ("later", ["--frames", 3]), ("held", ["--frames", 1, "--time", 0.5])):
            self.heddle("view", "a.gltf", *SMALL, "--file-camera", 0, "--no-overlay", "--screenshot", f"{name}.png", *flags)
            self.assertGreater(agreement(self.folder / "first.png", self.folder / f"{name}.png"), 0.995, name)

    def test_the_exposure_for_a_files_lights_is_told_and_can_be_set(self):
        (self.folder / "a.gltf").write_text(ride(1000))
        done = self.heddle("view", "a.gltf", *SMALL, "--frames", 1, "--save-preset", "a.json")
        self.assertRegex(done.stderr, r"The exposure is 0\.002")
        self.assertAlmostEqual(json.loads((self.folder / "a.json").read_text())["values"]["render.exposure"], 0.0023, delta=1e-4)
        self.assertNotEqual(self.picture("a.gltf"), self.picture("a.gltf", "--set", "render.exposure=0.0005"))

    def test_a_supersampled_screenshot_is_of_the_same_moment(self):
        for name, flags in (("plain", []), ("fine", ["--supersample", 3])):
            self.heddle("run", "particles", *SMALL, "--frames", 4, "--no-overlay", "--screenshot", f"{name}.png", "--save-preset", f"{name}.json", *flags)
        self.assertTrue(0.8 < agreement(self.folder / "plain.png", self.folder / "fine.png") < 1)
        self.assertEqual((self.folder / "plain.json").read_text(), (self.folder / "fine.json").read_text())

    def test_a_panorama_lights_the_model(self):
        def panorama(texel):
            (self.folder / "sky.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes(texel) * 8)
            return self.picture(CREATURE, "--env", "sky.hdr")

        self.assertNotEqual(panorama((128, 20, 20, 128)), panorama((20, 128, 20, 128)))
        (self.folder / "sky.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\nabc")
        self.assert_refused(["view", CREATURE, *SMALL, "--frames", 1, "--env", "sky.hdr"], "sky.hdr", "cut short")

    def test_a_survey_far_away_looks_as_it_does_at_the_origin(self):
        def cloud(east):
            header = "ply\nformat binary_little_endian 1.0\nelement vertex 400\n" + "".join(f"property double {axis}\n" for axis in "xyz")
            points = b"".join(struct.pack("<3d", east + (i % 20 - 9.5) / 64, (i // 20 - 9.5) / 64, 0) for i in range(400))
            (self.folder / "SCAN.PLY").write_bytes(f"{header}end_header\n".encode() + points)
            return self.picture("SCAN.PLY")

        self.assertEqual(cloud(0), cloud(5243000))

    def test_recording_needs_ffmpeg_and_says_so_first(self):
        done = self.heddle("view", "absent.glb", *SMALL, "--frames", 2, "--record", "a.mp4", status=1, PATH=str(self.folder))
        self.assertIn("ffmpeg", done.stderr)
        self.assertFalse((self.folder / "a.mp4").exists())

    @unittest.skipUnless(shutil.which("ffprobe"), "there is no ffmpeg")
    def test_an_orbit_is_recorded_once_round(self):
        name = "-turn %d: 'é'.mp4"
        self.heddle("view", CREATURE, "--headless", "--size", "161x101", "--orbit", 0.5, f"--record={name}")
        said = subprocess.run(["ffprobe", "-v", "error", "-show_streams", "-of", "json", f"file:{self.folder / name}"], capture_output=True, check=True)
        video = json.loads(said.stdout)["streams"][0]
        self.assertEqual((video["nb_frames"], video["r_frame_rate"], video["width"]), ("30", "60/1", 162))
        self.assertEqual([video.get(key) for key in ("pix_fmt", "color_range", "color_space", "color_primaries", "color_transfer")],
                         ["yuv420p", "tv", "bt709", "bt709", "iec61966-2-1"])


class Drops(WindowTest):
    def test_a_good_file_replaces_the_scene_and_a_bad_one_does_not(self):
        for name, text in (("red é.obj", square("1 0 0")), ("green.obj", square("0 1 0")), ("bad.obj", square("0 0 1") + "f 1 2 9\n")):
            (self.folder / name).write_text(text)

        def is_mostly(lane):
            color = self.color(160, 100)
            return 2 * color[lane] > sum(color) + 60

        self.open("run", "ocean", "--size", "320x200", "--no-overlay")
        self.drop(self.folder / "red é.obj")
        self.wait_for("the red square", lambda: is_mostly(0))
        before = self.settled(0, 0, 320, 200)
        self.drop(self.folder / "bad.obj")
        self.wait_for("the complaint", lambda: "bad.obj: a face uses vertex 9" in self.log())
        self.assertEqual(self.settled(0, 0, 320, 200), before)
        self.drop(self.folder / "green.obj")
        self.wait_for("the green square", lambda: is_mostly(1))
        self.close()


if __name__ == "__main__":
    main()
