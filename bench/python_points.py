"""usage: python_points.py HEDDLE

Times frames of moving points from a PyTorch tensor, beside `heddle bench points`, which is the same scene in C++.
"""
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import torch

import heddle


def measure(frames: int, convert: Callable[[torch.Tensor], object]) -> tuple[float, int]:
    """The median milliseconds for a frame, and the bytes that Heddle moved through the host in one."""
    with heddle.Engine(size=(1920, 1080), window=False, overlay=True) as view:
        side = 256 if view.backend == "cuda" else 65
        axis = torch.arange(side, device=view.backend) / side * 2 - 1
        x = torch.cartesian_prod(axis, axis, axis)
        view.camera.eye, view.camera.target = (2, 1.5, 3.5), (0, 0, 0)
        cloud = view.points(convert(x), point_size=0.5 / side, color=(1, 0.3, 0.1))
        times = []
        for _ in range(frames + frames // 5):
            start = time.perf_counter()
            x += 1e-5
            if (shown := convert(x)) is not x:
                cloud.update(shown)
            view.draw()
            view.finish()
            times.append(1000 * (time.perf_counter() - start))
        picture = view.screenshot().astype(int)
        assert (picture[..., 0] > picture[..., 2] + 40).mean() > 0.1, "the points are not in the picture"
        view.draw()
        return statistics.median(times[-frames:]), view.host_bytes


with tempfile.TemporaryDirectory() as folder:
    report = pathlib.Path(folder, "report.json")
    subprocess.run([sys.argv[1], "bench", "points", "--report", report], check=True)
    in_cpp = json.loads(report.read_text())["results"][0]["value"]
for name, frames, convert in (("in place", 300 if torch.cuda.is_available() else 5, lambda x: x), ("through the host", 10, lambda x: x.cpu().numpy())):
    ms, host_bytes = measure(frames, convert)
    print(f"From PyTorch, {name}: {ms:.3f} ms, {ms / in_cpp:.2f} times C++'s; {host_bytes} bytes through the host")
