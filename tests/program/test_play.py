import os
import re
import shutil
import signal
import subprocess
import time
import unittest

from harness import HEDDLE, ROOT, SMALL, ProgramTest, main

SCENE = "#include <heddle/scene.cuh>\nBUFFER(int, data, 4);\nEACH_FRAME(wild, dim3(1), dim3(1));\n__global__ void wild(int* data, int frame) {\n%s\n}\n"


class Play(ProgramTest):
    def test_new_writes_a_scene_that_plays_and_replaces_nothing(self):
        self.heddle("new", "my scene.cu")
        report = self.report("play", "my scene.cu", *SMALL, "--frames", 3, "--count", 500)
        self.assertEqual((report["counts"]["particles"], report["counts"]["kernel_problems"]), (500, 0))
        self.assertFalse(any(kernel["checked"] or kernel["provisional"] for kernel in report["kernels"]))
        (self.folder / "mine.cu").write_text("mine")
        self.assert_refused(["new", "mine.cu"], "already exists")
        self.assertEqual((self.folder / "mine.cu").read_text(), "mine")

    def test_a_file_that_does_not_build_gives_status_2_and_its_line(self):
        (self.folder / "s.cu").write_text(SCENE % "data[0] = typo;")
        self.assertRegex(self.heddle("play", "s.cu", "--frames", 1, status=2).stderr, r"s\.cu:5: error: .*typo")
        self.heddle("play", "s.cu", *SMALL, "--frames", 1, "-Dtypo=1")
        self.assert_refused(["play", "s.cu", "--frames", 1, "-Dtypo=1", "--count", 5], "count_or")
        self.assert_refused(["play", "gone.cu"], "gone.cu", "no such file")
        self.assert_refused(["play", ROOT / "assets/creature.glb"], "not a text file")

    def test_presets_and_set_reach_the_same_values(self):
        self.heddle("run", "ocean", *SMALL, "--frames", 1, "--set", "height=2", "--set", "deep=#ffffff", "--save-preset", "p.json")
        listed = self.heddle("run", "ocean", *SMALL, "--preset", "p.json", "--set", "spread=0", "--set", "help").stdout
        for text in ("ocean.height=2 ", "ocean.deep=1,1,1 ", "ocean.spread=0 "):
            self.assertIn(text, listed)

    def test_a_built_in_scene_takes_a_count(self):
        self.assertEqual(self.report("run", "ocean", *SMALL, "--frames", 2, "--count", 121)["counts"]["triangles_drawn"], 200)

    def test_without_guards_a_fault_names_the_kernel_and_is_not_repeated_unasked(self):
        # A fault on a GPU can stall every other process that uses it.
        play = ("play", "s.cu", *SMALL, "--frames", 9, "--build", "fast", "--backend", "auto" if "HEDDLE_GPU_FAULT" in os.environ else "cpu")
        (self.folder / "s.cu").write_text(SCENE % "if (frame == 3) ((int*)(size_t)data[0])[4] = 1;" + "BUFFER(float4, dots, 1); DRAW_POINTS(dots);")
        self.assert_refused(play, "cannot finish the kernel wild", "s.cu")
        self.assertIn("the last time this text ran, the kernel wild faulted", self.heddle(*play, status=2).stderr)
        # On the CPU: a GPU's driver may never report a second fault, which the next test's watchdog is for.
        self.assert_refused((*play, "--retry", "--backend", "cpu"), "cannot finish the kernel wild")
        self.assertIn("s.cu:5: a write of 4 bytes is at offset 16 from a null pointer", self.heddle("play", "s.cu", *SMALL, "--frames", 9).stderr)
        (self.folder / "s.cu").write_text(SCENE % "data[1] = 1;")
        self.heddle(*play)

    def test_without_guards_a_kernel_that_does_not_return_is_named_and_held_back(self):
        play = ("play", "s.cu", *SMALL, "--frames", "2", "--build", "fast", "--backend", "cpu")
        (self.folder / "s.cu").write_text(SCENE % "while (*(volatile int*)data == 0) {}")
        with subprocess.Popen([HEDDLE, *play], cwd=self.folder, env=self.environment, stderr=subprocess.PIPE, text=True) as process:
            said = process.stderr.readline()
            process.kill()
        self.assertIn("The kernel wild has not returned", said)
        self.assertIn("did not return", self.heddle(*play, status=2).stderr)

    def test_the_tutorials_bad_index_is_said_once_though_the_engine_loads_its_own_kernels_later(self):
        self.heddle("new", "mine.cu")
        with (self.folder / "mine.cu").open("a") as scene:
            scene.write(re.search(r"```cuda\n(__global__ void lift.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)[1])
        said = self.heddle("play", "mine.cu", "--headless", "--size", "64x64", "--frames", 4, "--no-overlay", "--backend", "cpu").stderr
        self.assertEqual(said.count("is outside the buffer 'sparks'"), 1, said)

    def test_a_finding_fails_check_and_not_play(self):
        (self.folder / "s.cu").write_text(SCENE % "static __device__ int calls; data[4 + calls++] = 1;")
        self.assertRegex(self.heddle("play", "s.cu", *SMALL, "--frames", 2).stdout, r"wild .* checked: its guards found a mistake")
        self.assertIn("s.cu:5: index 4", self.heddle("check", "s.cu", *SMALL, status=1).stderr)

    def test_an_endless_loop_ends_at_the_deadline_or_at_an_interrupt(self):
        play = ("play", "s.cu", *SMALL, "--frames", "3", "--backend", "cpu", "--deadline")
        (self.folder / "s.cu").write_text(SCENE % 'if (frame == 0) printf("begun"); else for (;;) {}')
        self.assertIn("s.cu:5: thread 0,0,0 of block 0,0,0 was still running here after 0.2 s", self.heddle(*play, 0.2).stderr)
        with subprocess.Popen([HEDDLE, *play, "0"], cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            said = process.stderr.readline()
            time.sleep(2)
            process.send_signal(signal.SIGINT)
            self.assertIn("wild: begun", said)
            self.assertIn("interrupted", process.communicate(timeout=60)[1])
        self.assertEqual(process.returncode, 0)

    @unittest.skipUnless(shutil.which("gdb"), "there is no gdb")
    def test_gdb_stops_in_a_debug_build(self):
        (self.folder / "s.cu").write_text(SCENE % "int twice = 2 * frame + 40;\ndata[0] = twice;")
        commands = ["set breakpoint pending on", "break s.cu:6 if frame == 1", "run", "print twice", "print threadIdx.x"]
        done = subprocess.run(["gdb", "-nx", "-batch", *(word for command in commands for word in ("-ex", command)), "--args", HEDDLE, "play", "s.cu", *SMALL,
                               "--frames", "3", "--backend", "cpu", "--build", "debug"], cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=300)
        self.assertIn("$1 = 42\n$2 = 0", done.stdout, done.stderr)

    def test_a_copied_heddle_reads_the_users_copy_of_a_built_in_file(self):
        (self.folder / "bin").mkdir()
        for file in (HEDDLE, *HEDDLE.parent.glob("libheddle*.so.?")):
            shutil.copy(file, self.folder / "bin")
        copy = self.folder / "data/heddle/sources/samples/ocean.cu"
        copy.parent.mkdir(parents=True)
        copy.write_text((ROOT / "samples/ocean.cu").read_text() + "TUNABLE(int, mine, 7);")
        arguments = ("run", "ocean", *SMALL, "--set", "help")
        self.assertIn("ocean.mine=7", subprocess.check_output([self.folder / "bin/heddle", *arguments], env=self.environment | {"LD_LIBRARY_PATH": f"{self.folder}/bin:" + self.environment.get("LD_LIBRARY_PATH", "")}, text=True))

    def test_every_scene_in_the_docs_plays(self):
        scenes = [code for page in (ROOT / "docs").glob("*.md") for code in re.findall(r"```cuda\n(#include <heddle/scene.cuh>.*?)```", page.read_text(), re.S)]
        self.assertGreaterEqual(len(scenes), 2)
        for code in scenes:
            (self.folder / "s.cu").write_text(code)
            self.assertEqual(self.report("play", "s.cu", *SMALL, "--frames", 3)["counts"]["kernel_problems"], 0)


if __name__ == "__main__":
    main()
