"""Scene files as simulations: data from NumPy and images, a textbook's kernels unchanged, and the wind tunnel."""
import struct

import numpy as np
from harness import SMALL, ProgramTest, main
from PIL import Image

# As a CUDA course would write them: plain pointers, constant and shared memory, and a recursive host function.
TEXTBOOK = r"""
#define TILE 16
#define RADIUS 2
#define SECTION 64
__constant__ float mask[2 * RADIUS + 1][2 * RADIUS + 1];

__global__ void jacobi(const double *u, double *u_new, int nx, int ny, double alpha) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    if (i > 0 && j > 0 && i < nx - 1 && j < ny - 1)
        u_new[j * nx + i] = u[j * nx + i] + alpha * (u[j * nx + i - 1] + u[j * nx + i + 1] + u[(j - 1) * nx + i] + u[(j + 1) * nx + i] - 4 * u[j * nx + i]);
}

__global__ void scan_sections(const int *in, int *out, int *sums, int n) {
    extern __shared__ int tile[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = i < n ? in[i] : 0;
    for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();
        int earlier = threadIdx.x >= stride ? tile[threadIdx.x - stride] : 0;
        __syncthreads();
        tile[threadIdx.x] += earlier;
    }
    if (i < n) out[i] = tile[threadIdx.x];
    if (threadIdx.x == blockDim.x - 1) sums[blockIdx.x] = tile[threadIdx.x];
}

__global__ void add_sums(int *out, const int *sums, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x > 0 && i < n) out[i] += sums[blockIdx.x - 1];
}

void inclusive_scan(const int *in, int *out, int *spare, int n) {
    int blocks = (n + SECTION - 1) / SECTION;
    scan_sections<<<blocks, SECTION, SECTION * sizeof(int)>>>(in, out, spare, n);
    if (blocks == 1) return;
    inclusive_scan(spare, spare, spare + blocks, blocks);
    add_sums<<<blocks, SECTION>>>(out, spare, n);
    cudaDeviceSynchronize();
}

__global__ void convolve(const unsigned char *in, float *out, int width, int height) {
    int col = blockIdx.x * TILE + threadIdx.x, row = blockIdx.y * TILE + threadIdx.y;
    if (col >= width || row >= height) return;
    float sum = 0;
    for (int r = -RADIUS; r <= RADIUS; r++)
        for (int c = -RADIUS; c <= RADIUS; c++)
            if (row + r >= 0 && row + r < height && col + c >= 0 && col + c < width)
                sum += mask[r + RADIUS][c + RADIUS] * in[(row + r) * width + col + c];
    out[row * width + col] = sum;
}
"""

SCENE = r"""#include <heddle/scene.cuh>
#include "textbook.cuh"
constexpr int nx = 40, ny = 24, n = 5000;
BUFFER(double, u, nx, ny); BUFFER(double, v, nx, ny);
BUFFER(int, numbers, n); BUFFER(int, sums, n); BUFFER(int, spare, n);
BUFFER(unsigned char, photo, nx, ny); BUFFER(float, blurred, nx, ny); BUFFER(float, weights, 5, 5);
LOAD(photo, "photo.png"); LOAD(weights, "weights.npy");
AT_START { copy(u, v); cudaMemcpyToSymbol(mask, weights, sizeof mask, 0, cudaMemcpyDeviceToDevice); }
EVERY_FRAME {
    const dim3 block(TILE, TILE), grid((nx + TILE - 1) / TILE, (ny + TILE - 1) / TILE);
    for (int i = 0; i < 5; ++i) { jacobi<<<grid, block>>>(u, v, nx, ny, 0.2); swap(u, v); }
    inclusive_scan(numbers, sums, spare, n);
    convolve<<<grid, block>>>(photo, blurred, nx, ny);
}
DRAW_IMAGE(u, nx, ny, .map = inferno); DRAW_IMAGE(photo, nx, ny); PLOT(sums);
"""

BUFFERS = """#include <heddle/scene.cuh>
struct Body { float3 at; short id; double mass[2]; };
BUFFER(float, f, 4, 3, 2); BUFFER(int, i, 3); BUFFER(float2, pairs, 3); BUFFER(Body, bodies, 2); BUFFER(unsigned long long, wide, 1);
BUFFER(uchar4, bytes, 3, 2); BUFFER(float4, light, 3, 2); BUFFER(float, grey, 3, 2); BUFFER(unsigned short, deep, 3, 2);
DRAW_VOLUME(f, 4, 3, 2); DRAW_POINTS(bodies.at); DRAW_POINTS(pairs, .values = "i"); DRAW_LINES(light, .width = 3);
"""


class Simulations(ProgramTest):
    def play(self, *arguments, frames=1, **options):
        return self.heddle("play", "scene.cu", *SMALL, "--no-overlay", "--frames", frames, *arguments, **options)

    def test_a_textbooks_kernels_agree_with_numpy(self):
        (self.folder / "scene.cu").write_text(SCENE)
        (self.folder / "textbook.cuh").write_text(TEXTBOOK)
        random = np.random.default_rng(1)
        u, numbers, photo, weights = random.random((24, 40)), random.integers(-9, 9, 5000), random.integers(0, 256, (24, 40)), random.random((5, 5))
        Image.fromarray(photo.astype(np.uint8)).save(self.folder / "photo.png")
        padded = np.pad(photo, 2)
        files = dict(start=u.copy(), numbers=numbers, weights=weights, sums=np.cumsum(numbers),
                     blurred=sum(weights[r, c] * padded[r:r + 24, c:c + 40] for r in range(5) for c in range(5)), u=u)
        for _ in range(15):
            u[1:-1, 1:-1] += 0.2 * (u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1] - 4 * u[1:-1, 1:-1])
        for name, array in files.items():
            np.save(self.folder / name, array)
        flags = ["--load", "u=start.npy", "--load", "numbers=numbers.npy"] + [f"--expect={name}={name}.npy" for name in ("u", "sums", "blurred")]
        self.assertEqual(self.play(*flags, frames=3).stdout.count("ok   against"), 3)
        self.assertRegex(self.play(*flags, frames=2, status=1).stdout, r"FAIL against u.npy: u")
        self.assert_refused(["play", "scene.cu", *SMALL, "--dump", "u=weights.npy"], "loaded into a buffer")
        self.need_simulator()
        self.play(*flags, "--backend", "cpu", frames=3, HEDDLE_CPU="simulator")
        said = self.heddle("check", "scene.cu", *flags[:4], "--frames", 1).stdout
        for kernel in ("jacobi", "scan_sections", "add_sums", "convolve"):
            self.assertIn("ok   " + kernel, said)

    def round_trip(self, **files):
        flags = []
        for name, given in files.items():
            path = f"{name}.npy" if isinstance(given, np.ndarray) else f"{name}.png"
            np.save(self.folder / path, given) if isinstance(given, np.ndarray) else given.save(self.folder / path)
            flags += ["--load", f"{name}={path}", "--dump", f"{name}=out-{name}.npy"]
        self.play(*flags)
        return {name: np.load(self.folder / f"out-{name}.npy") for name in files}

    def test_any_ordinary_array_or_image_loads(self):
        (self.folder / "scene.cu").write_text(BUFFERS)
        cube = np.arange(24).reshape(2, 3, 4) - 5
        for array in (cube.astype(">f8"), np.asfortranarray(cube.astype("<f2")), np.asfortranarray(cube.astype(">i2")), cube[None].astype("i1"), cube > 0):
            np.testing.assert_array_equal(self.round_trip(f=array)["f"], array.reshape(2, 3, 4).astype("f4"))
        bodies = np.zeros(2, [("mass", ">f4", (2,)), ("at", [("x", "f8"), ("y", "f8"), ("z", "f8")]), ("id", "i8")])
        bodies["mass"], bodies["id"], bodies["at"]["y"] = [[1, 2], [3, 4]], [-7, 8], 0.5
        colours = np.arange(18, dtype=np.uint8).reshape(2, 3, 3) * 15
        deep = np.array([[0, 1, 257], [40000, 65534, 65535]], np.uint16)
        got = self.round_trip(bodies=bodies, pairs=np.array([1 + 2j, 3, 4j]), wide=np.array(2**64 - 1, np.uint64), i=np.array([1, 2, 3], ">u8"),
                              bytes=Image.fromarray(colours), light=Image.fromarray(colours), deep=Image.fromarray(deep),
                              grey=Image.fromarray(colours[..., 0]).convert("P"))
        self.assertEqual([got["bodies"][name].tolist() for name in ("mass[1]", "id", "at.y")], [[2, 4], [-7, 8], [0.5, 0.5]])
        self.assertEqual((got["pairs"].tolist(), got["wide"].tolist()), ([[1, 2], [3, 0], [0, 4]], [2**64 - 1]))
        np.testing.assert_array_equal(got["bytes"], np.dstack([colours, np.full((2, 3), 255)]))
        np.testing.assert_array_equal(got["deep"], deep)
        np.testing.assert_allclose(got["grey"], colours[..., 0] / 255, 1e-6)
        np.testing.assert_allclose(got["light"][1, :, :3], ((colours[1] / 255 + 0.055) / 1.055) ** 2.4, 1e-5)
        self.play("--load", "bodies=out-bodies.npy", "--expect", "bodies=bodies.npy")

    def test_a_file_that_does_not_fit_is_refused_by_name(self):
        (self.folder / "scene.cu").write_text(BUFFERS)

        def refused(name, *texts):
            self.assert_refused(["play", "scene.cu", *SMALL, "--load", name + "=bad.npy"], "bad.npy for " + name, *texts)

        for name, array, texts in (("f", np.zeros((4, 3, 2)), ("(4, 3, 2)", "(2, 3, 4)")), ("f", np.zeros(24), ("(24,)",)),
                                   ("f", np.full((2, 3, 4), 1e300), ("1e+300",)), ("f", np.zeros((2, 3, 4), complex), ("complex128",)),
                                   ("i", np.zeros(3), ("float64", "int")), ("i", np.array([0, 2**31, 0]), ("element 1",)),
                                   ("i", np.array(["a", "b", "c"]), ("<U1",)), ("i", np.array([{}, {}, {}]), ("|O",)),
                                   ("pairs", np.zeros((2, 3)), ("(3, 2)",)), ("bodies", np.zeros(2, [("x", "f4")]), ("at.x",))):
            np.save(self.folder / "bad.npy", array)
            refused(name, *texts)
        whole = (self.folder / "bad.npy").read_bytes()
        huge = b"{'descr': '<f4', 'fortran_order': False, 'shape': (4611686018427387904, 4)}"
        for data, text in ((whole[:-1], "takes 8 bytes, and it has 7"), (whole[:20], "damaged"), (b"", "does not start"), (b"PK\3\4", "archive"),
                           (whole[:8] + struct.pack("<H", len(huge)) + huge, "takes"), (whole[:8] + b"\xe8\x03" + b"(" * 1000, "damaged")):
            (self.folder / "bad.npy").write_bytes(data)
            refused("f", text)
        Image.new("RGB", (3, 2), "red").save(self.folder / "red.png")
        self.assert_refused(["play", "scene.cu", *SMALL, "--load", "grey=red.png"], "in colour")
        self.assert_refused(["play", "scene.cu", *SMALL, "--load", "f=red.png"], "3x2 pixels")
        self.assert_refused(["play", "scene.cu", *SMALL, "--expect", "g=red.png"], "no buffer of that name")

    def test_the_wind_tunnel_follows_poiseuille(self):
        self.heddle("run", "wind", *SMALL, "--no-overlay", "--count", 8 * 10**3, "--build", "fast", "--frames", 14, "--dump", "velocity=u.npy",
                    "--set", "channel=true", "--set", "steps=200", "--set", "speed=0.05", "--set", "reynolds=1.5")
        u = np.load(self.folder / "u.npy")
        y = (np.arange(20) + 0.5) / 20
        self.assertEqual(u.shape, (10, 20, 40, 3))
        self.assertLess(abs(u[..., 0] - (4 * y * (1 - y))[:, None]).max(), 0.01)
        self.assertLess(abs(u[..., 1:]).max(), 0.001)

    def test_the_wind_tunnel_sheds_vortices_on_a_transparent_figure(self):
        self.heddle("run", "wind", *SMALL, "--no-overlay", "--backend", "cpu", "--frames", 12, "--set", "steps=100", "--dump", "velocity=u.npy", "--dump", "drag=drag.npy",
                    "--background", "none", "--screenshot", "wind.png")
        u = np.load(self.folder / "u.npy")
        nz, ny, nx, _ = u.shape
        across = u[nz // 2, ny // 2, nx // 4:nx * 4 // 5, 1]
        self.assertTrue(across.min() < -0.15 and across.max() > 0.15, across)
        self.assertTrue(0.8 < np.load(self.folder / "drag.npy")[0] < 2.5)
        alpha = np.asarray(Image.open(self.folder / "wind.png"))[..., 3]
        self.assertTrue(0.3 < (alpha == 0).mean() < 0.97 and (alpha == 255).any())


if __name__ == "__main__":
    main()
