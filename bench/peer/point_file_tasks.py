"""The peers that read point files. Each gives the positions as [n, 3]. plyfile and laspy are needed only by their rows."""

import numpy as np

from cpu_tasks import task


@task("plyfile")
def read_ply(path):
    from plyfile import PlyData

    def read():
        vertices = PlyData.read(path)["vertex"].data
        # A binary file is only mapped, so the columns are copied out, as ours are.
        columns = {name: np.array(vertices[name]) for name in vertices.dtype.names}
        return np.column_stack([columns[axis] for axis in "xyz"])

    return read


@task("laspy")
def read_las(path):
    import laspy

    def read():
        data = laspy.read(path)
        columns = {name: np.array(data[name]) for name in [*"xyz", *list(data.point_format.dimension_names)[3:]]}
        return np.column_stack([columns[axis] for axis in "xyz"])

    return read


@task("NumPy")
def read_text(path):
    return lambda: np.loadtxt(path)[:, :3]
