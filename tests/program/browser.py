"""Clients of `heddle --serve`: a bare WebSocket, a proxy that can be cut, and Chromium driven through its DevTools protocol."""
import base64
import contextlib
import io
import json
import os
import re
import select
import shutil
import signal
import socket
import struct
import subprocess
import threading
import time

from PIL import Image

from harness import HEDDLE, ProgramTest


class ServerTest(ProgramTest):
    def serve(self, *arguments):
        (self.folder / "tmp").mkdir(exist_ok=True)
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen([HEDDLE, *map(str, arguments), "--serve", "0", "--report", "report.json"], cwd=self.folder,
                                            env=self.environment | {"TMPDIR": str(self.folder / "tmp")}, stdout=log, stderr=log)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)
        found = self.wait_for("the address", lambda: re.search(r"http://127\.0\.0\.1:(\d+)/\?token=(\w+)\n", self.log()))
        self.url, self.port, self.token = found[0].strip(), int(found[1]), found[2]

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def wait_for(self, what, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            self.assertIsNone(self.process.poll(), f"heddle ended before {what}:\n{self.log()}")
            self.assertLess(time.monotonic(), deadline, f"timed out waiting for {what}:\n{self.log()}")
            time.sleep(0.05)
        return result

    def close(self):
        """Returns the report."""
        self.process.send_signal(signal.SIGINT)
        self.assertEqual(self.process.wait(60), 0, self.log())
        report = json.loads((self.folder / "report.json").read_text())
        self.assertEqual(report["counts"]["gl_errors"], 0, self.log())
        return report


class Client:
    """Speaks the page's protocol, and keeps the picture that a page would show."""

    def __init__(self, port, target, headers=(), upgrade=True, method="GET"):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        fields = {"Host": f"127.0.0.1:{port}"}
        if upgrade:
            fields |= {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Key": "A" * 22 + "==", "Sec-WebSocket-Version": "13"}
        lines = [f"{method} {target} HTTP/1.1", *(f"{name}: {value}" for name, value in (fields | dict(headers)).items()), "", ""]
        self.socket.sendall("\r\n".join(lines).encode())
        self.head = b""
        while not self.head.endswith(b"\r\n\r\n"):
            self.head += self.read(1)
        self.status = int(self.head.split()[1])
        self.body = "" if self.status == 101 else self.read(int(re.search(rb"Content-Length: (\d+)", self.head)[1])).decode()
        self.texts, self.picture, self.patches, self.bytes, self.inputs = [], None, [], 0, 0

    def read(self, count):
        data = b""
        while len(data) < count:
            data += (piece := self.socket.recv(count - len(data)))
            if not piece:
                raise EOFError
        return data

    def send(self, *messages):
        for message in messages:
            data = message if isinstance(message, bytes) else message.encode()
            size = bytes([128 | len(data)]) if len(data) < 126 else b"\xfe" + struct.pack(">H", len(data)) if len(data) < 65536 else b"\xff" + struct.pack(">Q", len(data))
            self.socket.sendall(bytes([130 if isinstance(message, bytes) else 129]) + size + bytes(4) + data)

    def step(self):
        """Takes one message, and answers it as the page does. Raises EOFError once the server has closed the socket."""
        kind, size = self.read(2)
        data = self.read(size if size < 126 else int.from_bytes(self.read(2 if size == 126 else 8), "big"))
        self.bytes += len(data)
        if kind == 136:
            raise EOFError
        if kind == 130:
            return self.draw(io.BytesIO(data))
        self.texts.append(data.decode())
        if data.startswith(b"ping"):
            self.send("pong")

    def draw(self, update):
        def numbers(count):
            return struct.unpack(f"<{count}I", update.read(4 * count))

        _, number, self.inputs, width, height, *self.margins = numbers(9)
        if self.picture is None or self.picture.size != (width, height):
            self.picture = Image.new("RGB", (width, height))
        while update.tell() < len(update.getvalue()):
            is_lossless, left, top, across, down, count = numbers(6)
            rects = [numbers(4) for _ in range(count)]
            image = Image.open(io.BytesIO(update.read(*numbers(1)))).convert("RGB").resize((across, down))
            for x, y, w, h in rects:
                self.picture.paste(image.crop((x - left, y - top, x - left + w, y - top + h)), (x, y))
            self.patches.append((is_lossless, rects))
        self.send(f"drawn {number} 0")

    def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"timed out after {self.texts[-10:]}"
            self.step()
        return result

    def expect(self, verb):
        """Returns the rest of the next text message that starts so."""
        text = self.until(lambda: next((text for text in self.texts if text.startswith(verb)), None))
        self.texts.remove(text)
        return text[len(verb):].strip()

    def watch(self, seconds):
        """Returns the bytes that came in that time."""
        before, deadline = self.bytes, time.monotonic() + seconds
        while select.select([self.socket], [], [], max(deadline - time.monotonic(), 0))[0] and time.monotonic() < deadline:
            self.step()
        return self.bytes - before


class Proxy:
    """Serves a port under a path prefix, which it strips, as Jupyter does. While `is_cut`, it loses all that it is sent."""

    def __init__(self, port, prefix):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.is_cut = self.listener.getsockname()[1], False
        threading.Thread(target=self.accept, args=(port, prefix.encode()), daemon=True).start()

    def accept(self, port, prefix):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.relay, args=(self.listener.accept()[0], port, prefix), daemon=True).start()

    def relay(self, near, port, prefix):
        with contextlib.suppress(OSError), near, socket.create_connection(("127.0.0.1", port)) as far:
            request, is_dead = near.recv(65536), False
            if self.is_cut or not request.startswith(b"GET " + prefix):
                return
            far.sendall(request.replace(prefix, b"", 1))
            while True:
                for side in select.select([near, far], [], [])[0]:
                    if not (data := side.recv(65536)):
                        return
                    if not (is_dead := is_dead or self.is_cut):
                        (far if side is near else near).sendall(data)


class Browser:
    PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser")

    def __init__(self, folder, *flags):
        (its_input, self.commands), (answers, its_output) = os.pipe(), os.pipe()
        quiet = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", *["--no-sandbox"] * (os.geteuid() == 0)]
        # It takes commands on descriptor 3, and answers on 4.
        self.process = subprocess.Popen(["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", self.PROGRAM, "--headless", "--remote-debugging-pipe",
                                         f"--user-data-dir={folder / 'chromium'}", *quiet, *flags], stdin=its_input, stdout=its_output, stderr=subprocess.DEVNULL)
        os.close(its_input)
        os.close(its_output)
        self.answers, self.unread, self.count, self.errors = answers, b"", 0, []
        self.call(None, "Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder / "downloads"))

    def close(self):
        os.close(self.commands)
        self.process.wait(60)
        os.close(self.answers)

    def call(self, session, method, **parameters):
        self.count += 1
        os.write(self.commands, json.dumps({"id": self.count, "method": method, "params": parameters} | ({"sessionId": session} if session else {})).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                assert select.select([self.answers], [], [], 90)[0] and (piece := os.read(self.answers, 1 << 20)), "Chromium does not answer " + method
                self.unread += piece
            text, self.unread = self.unread.split(b"\0", 1)
            answer = json.loads(text)
            if answer.get("method") == "Runtime.exceptionThrown":
                self.errors.append(answer["params"])
            if answer.get("id") == self.count:
                assert "error" not in answer, answer
                return answer["result"]


class Page:
    FOOTER = 27
    CONTROL = 2

    def __init__(self, browser, url, width, height, scale=1):
        """The size is that of the picture, in CSS pixels."""
        self.browser = browser
        target = browser.call(None, "Target.createTarget", url="about:blank", newWindow=True)["targetId"]
        self.session = browser.call(None, "Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        self.call("Runtime.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(width, height, scale)
        self.call("Page.navigate", url=url)

    def call(self, method, **parameters):
        return self.browser.call(self.session, method, **parameters)

    def run(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True, userGesture=True)["result"].get("value")

    def resize(self, width, height, scale=1):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height + self.FOOTER, deviceScaleFactor=scale, mobile=False)

    def text(self, selector):
        return self.run(f"document.querySelector('{selector}')?.textContent") or ""

    def size(self):
        return tuple(self.run("[document.querySelector('canvas')?.width, document.querySelector('canvas')?.height]"))

    def color(self, x, y):
        return tuple(self.run(f"[...document.querySelector('canvas').getContext('2d').getImageData({x}, {y}, 1, 1).data]")[:3])

    def screenshot(self):
        return Image.open(io.BytesIO(base64.b64decode(self.call("Page.captureScreenshot")["data"])))

    def mouse(self, kind, x, y, held=False, pause=0.3):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left" if held or kind != "mouseMoved" else "none", buttons=int(held), clickCount=1)
        time.sleep(pause)

    def drag(self, start, end):
        self.mouse("mouseMoved", *start)
        self.mouse("mousePressed", *start, held=True)
        self.mouse("mouseMoved", *end, held=True)
        self.mouse("mouseReleased", *end)

    def click(self, x, y):
        self.drag((x, y), (x, y))

    def key(self, code, key=None, modifiers=0, kinds=("keyDown", "keyUp"), **more):
        for kind in kinds:
            self.call("Input.dispatchKeyEvent", type=kind, code=code, key=key or code, modifiers=modifiers, **(more if kind == "keyDown" else {}))

    def shortcut(self, letter, **more):
        self.key("Key" + letter.upper(), letter, self.CONTROL, **more)
        self.key("ControlLeft", "Control", kinds=["keyUp"])

    def touch(self, kind, *points):
        self.call("Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=2)
        self.call("Input.dispatchTouchEvent", type=kind, touchPoints=[{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(points)])
        time.sleep(0.3)

    def drop(self, *paths):
        for kind in ("dragEnter", "dragOver", "drop"):
            self.call("Input.dispatchDragEvent", type=kind, x=200, y=200, data={"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1})
