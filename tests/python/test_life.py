"""Threads, signals, forks and the interpreter's exit, and the examples."""
import json
import re
import signal
import threading
import time

import numpy as np
from support import SAMPLES, EngineTest, main

import heddle


class Life(EngineTest):
    def test_a_closed_engine_or_another_thread_raises(self):
        drawing, camera, caught = self.view.image(np.zeros((2, 2))), self.view.camera, []

        def elsewhere():
            for call in (self.view.draw, self.view.close, drawing.remove):
                try:
                    call()
                except RuntimeError as error:
                    caught.append("thread" in str(error))

        (thread := threading.Thread(target=elsewhere)).start()
        thread.join()
        self.assertEqual(caught, [True] * 3)
        drawing.remove()
        with self.assertRaisesRegex(RuntimeError, "removed"):
            drawing.update(np.zeros((2, 2)))
        self.view.close()
        for call in (self.view.step, drawing.remove, camera.fit):
            with self.assertRaisesRegex(RuntimeError, "closed"):
                call()

    def test_an_array_that_closes_its_engine_or_goes_bad_only_raises(self):
        view = self.view

        class Sly:
            act = None

            def __dlpack_device__(self):
                return 1, 0

            def __dlpack__(self):
                return self.act() if self.act else np.zeros((2, 2)).__dlpack__()

        drawing = view.image(sly := Sly())
        for sly.act, kind in ((view.close, RuntimeError), (drawing.remove, RuntimeError), (lambda: 5, ValueError), (np.zeros(3).__dlpack__, ValueError)):
            with self.assertRaises(kind):
                view.draw()
        drawing.remove()
        self.assertTrue(view.draw())

    def test_the_loop_keeps_its_speed_and_other_threads_run(self):
        self.view.points(np.random.default_rng(1).random((1000, 3)))
        self.view.screenshot()
        start, in_step, first = time.monotonic(), 0, self.view.frames
        while time.monotonic() - start < 3:
            time.sleep(0.001)
            before = time.monotonic()
            self.view.step()
            in_step += time.monotonic() - before
        self.assertLess(in_step, 1.5)
        self.assertGreater(self.view.frames - first, 3)

        ticks, is_over = [], threading.Event()

        def tick():
            while not is_over.wait(0.002):
                ticks.append(time.monotonic())

        (thread := threading.Thread(target=tick)).start()
        start = time.monotonic()
        self.view.kernel(f"__global__ void k() {{}} // {time.time()}", "k")
        end = time.monotonic()
        is_over.set()
        thread.join()
        self.assertGreater(sum(start < each < end for each in ticks), 5)

    def test_the_interpreter_exits_cleanly_whatever_is_left(self):
        start = """
            import gc, os, signal, sys, threading, time, numpy, heddle
            signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job inherits "ignore".
            def make():
                view = heddle.Engine(size=(64, 64), serve=True, overlay=False)
                view.kept = view, view.image(numpy.zeros((4, 4))), view.timed("open")
                view.kept[2].__enter__()
                view.draw()
                return view
            """
        for status, code in ((0, "a, b = make(), make()"), (1, "a = make(); 1 / 0"),
                             (0, "threading.Thread(target=lambda: make().show(), daemon=True).start(); time.sleep(2)"),
                             (0, "t = threading.Thread(target=make); t.start(); t.join(); gc.collect(); make()"),
                             (0, "make(); t = threading.Thread(target=gc.collect); t.start(); t.join(); make()"),
                             (0, "import atexit; a = make(); atexit._run_exitfuncs(); a.close()"),
                             (0, "a = make(); os.fork() or sys.exit(); assert os.wait()[1] == 0; a.draw()"),
                             (7, "a = make(); os.fork() or sys.exit(7); sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))"),
                             (1, "heddle.Engine.__new__(heddle.Engine).draw()"),
                             (-signal.SIGINT, "a = make(); threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start(); a.show()")):
            with self.subTest(code):
                self.python(code=start + code, status=status)

    def test_kmeans(self):
        self.assertLess(float(self.python(SAMPLES / "kmeans.py").stdout.split()[-1]), 4)
        self.assertGreater((self.folder / "kmeans.png").stat().st_size, 100_000)

    def test_the_neural_field(self):
        self.library("torch")
        self.assertLess(float(self.python(SAMPLES / "neural_field.py").stdout.split()[-1]), 0.001)
        picture = np.asarray(self.library("PIL.Image").open(self.folder / "neural_field.png"), int)
        self.assertGreater((picture[..., 0] > picture[..., 2] + 70).mean(), 0.02)

    def test_the_notebook(self):
        client, formats = self.library("nbclient"), self.library("nbformat")
        notebook = client.execute(formats.read(SAMPLES / "slow_kernel.ipynb", 4), cwd=self.folder)
        picture, slow, fast, last = (json.dumps(cell.outputs) for cell in notebook.cells if cell.cell_type == "code")
        self.assertIn("image/png", picture)
        self.need_simulator(slow)
        self.assertIn("coalesced", slow)
        self.assertIn("no line wastes much", fast)
        self.assertIn("1 of 1 kernel ok", last)

    def test_a_served_engine_draws_between_cells_while_a_page_is_open(self):
        manager, kernel = self.library("jupyter_client.manager").start_new_kernel(cwd=self.folder)
        self.addCleanup(manager.shutdown_kernel)
        self.addCleanup(kernel.stop_channels)

        def run(code):
            shown = []
            kernel.execute_interactive(code, timeout=100, output_hook=lambda message: shown.append(message["content"].get("data", {})))
            return {kind: text for data in shown for kind, text in data.items()}

        port, token = re.search(r'iframe src="http://127.0.0.1:(\d+)/\?token=(\w+)', run("import heddle; v = heddle.Engine(serve=True); v")["text/html"]).groups()
        time.sleep(1)
        self.assertEqual(run("v.frames")["text/plain"], "0")
        with self.library("socket").create_connection(("127.0.0.1", int(port))) as page:
            page.sendall(f"GET /?token={token} HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                         f"Sec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Version: 13\r\n\r\n".encode())
            time.sleep(4)
            self.assertGreater(int(run("v.frames")["text/plain"]), 2)

    def test_the_stubs_and_docstrings_cover_the_module(self):
        stubs = heddle.__path__[0] + "/_heddle.pyi"
        with open(stubs) as file:
            classes = dict(re.findall(r"^class (\w+)(.*?)(?=^class|\Z)", file.read(), re.S | re.M))
        for name, kind in vars(heddle._heddle).items():
            if isinstance(kind, type):
                members = {member for member in vars(kind) if not member.startswith("_")}
                self.assertEqual(members, set(re.findall(r"^    (?:def )?([a-z]\w*)[(:]", classes[name], re.M)), name)
                for member in members:
                    self.assertRegex(getattr(kind, member).__doc__.strip(), r"\.$", member)


if __name__ == "__main__":
    main()
