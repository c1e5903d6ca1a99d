"""Kernels are launched on arrays, guarded, explained and checked."""
import time

import numpy as np
from support import EngineTest, main

import heddle

FALL = """__global__ void fall(float3* x, float dt, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i].y -= dt;
}
"""


class Kernels(EngineTest):
    def test_a_kernel_changes_the_array_in_place_and_follows_its_file(self):
        (path := self.folder / "fall.cu").write_text(FALL)
        fall, x = self.view.kernel(path, "fall"), np.zeros((100, 3), np.float32)
        fall[4, 32](x, 0.5, len(x))
        fall.forall(50)(x, 1, np.int64(50))
        np.testing.assert_array_equal(x[:, 1], [-1.5] * 50 + [-0.5] * 50)
        time.sleep(0.05)
        path.write_text(FALL.replace("-=", "="))
        fall[(4,), (32, 1)](x, 7, len(x))
        np.testing.assert_array_equal(x, [[0, 7, 0]] * 100)

    def test_spans_vectors_templates_shared_memory_and_overlapping_arrays(self):
        source = """#include <heddle/kernel.cuh>
            template <class T> __global__ void mix(Span<const T> from, T* to, int2 by, bool twice, const float* none) {
                extern __shared__ int sizes[];
                sizes[0] = from.size;
                to[0] = from[0] * by.x + by.y * (twice ? 2 : 1) + sizes[0] + (none ? 1000 : 0) + OFFSET;
            }"""
        mix, a = self.view.kernel(source, "mix<double>", defines=["OFFSET=100"]), np.arange(8.0)
        mix[1, 1, 0, 4](a[3:], a[1:5], (10, 7), True, None)
        self.assertEqual(a.tolist(), [0, 149, 2, 3, 4, 5, 6, 7])

    def test_device_arrays_are_used_in_place(self):
        torch = self.library("torch")
        whole = torch.zeros(300, 3, device=self.view.backend)
        fall = self.view.kernel(FALL, "fall")
        fall[4, 32](whole[100:200], 2, 100)
        with self.assertRaisesRegex(heddle.KernelError, r"fall.cu:3"):
            fall[4, 32](whole[100:200], 1, 128)
        self.assertEqual(whole[:, 1].tolist(), [0] * 100 + [-3] * 100 + [0] * 100)

    def test_guards_raise_each_time_and_protect_what_lies_beside_the_array(self):
        fall, whole = self.view.kernel(FALL, "fall"), np.zeros((300, 3), np.float32)
        for _ in range(2):
            with self.assertRaisesRegex(heddle.KernelError, r"fall.cu:3"):
                fall[4, 32](whole[100:200], 1, 128)
        fall[4, 32](whole[100:200], 1, 100)
        self.assertEqual(whole[:, 1].tolist(), [0] * 100 + [-3] * 100 + [0] * 100)
        with self.assertRaisesRegex(heddle.KernelError, r"fall.cu:3"):
            fall[1, 1](None, 1, 1)

    def test_a_long_loop_is_stopped_and_the_kernel_runs_again(self):
        spin = self.view.kernel("__global__ void spin(volatile int* x, long long n) { for (long long i = 0; i < n; ++i) x[0] = x[0] ^ 1; x[1] = 5; }", "spin")
        x = np.zeros(2, np.int32)
        with self.assertRaisesRegex(heddle.KernelError, "spin.cu:1"):
            spin[1, 1](x, 10**8 if self.view.backend == "cuda" else 10**12)
        spin[1, 1](x, 1)
        self.assertEqual(x[1], 5)

    def test_wrong_arguments_are_refused_by_name(self):
        fall, x = self.view.kernel(FALL, "fall"), np.zeros((4, 3), np.float32)
        for kind, text, arguments in ((TypeError, "takes 3 arguments", (x,)), (TypeError, "`x`.* float32, and not float64", (x.astype(float), 1, 4)),
                                      (ValueError, "last dimension must be 3", (x.ravel(), 1, 4)), (ValueError, "contiguous", (x[::2], 1, 2)),
                                      (ValueError, "read-only", (np.broadcast_to(x, x.shape), 1, 4)), (TypeError, "must be an array", (x.tolist(), 1, 4)),
                                      (TypeError, "`n`.*integer", (x, 1, 4.5)), (TypeError, "`n`", (x, 1, 1 << 40)), (TypeError, "`dt`", (x, x, 4))):
            with self.subTest(text), self.assertRaisesRegex(kind, text):
                fall[1, 4](*arguments)
        for configuration in (4, (1,), (-1, 1), (1.5, 1), (1, 1, 5), ((1, 1, 1, 1), 1)):
            with self.subTest(configuration), self.assertRaises(TypeError):
                fall[configuration]
        with self.assertRaisesRegex(heddle.Error, "1024 threads"):
            fall[1, 2000](x, 1, 4)
        with self.assertRaisesRegex(heddle.Error, "broken.cu:1"):
            self.view.kernel("__global__ void broken() { nothing; }", "broken")
        with self.assertRaisesRegex(RuntimeError, "Launch"):
            self.view.kernel(FALL.replace("fall", "other"), "other").explain()
        self.assertFalse(x.any())

    def test_explain_and_check_name_the_line_and_leave_the_arrays_alone(self):
        source = """__global__ void add(float* x, int stride) {
            x[(blockIdx.x * blockDim.x + threadIdx.x) * stride] += 1;
        }"""
        add, x = self.view.kernel(source, "add"), np.zeros(1 << 19, np.float32)
        for _ in range(10):
            add[64, 256](x, 32)
        before, slow = x.copy(), add.explain()
        self.need_simulator(slow)
        self.assertRegex(slow, r"add.cu:2.*coalesced")
        self.assertEqual((bool(slow), bool(add.check())), (False, True), add.check())
        self.assertGreater(add.time(), 0)
        np.testing.assert_array_equal(x, before)
        add[64, 256](x, 1)
        self.assertTrue(add.explain(), add.explain())
        add[64, 256](x, 0)
        race = add.check()
        self.assertFalse(race)
        self.assertRegex(race, r"add.cu:2.*race")

    def test_check_repeats_the_launch_on_its_input_and_not_its_output(self):
        shift = self.view.kernel("__global__ void shift(float* a) { if (threadIdx.x > 0) a[threadIdx.x] = a[threadIdx.x - 1]; }", "shift")
        a = np.arange(200, dtype="f4")
        shift[1, 200](a)
        a[:] = 0
        self.need_simulator(race := shift.check())
        self.assertRegex(race, r"shift.cu:1.*race")

        large = np.zeros((1 << 24) + 1, "f4")
        shift[1, 200](large)
        with self.assertRaisesRegex(RuntimeError, "launch again"):
            shift.check()
        large[:200] = np.arange(200)
        shift[1, 200](large)
        large[:] = 0
        self.assertRegex(shift.check(), r"shift.cu:1.*race")

    def test_each_error_is_about_its_own_launch(self):
        copy = self.view.kernel("__global__ void copy(const float* a, float* b) { b[threadIdx.x] = a[threadIdx.x]; }", "copy")
        for sizes, text in (((10, 64), "'a', which has 10"), ((20, 64), "'a', which has 20"), ((64, 50), "'b', which has 50")):
            with self.assertRaises(heddle.KernelError) as caught:
                copy[1, 64](*(np.zeros(size, "f4") for size in sizes))
            self.assertEqual([text in line for line in str(caught.exception).splitlines()], [True], caught.exception)

    def test_halves(self):
        try:
            fill = self.view.kernel("#include <cuda_fp16.h>\n__global__ void fill(__half* a) { a[threadIdx.x] = __float2half(2.5f); }", "fill")
        except heddle.Error as error:
            self.skipTest(str(error)) if "NVRTC" in str(error) else self.fail(error)
        fill[1, 3](a := np.zeros(4, "f2"))
        self.assertEqual(a.tolist(), [2.5, 2.5, 2.5, 0])

    def test_a_text_that_never_built_is_not_built_again(self):
        said = self.python(code="""
            import contextlib, heddle, numpy
            view = heddle.Engine(size=(64, 64))
            view.draw()
            with contextlib.suppress(heddle.Error):
                view.kernel("__global__ void broken() { nothing; }", "broken")
            fine = view.kernel("__global__ void fine(float* a) { a[0] = 1; }", "fine")
            fine[1, 1](numpy.zeros(1, "f4"))
            fine.time()
            """).stderr
        self.assertNotIn("broken.cu", said)


if __name__ == "__main__":
    main()
