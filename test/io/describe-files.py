"""Prints, as JSON, what tifffile or NumPy finds in each file named on the command line."""

import hashlib
import json
import sys
from xml.etree import ElementTree

import numpy as np
import tifffile


def calibration(tiff, axes):
    spatial = [axis for axis in "ZYX" if axis in axes]
    if tiff.is_ome:
        pixels = ElementTree.fromstring(tiff.ome_metadata).find(".//{*}Pixels")
        return [float(pixels.get(f"PhysicalSize{axis}", 1)) for axis in spatial], pixels.get("PhysicalSizeXUnit")
    stated = tiff.imagej_metadata or tiff.shaped_metadata[0]
    x, y = tiff.pages.first.resolution
    sizes = {"Z": stated.get("spacing", 1), "Y": 1 / y, "X": 1 / x}
    unit = stated.get("unit")
    if unit and tiff.is_imagej:
        # tifffile leaves ImageJ's escapes, which are those of JSON, as they are.
        unit = json.loads('"' + unit.replace('"', '\\"') + '"')
    return [sizes[axis] for axis in spatial], unit


def describe(path):
    if path.lower().endswith(".npy"):
        array, found = np.load(path), {"convention": "npy"}
    else:
        with tifffile.TiffFile(path) as tiff:
            series = tiff.series[0]
            spacing, unit = calibration(tiff, series.axes)
            array = series.asarray()
            found = {"convention": series.kind, "axes": series.axes, "spacing": spacing, "unit": unit}
    sha256 = hashlib.sha256(np.ascontiguousarray(array)).hexdigest()
    return {**found, "shape": array.shape, "dtype": array.dtype.name, "sha256": sha256}


print(json.dumps([describe(path) for path in sys.argv[1:]]))
