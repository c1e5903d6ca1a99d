import signal
import struct
import subprocess
import time

from harness import HEDDLE, ROOT, SMALL, ProgramTest, main

CREATURE = ROOT / "assets/creature.glb"


class Commands(ProgramTest):
    def test_a_gpu_is_used_by_default(self):
        # The other tests leave the backend automatic, and would pass if it fell back on the CPU.
        self.need_gpu()
        self.assertEqual(self.report("run", "ocean", *SMALL, "--frames", 1)["backend"], "cuda")

    def test_list_and_info(self):
        self.assertEqual(self.heddle("list").stdout.split()[0], "showcase")
        self.assertRegex(self.heddle("info", "--backend", "cpu").stdout, r"GL renderer +\S(.|\n)*Mode +host: the CPU backend was asked for")

    def test_with_no_display_it_writes_a_picture_and_replaces_none(self):
        (self.folder / "heddle-showcase.png").write_text("mine")
        done = self.heddle("--size", "320x200", "--raster", "gl")
        self.assertIn("no display", done.stderr)
        self.assertRegex(done.stdout, r"kernel +move_particles +\d")
        self.assertEqual((self.folder / "heddle-showcase.png").read_text(), "mine")
        self.assertEqual(struct.unpack(">II", (self.folder / "heddle-showcase-2.png").read_bytes()[16:24]), (320, 200))

    def test_report(self):
        report = self.report("run", "showcase", *SMALL, "--frames", 5, "--count", "3k")
        self.assertEqual((report["version"], report["frames"]), (1, 5))
        counts, kernels = report["counts"], {kernel["name"]: kernel for kernel in report["kernels"]}
        self.assertEqual((counts["particles"], kernels["move_particles"]["items"], counts["gl_errors"]), (3000, 3000, 0))
        self.assertTrue(0 < counts["objects_drawn"] < counts["objects"] and counts["skinned_vertices"] > 0)
        for timing in [report["frame_ms"], kernels["skin"]["ms"], kernels["cull"]["ms"], *(p["ms"] for p in report["passes"] if p["name"] == "meshes")]:
            self.assertTrue(0 < timing["median"] <= timing["p99"])

    def test_the_picture_follows_the_flags_and_nothing_else(self):
        def picture(*flags):
            self.heddle(*SMALL, "--backend", "cpu", "--frames", 2, "--count", 500, "--raster", "gl", "--no-overlay", "--screenshot", "p.png", *flags)
            return (self.folder / "p.png").read_bytes()

        self.environment["OMP_NUM_THREADS"] = "1"
        plain = picture()
        self.assertTrue(plain == picture())
        for flags in (["--seed", 2], ["--set", "gravity=0"], ["--camera", "-9,9,9,0,0,0"], ["--orbit", 1]):
            self.assertTrue(plain != picture(*flags), flags)

    def test_view_exports_the_chosen_pose_of_every_copy(self):
        def export(*flags):
            self.heddle("view", CREATURE, *SMALL, "--frames", 2, "--export", "e.obj", *flags)
            return (self.folder / "e.obj").read_text()

        run = export("--clip", "Run", "--time", 0.2)
        self.assertTrue(run == export("--clip", 2, "--time", 0.2, "--camera", "0,0,50,0,0,99"))
        self.assertTrue(run != export("--clip", "none"))
        self.assertEqual(export("--count", 3).count("f "), 3 * run.count("f "))

    def test_mistakes_get_one_message_and_status_2(self):
        (self.folder / "bad.glb").write_bytes(CREATURE.read_bytes()[:5000])
        (self.folder / "good.glb").write_bytes(CREATURE.read_bytes())
        for arguments, *texts in [
            (["view", "gone %s {}.glb"], "gone %s {}.glb", "no such file"),
            (["view", "bad.glb"], "bad.glb", "cut short"),
            (["view", "good.glb", "--clip", "Fly"], "2 (Run)"),
            (["view", "good.glb", "--export", "./good.glb"], "being shown"),
            (["view", "good.glb", "--count", "1G"], "needs", "free"),
            (["run", "showcase", "--count", "999G"], "needs", "free"),
            (["run", "nothing"], "showcase"),
            (["bench", "nothing"], "frame-empty"),
            (["frobnicate"], "frobnicate"),
            (["--bogus"], "--bogus"),
            (["--count", "-5"], "--count"),
            (["--count", "1.000"], "--count"),
            (["--size", "0x10"], "--size"),
            (["--backend", "metal"], "auto, cuda or cpu"),
            (["--camera", "1,2,3"], "--camera"),
            (["--set", "gravty=1"], "gravty", "particles.gravity"),
            (["--set", "gravity=9,8"], "point for decimals"),
            (["--report", "no/r.json"], "no/r.json"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(arguments, *texts)

    def test_demanding_cuda_fails_where_auto_falls_back(self):
        self.assertIn("cannot use CUDA", self.heddle("--backend", "cuda", status=1, CUDA_VISIBLE_DEVICES="").stderr)
        self.heddle("--interop", "shared", status=1, CUDA_VISIBLE_DEVICES="")
        self.assertIn("Kernels run on the CPU", self.heddle(*SMALL, "--frames", 1, CUDA_VISIBLE_DEVICES="").stderr)

    def test_set_help_lists_tunables(self):
        self.assertRegex(self.heddle(*SMALL, "--set", "help").stdout, r"particles.gravity=1 +-1 to 3 +Multiplies")

    def test_an_interrupt_still_writes_the_report(self):
        process = subprocess.Popen([HEDDLE, "--size", "64x64", "--frames", "1G", "--report", "r.json"], cwd=self.folder, env=self.environment,
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(process.kill)
        with self.assertRaises(subprocess.TimeoutExpired):
            process.wait(5)
        for _ in range(2):  # As `timeout` does.
            process.send_signal(signal.SIGINT)
            time.sleep(0.002)
        self.assertEqual(process.wait(120), 0)
        self.assertTrue((self.folder / "r.json").exists())

    def test_benchmarks_check_themselves_and_report(self):
        names = ("frame-empty showcase particles-update cpu-particles reload profiler-cost autotune particles-frame particles-dense particles-packed "
                 "nbody spheres fluid skin animate cull city raster crowd-frame serve cull-each nbody-each load")
        for name in names.split():
            result, = self.report("bench", name, "--quick")["results"]
            self.assertEqual(result["name"], name)
            self.assertTrue(result["low"] <= result["value"] <= result["high"], result)
            self.assertTrue(result["low"] > 0 or "slower" in result["unit"], result)


if __name__ == "__main__":
    main()
