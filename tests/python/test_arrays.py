"""Arrays of each library, layout and type are shown as they are."""
import array
import gc
import weakref

import numpy as np
from support import ROOT, EngineTest, lit, main

import heddle

RAMP = np.arange(48, dtype=np.float32).reshape(6, 8)


class Arrays(EngineTest):
    def greys(self, field):
        """The value that the picture shows in each cell, from 0 to 47."""
        return self.picture_of(self.view.image, field, map="grey", low=0, high=47)[8::16, 8::16, 0] / 255 * 47

    def assert_shows(self, field, expected):
        np.testing.assert_allclose(self.greys(field), expected, atol=0.3)

    def test_any_type_and_any_strides_give_the_same_picture(self):
        for dtype in ("f2", "f4", "f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"):
            with self.subTest(dtype):
                self.assert_shows(RAMP.astype(dtype), RAMP)
                self.assert_shows(np.asfortranarray(RAMP.astype(dtype)), RAMP)
        self.assert_shows(np.repeat(RAMP, 3, axis=1)[:, ::3], RAMP)
        self.assert_shows(np.pad(RAMP, 1)[1:-1, 1:-1], RAMP)
        self.assert_shows(RAMP[::-1, ::-1], RAMP[::-1, ::-1])
        self.assert_shows(np.broadcast_to(RAMP[2], (6, 8)), np.tile(RAMP[2], (6, 1)))
        self.assert_shows(RAMP > 20, RAMP > 20)
        self.assert_shows(memoryview(array.array("d", range(48))).cast("B").cast("d", (6, 8)), RAMP)
        self.assert_shows(RAMP.tolist(), RAMP)
        planes = np.zeros((3, 6, 8), np.uint8)
        planes[0, :3], planes[2, 3:] = 200, 100
        picture = self.picture_of(self.view.image, planes.transpose(1, 2, 0))
        self.assertEqual((picture[10, 64].tolist(), picture[80, 64].tolist()), ([200, 0, 0, 255], [0, 0, 100, 255]))
        np.testing.assert_array_equal(self.picture_of(self.view.image, planes.transpose(1, 2, 0) / 255), picture)

    def check_library(self, convert, transpose=lambda a: a.T):
        for dtype in ("f4", "f2", "i4"):
            self.assert_shows(convert(RAMP.astype(dtype)), RAMP)
            self.assert_shows(transpose(convert(np.ascontiguousarray(RAMP.T.astype(dtype)))), RAMP)
        points = np.random.default_rng(1).normal(size=(300, 3)).astype(np.float32)
        np.testing.assert_array_equal(self.picture_of(self.view.points, convert(points), convert(points[:, 0].copy())),
                                      self.picture_of(self.view.points, points, points[:, 0]))

    def test_pytorch(self):
        torch = self.library("torch")
        for device in {"cpu", self.view.backend}:
            self.check_library(lambda a, device=device: torch.from_numpy(a).to(device))
            self.assert_shows(torch.from_numpy(RAMP).to(device, torch.bfloat16).requires_grad_(), RAMP)

    def test_jax(self):
        jax = self.library("jax")
        self.check_library(jax.numpy.asarray)
        with self.assertRaisesRegex(ValueError, "read-only"):
            self.view.kernel("__global__ void k(float* x) { x[0] = 1; }", "k")[1, 1](jax.numpy.zeros(1))

    def test_cupy(self):
        self.need_gpu()
        cupy = self.library("cupy")
        self.check_library(cupy.asarray)
        self.assert_shows(cupy.asarray(RAMP)[::-1], RAMP[::-1])
        with heddle.Engine(backend="cpu", size=(8, 8)) as other, self.assertRaisesRegex(ValueError, "runs on the CPU"):
            other.image(cupy.asarray(RAMP))

    def test_numba(self):
        self.need_gpu()
        cuda = self.library("numba.cuda")
        self.check_library(cuda.to_device, lambda a: cuda.to_device(a.copy_to_host().T))

    def test_work_on_any_stream_comes_before_the_frame_and_nothing_passes_through_the_host(self):
        self.need_gpu()
        torch, cupy, cuda = self.library("torch"), self.library("cupy"), self.library("numba.cuda")
        copy = self.view.kernel("__global__ void copy(const float* a, float* b) { b[0] = a[0]; }", "copy")
        for share in (lambda t: t, cupy.asarray, cuda.as_cuda_array):
            tensor, stream, out = torch.zeros(6, 8, device="cuda"), torch.cuda.Stream(), np.zeros(1, np.float32)
            shared = share(tensor)
            drawing = self.view.image(shared, map="grey", low=0, high=255, legend=False)
            self.view.screenshot()
            copy[1, 1](shared, out)
            for value, read in ((100, lambda: self.view.screenshot()[48, 64, 0]), (200, lambda s=shared, o=out: copy[1, 1](s, o) or o[0])):
                with torch.cuda.stream(stream):
                    torch.cuda._sleep(200_000_000)
                    tensor.fill_(value)
                self.assertFalse(stream.query())
                self.assertAlmostEqual(int(read()), value, delta=1)
            drawing.remove()
        self.view.points(torch.rand(1 << 20, 3, device="cuda"))
        for _ in range(3):
            self.view.draw()
        self.assertLess(self.view.host_bytes, 4096)

    def test_an_array_stays_alive_shows_its_changes_and_can_be_replaced(self):
        field = np.zeros((6, 8))
        drawing, alive = self.view.image(field, map="grey", low=0, high=1, legend=False), weakref.ref(field)
        del field
        gc.collect()
        self.assertFalse(lit(self.view.screenshot()).any())
        alive()[:3] = 1
        self.assertEqual(lit(self.view.screenshot()).mean(), 0.5)
        with self.assertRaisesRegex(ValueError, r"not \(5,\)"):
            drawing.update(np.zeros(5))
        self.assertEqual(lit(self.view.screenshot()).mean(), 0.5)
        drawing.update(np.ones((3, 4), np.uint8))
        self.assertTrue(lit(self.view.screenshot()).all())
        self.assertIsNone(alive())

    def test_points_lines_and_meshes_are_where_their_positions_say(self):
        self.view.camera.eye, self.view.camera.target = (0, 0, 3), (0, 0, 0)
        square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
        many = np.random.default_rng(1).random((300_000, 3)) * (1, 1, 0)
        for add, *arguments in ((self.view.points, square[:, :2]), (self.view.points, many, many[:, 0]), (self.view.lines, square, np.arange(4)),
                                (self.view.lines, square.reshape(2, 2, 3)), (self.view.mesh, square, np.array([[0, 1, 2], [0, 2, 3]])),
                                (self.view.mesh, square.astype("f2"), np.array([[0, 1, 2], [0, 2, 3]], "u1"), square[:, 0])):
            picture = self.picture_of(add, *arguments, point_size=0.08, color=(1, 1, 1))
            rows, columns = np.nonzero(lit(picture))
            np.testing.assert_allclose([rows.min(), rows.max(), columns.min(), columns.max()], [12, 48, 64, 99], atol=3.5, err_msg=add.__name__)
        self.assertGreater(picture[30, 97, 0], 200)
        self.assertLess(picture[30, 66, 0], 100)

    def test_grids_are_in_numpys_order(self):
        self.view.camera.eye, self.view.camera.target = (0, 0, 4), (0, 0, 0)
        z, y, x = np.mgrid[:16, :24, :32]
        ball = np.maximum(4 - np.sqrt((x - 24) ** 2 + (y - 18) ** 2 + (z - 8) ** 2), 0)
        flow = np.stack([ball, 0 * ball, 0 * ball], axis=-1)
        for add, field, options in ((self.view.isosurface, ball, {"level": 0.5, "color": (1, 1, 1)}), (self.view.volume, ball, {"density": 50}),
                                    (self.view.slice, ball, {"axis": 0, "map": "grey"}), (self.view.arrows, flow, {"map": "grey", "count": 4000})):
            rows, columns = np.nonzero(lit(self.picture_of(add, field, **options)))
            np.testing.assert_allclose([rows.mean(), columns.mean()], [37, 78], atol=3, err_msg=add.__name__)

    def test_what_cannot_be_shown_is_refused_with_the_remedy(self):
        view, points = self.view, np.zeros((4, 3))
        for kind, text, call in (
                (ValueError, r"\(n, 3\) or \(n, 2\), and not \(3, 4\)", lambda: view.points(points.T)),
                (ValueError, r"`values` must have the shape \(4,\)", lambda: view.points(points, np.zeros(5))),
                (ValueError, "from 0 to 3", lambda: view.mesh(points, [[0, 1, 4]])),
                (ValueError, "aligned", lambda: view.plot(np.zeros(9, "u1")[1:].view("f4"))),
                (ValueError, "viridis", lambda: view.image(points, map="jet")),
                (ValueError, "2,147,483,647", lambda: view.image(np.broadcast_to(0.0, (1 << 16, 1 << 16)))),
                (ValueError, "shape", lambda: view.volume(np.zeros((1,) * 7))),
                (ValueError, "Subtract their mean", lambda: view.points(np.eye(3) + 1e7)),
                (ValueError, "from 0 to 1", lambda: view.image(np.zeros((2, 2, 3)), high=255)),
                (TypeError, "uint8", lambda: view.image(np.zeros((2, 2, 3), int))),
                (TypeError, "uint8", lambda: view.image(np.zeros((2, 2, 3), bool))),
                (TypeError, "filled", lambda: view.image(np.ma.masked_greater(points, 2))),
                (TypeError, "integers", lambda: view.mesh(points, points)),
                (TypeError, "astype", lambda: view.image(points.astype(complex))),
                (TypeError, "byte order", lambda: view.image(points.astype(">f4"))),
                (TypeError, "must be an array", lambda: view.image("text")),
                (TypeError, "no option `colour`", lambda: view.points(points, colour=(1, 0, 0))),
                (TypeError, "`low` cannot be", lambda: view.points(points, low="a")),
                (heddle.Error, "at least 2", lambda: view.isosurface(np.zeros((1, 4, 4)))),
                (heddle.Error, "nothing.glb", lambda: view.model("nothing.glb"))):
            with self.subTest(text), self.assertRaisesRegex(kind, text):
                call()
        view.points(np.zeros((0, 3))).update(np.full((2, 3), np.nan))
        self.assertFalse(lit(view.screenshot()).any())

    def test_fit_and_a_history_follow_changes_in_place(self):
        points = np.eye(3)
        cloud = self.view.points(points)
        points *= 100
        self.view.camera.fit()
        np.testing.assert_allclose(self.view.camera.target, [50, 50, 50])
        cloud.remove()

        self.view.plot(number := np.zeros(()))
        before = self.view.screenshot(size=(640, 360))
        np.testing.assert_array_equal(self.view.screenshot(size=(640, 360)), before)
        number += 5
        self.assertTrue((self.view.screenshot(size=(640, 360)) != before).any())

    def test_models_sliders_scopes_plots_scenes_and_videos(self):
        view = self.view
        model = view.model(ROOT / "assets/creature.glb")
        model.play("Walk")
        self.assertGreater(lit(view.screenshot()).sum(), 200)
        model.position = (100, 0, 0)
        self.assertEqual(lit(view.screenshot(size=(40, 30))).tolist(), np.zeros((30, 40), bool).tolist())
        model.remove()

        slider = view.slider("count", 3, 0, 10)
        slider.value = 7
        self.assertEqual((repr(slider.value), view.slider("on", True).value), ("7", True))
        (self.folder / "scene.cu").write_text("""#include <heddle/scene.cuh>
            TUNABLE(float, rise, 1, 0, 9);
            BUFFER(float2, cells, 4, 3);
            __global__ void add(Span<float2> cells) { for (auto i : items(cells.size)) cells[i].y += rise; }
            EACH_FRAME(add, 12);""")
        first = view.play(self.folder / "scene.cu")
        view.tunable("rise").value = 2
        curve = view.plot(1.0)
        with view.record(self.folder / "a.mp4") if self.library("shutil").which("ffmpeg") else view.timed("no video"):
            for step in range(3):
                with view.timed("work"):
                    curve.update(float(step))
                view.draw()
        view.screenshot()
        np.testing.assert_array_equal(first["cells"], np.broadcast_to([0, 6], (3, 4, 2)))
        self.assertLessEqual({"work", "add", "frame"}, set(view.timings()))
        self.assertTrue("no video" in view.timings() or (self.folder / "a.mp4").stat().st_size > 500)
        with self.assertRaisesRegex(heddle.Error, "Choose from: cells"):
            first["other"]
        (self.folder / "second.cu").write_text("#include <heddle/scene.cuh>\nBUFFER(int, cells, 5);\nEVERY_FRAME { clear(cells); }")
        second = view.play(self.folder / "second.cu")
        self.assertEqual((first["cells"].shape, second["cells"].shape), ((3, 4, 2), (5,)))


if __name__ == "__main__":
    main()
