import json

from desktop import WindowTest
from harness import ROOT, main
from PIL import Image

SCENE = (500, 100, 200, 300)  # Clear of the panels.


class Window(WindowTest):
    def test_resize_drag_a_slider_and_close(self):
        self.open("run", "showcase", "--size", "640x400", "--count", 2000, "--save-preset", "p.json")
        self.assertEqual(self.color(750, 450), (0, 0, 0))
        self.xdotool("windowsize", self.window, 801, 503)
        self.wait_for("the larger picture", lambda: self.color(750, 450) != (0, 0, 0))
        before = self.pixels(275, 66, 20, 20)
        self.drag((200, 77), (100, 77))
        self.wait_for("a button that resets it", lambda: self.pixels(275, 66, 20, 20) != before)
        report = self.close()
        self.assertEqual((report["display_size"], report["size"]), ([801, 503], [801 - 309, 503 - 34]))
        self.assertEqual(json.loads((self.folder / "p.json").read_text())["values"]["herd.pace"], 0)
        self.assertIn("move_particles", self.log())

    def test_the_top_bar_changes_the_scene_and_saves_pictures(self):
        self.open("run", "ocean", "--size", "960x540", "--count", 100)
        self.click(60, 15)
        self.click(60, 125)
        self.wait_for("the galaxy", lambda: "galaxy" in self.xdotool("getwindowname", self.window))
        self.click(60, 15)
        self.click(60, 45)
        self.wait_for("the new scene", lambda: "scene" in self.xdotool("key", "Return", "sleep", 0.5, "getwindowname", self.window))
        self.wait_for("its sparks", lambda: max(self.pixels(320, 200, 200, 150)[2::4]) > 200)
        for x in (408, 482, 482):  # Screenshot, Record and Stop.
            self.click(x, 15)
        self.wait_for("the video", lambda: list(self.folder.glob("heddle-*.mp4")))
        report = self.close()
        self.assertEqual(list(Image.open(*self.folder.glob("heddle-*.png")).size), report["size"])
        self.assertEqual({"attract", "flow"} & {kernel["name"] for kernel in report["kernels"]}, {"flow"})
        self.assertIn("shows_editor 1", (self.folder / "data/heddle/layout.txt").read_text())

    def test_pause_step_and_both_cameras(self):
        self.open("view", ROOT / "assets/creature.glb", "--clip", "Run", "--size", "900x500")
        self.xdotool("key", "space")
        for action in (lambda: self.xdotool("key", "period"),
                       lambda: self.drag((450, 250), (550, 270)),
                       lambda: self.drag((450, 250), (480, 270), button=3),
                       lambda: self.xdotool("click", 4),
                       lambda: self.xdotool("key", "f", "keydown", "s", "sleep", 1, "keyup", "s")):
            before = self.settled(*SCENE)
            action()
            self.wait_for("the picture to change", lambda before=before: self.pixels(*SCENE) != before)
        self.close()

    def test_a_drag_in_the_tank_stirs_and_one_outside_turns_the_camera(self):
        self.open("run", "fluid", "--size", "400x260", "--count", 500, "--no-overlay", "--set", "picture.shadows=0", "--set", "fluid.gravity=0")

        def shows_paddle():
            row = self.pixels(200, 90, 120, 90)
            return any(row[i + 2] > 150 and row[i + 1] > 0.7 * row[i + 2] and row[i] < 0.5 * row[i + 2] for i in range(0, len(row), 4))

        corner = self.settled(330, 40, 70, 50)
        self.assertFalse(shows_paddle())
        self.xdotool("mousemove", 250, 150, "sleep", 0.5, "mousedown", 1, "sleep", 0.5, "mousemove", 230, 150)
        self.wait_for("the paddle", shows_paddle)
        self.xdotool("mouseup", 1)
        self.assertEqual(self.settled(330, 40, 70, 50), corner)
        self.drag((20, 245), (120, 245))
        self.wait_for("the camera to turn", lambda: self.pixels(330, 40, 70, 50) != corner)
        self.close()

    def test_the_maze_is_played_and_goes_fullscreen(self):
        self.open("run", "maze", "--size", "320x200", "--set", "picture.shadows=0", "--set", "picture.bloom=0")

        def has_two_digits():
            """Whether the score, which is set from the right, reaches the place of its tens."""
            tens = self.pixels(294, 8, 9, 14)
            return any(min(tens[i:i + 3]) > 190 for i in range(0, len(tens), 4))

        self.assertFalse(has_two_digits())
        self.xdotool("keydown", "d")
        self.wait_for("the first gem to be collected", has_two_digits)
        self.xdotool("keyup", "d", "key", "F11")
        self.wait_for("a full screen", lambda: self.color(1270, 700) != (0, 0, 0))
        self.xdotool("key", "F11")
        self.wait_for("a window again", lambda: "320x200" in self.xdotool("getwindowgeometry", self.window))
        self.assertIn("emit_particles", [kernel["name"] for kernel in self.close()["kernels"]])

    def test_a_driver_without_gl_45_is_replaced_by_software(self):
        self.open("view", ROOT / "assets/creature.glb", "--backend", "cpu", "--size", "320x200", GALLIUM_DRIVER="softpipe")
        self.assertIn("llvmpipe", self.close()["gl_renderer"])
        self.assertIn("refused OpenGL 4.5", self.log())


if __name__ == "__main__":
    main()
