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
