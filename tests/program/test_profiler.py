import ast
import json
import struct

from desktop import WindowTest
from harness import ROOT, SMALL, ProgramTest, has_simulator, main

SCENE = """
struct Ball { float2 place; int bounces; };
BUFFER(Ball, balls, 100);
__global__ void fall(Span<Ball> balls) { for (auto i : items(balls.size)) balls[i] = {{1.F * i, 0.5F}, balls[i].bounces + 1}; }
__global__ void fall_faster(Span<Ball> balls) { for (auto i : items(balls.size)) balls[i] = {{1.F * i, i == WRONG_AT ? 0.75F : 0.5F}, balls[i].bounces + 1}; }
VARIANT(fall_faster, fall);
EACH_FRAME(fall, 100);
"""


def read_npy(path):
    data = path.read_bytes()
    assert data[:8] == b"\x93NUMPY\x01\x00"
    end = 10 + struct.unpack_from("<H", data, 8)[0]
    assert end % 64 == 0 and data[end - 1] == 10
    return ast.literal_eval(data[10:end].decode()), data[end:]


class Profiler(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "balls.cu").write_text(SCENE)

    def test_every_sample_passes_its_check_and_every_kernel_has_a_model(self):
        self.need_simulator()
        samples = [line.split()[0] for line in self.heddle("list").stdout.splitlines()]
        for scene in [*samples, ROOT / "assets/creature.glb"]:
            report = self.report("check", scene, "--size", "160x100", "--frames", 2, "--raster", "compute", *(("--count", "64k") if scene == "lab" else ()))
            for kernel in report["kernels"]:
                self.assertEqual(kernel["check"]["outcome"], "passed", kernel["name"])
                self.assertGreater(kernel["model"]["predicted_ms"], 0, kernel["name"])

    def test_check_fails_on_a_wrong_variant_and_says_where(self):
        self.assertIn("the same in 100", self.heddle("check", "balls.cu", "-D", "WRONG_AT=100", status=0 if has_simulator() else 1).stdout)
        said = self.heddle("check", "balls.cu", "-D", "WRONG_AT=41", "--backend", "cpu", status=1).stdout
        for text in ("FAIL fall_faster", "[41].place.y = 0.75, not 0.5", "largest error is 0.25", "CUDA against the CPU"):
            self.assertIn(text, said)

    def check_variant(self, body, *flags, status=1, parameter="Span<float> out", more=""):
        (self.folder / "fill.cu").write_text(f"""
BUFFER(float, out, 100);
__global__ void fill({parameter}) {{ for (auto i : items(100)) out[i] = 1 + i; }}
__global__ void fast({parameter}) {{ for (auto i : items(100)) {{ {body} }} }}
VARIANT(fast, fill);
{more}
EACH_FRAME(fill, 100);
""")
        done = self.heddle(*(flags or ("check",)), "fill.cu", "--backend", "cpu", status=status)
        return done.stdout + done.stderr

    def test_a_variant_cannot_live_on_the_last_frames_answer(self):
        said = self.check_variant("if (i > 500) out[i] = 0;", "play", *SMALL, "--frames", 8, "--tune", status=0, more="ON_START(fill, 100);")
        self.assertIn("fast: its answer differs", said)

    def test_check_catches_a_variant_that_strays(self):
        self.assertIn("fill.cu:4: index 100 is outside the buffer 'out'", self.check_variant("out[i] = 1 + i; if (i == 99) out[100] = 0;"))
        self.assertIn("fill.cu:4: an assertion failed", self.check_variant("out[i] = 1 + i; assert(i < 50);"))
        self.assertIn("index 100 is outside the buffer 'out'", self.check_variant("out[i] = 1 + i; if (i == 99) out[100] = 0;", parameter="float* out"))
        self.assertIn("FAIL fast", self.check_variant("out[i + (1ULL << 44)] = 0;", parameter="float* out"))
        self.assertIn("calls: differs", self.check_variant("static int calls; out[i] = 1 + i; atomicAdd(&calls, 1);"))
        self.assertIn("out of range", self.check_variant("out[i] = i;", more="COMPARE(fill, within(out, 0.1, 5));"))
        self.assertIn("COMPARE names the plain form", self.check_variant("out[i] = i;", status=2, more="COMPARE(fast, unordered(out));"))

    def test_a_run_reports_traces_and_dumps(self):
        report = self.report("play", "balls.cu", "-D", "WRONG_AT=100", *SMALL, "--frames", 8, "--tune", "--counters", "--trace", "t.json",
                             "--inspect", "all", "--dump", "balls=balls.npy")
        self.assertEqual({point["variant"] for point in report["kernels"][0]["tuning"]["points"]}, {"fall", "fall_faster"})
        self.assertEqual(json.loads((self.folder / "data/heddle/tuning.json").read_text())["choices"][0]["kernel"], "fall")
        self.assertEqual([(field["name"], field["high"]) for field in report["buffers"][0]["fields"]], [("place.x", 99), ("place.y", 0.5), ("bounces", 8)])
        self.assertIn(("balls.cu", 1600), [(use["owner"], use["bytes"]) for use in report["memory"]])
        self.assertEqual({event["track"] for event in report["timeline"]} - {"map"}, {"CPU", "kernels", "GL"})

        events = [event for event in json.loads((self.folder / "t.json").read_text())["traceEvents"] if event["name"] == "fall"]
        self.assertEqual([event["args"]["frame"] for event in events], list(range(8)))
        header, data = read_npy(self.folder / "balls.npy")
        self.assertEqual(header, {"descr": [("place.x", "<f4"), ("place.y", "<f4"), ("bounces", "<i4"), ("", "|V4")], "fortran_order": False, "shape": (100,)})
        self.assertEqual(struct.unpack_from("<ffi", data, 16 * 99), (99, 0.5, 8))

    def test_the_labs_pairs_do_the_same_job(self):
        def dump(experiment, *names):
            self.heddle("run", "lab", *SMALL, "--count", "64k", "--frames", 2, "--set", f"lab.only={experiment}",
                        *(word for i, name in enumerate(names) for word in ("--dump", f"{name}={i}.npy")))
            return [read_npy(self.folder / f"{i}.npy")[1] for i in range(len(names))]

        given, taken = (sorted(value for value, in struct.iter_unpack("<f", data)) for data in dump(2, "input", "output"))
        self.assertEqual([2 * value for value in given], taken)
        heights, bodies = dump(3, "heights", "bodies")
        self.assertTrue(any(heights))
        self.assertEqual(heights, b"".join(bodies[at:at + 4] for at in range(0, len(bodies), 32)))
        counts = struct.unpack("<8I", dump(5, "counts")[0])
        self.assertEqual((counts[:4], sum(counts[:4])), (counts[4:], 2 * 2048))
        comparisons = self.report("run", "lab", *SMALL, "--count", "64k", "--frames", 3)["comparisons"]
        self.assertEqual(len(comparisons), 8)
        self.assertTrue(all(side["ms"] > 0 for comparison in comparisons for side in comparison["sides"]))

    def test_flags_may_name_what_only_a_frame_brings_into_being(self):
        run = ("run", "crowd", "--headless", "--size", "64x48", "--count", 4, "--frames", 1, "--raster", "compute")
        for variant in ("rasterise", "rasterise_by_warp"):
            report = self.report(*run, "--variant", f"rasterise={variant}", "--inspect", "nearest triangles")
            launch, = (kernel["launch"] for kernel in report["kernels"] if kernel["name"] == "rasterise")
            self.assertEqual((launch["variant"], launch["chosen_by"]), (variant, "user"))
            self.assertEqual([buffer["name"] for buffer in report["buffers"] if "fields" in buffer], ["nearest triangles"])
        self.assert_refused((*run, "--variant", "rasterise=fast"), "no such variant")

    def test_bad_flags_are_refused_by_the_first_frame(self):
        run = ("run", "ocean", *SMALL, "--count", 100)
        for flags, text in ((("--variant", "shape_surface=fast"), "no such variant"), (("--block", "nothing=64"), "shape_surface"),
                            (("--block", "shape_surface=33"), "multiple of 32"), (("--block", "64"), "KERNEL=THREADS"), (("--inspect", "sea"), "waves"),
                            (("--dump", "waves=no/such.npy"), "no/such.npy"), (("--trace", "no/such.json"), "no/such.json"), (("--profile", "x"), "timeline")):
            self.assert_refused((*run, *flags), text)
        self.assert_refused(("check", "nothing"), "no such sample")

    def test_every_page_draws(self):
        pictures = set()
        for page in ("kernels", "timeline", "buffers", "memory"):
            self.heddle("run", "ocean", "--headless", "--size", "1000x500", "--count", 100, "--frames", 6, "--profile", page, "--screenshot", "page.png")
            pictures.add((self.folder / "page.png").read_bytes())
        self.assertEqual(len(pictures), 4)


class ProfilerWindow(WindowTest):
    def test_the_buttons_tune_and_check(self):
        (self.folder / "balls.cu").write_text(SCENE)
        self.open("play", "balls.cu", "-D", "WRONG_AT=7", "--size", "1100x600")
        before = self.color(700, 300)
        self.xdotool("key", "F3")
        self.wait_for("the profiler", lambda: self.color(700, 300) != before)
        for x in (728, 804):  # Tune all, Check all.
            self.click(x, 77)
        self.xdotool("mousemove", 450, 500)

        def shows_red():
            row = self.pixels(900, 112, 100, 14)
            return any(row[i + 2] > 200 and row[i + 1] < 130 for i in range(0, len(row), 4))

        self.wait_for("the check to fail", shows_red)
        kernel = self.close()["kernels"][0]
        self.assertEqual(kernel["check"]["trials"][0]["buffers"][0]["first"]["index"], 7)
        self.assertEqual(kernel["tuning"]["winner"]["variant"], "fall")


if __name__ == "__main__":
    main()
