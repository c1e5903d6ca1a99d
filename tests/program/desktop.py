"""Runs heddle in a real window on a private X server, and drives it as a user would."""
import ctypes
import json
import os
import struct
import subprocess
import time

from harness import HEDDLE, ProgramTest


class WindowTest(ProgramTest):
    def setUp(self):
        super().setUp()
        read, write = os.pipe()
        server = subprocess.Popen(["Xvfb", "-displayfd", str(write), "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset", "-fbdir", self.folder],
                                  pass_fds=[write], stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        os.close(write)
        with os.fdopen(read) as pipe:
            self.environment["DISPLAY"] = ":" + pipe.readline().strip()

    def open(self, *arguments, **environment):
        self.start(HEDDLE, *arguments, "--report", "report.json", **environment)

    def start(self, *words, title="Heddle", **environment):
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen([*map(str, words)], cwd=self.folder, env=self.environment | environment, stdout=log, stderr=log)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)
        self.wait_for("the first picture", lambda: self.color(20, 20) != (0, 0, 0))
        self.window = self.xdotool("search", "--name", title).split()[-1]
        self.xdotool("windowfocus", "--sync", self.window)

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def xdotool(self, *arguments):
        return subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, check=True, capture_output=True, text=True, timeout=60).stdout

    def click(self, x, y):
        self.xdotool("mousemove", x, y, "sleep", 0.5, "mousedown", 1, "sleep", 0.5, "mouseup", 1, "sleep", 0.7)

    def drag(self, start, end, button=1):
        self.xdotool("mousemove", *start, "sleep", 0.4, "mousedown", button, "sleep", 0.4, "mousemove", *end, "sleep", 0.4, "mouseup", button)

    def drop(self, path):
        """Drags a file onto the window, as a file manager does (the XDND protocol)."""
        x11, word = ctypes.CDLL("libX11.so.6"), ctypes.c_ulong
        x11.XOpenDisplay.restype = ctypes.c_void_p
        x11.XInternAtom.restype = x11.XCreateSimpleWindow.restype = x11.XDefaultRootWindow.restype = word
        display = ctypes.c_void_p(x11.XOpenDisplay(self.environment["DISPLAY"].encode()))
        source = x11.XCreateSimpleWindow(display, word(x11.XDefaultRootWindow(display)), 0, 0, 1, 1, 0, word(0), word(0))

        def atom(name):
            return x11.XInternAtom(display, name.encode(), 0)

        def send(event):
            x11.XSendEvent(display, word(int(self.window)), 0, ctypes.c_long(0), ctypes.create_string_buffer(event, 192))
            x11.XFlush(display)

        x11.XSetSelectionOwner(display, word(atom("XdndSelection")), word(source), word(0))
        for name, data in (("XdndEnter", (5 << 24, atom("text/uri-list"), 0, 0)), ("XdndPosition", (0, 100 << 16 | 100, 0, 0)), ("XdndDrop", (0, 0, 0, 0))):
            send(struct.pack("iLiPLLi5l", 33, 0, 1, 0, int(self.window), atom(name), 32, source, *data))
        event, selection_request = ctypes.create_string_buffer(192), 30
        self.wait_for("the drop", lambda: x11.XCheckTypedEvent(display, selection_request, event))
        *_, requestor, selection, target, where, when = struct.unpack_from("iLiP6L", event)
        uri = path.as_uri().encode() + b"\r\n"
        x11.XChangeProperty(display, word(requestor), word(where), word(target), 8, 0, uri, len(uri))
        send(struct.pack("iLiP5L", 31, 0, 1, 0, requestor, selection, target, where, when))
        self.wait_for("the end of the drop", lambda: x11.XCheckTypedEvent(display, 33, event) and struct.unpack_from("iLiPLL", event)[-1] == atom("XdndFinished"))
        x11.XCloseDisplay(display)

    def pixels(self, x, y, width, height):
        """Blue, green, red and a spare byte for each pixel, from the server's own frame buffer."""
        screen = (self.folder / "Xvfb_screen0").read_bytes()
        header = struct.unpack(">20I", screen[:80])
        first, stride = header[0] + 12 * header[19], header[12]
        return b"".join(screen[first + row * stride + 4 * x:first + row * stride + 4 * (x + width)] for row in range(y, y + height))

    def color(self, x, y):
        return tuple(reversed(self.pixels(x, y, 1, 1)[:3]))

    def wait_for(self, what, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not condition():
            self.assertIsNone(self.process.poll(), f"heddle ended before {what}:\n{self.log()}")
            self.assertLess(time.monotonic(), deadline, f"timed out waiting for {what}:\n{self.log()}")
            time.sleep(0.05)

    def settled(self, *region):
        """The region's pixels, once they have stopped changing."""
        seen = []

        def still():
            time.sleep(0.4)
            seen.append(self.pixels(*region))
            return len(seen) >= 4 and len(set(seen[-4:])) == 1

        self.wait_for("a still picture", still)
        return seen[-1]

    def ask_to_close(self):
        """Sends what a window manager's close button does, and waits for a clean end."""
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype, x11.XInternAtom.restype = ctypes.c_void_p, ctypes.c_ulong
        display = ctypes.c_void_p(x11.XOpenDisplay(self.environment["DISPLAY"].encode()))
        protocols, delete = (x11.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        client_message = struct.pack("iLiPLLil", 33, 0, 1, 0, int(self.window), protocols, 32, delete)
        x11.XSendEvent(display, ctypes.c_ulong(int(self.window)), 0, ctypes.c_long(0), ctypes.create_string_buffer(client_message, 192))
        x11.XCloseDisplay(display)
        self.assertEqual(self.process.wait(90), 0, self.log())

    def close(self):
        """Returns the report."""
        self.ask_to_close()
        report = json.loads((self.folder / "report.json").read_text())
        self.assertEqual(report["counts"]["gl_errors"], 0, self.log())
        return report
