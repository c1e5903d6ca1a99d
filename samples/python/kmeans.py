"""k-means in NumPy, watched as it converges. The arrays are changed in place, and the picture follows."""
import sys
import time

import numpy as np

import heddle

rng = np.random.default_rng(1)
k = 7
blobs = rng.uniform(-5, 5, (k, 3))
points = (blobs[rng.integers(k, size=20_000)] + rng.normal(0, 0.7, (20_000, 3))).astype(np.float32)
centres = points[rng.choice(len(points), k, replace=False)]
labels = np.zeros(len(points), np.int32)
error = np.zeros(1)

view = heddle.Engine(title="k-means", serve="--serve" in sys.argv)
view.points(points, values=labels, map="turbo", low=-0.5, high=k - 0.5, name="cluster", point_size=0.07)
view.points(centres, color=(1, 1, 1), point_size=0.6)
view.plot(error, name="mean squared distance")

for iteration in range(1, 101):  # noqa: B007
    with view.timed("one iteration"):
        distances = ((points[:, None] - centres) ** 2).sum(axis=2)
        labels[:] = distances.argmin(axis=1)
        error[0] = distances.min(axis=1).mean()
        means = np.array([points[labels == i].mean(axis=0) for i in range(k)])
    moved = np.abs(means - centres).max()
    centres[:] = means
    if not view.draw() or moved < 1e-3:
        break
    time.sleep(0.1 if view.interactive else 0)

print(f"{iteration} iterations, mean squared distance {error[0]:.2f}")
view.save_png("kmeans.png")
view.show()
