"""The peers for point clouds on the CPU, each on all cores if it can use them. Open3D is needed only by its rows."""

import numpy as np
from scipy.spatial import KDTree

from cpu_tasks import task

STRIP_POINTS = 20000


@task("SciPy")
def nearest(points, k):
    def search():
        distances, indices = KDTree(points).query(points, k=k, workers=-1)
        return {"distances": distances, "indices": indices.astype(np.int32)}

    return search


@task("SciPy")
def radius_counts(points, radius):
    return lambda: KDTree(points).query_ball_point(points, radius, return_length=True, workers=-1).astype(np.int32)


@task("SciPy")
def chamfer(points, others):
    return lambda: [sum(KDTree(a).query(b, workers=-1)[0].mean() for a, b in [(points, others), (others, points)])]


def filter_one_by_one(points, radius):
    tree = KDTree(points)
    regulariser = 0.1 * radius**2 * np.eye(3)
    filtered = points.copy()
    for row, point in enumerate(points):
        neighbors = points[tree.query_ball_point(point, radius)]
        if len(neighbors) >= 3:
            mean, covariance = neighbors.mean(axis=0), np.cov(neighbors.T)
            filtered[row] = mean + covariance @ np.linalg.solve(covariance + regulariser, point - mean)
    return filtered


def filter_clear_of_rim(points, radius):
    points = points.astype(np.float64)
    tree = KDTree(points)
    inner, outer = (tree.query_ball_point(points, radius * side, return_length=True) for side in (1 - 1e-6, 1 + 1e-6))
    rows = np.flatnonzero(inner == outer).astype(np.int32)
    return {"rows": rows, "filtered": filter_one_by_one(points, radius)[rows]}


@task("NumPy loop", check_with=filter_clear_of_rim)
def filter_loop(points, radius):
    return lambda: filter_one_by_one(points.astype(np.float64), radius)


@task("NumPy loop")
def filter_strip(points, radius):
    """Only a strip across the cloud, since the loop would take many minutes for all of it."""

    def run():
        across = np.abs(points[:, 0])
        half_width = max(np.quantile(across, min(STRIP_POINTS / len(points), 1)), 2 * radius)
        strip = np.flatnonzero(across <= half_width).astype(np.int32)
        found = filter_clear_of_rim(points[strip], radius)
        is_inner = across[strip[found["rows"]]] < half_width - radius
        return {"rows": strip[found["rows"]][is_inner], "filtered": found["filtered"][is_inner]}

    return run


def as_open3d(points):
    import open3d

    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(np.float64)))


@task("Open3D")
def normals(points, k):
    from open3d.geometry import KDTreeSearchParamKNN

    cloud = as_open3d(points)

    def estimate():
        cloud.estimate_normals(KDTreeSearchParamKNN(k))
        return np.asarray(cloud.normals)

    return estimate


@task("Open3D", check_with=lambda **args: np.array(inliers(**args)(), np.int32))
def inliers(points, k, stdRatio):
    cloud = as_open3d(points)
    return lambda: cloud.remove_statistical_outlier(k, stdRatio)[1]


def voxel_means_in_order(points, voxelSize):
    means = np.asarray(voxel_means(points, voxelSize)().points)
    voxels = np.floor((means - (points.min(axis=0).astype(np.float64) - voxelSize / 2)) / voxelSize)
    return means[np.lexsort(voxels.T[::-1])]


@task("Open3D", check_with=voxel_means_in_order)
def voxel_means(points, voxelSize):
    cloud = as_open3d(points)
    return lambda: cloud.voxel_down_sample(voxelSize)
