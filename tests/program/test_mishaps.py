"""What goes wrong around a run: the window, the disk, signals, and other Heddles."""
import concurrent.futures
import ctypes
import json
import os
import resource
import shutil
import signal
import subprocess
import time

from desktop import WindowTest
from harness import HEDDLE, ROOT, SMALL, ProgramTest, has_simulator, main

TWO_FORMS = """#include <heddle/scene.cuh>
BUFFER(float4, points, 100);
__global__ void fill(Span<float4> points) { for (auto i : items(points.size)) points[i] = {1, 2, 3, 1}; }
__global__ void fill_again(Span<float4> points) { for (auto i : items(points.size)) points[i] = {1, 2, 3, 1}; }
VARIANT(fill_again, fill);
EACH_FRAME(fill, 100);
"""
SLOW_KERNEL = """#include <heddle/scene.cuh>
template <int N, int M> struct Slow { static constexpr int value = Slow<N - 1, 2 * M>::value ^ Slow<N - 1, 2 * M + 1>::value; };
template <int M> struct Slow<0, M> { static constexpr int value = M; };
static_assert(Slow<%d, 1>::value != -1);
BUFFER(float4, points, 1);
DRAW_POINTS(points);
"""


class Files(ProgramTest):
    def test_a_full_disk_keeps_each_old_file_and_leaves_no_part(self):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

        def attempt(*arguments):
            done = subprocess.run([HEDDLE, *arguments], cwd=out, env=self.environment | {"MESA_SHADER_CACHE_DISABLE": "true"},
                                  preexec_fn=limit, capture_output=True, text=True, timeout=300)
            self.assertIn(done.returncode, (1, 2), done.stderr)
            self.assertIn("cannot write " + arguments[-1], done.stderr)

        out = self.folder / "out"
        out.mkdir()
        old = '{"format": "heddle-preset", "version": 1, "values": {}}'
        for flag, name in (("--report", "r.json"), ("--screenshot", "s.png"), ("--trace", "t.json"), ("--save-preset", "p.json"), ("--export", "e.obj")):
            (out / name).write_text(old)
            attempt("view", ROOT / "assets/creature.glb", *SMALL, "--frames", "1", flag, name)
            self.assertEqual((out / name).read_text(), old)
        attempt("new", "mine.cu")
        self.assertEqual(len(list(out.iterdir())), 5)

    def test_several_heddles_share_their_cache_and_tuning(self):
        for n in range(2):
            (self.folder / f"{n}.cu").write_text(TWO_FORMS + f"// {n}\n")
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: self.heddle("play", f"{n % 2}.cu", *SMALL, "--frames", 8, "--tune"), range(4)))
        self.assertEqual((self.folder / "cache/heddle/builds").stat().st_mode & 0o777, 0o700)
        self.assertEqual(len(list((self.folder / "cache/heddle/builds").glob("*.bin"))), 6 if has_simulator() else 4)
        choices = json.loads((self.folder / "data/heddle/tuning.json").read_text())["choices"]
        self.assertEqual(len({choice["source"] for choice in choices if choice["kernel"] == "fill"}), 2)

    def test_an_interrupt_finishes_the_video(self):
        if not shutil.which("ffprobe"):
            self.skipTest("ffmpeg is not here")
        with subprocess.Popen([HEDDLE, "run", "galaxy", "--count", "100", *SMALL, "--frames", "1000000", "--record", "v.mp4"], cwd=self.folder,
                              env=self.environment, stdout=subprocess.DEVNULL, start_new_session=True) as process:
            while process.poll() is None and not list(self.folder.glob("work-*/video.mp4")):
                time.sleep(0.1)
            os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(process.returncode, 0)
        frames = subprocess.check_output(["ffprobe", "-v", "error", "-show_entries", "stream=nb_frames", "-of", "csv=p=0", self.folder / "v.mp4"])
        self.assertGreater(int(frames), 0)
        self.assertFalse(list(self.folder.glob("work-*")))


class Window(WindowTest):
    def test_rapid_resizing_one_pixel_and_hiding(self):
        self.open("run", "showcase", "--size", "320x200", "--count", 500, "--raster", "compute", "--cull", "occlusion")
        for n in range(60):
            self.xdotool("windowsize", self.window, 1 + n * 137 % 700, 1 + n * 89 % 400, "sleep", 0.03)
        self.xdotool("windowsize", self.window, 1, 1, "sleep", 1, "windowunmap", self.window, "sleep", 1, "windowmap", self.window,
                     "windowsize", self.window, 600, 300)
        self.wait_for("the picture", lambda: self.color(590, 290) != (0, 0, 0))
        self.assertEqual(self.close()["display_size"], [600, 300])

    def test_a_dense_screen_doubles_the_overlay(self):
        x11, setting = ctypes.CDLL("libX11.so.6"), b"Xft.dpi:\t192\n"
        x11.XOpenDisplay.restype, x11.XDefaultRootWindow.restype = ctypes.c_void_p, ctypes.c_ulong
        display = ctypes.c_void_p(x11.XOpenDisplay(self.environment["DISPLAY"].encode()))
        resource_manager, string = ctypes.c_ulong(23), ctypes.c_ulong(31)
        x11.XChangeProperty(display, ctypes.c_ulong(x11.XDefaultRootWindow(display)), resource_manager, string, 8, 0, setting, len(setting))
        x11.XCloseDisplay(display)
        self.open("run", "galaxy", "--size", "1000x400", "--count", 100)
        self.assertEqual(self.close()["size"], [1000 - 2 * 309, 400 - 2 * 34])

    def test_closing_during_a_build_does_not_wait_for_it(self):
        (self.folder / "slow.cu").write_text(SLOW_KERNEL % 1)
        self.open("play", "slow.cu", "--size", "320x200", "--backend", "cpu")
        (self.folder / "slow.cu").write_text(SLOW_KERNEL % 21)
        self.wait_for("the compiler", lambda: list(self.folder.glob("cache/heddle/builds/work-*")))
        self.assertEqual(self.close()["counts"]["reloads"], 0)
        self.assertFalse(list(self.folder.glob("cache/heddle/builds/work-*")))

    def test_closing_during_an_endless_launch(self):
        (self.folder / "s.cu").write_text('#include <heddle/scene.cuh>\n__global__ void k(int frame) { if (frame == 0) printf("begun"); while (frame > 4) {} }\nEACH_FRAME(k, 1);')
        self.open("play", "s.cu", "--size", "320x200", "--backend", "cpu", "--deadline", 0)
        self.wait_for("the kernel", lambda: "begun" in self.log())
        time.sleep(4)
        self.assertEqual(self.close()["counts"]["kernel_problems"], 1)

    def test_closing_during_a_load(self):
        rows = "".join(f"v {x} {x * x % 7} 0\nv {x} 0 1\nv {x + 1} 1 1\nf -1 -2 -3\n" for x in range(1000))
        (self.folder / "large.obj").write_text(rows * 3000)
        self.open("view", "large.obj", "--size", "320x200")
        self.ask_to_close()
        self.assertNotIn("frames on", self.log(), "the load was over")


if __name__ == "__main__":
    main()
