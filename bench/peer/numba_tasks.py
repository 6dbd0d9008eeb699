"""A user's stencil in Numba CUDA. Numba is loaded only when one of these runs."""

import random

import numpy as np

from timing import time_runs

# Threads per block along x, y and z. The fastest counts.
BLOCKS = [(64, 4, 1), (128, 2, 1), (256, 1, 1), (32, 4, 2), (32, 8, 4)]
FIRST_LAUNCHES_SECONDS = 2


def load_numba():
    # numba-cuda still refers to this name, which NumPy 2.5 dropped.
    np.row_stack = np.vstack
    from numba import cuda

    return cuda


def make_stencil(cuda, weight):
    weight = np.float32(weight)

    @cuda.jit
    def laplacian(u, out):
        x, y, z = cuda.grid(3)
        depth, height, width = u.shape
        if 0 < z < depth - 1 and 0 < y < height - 1 and 0 < x < width - 1:
            around = u[z - 1, y, x] + u[z + 1, y, x] + u[z, y - 1, x] + u[z, y + 1, x] + u[z, y, x - 1] + u[z, y, x + 1]
            out[z, y, x] = around - weight * u[z, y, x]

    return laplacian


def prepare(image):
    cuda = load_numba()
    u, out = cuda.to_device(image), cuda.to_device(np.zeros_like(image))

    def launch(kernel, block):
        kernel[tuple(-(-length // threads) for length, threads in zip(image.shape[::-1], block)), block](u, out)

    return cuda, launch, out


def stencil(args, budget):
    cuda, launch, out = prepare(**args)
    kernel = make_stencil(cuda, 6)
    launch(kernel, BLOCKS[0])
    timings = [time_runs(lambda: launch(kernel, block), budget, cuda.synchronize)[0] for block in BLOCKS]
    return {"name": "Numba", "timing": min(timings, key=lambda timing: timing["median"]), "result": out.copy_to_host()}


def first_stencil(args, _budget):
    cuda, launch, out = prepare(**args)

    def first():
        launch(make_stencil(cuda, 6 + random.random() / 100), BLOCKS[0])

    # Numba's own start-up is not counted.
    first()
    timing, _ = time_runs(first, FIRST_LAUNCHES_SECONDS, cuda.synchronize)
    return {"name": "Numba", "timing": timing, "result": out.copy_to_host()}


TASKS = {"stencil": stencil, "first_stencil": first_stencil}
