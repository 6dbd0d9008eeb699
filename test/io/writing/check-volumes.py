"""Compares NIfTI files and OME-Zarr stores with the .npy files beside them, and prints their metadata as JSON."""

import json
import sys

import nibabel
import numpy as np
import zarr


def assert_same(actual, expected):
    assert actual.dtype == expected.dtype, (actual.dtype, expected.dtype)
    np.testing.assert_array_equal(actual, expected, strict=True)


def reduce(array, steps, method):
    if method == "nearest":
        return array[tuple(slice(None, None, step) for step in steps)]
    means = array.astype("float64")
    for axis, step in enumerate(steps):
        starts = np.arange(0, array.shape[axis], step)
        counts = np.add.reduceat(np.ones_like(means), starts, axis)
        means = np.add.reduceat(means, starts, axis) / counts
    return means if array.dtype.kind == "f" else np.rint(means)


def check_zarr(path, expected):
    group = zarr.open_group(path, mode="r")
    metadata = group.attrs.get("ome", group.attrs)
    [multiscale] = metadata["multiscales"]
    names = [axis["name"] for axis in multiscale["axes"]]
    arrays = [group[dataset["path"]] for dataset in multiscale["datasets"]]
    transforms = [dataset["coordinateTransformations"] for dataset in multiscale["datasets"]]
    scales = np.array([scale["scale"] for scale, _ in transforms])
    assert_same(arrays[0][...], expected)
    centres = np.zeros(len(names))
    for level in range(1, len(arrays)):
        steps = (scales[level] / scales[level - 1]).astype(int)
        reduced = reduce(arrays[level - 1][...], steps, multiscale["type"])
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(arrays[level][...], reduced, rtol=1e-6)
        else:
            assert_same(arrays[level][...], reduced.astype(expected.dtype))
        if multiscale["type"] == "mean":
            centres += (steps - 1) / 2 * scales[level - 1]
        np.testing.assert_allclose(transforms[level][1]["translation"], centres)
    if group.metadata.zarr_format == 3:
        assert all(list(array.metadata.dimension_names) == names for array in arrays)
    return {
        "version": [group.metadata.zarr_format, metadata.get("version", multiscale.get("version"))],
        "axes": "".join(names),
        "spacing": scales[0].tolist(),
        "unit": multiscale["axes"][-1].get("unit"),
        "levels": len(arrays),
        "method": multiscale["type"],
        "isCompressed": len(arrays[0].compressors) > 0,
    }


def check_nifti(path, expected):
    image = nibabel.load(path)
    stored = np.ascontiguousarray(image.dataobj.get_unscaled().T)
    if stored.dtype.names:
        stored = np.stack([stored[name] for name in stored.dtype.names], -1)
    assert_same(stored.squeeze(), expected.squeeze().astype("uint8" if expected.dtype == bool else expected.dtype))
    return {
        "kind": type(image).__name__,
        "shape": image.shape,
        "spacing": [float(f"{size:.7g}") for size in image.header.get_zooms()[:3]],
        "unit": image.header.get_xyzt_units()[0],
        "scaling": [float(image.dataobj.slope), float(image.dataobj.inter)],
    }


def check(path, order):
    try:
        expected = np.load(f"{path}.npy").transpose(order)
        return (check_zarr if path.endswith(".zarr") else check_nifti)(path, expected)
    except AssertionError as error:
        return {"problem": repr(error)}


print(json.dumps([check(*case) for case in json.loads(sys.argv[1])]))
