"""Prints as JSON what plyfile, Open3D, laspy and NumPy find in point files: each column as its dtype and its values."""

import json
import sys

import numpy as np


def from_ply(path):
    from plyfile import PlyData

    elements = PlyData.read(path).elements
    columns = {each.name: element[each.name] for element in elements for each in element.properties}
    return {name: np.concatenate(values) if values.dtype == object else values for name, values in columns.items()}


def from_pcd(path):
    import open3d

    cloud = open3d.t.io.read_point_cloud(path).point
    groups = {"positions": "x y z", "normals": "nx ny nz", "colors": "red green blue"}
    return {name: values for key in cloud for name, values in zip(groups.get(key, key).split(), cloud[key].numpy().T)}


def from_las(path):
    import laspy

    data = laspy.read(path)
    assert np.array_equal([data.header.mins, data.header.maxs], [data.xyz.min(0), data.xyz.max(0)])
    assert data.header.number_of_points_by_return[0] == np.sum(data.return_number == 1)
    return {name: np.array(data[name]) for name in [*"xyz", *data.point_format.dimension_names]}


def from_table(table):
    return {name: table[name] for name in table.dtype.names}


READERS = {
    "ply": from_ply,
    "pcd": from_pcd,
    "las": from_las,
    "npy": lambda path: from_table(np.load(path)),
    "xyz": lambda path: from_table(np.genfromtxt(path, names=True)),
    "csv": lambda path: from_table(np.genfromtxt(path, names=True, delimiter=",")),
}


def describe(values):
    return " ".join([values.dtype.name, *map(str, values.ravel().tolist())])


clouds = [READERS[path[-3:]](path) for path in sys.argv[1:]]
print(json.dumps([{name: describe(values) for name, values in cloud.items()} for cloud in clouds]))
