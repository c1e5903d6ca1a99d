"""The server behind --serve, through a bare client: what it sends, and each thing that it refuses."""
import contextlib
import socket
import stat
import time

from PIL import Image, ImageChops

from browser import Client, ServerTest
from harness import ROOT, SMALL, main

# A still picture, but for a square of 16 pixels that blinks while `blinks` is set.
SCENE = """#include <heddle/scene.cuh>
TUNABLE(bool, blinks, false);
BUFFER(float3, image, 320, 192);
__global__ void paint(Span<float3> image, unsigned frame) {
    for (unsigned i : items(image.size)) {
        const unsigned x = i % 320, y = i / 320;
        image[i] = {x / 320.0F, (x * y % 7) / 7.0F, blinks && x < 16 && y < 16 ? frame % 50 / 50.0F : 0.0F};
    }
}
EACH_FRAME(paint, 320 * 192);
DRAW_IMAGE(image, 320, 192);
"""


class Serve(ServerTest):
    def play(self, *arguments):
        (self.folder / "scene.cu").write_text(SCENE)
        self.serve("play", "scene.cu", "--size", "320x192", "--no-overlay", *arguments)

    def connect(self, target=None, **options):
        client = Client(self.port, target or f"/?token={self.token}", **options)
        self.addCleanup(client.socket.close)
        return client

    def join(self, name="page"):
        client = self.connect()
        client.send("hello " + name)
        client.role = client.expect("control")
        return client

    def assert_closed(self, client, seconds=20):
        with self.assertRaises((EOFError, ConnectionError)):
            client.until(lambda: False, seconds)

    def test_a_still_scene_becomes_exact_and_then_costs_almost_nothing(self):
        self.play("--screenshot", "last.png")
        self.assertRegex(self.log(), rf"ssh -L {self.port}:127\.0\.0\.1:{self.port} \S+\n")
        client = self.join()
        client.until(lambda: client.picture)
        self.assertFalse(client.patches[0][0])
        self.wait_for("a quiet link", lambda: client.watch(2) < 100)
        self.close()
        self.assertIsNone(ImageChops.difference(client.picture, Image.open(self.folder / "last.png").convert("RGB")).getbbox())

    def test_only_what_changes_is_sent_and_a_stalled_viewer_gets_no_queue(self):
        self.play("--set", "blinks=on")
        client, stalled = self.join(), self.join("other")
        client.until(lambda: client.picture)
        client.watch(3)
        client.patches.clear()
        client.watch(2)
        self.assertGreater(len(client.patches), 10)
        self.assertEqual({rect[2:] for _, rects in client.patches for rect in rects}, {(64, 32)})
        stalled.send = lambda *_: None
        stalled.watch(0.5)
        self.assertLess(len(stalled.patches), 20)

    def test_one_page_has_control_and_keeps_it_when_it_comes_back(self):
        self.play()
        first, second = self.join("first"), self.join("second")
        self.assertEqual((first.role, second.role), ("new", "no"))
        second.send("size 200 100 1", "move 1 1")
        first.send("size 400 300 1", "move 1 1", "move 2 2")
        second.until(lambda: second.picture and second.picture.size == (400, 300))
        again = self.join("first")
        self.assertEqual(again.role, "kept 2")
        self.assert_closed(first)
        second.send("control")
        self.assertEqual((again.expect("control"), second.expect("control")), ("no", "new"))
        second.until(lambda: second.picture.size == (200, 100))

    def test_requests_are_refused_without_the_token_or_from_another_site(self):
        self.play("--allow-host", "Hub.example", "--allow-host", "localhost:8888")
        right = f"/?token={self.token}"
        for upgrade in (False, True):
            for target in ("/", "/?token=", right[:-1], right + "0", right[:-1] + "g", f"/?xtoken={self.token}", f"/token={self.token}"):
                self.assertEqual(self.connect(target, upgrade=upgrade).status, 403, target)
            for headers in ({"Host": "other.example"}, {"Host": "localhost.other.example"}, {"Origin": "http://other.example"}, {"Origin": "null"},
                            {"Origin": "http://127.0.0.1:1"}, {"Origin": "http://localhost:8889"}, {"Origin": ""}):
                refused = self.connect(headers=headers, upgrade=upgrade)
                self.assertEqual(refused.status, 403, headers)
                self.assertIn("--allow-host", refused.body)
            for path in ("/scene.cu", "/../log", str(self.folder / "log").replace(" ", "%20")):
                self.assertEqual(self.connect(path + right[1:], upgrade=upgrade).status, 404, path)
        self.assertEqual(self.connect(method="POST", upgrade=False).status, 405)
        self.assertEqual(self.connect(headers={"Cookie": "x" * 20000}).status, 431)
        for headers in ({"Host": "localhost:9", "Origin": "http://localhost:9"}, {"Host": "[::1]:9"}, {"Origin": "http://localhost:8888"},
                        {"Host": "hub.example", "Origin": "https://hub.example"}):
            self.assertEqual(self.connect("/user/a/proxy/9" + right, headers=headers).status, 101, headers)
        page = self.connect(upgrade=False)
        self.assertEqual(page.status, 200)
        self.assertNotRegex(page.body, r"https?://|innerHTML")
        self.assertIn(b"default-src 'none'", page.head)
        self.wait_for("a word in the terminal", lambda: "A browser was refused. The request is for the host 'other.example'" in self.log())
        with open("/proc/net/tcp") as table:
            self.assertIn(f" 0100007F:{self.port:04X} 00000000:0000 0A ", table.read())

    def test_each_run_has_its_own_token_and_a_taken_port_says_what_to_do(self):
        self.play()
        self.assert_refused(["run", "lab", "--serve", self.port], "that port is taken", "--serve 0")
        self.assert_refused(["run", "lab", "--serve", "0", "--listen", "nowhere"], "not an IP address")
        self.assert_refused(["run", "lab", "--serve", "0", "--allow-host", "https://hub/"], "NAME:PORT")
        other = self.heddle("play", "scene.cu", "--serve", "0", "--frames", "1", *SMALL).stderr
        self.assertRegex(other, r"token=[0-9a-f]{32}\n")
        self.assertNotIn(self.token, other)
        self.assertIn("add --serve", self.heddle("play", "scene.cu", "--frames", "1").stderr)

    def test_a_client_past_a_limit_is_refused_and_the_others_go_on(self):
        self.play("--set", "blinks=on")
        others = self.join()
        for message, reason in (("nonsense", "verb"), ("key 999 1 0 0", "range"), ("move nan 0", "range"), ("size 5000 10 1", "range"),
                                ("hello again", "only once"), ("drawn 77777 0", "wrong update"), ("file 1 ../x", "leads out")):
            client = self.join("bad")
            client.send(message)
            self.assertIn(reason, client.expect("refused"))
            self.assert_closed(client)
            client.socket.close()
        client = self.join("large")
        with contextlib.suppress(ConnectionError):
            client.send("clipboard " + "x" * (2 << 20))
        self.assert_closed(client)
        client.socket.close()
        others.watch(1)

        crowd = [self.join(f"page-{n}") for n in range(7)]
        ninth = self.connect()
        ninth.send("hello ninth")
        self.assertIn("limit", ninth.expect("refused"))
        idle = [socket.create_connection(("127.0.0.1", self.port), timeout=30) for _ in range(100)]
        self.assertEqual(self.connect(upgrade=False).status, 200)
        others.patches.clear()
        others.watch(17)
        self.assertGreater(len(others.patches), 50)
        for connection in idle:
            with connection:
                self.assertEqual(connection.recv(1), b"")
        for silent in crowd:
            silent.send = lambda *_: None
            self.assert_closed(silent, 5)
        self.close()

    def test_uploads_are_private_and_bounded_and_edited_ones_are_kept(self):
        self.play()
        client, watcher = self.join(), self.join("watcher")
        watcher.send("file 1 watched.cu", b"x", "drop")
        watcher.expect("stored")
        for messages, reason in ((["file 5000000000 huge.glb", b"x"], "4 GiB"), (["file 2 a.glb", b"xyz"], "size"), (["file 2 a.glb", b"x"], "incomplete"),
                                 (["file 0 a", "file 0 a"], "two are named"), ([f"file 0 {n}" for n in range(4097)], "4,096 files")):
            client.send(*messages, "drop")
            self.assertIn(reason, client.expect("drop-failed"))
        model = (ROOT / "assets/creature.glb").read_bytes()
        client.send(f"file {len(model)} <b>é.glb", model, "drop")
        client.expect("title Heddle: <b>é")
        client.send(f"file {len(SCENE)} mine/dropped.cu", SCENE.encode(), "file 0 mine/notes.txt", "drop")
        client.expect("title Heddle: dropped")
        (uploads,) = (self.folder / "tmp").glob("heddle-uploads-*")
        self.assertEqual(stat.S_IMODE(uploads.stat().st_mode), 0o700)
        self.assertEqual({path.name for path in uploads.rglob("*.*")}, {"<b>é.glb", "dropped.cu", "notes.txt"})
        time.sleep(0.1)
        next(uploads.rglob("dropped.cu")).write_text(SCENE + "// edited\n")
        self.close()
        self.assertFalse(uploads.exists())
        (kept,) = (self.folder / "data").rglob("dropped.cu")
        self.assertEqual(kept.read_text(), SCENE + "// edited\n")
        self.assertIn(str(kept.parent.parent), self.log())
        self.assertEqual(list((self.folder / "data").rglob("*.glb")), [])


if __name__ == "__main__":
    main()
