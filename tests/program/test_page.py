"""The page of --serve, in Chromium."""
import json
import time
import unittest

from PIL import Image

from browser import Browser, Page, Proxy, ServerTest
from harness import main

SCENE = """#include <heddle/scene.cuh>
TUNABLE(float, red, 0, 0, 1);
BUFFER(float3, image, 8, 8);
__global__ void paint(Span<float3> image, float red) {
    for (unsigned i : items(image.size)) image[i] = {red, 0, 1};
}
EACH_FRAME(paint, 64);
DRAW_IMAGE(image, 8, 8);
"""


def write_box(folder):
    """Each side of a box has a colour of its own: red in front, green at the sides and blue behind."""
    folder.mkdir()
    (folder / "box.mtl").write_text("".join(f"newmtl {name}\nKd 0 0 0\nKe {color}\n" for name, color in (("r", "1 0 0"), ("g", "0 1 0"), ("b", "0 0 1"))))
    corners = "".join(f"v {x} {y} {z}\n" for z in (-1, 1) for y in (-1, 1) for x in (-1, 1))
    (folder / "box.obj").write_text(f"mtllib box.mtl\n{corners}usemtl r\nf 5 6 8 7\nusemtl g\nf 6 2 4 8\nf 1 5 7 3\nusemtl b\nf 2 1 3 4\n")
    return folder


def hue(color):
    return "rgb"[color.index(max(color))] if max(color) > sorted(color)[1] + 60 else None


@unittest.skipUnless(Browser.PROGRAM, "there is no Chromium")
class ThePage(ServerTest):
    def open(self, width, height, url=None, scale=1):
        if not hasattr(self, "browser"):
            self.browser = Browser(self.folder)
            self.addCleanup(self.browser.close)
            self.addCleanup(lambda: self.assertEqual(self.browser.errors, []))
        page = Page(self.browser, url or self.url, width, height, scale)
        self.wait_for("the first picture", lambda: page.size()[0])
        return page

    def play(self):
        (self.folder / "scene.cu").write_text(SCENE)
        self.serve("play", "scene.cu", "--save-preset", "preset.json")

    def open_editor(self, page):
        self.wait_for("the image", lambda: page.size() == (960, 540) and hue(page.color(420, 280)) == "b")
        page.key("F2")
        self.wait_for("the editor", lambda: hue(page.color(700, 300)) is None)
        page.click(800, 330)

    def saved(self, page, text):
        """Saves the editor's text, and returns the file once it holds `text`."""
        page.shortcut("s")
        self.wait_for(f"{text} in the file", lambda: text in (self.folder / "scene.cu").read_text())
        return (self.folder / "scene.cu").read_text()

    def test_the_camera_follows_the_mouse_and_fingers(self):
        self.serve("view", write_box(self.folder / "box") / "box.obj", "--no-overlay", "--camera", "0,0,6,0,0,0", "--set", "picture.shadows=0")
        page = self.open(320, 200)
        self.wait_for("the front", lambda: page.size() == (320, 200) and hue(page.color(160, 100)) == "r")
        page.drag((200, 100), (110, 100))
        self.wait_for("the side", lambda: hue(page.color(160, 100)) == "g")
        for kind, *points in (("touchStart", (200, 100)), ("touchMove", (110, 100)), ("touchEnd",)):
            page.touch(kind, *points)
        self.wait_for("the back", lambda: hue(page.color(160, 100)) == "b")
        self.assertEqual(hue(page.color(185, 100)), "b")
        for kind, *points in (("touchStart", (60, 100), (260, 100)), ("touchMove", (140, 100), (180, 100)), ("touchEnd",)):
            page.touch(kind, *points)
        self.wait_for("a pinch to zoom out", lambda: hue(page.color(185, 100)) is None and hue(page.color(160, 100)) == "b")

        page.resize(200, 150, 2)
        self.wait_for("a high-DPI picture", lambda: page.size() == (400, 300))
        self.close()

    def test_a_slider_an_edit_the_clipboard_and_screenshots(self):
        self.play()
        page = self.open(960, 540)
        self.open_editor(page)
        page.drag((140, 77), (290, 77))
        self.wait_for("the slider to turn it magenta", lambda: page.color(420, 280)[0] > 240)

        self.browser.call(None, "Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        page.click(800, 330)
        page.shortcut("a")
        page.shortcut("c")
        self.wait_for("the copied text", lambda: page.run("navigator.clipboard.readText()") == SCENE)
        page.run(f"navigator.clipboard.writeText({json.dumps(SCENE.replace('{red, 0, 1}', '{0, red, 0}'))})")
        page.shortcut("v", commands=["paste"])
        # The keys of a French layout, then a dead key, and then an input method.
        for code, key in (("Period", "/"), ("Period", "/"), ("KeyQ", "a"), ("Digit2", "é")):
            page.key(code, key, text=key)
        for composing, text in (("^", "ô"), ("ni", "你")):
            page.call("Input.imeSetComposition", text=composing, selectionStart=1, selectionEnd=1)
            page.call("Input.insertText", text=text)
        page.key("Enter", modifiers=page.CONTROL)
        self.wait_for("the edit to turn it green", lambda: hue(page.color(420, 280)) == "g")
        self.assertTrue(self.saved(page, "{0, red, 0}").endswith(";\n//aéô你"))

        page.click(410, 16)
        page.run("document.querySelector('#save').click()")
        self.wait_for("two downloads", lambda: len(list(self.folder.glob("downloads/*.png"))) == 2)
        (on_server,) = self.folder.glob("heddle-*.png")
        self.assertEqual((self.folder / "downloads" / on_server.name).read_bytes(), on_server.read_bytes())
        with Image.open(self.folder / "downloads/heddle.png") as whole:
            self.assertEqual((whole.size, whole.getpixel((420, 280))[:3]), ((960, 540), (0, 255, 0)))
        self.close()
        self.assertRegex((self.folder / "preset.json").read_text(), r'"scene.red": 1\b')

    def test_a_dropped_model_opens_with_its_materials_and_its_name_stays_text(self):
        self.play()
        page = self.open(640, 400)
        box = write_box(self.folder / "box")
        page.drop((box / "box.obj").rename(box / "<img src=x>.obj"), box / "box.mtl")
        self.wait_for("the model", lambda: page.run("document.title") == "Heddle: <img src=x>" and hue(page.color(460, 220)) in ("r", "g"))
        page.drop(box)
        self.wait_for("a folder to be sent", lambda: len(list(self.folder.glob("tmp/*/1/box/*"))) == 2)
        self.assertEqual(page.run("document.images.length"), 0)
        self.assertNotIn("warning", self.log())

    def test_under_a_proxy_it_reconnects_with_nothing_lost_and_control_can_be_taken(self):
        self.play()
        proxy = Proxy(self.port, "/user/me/proxy/1")
        self.addCleanup(proxy.listener.close)
        page = self.open(960, 540, f"http://127.0.0.1:{proxy.port}/user/me/proxy/1/?token={self.token}")
        self.open_editor(page)
        page.call("Input.insertText", text="// before")
        time.sleep(0.5)
        proxy.is_cut = True
        page.call("Input.insertText", text=", during")
        page.key("ControlLeft", "Control", page.CONTROL, kinds=["keyDown"])
        self.wait_for("the page to notice", lambda: "lost" in page.text("#cover"))
        proxy.is_cut = False
        self.wait_for("the page to reconnect", lambda: page.run("document.querySelector('#cover').hidden"))
        page.call("Input.insertText", text=", after")
        self.assertEqual(self.saved(page, "after"), SCENE + "// before, during, after")

        watcher = self.open(480, 400)
        self.assertEqual((watcher.text("#role"), watcher.size()), ("Watching, of 2 viewers", (960, 540)))
        watcher.run("document.querySelector('#control').click()")
        self.wait_for("control to pass", lambda: page.text("#role").startswith("Watching") and page.size() == (480, 400))


if __name__ == "__main__":
    main()
