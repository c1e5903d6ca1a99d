"""What the warp simulator adds to `check`, `--explain` and `play`."""
import re

import numpy
from harness import SMALL, ProgramTest, main

SUM = """BUFFER(float, total, 1);
__global__ void sum(float* total) {
    __shared__ float part[256];
    part[threadIdx.x] = 1;
    for (int step = 128; step > 0; step /= 2) {
        BARRIER;
        if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
    }
    if (threadIdx.x == 0) *total = part[0];
}
EACH_FRAME(sum, dim3(1), dim3(256));
"""

TRANSPOSE = """BUFFER(float, in, 512 * 512); BUFFER(float, out, 512 * 512);
__global__ void naive(const float* in, float* out) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    out[x * 512 + y] = in[y * 512 + x];
}
__global__ void tiled(const float* in, float* out) {
    __shared__ float tile[32][PITCH];
    tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * 512 + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    out[(blockIdx.x * 32 + threadIdx.y) * 512 + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
EACH_FRAME(naive, dim3(16, 16), dim3(32, 32));
EACH_FRAME(tiled, dim3(16, 16), dim3(32, 32));
"""

GRID = """#include <cooperative_groups.h>
BUFFER(int, turn, 128); BUFFER(int, out, 128);
__global__ void mirror(int* turn, int* out) {
    auto grid = cooperative_groups::this_grid();
    turn[grid.thread_rank()] = grid.thread_rank();
    grid.sync();
    out[grid.thread_rank()] = turn[127 - grid.thread_rank()];
}
EACH_FRAME(mirror, dim3(4), dim3(32));
"""


class Simulator(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "sum.cu").write_text(SUM)

    def test_a_race_fails_the_check_in_the_same_words_each_time(self):
        self.need_simulator()
        said = [self.heddle("check", "sum.cu", "-D", "BARRIER=", "--backend", "cpu", status=1).stdout for _ in range(2)]
        self.assertEqual(said[0], said[1])
        self.assertRegex(said[0], r"sum\.cu:7: a race: .*'part'")
        self.assertIn("__syncthreads", said[0])
        self.assertNotIn("COMPARE", said[0])
        check = self.report("check", "sum.cu", "-D", "BARRIER=__syncthreads()")["kernels"][0]["check"]
        self.assertEqual(check["outcome"], "passed")
        self.assertEqual(check["simulation"]["forms"], [{"subject": "sum", "launches": 3, "blocks": 3, "blocks_run": 3, "defects": []}])

    def test_without_nvrtc_nothing_is_ok(self):
        said = self.heddle("check", "sum.cu", "-D", "BARRIER=__syncthreads()", "--backend", "cpu", status=1, HEDDLE_NVRTC="none").stdout
        self.assertNotRegex(said, r"\bok\b")
        for text in ("a second run", "the search for races", "needs no GPU", "not a pass"):
            self.assertIn(text, said)
        (self.folder / "half.cu").write_text("#include <cuda_fp16.h>\nBUFFER(float, out, 1);")
        self.assertIn("needs NVRTC", self.heddle("play", "half.cu", *SMALL, "--backend", "cpu", status=2, HEDDLE_NVRTC="none").stderr)

    def test_what_no_gpu_would_build_is_refused(self):
        self.need_simulator()
        (self.folder / "big.cu").write_text(SUM.replace("[256]", "[70000]"))
        self.assertRegex(self.heddle("check", "big.cu", "-D", "BARRIER=__syncthreads()", status=2).stderr, "too much shared")

    def test_a_transpose_is_explained_as_a_gpu_would_run_it(self):
        self.need_simulator()
        (self.folder / "flip.cu").write_text(TRANSPOSE)
        play = ("play", "flip.cu", *SMALL, "--frames", 3, "--backend", "cpu", "--explain", "-D")
        said = self.heddle(*play, "PITCH=32").stdout
        self.assertRegex(said, r"flip\.cu:4: .*coalesced")
        self.assertRegex(said, r"flip\.cu:10: .*bank conflict")
        self.assertIn("tiled: its time on the CPU is dominated by emulation", said)
        naive, tiled = self.report(*play, "PITCH=33")["kernels"]
        self.assertEqual((naive["emulated"], tiled["emulated"], tiled["explanation"]["hot_spots"]), (False, True, []))
        self.assertEqual(tiled["model"]["bytes"], 2 * 4 * 512 * 512)

    def test_the_labs_worse_ways_are_named_on_any_machine(self):
        self.need_simulator()
        kernels = {kernel["name"]: kernel for kernel in self.report("run", "lab", *SMALL, "--count", "256k", "--frames", 2)["kernels"]}
        lessons = {"uniform": [], "divergent": ["divergence"], "coalesced": [], "strided": ["uncoalesced"], "struct_of_arrays": [],
                   "array_of_structs": ["uncoalesced"], "computed": [], "looked_up": ["uncoalesced"], "contended": ["atomic_contention"]}
        for name, kinds in lessons.items():
            self.assertEqual([spot["kind"] for spot in kernels[name]["explanation"]["hot_spots"]][:1], kinds, name)

    def test_a_grid_can_sync(self):
        self.need_simulator()
        (self.folder / "grid.cu").write_text(GRID)
        play = ("play", "grid.cu", *SMALL, "--frames", 1, "--dump", "out=out.npy")
        try:
            said = self.heddle(*play, "--backend", "cpu")
        except AssertionError as error:
            if "needs the CUDA toolkit's headers" in str(error):
                self.skipTest("the toolkit's headers are not here")
            raise
        self.assertTrue(re.search(r"mirror .* simulated", said.stdout) and "this file is simulated" in said.stderr)
        self.assertEqual(list(numpy.load(self.folder / "out.npy")), list(range(127, -1, -1)))
        self.heddle("check", "grid.cu")


if __name__ == "__main__":
    main()
