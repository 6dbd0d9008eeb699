"""The whole job, as a user of scikit-image and SciPy would write it."""

import functools

import numpy as np
from scipy import ndimage
from skimage.feature import peak_local_max
from skimage.filters import threshold_otsu
from skimage.measure import regionprops_table
from skimage.segmentation import watershed

NOISE_DEVIATIONS = 6
# The median of |a - b| for two independent normal samples of deviation 1.
MEDIAN_DIFFERENCE = 0.9538725524089398
# Our columns for each of scikit-image's properties.
COLUMNS = {
    "label": ["label"],
    "num_pixels": ["voxel_count"],
    "area": ["volume"],
    "bbox": [f"bbox_{end}_{axis}" for end in ("min", "max") for axis in "zyx"],
    "centroid": [f"centroid_{axis}" for axis in "zyx"],
    "centroid_weighted": [f"weighted_centroid_{axis}" for axis in "zyx"],
    "intensity_mean": ["intensity_mean"],
    "intensity_min": ["intensity_min"],
    "intensity_max": ["intensity_max"],
}


def raw_noise(image):
    """From the median difference of neighbours, where each whole number stands for all that round to it."""
    counts = np.bincount(np.abs(np.diff(image.ravel().astype(np.int32))))
    totals = np.cumsum(counts)
    half = totals[-1] / 2
    median = np.searchsorted(totals, half)
    return float(median + 0.5 - (totals[median] - half) / counts[median]) / MEDIAN_DIFFERENCE


def noise_floor(image, smooth, otsu, sigma):
    blurs = [ndimage.gaussian_filter1d(np.eye(length), sigma, axis=0, mode="nearest") for length in image.shape]
    gain = functools.reduce(np.multiply.outer, [np.linalg.norm(blur, axis=1).astype(np.float32) for blur in blurs])
    return np.median(smooth[smooth <= otsu]) + NOISE_DEVIATIONS * raw_noise(image) * gain


def measure(labels, image, peaks):
    table = regionprops_table(labels, image, properties=list(COLUMNS))
    objects = dict(zip([name for names in COLUMNS.values() for name in names], table.values(), strict=True))
    objects["intensity_sum"] = objects["intensity_mean"] * objects["voxel_count"]
    objects.update({f"peak_{axis}": column for axis, column in zip("zyx", peaks.T)})
    return {name: column.tolist() for name, column in objects.items()}


def find_spots(image, sigma, distance):
    smooth = ndimage.gaussian_filter(image, sigma, mode="nearest", output=np.float32)
    otsu = threshold_otsu(smooth)
    mask = smooth > np.maximum(otsu, noise_floor(image, smooth, otsu, sigma))
    peaks = peak_local_max(smooth, min_distance=distance, threshold_abs=otsu, exclude_border=False)
    peaks = peaks[mask[tuple(peaks.T)]]
    markers = np.zeros(image.shape, np.int32)
    markers[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    labels = watershed(-smooth, markers, mask=mask)
    return {"labels": labels, "objects": measure(labels, image, peaks)}
