"""The peers on the CPU. Each task takes its arguments and gives the work to time."""

import numpy as np
from scipy import ndimage
from skimage import feature, segmentation

from spots_recipe import find_spots
from timing import time_runs

WARM_UP_SIDE = 32
TASKS = {}


def corner_of(array):
    return array[(slice(WARM_UP_SIDE),) * array.ndim]


def task(library, check_with=None):
    """`check_with` gives a more exact result than the work that is timed."""

    def register(prepare):
        def run(args, budget):
            corners = {name: corner_of(value) for name, value in args.items() if isinstance(value, np.ndarray)}
            prepare(**{**args, **corners})()
            timing, result = time_runs(prepare(**args), budget)
            return {"name": library, "timing": timing, "result": check_with(**args) if check_with else result}

        TASKS[prepare.__name__] = run
        return prepare

    return register


@task("NumPy")
def copy(image):
    return image.copy


@task("SciPy")
def gaussian(image, sigma):
    return lambda: ndimage.gaussian_filter(image, sigma, mode="nearest")


@task("scikit-image")
def peaks(image):
    return lambda: feature.peak_local_max(image, min_distance=1).astype(np.int32)


@task("scikit-image")
def watershed(image, markers, mask=None):
    return lambda: segmentation.watershed(image, markers, mask=mask)


@task("scikit-image")
def watershed_flat(image, markers, mask=None):
    """Equal markers leave scikit-image's heap in no set order. Sinking them, the first one deepest, gives C order."""
    places = np.flatnonzero(markers)
    ordered = image.copy()
    ordered.flat[places] -= np.arange(len(places), 0, -1)
    return watershed(ordered, markers, mask)


@task("scikit-image")
def spots(image, sigma, distance):
    return lambda: find_spots(image, sigma, distance)


@task("NumPy")
def add(image, other):
    return lambda: image + other


@task("NumPy")
def add_often(image, calls):
    def work():
        for _ in range(calls - 1):
            np.add(image, image)
        return np.add(image, image)

    return work


@task("NumPy")
def five_operations(image, other):
    return lambda: np.sqrt(image * image + other * other) - np.float32(0.5)


@task("NumPy", check_with=lambda image, axis=None: image.sum(axis, np.float64, keepdims=True))
def sum_along(image, axis=None):
    return lambda: image.sum(axis)


@task("NumPy")
def transpose(image):
    return lambda: np.ascontiguousarray(image.T)


@task("NumPy")
def sort(keys):
    return lambda: np.sort(keys)


@task("SciPy")
def distance_transform(mask):
    return lambda: ndimage.distance_transform_edt(mask)


@task("SciPy")
def median(image, size):
    return lambda: ndimage.median_filter(image, size)


@task("SciPy")
def maximum(image, size):
    return lambda: ndimage.maximum_filter(image, size)


@task("SciPy")
def erosion_by_ball(image, radius):
    footprint = np.square(np.indices((2 * radius + 1,) * 3) - radius).sum(0) <= radius**2
    return lambda: ndimage.grey_erosion(image, footprint=footprint)


@task("scikit-image")
def marching_cubes(image, level):
    """Lorensen's method is the quicker one, and like ours has vertices on edges only."""
    from skimage import measure

    return lambda: measure.marching_cubes(image, level, method="lorensen")[0]


@task("scikit-image")
def h_maxima(image, h):
    from skimage import morphology

    return lambda: morphology.h_maxima(image, h)


@task("SciPy")
def label(mask, connectivity):
    structure = ndimage.generate_binary_structure(mask.ndim, connectivity)
    return lambda: ndimage.label(mask, structure)[0]


@task("scikit-image")
def label_scikit(mask, connectivity):
    """It hands bool arrays to SciPy, and has its own algorithm for integers."""
    from skimage import measure

    integers = mask.astype(np.uint8)
    return lambda: measure.label(integers, connectivity=connectivity).astype(np.int32, copy=False)


@task("SciPy")
def fill_holes(mask):
    return lambda: ndimage.binary_fill_holes(mask)


def region_table(labels, image, *more):
    """regionprops_table under our names."""
    from skimage.measure import regionprops_table

    basics = ("label", "bbox", "area", "centroid", "intensity_mean", "intensity_min", "intensity_max")
    names = {"area": "volume", "equivalent_diameter_area": "equivalent_diameter"}
    for place, axis in enumerate("zyx"):
        names[f"bbox-{place}"], names[f"bbox-{place + 3}"] = f"bbox_min_{axis}", f"bbox_max_{axis}"
        names[f"centroid-{place}"] = f"centroid_{axis}"
    table = regionprops_table(labels, image, properties=basics + more)
    return {names.get(name, name): column.astype(np.float64) for name, column in table.items()}


@task("scikit-image")
def region_basics(labels, image):
    return lambda: region_table(labels, image)


@task("scikit-image")
def region_shapes(labels, image):
    """It has no surface area, so we measure more."""
    more = ("intensity_std", "equivalent_diameter_area", "axis_major_length", "axis_minor_length")
    return lambda: region_table(labels, image, *more)


def surface_of_foreground(labels):
    mask = labels > 0
    return np.argwhere(mask ^ ndimage.binary_erosion(mask))


def surface_by_label(labels, image):
    """Components never share a face, so their surfaces are that of the foreground."""
    points = surface_of_foreground(labels)
    return points[np.argsort(labels[tuple(points.T)], kind="stable")].astype(np.int32)


@task("SciPy", check_with=surface_by_label)
def surface_points(labels, image):
    """The time leaves out the grouping by label."""
    return lambda: surface_of_foreground(labels)


@task("SciPy")
def uniform(image, size):
    return lambda: ndimage.uniform_filter(image, size)


@task("SciPy")
def correlate(image, weights):
    return lambda: ndimage.correlate(image, weights)


@task("SciPy")
def laplace(image, sigma):
    return lambda: ndimage.gaussian_laplace(image, sigma)


@task("SciPy")
def zoom_twice(image, order):
    return lambda: ndimage.zoom(image, 2, order=order, mode="mirror")
