"""The peers on the CPU. Each task takes its arguments and gives the work to time."""

import numpy as np
from scipy import ndimage
from skimage import feature, segmentation

from spots_recipe import find_spots
from timing import time_runs

WARM_UP_CORNER = np.s_[:32, :32, :32]
TASKS = {}


def task(library):
    def register(prepare):
        def run(args, budget):
            corners = {name: value[WARM_UP_CORNER] for name, value in args.items() if isinstance(value, np.ndarray)}
            prepare(**{**args, **corners})()
            timing, result = time_runs(prepare(**args), budget)
            return {"name": library, "timing": timing, "result": result}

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
