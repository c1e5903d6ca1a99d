"""Ten times the points or triangles may cost twelve times the time and memory. It is timed, so it runs only if asked."""
import array
import json
import os
import shutil
import struct
import subprocess
import time
import unittest

from harness import HEDDLE, ProgramTest, main

WIDTH = 1000


def positions(rows):
    return array.array("f", (lane for row in range(rows) for x in range(WIDTH) for lane in (x, (x * row) % 7, row)))


def triangles(rows):
    cells = (row * WIDTH + x for row in range(rows - 1) for x in range(WIDTH - 1))
    return array.array("I", (i for at in cells for i in (at, at + WIDTH, at + 1, at + 1, at + WIDTH, at + WIDTH + 1)))


def threes(values):
    return zip(*[iter(values)] * 3)


def ply(rows, faces=()):
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {rows * WIDTH}\n" + "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(faces) // 3}\nproperty list uchar uint vertex_indices\nend_header\n"
    return header.encode() + positions(rows).tobytes() + b"".join(struct.pack("<B3I", 3, *face) for face in threes(faces))


def obj(rows):
    return "".join([*(f"v {x} {y} {z}\n" for x, y, z in threes(positions(rows))),
                    *(f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in threes(triangles(rows)))]).encode()


def glb(rows):
    places, corners = positions(rows).tobytes(), triangles(rows).tobytes()
    text = json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}], "buffers": [{"byteLength": len(places + corners)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(places)}, {"buffer": 0, "byteOffset": len(places), "byteLength": len(corners)}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(places) // 12},
                      {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": len(corners) // 4}]}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(places + corners), b"BIN") + places + corners
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


@unittest.skipUnless("HEDDLE_SCALING" in os.environ, "HEDDLE_SCALING is not set")
class Scaling(ProgramTest):
    def cost(self, data):
        """The least seconds and peak megabytes of three runs, each from an empty cache to the end of a first frame that looks away."""
        (self.folder / "model").write_bytes(data)
        costs = []
        for _ in range(3):
            shutil.rmtree(self.folder / "cache/heddle/models", ignore_errors=True)
            start, peak = time.monotonic(), 0
            with subprocess.Popen([HEDDLE, "view", "model", "--headless", "--size", "64x64", "--frames", "1", "--backend", "cpu",
                                   "--camera", "0,90000,0,1,99999,0", "--set", "picture.shadows=off"],
                                  cwd=self.folder, env=self.environment, stdout=subprocess.DEVNULL) as process:
                # A child's rusage would start from this script's own peak.
                while process.poll() is None:
                    with open(f"/proc/{process.pid}/status") as status:
                        peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith(("VmHWM", "VmRSS")))])
                    time.sleep(0.002)
            self.assertEqual(process.returncode, 0)
            costs.append((time.monotonic() - start, peak / 1000))
        return [min(column) for column in zip(*costs)]

    def test_loading_is_linear(self):
        for name, make, rows in (("PLY points", ply, 2000), ("PLY triangles", lambda n: ply(n, triangles(n)), 500), ("OBJ", obj, 500), ("glTF", glb, 500)):
            base, small, large = (self.cost(make(n)) for n in (2, rows, 10 * rows))
            for unit, start, less, more in zip(("s", "MB"), base, small, large):
                print(f"{name}: {start:.2f} {unit} for a tiny file, then {less:.2f} and {more:.2f}; {more / less:.1f} times, or {(more - start) / (less - start):.1f} net")
                with self.subTest(name=name, unit=unit):
                    self.assertLess(more, 12 * less)


if __name__ == "__main__":
    main()
