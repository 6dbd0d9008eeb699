"""The peers on a GPU. Each task takes host arrays, and gives the work to time and a way to fetch its result."""

import time

import cupy
import numpy as np
from cupyx.scipy import ndimage
from cupyx.scipy.spatial import KDTree

from timing import time_runs

TASKS = {}
WARM_UP_SECONDS = 0.5


def task(prepare):
    def measure(args, budget):
        work, to_host = prepare(**args)
        # This compiles the kernels and fills the memory pool.
        work()
        start = time.perf_counter()
        while time.perf_counter() - start < WARM_UP_SECONDS:
            work()
            cupy.cuda.runtime.deviceSynchronize()
        timing, result = time_runs(work, budget, cupy.cuda.runtime.deviceSynchronize)
        return {"name": "CuPy", "timing": timing, "result": to_host(result)}

    def run(args, budget):
        reply = measure(args, budget)
        cupy.get_default_memory_pool().free_all_blocks()
        return reply

    TASKS[prepare.__name__] = run
    return prepare


@task
def copy(image):
    return cupy.asarray(image).copy, cupy.asnumpy


@task
def upload(image):
    return lambda: cupy.asarray(image), cupy.asnumpy


@task
def download(image):
    on_device = cupy.asarray(image)
    return lambda: cupy.asnumpy(on_device), np.asarray


@task
def gaussian(image, sigma):
    on_device = cupy.asarray(image)
    return lambda: ndimage.gaussian_filter(on_device, sigma, mode="nearest"), cupy.asnumpy


@task
def peaks(image):
    on_device = cupy.asarray(image)

    def find_maxima():
        return cupy.argwhere(ndimage.maximum_filter(on_device, size=3, mode="nearest") == on_device)

    def select_and_sort(maxima):
        """scikit-image's threshold, border and order."""
        points = cupy.asnumpy(maxima).astype(np.int32)
        values = image[tuple(points.T)]
        is_inside = np.all((points > 0) & (points < np.array(image.shape) - 1), axis=1)
        is_kept = is_inside & (values > image.min())
        return points[is_kept][np.argsort(-values[is_kept], kind="stable")]

    return find_maxima, select_and_sort


@task
def add(image, other):
    a, b = cupy.asarray(image), cupy.asarray(other)
    return lambda: a + b, cupy.asnumpy


@task
def add_often(image, calls):
    on_device = cupy.asarray(image)

    def work():
        for _ in range(calls - 1):
            cupy.add(on_device, on_device)
        return cupy.add(on_device, on_device)

    return work, cupy.asnumpy


@task
def five_operations(image, other):
    """Fused, which is the fastest that CuPy offers for it."""
    a, b = cupy.asarray(image), cupy.asarray(other)
    fused = cupy.fuse(kernel_name="five")(lambda a, b: cupy.sqrt(a * a + b * b) - np.float32(0.5))
    return lambda: fused(a, b), cupy.asnumpy


@task
def sum_along(image, axis=None):
    on_device = cupy.asarray(image)
    return lambda: on_device.sum(axis), lambda _: cupy.asnumpy(on_device.sum(axis, np.float64, keepdims=True))


@task
def transpose(image):
    on_device = cupy.asarray(image)
    return lambda: cupy.ascontiguousarray(on_device.T), cupy.asnumpy


@task
def sort(keys):
    on_device = cupy.asarray(keys)
    return lambda: cupy.sort(on_device), cupy.asnumpy


@task
def distance_transform(mask):
    on_device = cupy.asarray(mask)
    return lambda: ndimage.distance_transform_edt(on_device, float64_distances=False), cupy.asnumpy


@task
def median(image, size):
    on_device = cupy.asarray(image)
    return lambda: ndimage.median_filter(on_device, size), cupy.asnumpy


@task
def maximum(image, size):
    on_device = cupy.asarray(image)
    return lambda: ndimage.maximum_filter(on_device, size), cupy.asnumpy


@task
def erosion_by_ball(image, radius):
    on_device = cupy.asarray(image)
    footprint = cupy.asarray(np.square(np.indices((2 * radius + 1,) * 3) - radius).sum(0) <= radius**2)
    return lambda: ndimage.grey_erosion(on_device, footprint=footprint), cupy.asnumpy


@task
def label(mask, connectivity):
    on_device = cupy.asarray(mask)
    # CuPy reads the structure on the host.
    structure = cupy.asnumpy(ndimage.generate_binary_structure(mask.ndim, connectivity))
    return lambda: ndimage.label(on_device, structure)[0], cupy.asnumpy


@task
def fill_holes(mask):
    on_device = cupy.asarray(mask)
    return lambda: ndimage.binary_fill_holes(on_device), cupy.asnumpy


@task
def uniform(image, size):
    on_device = cupy.asarray(image)
    return lambda: ndimage.uniform_filter(on_device, size), cupy.asnumpy


@task
def correlate(image, weights):
    on_device, factors = cupy.asarray(image), cupy.asarray(weights)
    return lambda: ndimage.correlate(on_device, factors), cupy.asnumpy


@task
def laplace(image, sigma):
    on_device = cupy.asarray(image)
    return lambda: ndimage.gaussian_laplace(on_device, sigma), cupy.asnumpy


@task
def zoom_twice(image, order):
    on_device = cupy.asarray(image)
    return lambda: ndimage.zoom(on_device, 2, order=order, mode="mirror"), cupy.asnumpy


@task
def nearest(points, k):
    on_device = cupy.asarray(points)

    def to_host(found):
        return {"distances": cupy.asnumpy(found[0]), "indices": cupy.asnumpy(found[1]).astype(np.int32)}

    return lambda: KDTree(on_device).query(on_device, k=k), to_host
