from desktop import WindowTest
from harness import main

# One pixel, which fills the middle of the picture. The last line is the one that the tests change.
SCENE = ("#include <heddle/scene.cuh>\nBUFFER(uchar4, pixel, 1); DRAW_IMAGE(pixel, 1, 1); EACH_FRAME(paint, 1);\n"
         "__global__ void paint(Span<uchar4> pixel) {\n%s")
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def line(color):
    return "pixel[0] = {%d, %d, %d, 255}; }" % color


class Editor(WindowTest):
    def play(self, last_line):
        self.file = self.folder / "s.cu"
        self.file.write_text(SCENE % last_line)
        self.open("play", "s.cu", "--size", "1100x640")

    def wait_for_color(self, color):
        self.wait_for(f"the colour {color}", lambda: self.color(460, 330) == color)

    def retype_line(self, text, *keys):
        self.xdotool("key", "End", "shift+Home")
        self.xdotool("type", text)
        self.xdotool("key", *keys)

    def test_typing_an_edit_changes_the_picture(self):
        self.play(line(RED))
        self.wait_for_color(RED)
        self.xdotool("key", "F2", "ctrl+End")
        self.retype_line(line(GREEN), "ctrl+Return")
        self.wait_for_color(GREEN)
        self.assertEqual(self.file.read_text(), SCENE % line(RED))

        self.xdotool("type", "typo")
        self.xdotool("key", "ctrl+Return")
        self.wait_for("the error", lambda: "s.cu:4: error" in self.log())
        self.assertEqual(self.color(460, 330), GREEN)
        self.xdotool("key", "ctrl+z", "ctrl+s")
        self.wait_for("the save", lambda: self.file.read_text() == SCENE % line(GREEN))

        self.file.write_text(SCENE % line(BLUE))
        self.wait_for_color(BLUE)
        self.assertEqual(self.close()["counts"]["reloads"], 2)

    def test_a_broken_file_opens_the_editor_on_its_error(self):
        self.play("pixel[0] = typo; }")
        self.retype_line(line(BLUE), "ctrl+s")
        self.wait_for_color(BLUE)
        self.close()


if __name__ == "__main__":
    main()
