from desktop import WindowTest
from harness import ROOT, main

SCENE = (430, 100, 170, 300)  # Clear of the overlay.


class Window(WindowTest):
    def first_slider(self):
        """A point on the first tunable's slider, which unlike a header has the dark of the panel to its left."""
        return 330, next(y for y in range(100, 300) if all(sum(self.color(x, y + 2)) > 130 for x in range(300, 360)) and sum(self.color(180, y + 2)) < 80) + 8

    def test_resize_drag_a_slider_and_close(self):
        self.open("run", "showcase", "--size", "640x400", "--count", 2000)
        self.assertEqual(self.color(750, 450), (0, 0, 0))
        self.xdotool("windowsize", self.window, 801, 503)
        self.wait_for("the larger picture", lambda: self.color(750, 20) != (0, 0, 0))

        before = sum(self.color(750, 20))
        x, y = self.first_slider()
        self.drag((x, y), (600, y))
        self.wait_for("a higher exposure", lambda: sum(self.color(750, 20)) > 1.5 * before)
        self.assertEqual(self.close()["size"], [801, 503])
        self.assertIn("move_particles", self.log())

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
            self.wait_for("the picture to change", lambda: self.pixels(*SCENE) != before)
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
