"""The peer that works in blocks, on all cores. It needs dask-image."""

import numpy as np
from scipy import ndimage

from cpu_tasks import task


@task("dask-image")
def gaussian_in_blocks(image, sigma, block_shape):
    import dask.array
    from dask_image import ndfilters

    blocks = dask.array.from_array(image, chunks=tuple(block_shape), name=False).astype(np.float32)
    return lambda: ndfilters.gaussian_filter(blocks, sigma, mode="nearest").compute()


# dask-image numbers its labels by block.
@task("dask-image", check_with=lambda image, block_shape: ndimage.label(image)[0])
def label_in_blocks(image, block_shape):
    import dask.array
    from dask_image import ndmeasure

    blocks = dask.array.from_array(image, chunks=tuple(block_shape), name=False)
    return lambda: ndmeasure.label(blocks)[0].compute()
