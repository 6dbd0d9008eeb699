"""What SciPy and NumPy answer for a real cloud: judge-cloud.py FOLDER RADIUS. It reads points.npy there, and adds to it."""

import sys
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

sys.path.insert(0, str(Path(__file__).parents[1] / "fixtures"))
from point_fixtures import reference  # noqa: E402

folder, radius = Path(sys.argv[1]), float(sys.argv[2])
everything = np.load(folder / "points.npy").astype(np.float64)
rows = np.flatnonzero(np.isfinite(everything).all(axis=1))
points = everything[rows]
tree = KDTree(points)
lists = tree.query_ball_point(points, radius)
distances, nearest = tree.query(points, k=9)
answers = {
    "rows": rows,
    "isOnRim": reference.is_on_rim(points, radius),
    "counts": np.array([len(indices) for indices in lists]),
    "within": rows[np.concatenate(lists)],
    "distances": distances,
    "nearest": rows[nearest],
    "filtered": reference.guided_filter(points, radius, 0.1 * radius**2),
}
for name, values in answers.items():
    np.save(folder / f"{name}.npy", values.astype(np.int32 if values.dtype == np.int64 else values.dtype))
